//! What squadrant asks of an agent that has a hook.

use std::path::PathBuf;

use serde_json::Value;

use super::call::{HookCall, HookEvent};
use super::installed::{Inspection, Problem};
use super::reply::{self, Notice};
use crate::discover::AgentSpec;
use crate::input::Fault;
use crate::input::json::Object;
use crate::os::context::Context;

/// How one agent calls its hook, how it is answered, and how the hook is installed in it.
pub trait HookProtocol: Sync {
    fn spec(&self) -> &'static AgentSpec;

    /// The agent, as the help of `--hook` describes it.
    fn description(&self) -> &'static str;

    /// Reads the hook's input. Gives `None` for an event about which there is nothing to say.
    fn parse(&self, input: &Object<'_>) -> Result<Option<HookCall>, Fault>;

    /// Whether the agent would put a question to somebody. Otherwise it takes a question for a
    /// refusal, or waits for ever.
    fn can_ask(&self, _call: &HookCall, _context: &Context) -> bool {
        false
    }

    /// Whether the agent asks the user once for each hook that has a question, and so twice if the
    /// guard is installed both by hand and as the plugin.
    fn repeats_questions(&self) -> bool {
        false
    }

    /// Whether the model hears nothing from a hook until the tool has run.
    fn model_hears_afterwards(&self) -> bool {
        false
    }

    /// Whether the hook's directory is one that the model chooses for each command.
    fn cwd_is_the_commands(&self) -> bool {
        false
    }

    fn reply(&self, event: HookEvent, notice: &Notice) -> Value {
        reply::hook_specific_output(event, notice)
    }

    /// The exit code with which the hook can fail, and the tool still runs.
    fn failure_code(&self) -> u8 {
        1
    }

    /// The settings that make the agent run `command` as its hook.
    fn settings(&self, command: &str) -> String;

    /// Tells the user where those settings go.
    fn advice(&self) -> &'static str;

    /// The folder of the user's settings.
    fn settings_folder(&self, context: &Context) -> Option<PathBuf> {
        (self.spec().home)(context)
    }

    /// The user's file of settings in which the hook is installed, and works.
    fn check_settings(&self, inspection: &Inspection<'_>) -> Result<PathBuf, Problem>;

    fn plugin(&self) -> Option<PluginSupport> {
        None
    }
}

/// How an agent takes squadrant's plugin.
pub struct PluginSupport {
    /// The commands that install the plugin, in a clone.
    pub commands: &'static str,
    /// Checks that the plugin is installed, and works.
    pub check: fn(&Inspection<'_>) -> Result<(), Problem>,
    /// Whether the hook that several agents share must match the names of this agent's tools.
    pub adds_tools_to_shared_hook: bool,
}
