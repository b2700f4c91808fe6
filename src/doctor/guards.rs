//! The check that an agent runs the guard.

use super::check::{self, Check, State};
use crate::base::vocabulary::Vocabulary;
use crate::guard::hook::{Hook, Installation};
use crate::os::context::Context;

/// `None` for an agent that has no hook.
pub fn examine(context: &Context, agent: &str) -> Option<Check> {
    let Installation { pasted, plugin, obstacle } = Hook::parse(agent).ok()?.installation(context)?;
    let installed = match (plugin, pasted) {
        (Some(Ok(())), _) => Ok("the plugin is installed".to_owned()),
        (_, Some(path)) => Ok(format!("it is in {}", check::show(&path, context))),
        (Some(Err(commands)), None) => Err(format!("in a clone of squadrant, run `{commands}`")),
        (None, None) => {
            Err(format!("`squadrant guard --hook {agent} --print-config` prints it, and says where it goes"))
        }
    };
    let (state, detail) = match (installed, obstacle) {
        (Ok(found), None) => (State::Ok, found),
        (Ok(found), Some(obstacle)) => (State::Failed, format!("{found}, but {obstacle}")),
        (Err(remedy), _) => (State::Warning, format!("it is not installed; {remedy}")),
    };
    Some(Check::new(format!("{agent} guard"), state, detail))
}
