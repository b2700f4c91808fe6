//! Qwen Code. It speaks Claude Code's protocol, but its model hears only after the tool has run.

use super::call::{Event, HookCall};
use super::installed;
use super::protocol::{self, Protocol};
use super::setup::{Plugin, Setup};
use super::{Moment, Tool, claude, host};
use crate::input::Fault;
use crate::input::json::Object;
use crate::os::context::Context;

pub const PROTOCOL: Protocol = Protocol {
    parse,
    is_attended,
    reply: claude::reply,
    setup: Setup {
        settings: |command| {
            protocol::settings(
                EVENTS,
                "write_file|edit|notebook_edit|run_shell_command|monitor",
                command,
            )
        },
        advice: "merge this into ~/.qwen/settings.json",
        pasted: |inspection| installed::gemini::QWEN.pasted(inspection),
        plugin: Some(Plugin {
            commands: "qwen extensions link .",
            check: |inspection| installed::gemini::QWEN.plugin(inspection),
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
    Event {
        name: "PostToolUse",
        moment: Moment::AfterTool,
    },
];

fn parse(fields: &Object<'_>) -> Result<Option<HookCall>, Fault> {
    let tool = Tool::among("qwen", fields.get("tool_name"), fields.get("tool_input"));
    // A sub-agent may run in the background, where a question is a denial.
    let is_unattended = fields.get("agent_id").text().is_some();
    Ok(HookCall::parse(fields, EVENTS, tool)?.map(|call| HookCall {
        is_unattended,
        ..call
    }))
}

/// A prompt without any flag also makes a run headless, but only an interactive one has the socket.
fn is_attended(_: &HookCall, context: &Context) -> bool {
    context.var("QWEN_CODE_MESSAGING_SOCKET").is_some()
        && host::is_interactive(context, &["-p", "--prompt", "--acp"])
}
