//! Gemini CLI. Before a tool runs it tells the user, and can ask. The model hears only afterwards.

use serde_json::{Value, json};

use super::call::{Event, HookCall};
use super::installed;
use super::protocol::{self, Protocol};
use super::setup::{Plugin, Setup};
use super::{Moment, Notice, Tool, host};
use crate::input::Fault;
use crate::input::json::Object;
use crate::os::context::Context;

pub const PROTOCOL: Protocol = Protocol {
    parse,
    is_attended,
    reply,
    setup: Setup {
        // Any other code denies the tool, even the shell's for a program that has been uninstalled.
        settings: |command| {
            protocol::settings(
                EVENTS,
                "write_file|replace|run_shell_command",
                &format!("{command} || exit 1"),
            )
        },
        advice: "merge this into ~/.gemini/settings.json. Gemini CLI runs hooks only in folders that you trust",
        pasted: |inspection| installed::gemini::GEMINI.pasted(inspection),
        plugin: Some(Plugin {
            commands: "gemini extensions link .",
            check: |inspection| installed::gemini::GEMINI.plugin(inspection),
        }),
        ..Setup::DEFAULT
    },
    failure_code: 1,
};

const EVENTS: &[Event] = &[
    Event {
        name: "SessionStart",
        moment: Moment::SessionStart,
    },
    Event {
        name: "BeforeTool",
        moment: Moment::BeforeTool,
    },
    Event {
        name: "AfterTool",
        moment: Moment::AfterTool,
    },
];

fn parse(fields: &Object<'_>) -> Result<Option<HookCall>, Fault> {
    let tool = Tool::among("gemini", fields.get("tool_name"), fields.get("tool_input"));
    HookCall::parse(fields, EVENTS, tool)
}

/// A headless run waits for ever for the answer, and a prompt without a flag may make one.
fn is_attended(_: &HookCall, context: &Context) -> bool {
    let is_ci = ["CI", "GITHUB_ACTIONS"]
        .iter()
        .any(|name| context.text_var(name) == Some("true"));
    let has_prompt =
        host::agent(context).is_some_and(|gemini| gemini.arguments().subcommand().is_some());
    !is_ci
        && !has_prompt
        && host::is_interactive(context, &["-p", "--prompt", "--acp", "--experimental-acp"])
}

fn reply(moment: Moment, notice: Notice) -> Value {
    let for_model = |event| json!({"hookEventName": event, "additionalContext": notice.text});
    match moment {
        Moment::SessionStart => json!({"hookSpecificOutput": for_model("SessionStart")}),
        // Without a system message the user would not see a denial at all.
        Moment::BeforeTool => match notice.decision.word() {
            Some(decision) => {
                json!({"decision": decision, "reason": notice.text, "systemMessage": notice.text})
            }
            None if notice.is_aside => json!({}),
            None => json!({"systemMessage": notice.text}),
        },
        Moment::AfterTool => json!({"hookSpecificOutput": for_model("AfterTool")}),
    }
}
