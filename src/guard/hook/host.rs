//! The agent that runs the hook, for those whose input doesn't say whether anybody is there.

use crate::os::context::Context;
use crate::os::{self, Pid, Program, Table};

/// What may stand between an agent and its hook.
const GO_BETWEENS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh", "fish", "env", "timeout"];

/// Whether the agent reads and writes a terminal, and was started with none of these flags.
pub fn is_interactive(context: &Context, unattended_flags: &[&str]) -> bool {
    context.pid.and_then(agent_above).is_some_and(|agent| {
        let mut parts = agent.words().skip(1).flat_map(|word| word.splitn(2, '='));
        !parts.any(|part| unattended_flags.contains(&part)) && os::is_on_terminal(agent.pid)
    })
}

fn agent_above(hook: Pid) -> Option<Program> {
    let table = Table::default();
    table.lineage(Some(hook)).skip(1).find_map(|pid| os::program(pid, |name| !GO_BETWEENS.contains(&name)))
}
