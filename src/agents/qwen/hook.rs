//! Qwen Code's hook. Qwen speaks Claude Code's protocol, but its model hears only after a tool ran.

use std::path::PathBuf;

use super::installation;
use super::spec::SPEC;
use crate::discover::AgentSpec;
use crate::hook::installed::{Inspection, Problem};
use crate::hook::{
    EventName, HookCall, HookProtocol, POST_TOOL_USE, PRE_TOOL_USE, PluginSupport, SESSION_START,
    runner, settings,
};
use crate::input::Fault;
use crate::input::json::Object;
use crate::os::context::Context;

const EVENTS: &[EventName] = &[SESSION_START, PRE_TOOL_USE, POST_TOOL_USE];

pub struct QwenHook;

impl HookProtocol for QwenHook {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn description(&self) -> &'static str {
        "Qwen Code"
    }

    fn parse(&self, input: &Object<'_>) -> Result<Option<HookCall>, Fault> {
        // A sub-agent may run in the background, where a question is a denial.
        let is_subagent = input.get("agent_id").text().is_some();
        let call = HookCall::parse(input, EVENTS, &SPEC.tools)?;
        Ok(call.map(|call| call.unattended_if(is_subagent)))
    }

    /// A prompt without a flag also makes a run headless, but only an interactive run has the
    /// socket.
    fn can_ask(&self, _call: &HookCall, context: &Context) -> bool {
        context.var("QWEN_CODE_MESSAGING_SOCKET").is_some()
            && runner::is_interactive(context, &["-p", "--prompt", "--acp"])
    }

    fn model_hears_afterwards(&self) -> bool {
        true
    }

    fn settings(&self, command: &str) -> String {
        settings::grouped_json(EVENTS, &settings::matcher(&SPEC.tools), command)
    }

    fn advice(&self) -> &'static str {
        "merge this into ~/.qwen/settings.json"
    }

    fn check_settings(&self, inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
        installation::check_settings(inspection)
    }

    fn plugin(&self) -> Option<PluginSupport> {
        Some(PluginSupport {
            commands: "qwen extensions link .",
            check: installation::check_plugin,
            adds_tools_to_shared_hook: true,
        })
    }
}
