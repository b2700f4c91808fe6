//! Git, and `gh` where it does git's work.

mod line;
mod reach;
pub mod reversal;
mod steps;

pub use line::GitLine;

use super::files;
use crate::shell::effect::{Depth, Effect, GitCommand, HeadMove};
use crate::shell::options::{Options, is_among};
use crate::shell::program::Program;
use crate::shell::target::{Action, Target};
use crate::shell::value::Location;

/// These subcommands write no file in the working tree. Any other may, if only through a hook.
const LEAVE_FILES: &str = "status diff log show blame grep shortlog describe rev-parse rev-list \
    ls-files ls-tree ls-remote cat-file merge-base for-each-ref show-ref name-rev check-ignore \
    diff-tree branch tag remote config reflog fetch push add help version";

/// `None` for any other program.
pub fn effects(program: &Program<'_>) -> Option<Vec<Effect>> {
    match program.name {
        "git" => Some(GitLine::parse(program).map_or(Vec::new(), |line| of_git(program, &line))),
        "gh" => of_gh(program),
        _ => None,
    }
}

fn of_git(program: &Program<'_>, line: &GitLine) -> Vec<Effect> {
    let program = &Program {
        directory: &line.directory,
        ..*program
    };
    let options = line.options();
    if options.has("h help dry-run show-current-patch") {
        return Vec::new();
    }
    let reach = reach::of_git(&line.subcommand, &options);
    let mut effects = named_files(program, line, &options);
    if let Location::Known(directory) | Location::Submodules(directory) = &line.directory {
        let mut command = GitCommand {
            name: format!("git {}", line.subcommand),
            directory: directory.clone(),
            steps: steps::of(line, &options, program.input),
            reach,
            head: reach::head_move(&line.subcommand, &options),
        };
        if line.directory.known().is_none() {
            for step in &mut command.steps {
                step.depth = Depth::Submodules;
                step.pathspecs.clear();
            }
        }
        effects.push(Effect::Git(command));
    }
    let is_unplaced = line.directory == Location::Unknown && reach.is_some();
    if is_unplaced || may_write_files(&line.subcommand, &options) {
        effects.push(program.unseen());
    }
    effects
}

fn may_write_files(subcommand: &str, options: &Options<'_>) -> bool {
    match subcommand {
        "stash" | "worktree" => !options.action_is("list show"),
        _ => !is_among(subcommand, LEAVE_FILES) || options.has("output"),
    }
}

/// The files that git itself moves or removes by name.
fn named_files(program: &Program<'_>, line: &GitLine, options: &Options<'_>) -> Vec<Effect> {
    match &*line.subcommand {
        _ if options.has("n cached") => Vec::new(),
        "mv" => files::copy(
            &Program {
                name: "mv",
                ..*program
            },
            options,
        ),
        "rm" => {
            let mut effects = Vec::new();
            for name in options
                .operands
                .iter()
                .filter(|name| !name.text().starts_with(':'))
            {
                // Unless it is forced, git refuses to remove a file that has changed.
                let target = Target {
                    action: Action::Edit,
                    ..Target::removed(name.text(), true)
                };
                effects.extend(program.writes(name, target));
            }
            effects
        }
        _ => Vec::new(),
    }
}

fn of_gh(program: &Program<'_>) -> Option<Vec<Effect>> {
    let options = program.options("R repo b body t subject source comment");
    let (words, reach) = reach::of_gh(&options)?;
    let command = GitCommand {
        name: format!("gh {words}"),
        directory: program.directory.known()?.to_owned(),
        steps: Vec::new(),
        reach: Some(reach),
        head: if words == "pr checkout" {
            HeadMove::Moves
        } else {
            HeadMove::Stays
        },
    };
    Some(vec![Effect::Git(command), program.unseen()])
}

/// The directory in which a program makes a new repository or working tree.
pub fn new_repository(program: &Program<'_>) -> Option<Location> {
    const VALUED: &str = "C b B branch initial-branch o origin c config j jobs depth filter \
        reference template separate-git-dir";
    if !matches!(program.name, "git" | "gh") {
        return None;
    }
    let options = program.options(VALUED);
    let operands = &options.operands;
    let name = match (program.name, &options.operand_texts()[..]) {
        ("git", ["init"]) => "".into(),
        ("git", ["init", _]) => operands[1].clone(),
        ("git", ["clone", _, _] | ["worktree", "add", _, ..]) => operands[2].clone(),
        ("gh", ["repo", "clone", _, _, ..]) => operands[3].clone(),
        ("git", ["clone", source]) | ("gh", ["repo", "clone", source]) => {
            let source = source.trim_end_matches('/').trim_end_matches(".git");
            source.rsplit(['/', ':']).next()?.into()
        }
        _ => return None,
    };
    let mut directory = program.directory.clone();
    for path in options.values("C") {
        directory = directory.join(path);
    }
    Some(directory.join(&name))
}
