//! The check that an agent runs the guard.

use super::check::{self, CheckState, DoctorCheck};
use crate::hook::installed::{Problem, ReadHookArguments};
use crate::hook::{HookProtocol, Installation};
use crate::os::context::Context;
use crate::session::Dialect;

/// Gives `None` if the agent has no folder of settings, since there is no home directory.
pub fn examine(
    context: &Context,
    hook: &dyn HookProtocol,
    read_arguments: ReadHookArguments,
) -> Option<DoctorCheck> {
    let installation = Installation::check(hook, context, read_arguments)?;
    let (state, detail) = match (installation.as_plugin, installation.in_settings) {
        (Ok(()), _) => (CheckState::Ok, "the plugin is installed".to_owned()),
        (_, Ok(path)) => (
            CheckState::Ok,
            format!("it is in {}", check::show_without_user(&path, context)),
        ),
        (Err(Problem::Unchecked(cause)), _) | (_, Err(Problem::Unchecked(cause))) => {
            (CheckState::Warning, format!("it may not be on: {cause}"))
        }
        (Err(Problem::Broken(cause)), _) | (_, Err(Problem::Broken(cause))) => {
            (CheckState::Failed, format!("it is not on: {cause}"))
        }
        (Err(Problem::Absent), Err(Problem::Absent)) => (
            CheckState::Warning,
            format!(
                "it is not installed in your own settings; {}",
                how_to_install(hook)
            ),
        ),
    };
    let name = format!("{} guard", hook.spec().name);
    Some(DoctorCheck::new(name, state, detail))
}

fn how_to_install(hook: &dyn HookProtocol) -> String {
    match hook.plugin() {
        Some(plugin) => format!(
            "in a clone of squadrant, run `{}`",
            Dialect::NATIVE.chain(plugin.commands)
        ),
        None => format!(
            "`squadrant guard --hook {} --print-config` prints it, and says where it goes",
            hook.spec().name
        ),
    }
}
