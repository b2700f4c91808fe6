//! The exit code of a command line that was meant for a hook.

use std::ffi::OsString;

use clap::Arg;

use super::grammar;
use super::name::NAME;
use crate::base::vocabulary::Vocabulary;
use crate::guard::hook::Hook;

/// If a command line was meant for a hook, even one too mistyped to parse: the exit code of a failure that
/// doesn't forbid the agent's tool call.
pub fn code(arguments: &[OsString]) -> Option<u8> {
    let words: Vec<_> = arguments
        .iter()
        .skip(1)
        .map(|word| word.to_string_lossy())
        .collect();
    let parts: Vec<_> = words.iter().flat_map(|word| word.splitn(2, '=')).collect();
    let first = *parts.first()?;
    let mut grammar = grammar::whole(NAME);
    grammar.build();
    if first != "guard" && grammar.find_subcommand(first).is_some() {
        return None;
    }
    let guard = grammar.find_subcommand("guard")?;
    let others: Vec<_> = guard
        .get_arguments()
        .filter_map(Arg::get_long)
        .filter(|long| *long != "hook")
        .collect();
    let may_mean_hook =
        |word: &str| word.starts_with('-') && !others.contains(&word.trim_start_matches('-'));
    let flagged = parts.windows(2).filter(|pair| may_mean_hook(pair[0]));
    let named = flagged.filter_map(|pair| Hook::parse(pair[1]).ok()).next();
    let is_hook =
        first == "guard" && named.is_some() || parts.iter().any(|part| part.starts_with("--hook"));
    (is_hook && !parts.contains(&"--print-config")).then(|| named.map_or(1, Hook::failure_code))
}
