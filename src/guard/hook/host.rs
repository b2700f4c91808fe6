//! The program that runs the hook.

use crate::agents;
use crate::discover::recognition::{self, Candidate};
use crate::os::context::Context;
use crate::os::{self, Program, Table};

/// What may stand between an agent and its hook.
const GO_BETWEENS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh", "fish", "env", "timeout"];

/// The agent that it is, if it is known as one.
pub fn agent(context: &Context) -> Option<Candidate> {
    recognition::recognise(&agents::specs(), above(context)?.pid, os::executable)
}

/// Whether it reads and writes a terminal, and was started with none of these flags. Letters may be joined, as in `-yp`.
pub fn is_interactive(context: &Context, unattended_flags: &[&str]) -> bool {
    let is_unattended = |word: &str| match word.strip_prefix('-') {
        Some(letters) if !letters.starts_with('-') => letters
            .chars()
            .any(|letter| unattended_flags.contains(&format!("-{letter}").as_str())),
        _ => unattended_flags.contains(&word.split('=').next().unwrap_or(word)),
    };
    above(context).is_some_and(|agent| {
        !agent.words().skip(1).any(is_unattended) && os::is_on_terminal(agent.pid)
    })
}

fn above(context: &Context) -> Option<Program> {
    let table = Table::default();
    table
        .lineage(context.pid)
        .skip(1)
        .find_map(|pid| os::program(pid, |name| !GO_BETWEENS.contains(&name)))
}
