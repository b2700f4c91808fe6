//! Claude Code. Before a tool runs, it tells the user and the model, and can ask.

use serde_json::{Value, json};

use super::call::{Event, HookCall};
use super::installed;
use super::notice::Decision;
use super::protocol::{self, Protocol};
use super::setup::{Plugin, Setup};
use super::{Moment, Notice, Tool};
use crate::input::Fault;
use crate::input::json::Object;
use crate::os::context::Context;

pub const PROTOCOL: Protocol = Protocol {
    parse,
    is_attended,
    reply,
    setup: Setup {
        settings: |command| {
            // Copilot runs a project's settings too, and takes a program that is missing for a denial.
            protocol::settings(
                EVENTS,
                "Write|Edit|MultiEdit|NotebookEdit|Bash|Monitor|PowerShell",
                &format!("{command} || true"),
            )
        },
        advice: "merge this into ~/.claude/settings.json, or a project's .claude/settings.json",
        pasted: installed::claude::pasted,
        plugin: Some(Plugin {
            commands: "claude plugin marketplace add ./ && claude plugin install squadrant@squadrant",
            check: installed::claude::plugin,
        }),
        ..Setup::DEFAULT
    },
    failure_code: 1,
};

pub const EVENTS: &[Event] = &[
    Event {
        name: "SessionStart",
        moment: Moment::SessionStart,
    },
    Event {
        name: "PreToolUse",
        moment: Moment::BeforeTool,
    },
];

fn parse(fields: &Object<'_>) -> Result<Option<HookCall>, Fault> {
    // Cursor can load Claude's settings, but has its own tools and answers.
    if !fields.get("cursor_version").is_null() {
        return Ok(None);
    }
    let tool = Tool::among("claude", fields.get("tool_name"), fields.get("tool_input"));
    // In `dontAsk`, whatever would be asked is refused.
    let is_unattended = fields.get("permission_mode").is("dontAsk");
    Ok(HookCall::parse(fields, EVENTS, tool)?.map(|call| HookCall {
        is_unattended,
        ..call
    }))
}

fn is_attended(_: &HookCall, context: &Context) -> bool {
    let is_sdk = context
        .text_var("CLAUDE_CODE_ENTRYPOINT")
        .is_some_and(|entry| entry.starts_with("sdk-"));
    !is_sdk && context.text_var("CLAUDE_CODE_SESSION_ATTENDED") != Some("0")
}

pub fn reply(moment: Moment, notice: Notice) -> Value {
    let event = match moment {
        Moment::SessionStart => "SessionStart",
        Moment::BeforeTool => "PreToolUse",
        Moment::AfterTool => "PostToolUse",
    };
    let mut reply = json!({"hookSpecificOutput": {"hookEventName": event}});
    if let Some(decision) = notice.decision.word() {
        reply["hookSpecificOutput"]["permissionDecision"] = json!(decision);
        reply["hookSpecificOutput"]["permissionDecisionReason"] = json!(notice.text);
    }
    // The model gets the reason of a denial, and not that of a question.
    if notice.decision != Decision::Deny {
        reply["hookSpecificOutput"]["additionalContext"] = json!(notice.text);
    }
    if notice.decision == Decision::Tell && !notice.is_aside {
        reply["systemMessage"] = json!(notice.text);
    }
    reply
}
