//! The check that an agent runs the guard.

use super::check::{self, Check, State};
use crate::base::vocabulary::Vocabulary;
use crate::guard::hook::{Hook, HookArguments, Installation, Problem};
use crate::os::context::Context;

/// `None` for an agent that has no hook.
pub fn examine(context: &Context, agent: &str, read_arguments: HookArguments) -> Option<Check> {
    let hook = Hook::parse(agent).ok()?;
    let Installation { pasted, plugin } = hook.installation(context, read_arguments)?;
    let (state, detail) = match (plugin, pasted) {
        (Ok(()), _) => (State::Ok, "the plugin is installed".to_owned()),
        (_, Ok(path)) => (
            State::Ok,
            format!("it is in {}", check::show(&path, context)),
        ),
        (Err(Problem::Unchecked(cause)), _) | (_, Err(Problem::Unchecked(cause))) => {
            (State::Warning, format!("it may not be on: {cause}"))
        }
        (Err(Problem::Broken(cause)), _) | (_, Err(Problem::Broken(cause))) => {
            (State::Failed, format!("it is not on: {cause}"))
        }
        (Err(Problem::Absent), Err(Problem::Absent)) => (
            State::Warning,
            format!("it is not installed in your own settings; {}", remedy(hook)),
        ),
    };
    Some(Check::new(format!("{agent} guard"), state, detail))
}

fn remedy(hook: Hook) -> String {
    match hook.plugin_commands() {
        Some(commands) => format!("in a clone of squadrant, run `{commands}`"),
        None => format!(
            "`squadrant guard --hook {} --print-config` prints it, and says where it goes",
            hook.word()
        ),
    }
}
