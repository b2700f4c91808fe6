//! Claude Code's hook. Before a tool runs, it can tell the user and the model, or ask.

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
use crate::os::context::Context;

const EVENTS: &[EventName] = &[SESSION_START, PRE_TOOL_USE];

pub struct ClaudeHook;

impl HookProtocol for ClaudeHook {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn description(&self) -> &'static str {
        "Claude Code"
    }

    fn parse(&self, input: &Object<'_>) -> Result<Option<HookCall>, Fault> {
        // Cursor can load Claude's settings, but has other tools and replies.
        if !input.get("cursor_version").is_null() {
            return Ok(None);
        }
        // In this mode Claude refuses whatever it would otherwise ask about.
        let is_unattended = input.get("permission_mode").is("dontAsk");
        let call = HookCall::parse(input, EVENTS, &SPEC.tools)?;
        Ok(call.map(|call| call.unattended_if(is_unattended)))
    }

    fn can_ask(&self, _call: &HookCall, context: &Context) -> bool {
        let entry_point = context.text_var("CLAUDE_CODE_ENTRYPOINT");
        let is_sdk = entry_point.is_some_and(|name| name.starts_with("sdk-"));
        !is_sdk && context.text_var("CLAUDE_CODE_SESSION_ATTENDED") != Some("0")
    }

    fn settings(&self, command: &str) -> String {
        // Copilot also runs a project's settings, and takes a missing program for a denial.
        let command = format!("{command}{}", settings::NEVER_FAILS);
        settings::grouped_json(EVENTS, &settings::matcher(&SPEC.tools), &command)
    }

    fn advice(&self) -> &'static str {
        "merge this into ~/.claude/settings.json, or a project's .claude/settings.json"
    }

    fn check_settings(&self, inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
        installation::check_settings(inspection)
    }

    fn plugin(&self) -> Option<PluginSupport> {
        Some(PluginSupport {
            commands: "claude plugin marketplace add ./ && claude plugin install squadrant@squadrant",
            check: installation::check_plugin,
            adds_tools_to_shared_hook: true,
        })
    }
}
