//! The exit code of a command line that was meant for a hook, and failed.

use std::ffi::OsString;

use clap::Arg;

use super::grammar;
use super::name::NAME;
use crate::base::vocabulary::Vocabulary;
use crate::guard::hook::Hook;

/// Most agents report a hook that exits with this code, and go on with the call.
const USUAL_FAILURE_CODE: u8 = 1;

/// Returns an exit code that doesn't forbid the agent's tool call, if the command line was meant
/// for a hook. The line may be too mistyped to parse.
pub fn exit_code(arguments: &[OsString]) -> Option<u8> {
    let typed: Vec<_> = arguments
        .iter()
        .skip(1)
        .map(|word| word.to_string_lossy())
        .collect();
    // `--hook=AGENT` counts as two words.
    let words: Vec<_> = typed.iter().flat_map(|word| word.splitn(2, '=')).collect();
    let first = *words.first()?;
    let mut root = grammar::build(NAME).root;
    root.build();
    let is_other_command = first != "guard" && root.find_subcommand(first).is_some();
    if is_other_command || words.contains(&"--print-config") {
        return None;
    }
    let has_hook_flag = words.iter().any(|word| word.starts_with("--hook"));
    match find_hook(&words, root.find_subcommand("guard")?) {
        Some(hook) if has_hook_flag || first == "guard" => Some(hook.failure_code()),
        None if has_hook_flag => Some(USUAL_FAILURE_CODE),
        _ => None,
    }
}

/// Finds an agent's name after `--hook`, or after an unknown flag, which may be a typo of that.
fn find_hook(words: &[&str], guard: &clap::Command) -> Option<Hook> {
    let other_flags: Vec<_> = guard
        .get_arguments()
        .filter_map(Arg::get_long)
        .filter(|long| *long != "hook")
        .collect();
    let may_mean_hook =
        |word: &str| word.starts_with('-') && !other_flags.contains(&word.trim_start_matches('-'));
    words
        .windows(2)
        .filter(|pair| may_mean_hook(pair[0]))
        .find_map(|pair| Hook::parse(pair[1]).ok())
}
