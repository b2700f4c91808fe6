//! GitHub Copilot CLI. Before a tool runs it tells the model, and can ask. The user sees only a question.

use std::ops::ControlFlow;

use memchr::memmem;
use serde_json::{Value, json};

use super::call::HookCall;
use super::installed;
use super::protocol::Protocol;
use super::setup::{Plugin, Setup};
use super::{Moment, Notice, Tool, claude, host};
use crate::input::file::{self, MIB};
use crate::input::json::Object;
use crate::input::{Fault, lines};
use crate::os::context::Context;

pub const PROTOCOL: Protocol = Protocol {
    parse,
    is_attended,
    reply,
    setup: Setup {
        settings,
        advice: "save this as ~/.copilot/hooks/squadrant.json",
        pasted: installed::copilot::pasted,
        plugin: Some(Plugin {
            commands: "copilot plugin marketplace add ./ && copilot plugin install squadrant@squadrant",
            check: installed::copilot::plugin,
        }),
        ..Setup::DEFAULT
    },
    // Any other code denies the tool.
    failure_code: 0,
};

const UNATTENDED_FLAGS: &[&str] = &[
    "-p",
    "--prompt",
    "--autopilot",
    "--acp",
    "--headless",
    "--server",
];

/// Its own input doesn't name its event, so that is told by its fields.
fn parse(fields: &Object<'_>) -> Result<Option<HookCall>, Fault> {
    // A plugin's hook is given Claude Code's fields and names of tools, with Copilot's arguments.
    if !fields.get("hook_event_name").is_null() {
        let tool = Tool::among("copilot", fields.get("tool_name"), fields.get("tool_input"));
        return HookCall::parse(fields, claude::EVENTS, tool);
    }
    let has = |name| !fields.get(name).is_null();
    let moment = if has("toolName") && !has("toolResult") && !has("error") {
        Moment::BeforeTool
    } else if has("source") {
        Moment::SessionStart
    } else if has("cwd") {
        return Ok(None);
    } else {
        return Err(Fault::Shape("it has no toolName, source or cwd"));
    };
    Ok(Some(HookCall {
        moment,
        session_id: fields.get("sessionId").text(),
        cwd: fields.get("cwd").path(),
        tool: Tool::among("copilot", fields.get("toolName"), fields.get("toolArgs")),
        is_unattended: false,
    }))
}

fn is_attended(call: &HookCall, context: &Context) -> bool {
    host::is_interactive(context, UNATTENDED_FLAGS) && is_on_autopilot(call, context) != Some(true)
}

/// A key turns autopilot on, and then a question is a denial. Each prompt records the mode that it was sent in.
fn is_on_autopilot(call: &HookCall, context: &Context) -> Option<bool> {
    let home = context
        .path_var("COPILOT_HOME")
        .or_else(|| Some(context.home.as_ref()?.join(".copilot")))?;
    let id = call
        .session_id
        .as_deref()
        .filter(|id| file::is_file_name(id))?;
    let mut is_on = None;
    let scanned = lines::backwards(
        &home.join("session-state").join(id).join("events.jsonl"),
        64 * MIB,
        |line| {
            if memmem::find(line, br#""agentMode":""#).is_none() {
                return ControlFlow::Continue(());
            }
            is_on = Some(memmem::find(line, br#""agentMode":"autopilot""#).is_some());
            ControlFlow::Break(())
        },
    );
    scanned.ok().and(is_on)
}

fn reply(_: Moment, notice: Notice) -> Value {
    match notice.decision.word() {
        Some(decision) => {
            json!({"permissionDecision": decision, "permissionDecisionReason": notice.text})
        }
        None => json!({"additionalContext": notice.text}),
    }
}

/// `|| true` keeps the tools running after squadrant has been uninstalled.
fn settings(command: &str) -> String {
    let hook = format!(r#"[{{ "type": "command", "bash": "{command} || true" }}]"#);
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
