//! The patches that several agents edit files with, and the diffs that git and `patch` can undo.

use super::git::{Files, GitRequest, Verb};
use super::options::Options;
use super::program::Program;
use super::target::{Action, Target};
use super::word::UNKNOWN;

/// The options with which git prints or checks a diff's figures, and not the diff.
const SUMMARIES: &[&str] = &[
    "name-only",
    "name-status",
    "stat",
    "numstat",
    "summary",
    "check",
];

/// The files that a patch adds, changes, removes or moves a file to.
pub fn targets(patch: &str) -> Vec<Target> {
    let mut targets: Vec<Target> = Vec::new();
    for (action, path) in patch
        .lines()
        .filter_map(|line| line.strip_prefix("*** ")?.split_once(": "))
    {
        if let Some(moved) = targets.last_mut().filter(|_| action == "Move to") {
            moved.action = Action::Replace;
        }
        match action {
            "Update File" => targets.push(Target::new(path.trim(), Action::Edit)),
            "Add File" | "Delete File" | "Move to" => {
                targets.push(Target::new(path.trim(), Action::Replace))
            }
            _ => {}
        }
    }
    targets
}

/// Stands for the diff that git would print: a header for each of its pathspecs, as git gives one for each file.
pub fn printed_by_git(arguments: &[&str]) -> Option<String> {
    let [subcommand @ ("diff" | "show"), arguments @ ..] = arguments else {
        return None;
    };
    let options = Options::parse(arguments, &[]);
    let side = if options.has(&["R"]) { 'a' } else { 'b' };
    let pathspecs = match &options.operands[options.dashes.unwrap_or(0)..] {
        _ if options.has(SUMMARIES) => return None,
        // What lies between two commits is nobody's uncommitted work.
        _ if *subcommand == "show" || options.dashes > Some(1) => &[UNKNOWN],
        [] => &[":/"],
        pathspecs => pathspecs,
    };
    Some(
        pathspecs
            .iter()
            .map(|pathspec| format!("+++ {side}/{pathspec}\n"))
            .collect(),
    )
}

/// What `git apply` or `patch` discards by undoing a diff. One that it reads from a file may be of any file.
pub fn undone(program: &Program<'_>) -> Option<GitRequest> {
    let options = match (program.name, program.arguments) {
        ("git", ["apply", arguments @ ..]) | ("patch", arguments) => {
            Options::parse(arguments, &["p", "i", "input"])
        }
        _ => return None,
    };
    let is_reversed = options.has(&["R", "reverse"]);
    let header = if is_reversed { "+++ b/" } else { "+++ a/" };
    let named = program
        .input
        .unwrap_or_default()
        .lines()
        .filter_map(|line| line.strip_prefix(header));
    let pathspecs: Vec<_> = match options.operands.first() {
        Some(file) if is_reversed && program.name == "patch" => vec![(*file).to_owned()],
        _ => named.map(String::from).collect(),
    };
    let undoes = is_reversed || !pathspecs.is_empty();
    (undoes && !options.has(SUMMARIES) && !options.has(&["dry-run", "cached"])).then(|| {
        GitRequest {
            verb: Verb::Discard,
            files: Files::Tracked,
            directory: program.directory.to_owned(),
            may_name_commit: pathspecs
                .first()
                .is_some_and(|first| !first.contains("..") && first != ":/" && first != UNKNOWN),
            pathspecs,
        }
    })
}
