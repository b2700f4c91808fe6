//! Claude Code. Before a tool runs, it tells the user and the model, and can ask.

use serde_json::{Value, json};

use super::call::{Event, HookCall};
use super::protocol::{self, Protocol};
use super::{Moment, Notice, Tool};
use crate::input::Fault;
use crate::input::json::Object;
use crate::os::context::Context;

pub const PROTOCOL: Protocol = Protocol {
    parse,
    is_attended,
    reply,
    settings: |command| protocol::settings(EVENTS, "Write|Edit|MultiEdit|NotebookEdit|Bash", command),
    setup: "merge this into ~/.claude/settings.json, or a project's .claude/settings.json",
    failure_code: 1,
};

pub const EVENTS: &[Event] = &[
    Event { name: "SessionStart", moment: Moment::SessionStart },
    Event { name: "PreToolUse", moment: Moment::BeforeTool },
];

fn parse(fields: &Object<'_>) -> Result<Option<HookCall>, Fault> {
    let arguments = fields.get("tool_input").object();
    let tool = match fields.get("tool_name").exact().as_deref() {
        Some("Write" | "Edit" | "MultiEdit") => Tool::write(&arguments, "file_path"),
        Some("NotebookEdit") => Tool::write(&arguments, "notebook_path"),
        Some("Bash") => Tool::shell(&arguments, "cwd"),
        _ => Tool::Other,
    };
    // In `dontAsk`, whatever would be asked is refused.
    let is_unattended =
        ["bypassPermissions", "dontAsk"].iter().any(|mode| fields.get("permission_mode").is(mode));
    Ok(HookCall::parse(fields, EVENTS, tool)?.map(|call| HookCall { is_unattended, ..call }))
}

fn is_attended(_: &HookCall, context: &Context) -> bool {
    let is_sdk = context.text_var("CLAUDE_CODE_ENTRYPOINT").is_some_and(|entry| entry.starts_with("sdk-"));
    !is_sdk && context.text_var("CLAUDE_CODE_SESSION_ATTENDED") != Some("0")
}

pub fn reply(moment: Moment, notice: Notice) -> Value {
    let event = match moment {
        Moment::SessionStart => "SessionStart",
        Moment::BeforeTool => "PreToolUse",
        Moment::AfterTool => "PostToolUse",
    };
    let mut reply =
        json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": notice.for_model}});
    if moment == Moment::BeforeTool {
        reply["systemMessage"] = json!(notice.for_user);
    }
    if notice.asks {
        reply["hookSpecificOutput"]["permissionDecision"] = json!("ask");
        reply["hookSpecificOutput"]["permissionDecisionReason"] = json!(notice.for_user);
    }
    reply
}
