//! Grok Build's hook. Grok takes Claude Code's settings and replies, but names its input otherwise.

use std::path::PathBuf;

use super::installation;
use super::spec::SPEC;
use crate::discover::AgentSpec;
use crate::hook::installed::{Inspection, Problem};
use crate::hook::{EventName, HookCall, HookProtocol, PRE_TOOL_USE, runner, settings};
use crate::input::Fault;
use crate::input::json::{self, Object};
use crate::os::context::Context;
use crate::transcript::tools::ToolInput;

const EVENTS: &[EventName] = &[PRE_TOOL_USE];

pub struct GrokHook;

impl HookProtocol for GrokHook {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn description(&self) -> &'static str {
        "Grok Build"
    }

    fn parse(&self, input: &Object<'_>) -> Result<Option<HookCall>, Fault> {
        let name = input.get("toolName").exact().unwrap_or_default();
        let tool = match input.get("toolInput").exact() {
            Some(cut) if input.get("toolInputTruncated").is_true() => parse_cut_input(&name, &cut),
            _ => SPEC.tools.parse_input(&name, input.get("toolInput")),
        };
        // Where permissions are bypassed, Grok answers every question with yes.
        let mode = input.get("permissionMode");
        let is_unattended = mode.is("dontAsk") || mode.is("bypassPermissions");
        let call = HookCall::parse_with_tool(input, EVENTS, tool)?;
        Ok(call.map(|call| call.unattended_if(is_unattended)))
    }

    fn can_ask(&self, _call: &HookCall, context: &Context) -> bool {
        runner::is_interactive(context, SPEC.headless_flags)
    }

    fn settings(&self, command: &str) -> String {
        settings::grouped_json(EVENTS, &settings::matcher(&SPEC.tools), command)
    }

    fn advice(&self) -> &'static str {
        "save this as ~/.grok/hooks/squadrant.json"
    }

    fn check_settings(&self, inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
        installation::check_settings(inspection)
    }
}

/// A large input comes as a string of JSON that ends in the middle of some text. The arguments
/// before that text are still there.
fn parse_cut_input(name: &str, cut: &str) -> ToolInput {
    // The cut may have gone through an escape, of which the longest is `\u0000`.
    let tail = cut.floor_char_boundary(cut.len().saturating_sub(6));
    let whole = cut[tail..]
        .find('\\')
        .map_or(cut, |escape| cut[..tail + escape].trim_end_matches('\\'));
    let closed = format!(r#"{{"input": {whole}"}}}}"#);
    let row = json::object(&closed).unwrap_or_default();
    SPEC.tools.parse_input(name, row.get("input"))
}
