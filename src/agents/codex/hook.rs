//! Codex's hook. Codex speaks Claude Code's protocol, but takes a question for a failed hook.

use std::path::PathBuf;

use super::installation;
use super::spec::SPEC;
use crate::discover::AgentSpec;
use crate::hook::installed::{Inspection, Problem};
use crate::hook::{
    EventName, HookCall, HookProtocol, PRE_TOOL_USE, PluginSupport, SESSION_START, settings,
};
use crate::input::Fault;
use crate::input::json::Object;
use crate::transcript::tools::ToolInput;

const EVENTS: &[EventName] = &[SESSION_START, PRE_TOOL_USE];

pub struct CodexHook;

impl HookProtocol for CodexHook {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn description(&self) -> &'static str {
        "Codex, which can't ask, and so denies"
    }

    fn parse(&self, input: &Object<'_>) -> Result<Option<HookCall>, Fault> {
        if input.get("tool_target_is_remote").is_true() {
            return HookCall::parse_with_tool(input, EVENTS, ToolInput::default());
        }
        let call = HookCall::parse(input, EVENTS, &SPEC.tools)?;
        Ok(call.map(|call| HookCall {
            comes_again: call.tool.command.as_deref().is_some_and(is_patch),
            ..call
        }))
    }

    fn cwd_is_the_commands(&self) -> bool {
        true
    }

    fn settings(&self, command: &str) -> String {
        settings::grouped_json(EVENTS, &settings::matcher(&SPEC.tools), command)
    }

    fn advice(&self) -> &'static str {
        "merge this into ~/.codex/hooks.json, and trust the hooks when Codex next starts"
    }

    fn check_settings(&self, inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
        installation::check_settings(inspection)
    }

    fn plugin(&self) -> Option<PluginSupport> {
        Some(PluginSupport {
            commands: "codex plugin marketplace add ./ && codex plugin add squadrant@squadrant",
            check: installation::check_plugin,
            adds_tools_to_shared_hook: true,
        })
    }
}

/// Codex turns such a shell command into a call of its patch tool.
fn is_patch(command: &str) -> bool {
    command.trim_start().starts_with("apply_patch <<")
}
