//! Finds the program that runs the hook, which is usually an agent.

use crate::discover::AgentSpec;
use crate::discover::recognition::{self, AgentCandidate};
use crate::os::context::Context;
use crate::os::{self, CommandLine, ProcessTable};

/// The programs through which an agent may start its hook.
const WRAPPERS: &[&str] = &[
    "sh",
    "bash",
    "zsh",
    "dash",
    "ksh",
    "fish",
    "env",
    "timeout",
    "cmd",
    "powershell",
    "pwsh",
];

/// The agent that runs the hook, if it is one of these.
pub fn recognise(specs: &[&'static AgentSpec], context: &Context) -> Option<AgentCandidate> {
    recognition::recognise(specs, find_runner(context)?.pid, os::executable)
}

/// Whether the agent reads and writes a terminal, and was started with none of these flags.
pub fn is_interactive(context: &Context, unattended_flags: &[&str]) -> bool {
    let Some(runner) = find_runner(context) else {
        return false;
    };
    let mut arguments = runner.words().skip(1);
    !arguments.any(|word| has_flag(word, unattended_flags)) && os::is_on_terminal(runner.pid)
}

/// Whether a word of a command line has one of the flags. Letters may be joined, as in `-yp`.
fn has_flag(word: &str, flags: &[&str]) -> bool {
    if let Some(letters) = word.strip_prefix('-')
        && !letters.starts_with('-')
    {
        let mut short_flags = letters.chars().map(|letter| format!("-{letter}"));
        return short_flags.any(|flag| flags.contains(&flag.as_str()));
    }
    let name = word.split_once('=').map_or(word, |(name, _)| name);
    flags.contains(&name)
}

/// The nearest ancestor of this process that is not one of the [`WRAPPERS`].
fn find_runner(context: &Context) -> Option<CommandLine> {
    let table = ProcessTable::default();
    let mut ancestors = table.ancestry(context.pid).skip(1);
    ancestors.find_map(|pid| os::program(pid, |name| !WRAPPERS.contains(&name)))
}
