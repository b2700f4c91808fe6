//! The two ways in which the guard may be installed in an agent.

use std::path::PathBuf;

use super::installed::{Inspection, Problem, ReadHookArguments};
use super::protocol::HookProtocol;
use crate::os::context::Context;

pub struct Installation {
    /// The user's file of settings in which the hook was installed by hand, and works.
    pub in_settings: Result<PathBuf, Problem>,
    pub as_plugin: Result<(), Problem>,
}

impl Installation {
    /// Checks this user's settings for an agent. Gives `None` if there is no home directory.
    pub fn check(
        protocol: &dyn HookProtocol,
        context: &Context,
        read_arguments: ReadHookArguments,
    ) -> Option<Self> {
        let inspection = Inspection {
            context,
            agent: protocol.spec().name,
            folder: protocol.settings_folder(context)?,
            read_arguments,
        };
        Some(Self {
            in_settings: protocol.check_settings(&inspection),
            as_plugin: match protocol.plugin() {
                Some(plugin) => (plugin.check)(&inspection),
                None => Err(Problem::Absent),
            },
        })
    }
}
