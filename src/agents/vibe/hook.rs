//! Mistral Vibe's hook, which can deny but not ask.

use std::path::PathBuf;

use serde_json::Value;

use super::installation;
use super::spec::{SPEC, short_tool_name};
use crate::discover::AgentSpec;
use crate::hook::installed::{Inspection, Problem};
use crate::hook::{EventName, HookCall, HookEvent, HookProtocol, Notice, reply};
use crate::input::Fault;
use crate::input::json::Object;

const EVENTS: &[EventName] = &[EventName("pre_tool", HookEvent::BeforeTool)];

pub struct VibeHook;

impl HookProtocol for VibeHook {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn description(&self) -> &'static str {
        "Mistral Vibe"
    }

    fn parse(&self, input: &Object<'_>) -> Result<Option<HookCall>, Fault> {
        let name = input.get("tool_name").exact().unwrap_or_default();
        let tool = SPEC
            .tools
            .parse_input(short_tool_name(&name), input.get("tool_input"));
        HookCall::parse_with_tool(input, EVENTS, tool)
    }

    fn reply(&self, _event: HookEvent, notice: &Notice) -> Value {
        reply::decision_and_reason(notice)
    }

    fn settings(&self, command: &str) -> String {
        format!(
            r#"
[[hooks]]
name = "squadrant"
type = "pre_tool"
command = "{command}"
"#
        )
    }

    fn advice(&self) -> &'static str {
        "append this to ~/.vibe/hooks.toml"
    }

    fn check_settings(&self, inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
        installation::check_settings(inspection)
    }
}
