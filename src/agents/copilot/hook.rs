//! GitHub Copilot CLI's hook. Before a tool runs it can tell the model, or ask the user.

use std::ops::ControlFlow;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::installation;
use super::spec::{EVENTS_FILE, SESSIONS_FOLDER, SPEC};
use crate::discover::AgentSpec;
use crate::hook::installed::{Inspection, Problem};
use crate::hook::{
    EventName, HookCall, HookEvent, HookProtocol, Notice, PRE_TOOL_USE, PluginSupport,
    SESSION_START, runner, settings,
};
use crate::input::Fault;
use crate::input::file::{self, MIB};
use crate::input::json::Object;
use crate::input::lines;
use crate::os::context::Context;
use crate::transcript::has;

/// A plugin's hook is given Claude Code's events and fields.
const PLUGIN_EVENTS: &[EventName] = &[SESSION_START, PRE_TOOL_USE];
const UNATTENDED_FLAGS: &[&str] = &[
    "-p",
    "--prompt",
    "--autopilot",
    "--acp",
    "--headless",
    "--server",
];

pub struct CopilotHook;

impl HookProtocol for CopilotHook {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn description(&self) -> &'static str {
        "GitHub Copilot CLI"
    }

    fn parse(&self, input: &Object<'_>) -> Result<Option<HookCall>, Fault> {
        if !input.get("hook_event_name").is_null() {
            return HookCall::parse(input, PLUGIN_EVENTS, &SPEC.tools);
        }
        let Some(event) = infer_event(input)? else {
            return Ok(None);
        };
        let tool = input.get("toolName").exact().unwrap_or_default();
        Ok(Some(HookCall {
            event,
            session_id: input.get("sessionId").text(),
            cwd: input.get("cwd").path(),
            tool: SPEC.tools.parse_input(&tool, input.get("toolArgs")),
            is_unattended: false,
            comes_again: false,
        }))
    }

    fn can_ask(&self, call: &HookCall, context: &Context) -> bool {
        runner::is_interactive(context, UNATTENDED_FLAGS) && !is_on_autopilot(call, context)
    }

    fn repeats_questions(&self) -> bool {
        true
    }

    fn reply(&self, _event: HookEvent, notice: &Notice) -> Value {
        match notice.decision.word() {
            Some(decision) => {
                json!({"permissionDecision": decision, "permissionDecisionReason": notice.text})
            }
            None => json!({"additionalContext": notice.text}),
        }
    }

    /// Copilot denies the call if its hook exits with any code but 0.
    fn failure_code(&self) -> u8 {
        0
    }

    fn settings(&self, command: &str) -> String {
        // The ending keeps the tools running after squadrant has been uninstalled.
        let line = format!("{command}{}", settings::NEVER_FAILS);
        let hook =
            format!(r#"[{{ "type": "command", "bash": "{line}", "powershell": "{line}" }}]"#);
        format!(
            r#"{{
  "version": 1,
  "hooks": {{
    "sessionStart": {hook},
    "preToolUse": {hook}
  }}
}}
"#
        )
    }

    fn advice(&self) -> &'static str {
        "save this as ~/.copilot/hooks/squadrant.json"
    }

    fn check_settings(&self, inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
        installation::check_settings(inspection)
    }

    fn plugin(&self) -> Option<PluginSupport> {
        Some(PluginSupport {
            commands: "copilot plugin marketplace add ./ && copilot plugin install squadrant@squadrant",
            check: installation::check_plugin,
            adds_tools_to_shared_hook: false,
        })
    }
}

/// Copilot's own form of input doesn't name its event, so the fields have to show it. Gives `None`
/// for an event that the guard ignores.
fn infer_event(input: &Object<'_>) -> Result<Option<HookEvent>, Fault> {
    let has = |name| !input.get(name).is_null();
    if has("toolName") && !has("toolResult") && !has("error") {
        Ok(Some(HookEvent::BeforeTool))
    } else if has("source") {
        Ok(Some(HookEvent::SessionStart))
    } else if has("cwd") {
        Ok(None)
    } else {
        Err(Fault::Shape("it has no toolName, source or cwd"))
    }
}

/// On autopilot, Copilot takes a hook's question for a denial. A key press can turn autopilot on,
/// so the flags don't tell. Each prompt in the log records the mode in which it was sent.
fn is_on_autopilot(call: &HookCall, context: &Context) -> bool {
    let Some(log) = event_log(call, context) else {
        return false;
    };
    let mut is_on = false;
    let scanned = lines::backwards(&log, 64 * MIB, |line| {
        if !has!(line, r#""agentMode":""#) {
            return ControlFlow::Continue(());
        }
        is_on = has!(line, r#""agentMode":"autopilot""#);
        ControlFlow::Break(())
    });
    scanned.is_ok() && is_on
}

fn event_log(call: &HookCall, context: &Context) -> Option<PathBuf> {
    let id = call.session_id.as_deref()?;
    if !file::is_file_name(id) {
        return None;
    }
    Some(
        (SPEC.home)(context)?
            .join(SESSIONS_FOLDER)
            .join(id)
            .join(EVENTS_FILE),
    )
}
