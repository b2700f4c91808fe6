//! A diff that is applied in reverse, which discards changes as `git restore` does.

use super::line::GitLine;
use crate::shell::effect::{Effect, Files, GitCommand, GitStep, HeadMove, Source, Verb};
use crate::shell::options::Options;
use crate::shell::program::Program;

/// The options with which git prints or checks a diff's figures, and not the diff.
const SUMMARIES: &str = "name-only name-status stat numstat summary check";
const WHOLE_TREE: &str = ":/";

/// Stands for the diff that git would print: a header for each pathspec, as git gives one for each
/// file.
pub fn printed_diff(program: &Program<'_>) -> Option<String> {
    let line = GitLine::parse(program)?;
    let options = line.options();
    if !matches!(&*line.subcommand, "diff" | "show") || options.has(SUMMARIES) {
        return None;
    }
    let operands = options.operand_texts();
    // What lies between two commits is nobody's uncommitted work.
    if line.subcommand == "show" || options.dashes > Some(1) {
        return options
            .operand_texts()
            .iter()
            .all(|name| !name.contains(':'))
            .then(String::new);
    }
    let pathspecs = match &operands[options.dashes.unwrap_or(0)..] {
        [] => &[WHOLE_TREE],
        pathspecs => pathspecs,
    };
    let side = if options.has("R") { 'a' } else { 'b' };
    let header = |pathspec| format!("+++ {side}/{pathspec}\n");
    Some(pathspecs.iter().map(header).collect())
}

/// What `git apply` or `patch` discards. A diff that is not known may be of any file.
pub fn of_diff(options: &Options<'_>, diff: Option<&str>) -> Option<GitStep> {
    if options.has(SUMMARIES) {
        return None;
    }
    let is_reversed = options.has("R reverse");
    let mut step = GitStep::new(Verb::Discard, Files::Tracked);
    let Some(diff) = diff else {
        return is_reversed.then_some(step);
    };
    let header = if is_reversed { "+++ b/" } else { "+++ a/" };
    for line in diff.lines() {
        step.pathspecs
            .extend(line.strip_prefix(header).map(String::from));
    }
    let first = step.pathspecs.first()?;
    if first != WHOLE_TREE && !first.contains("..") {
        step.source = Source::MaybeFirstPathspec;
    }
    Some(step)
}

/// The same for `patch`, whose first operand names the file.
pub fn of_patch(program: &Program<'_>, options: &Options<'_>) -> Option<Effect> {
    let mut step = of_diff(options, program.input)?;
    if let Some(file) = options.operands.first() {
        step.pathspecs = vec![file.known()?.to_owned()];
    }
    Some(Effect::Git(GitCommand {
        name: "patch".to_owned(),
        directory: program.directory.known()?.to_owned(),
        steps: vec![step],
        reach: None,
        head: HeadMove::Stays,
    }))
}
