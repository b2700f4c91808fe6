//! Grok Build. It takes Claude Code's settings and replies, but has names of its own for its input.

use super::call::{BEFORE_TOOL, HookCall};
use super::installed;
use super::protocol::{self, Protocol};
use super::setup::Setup;
use super::{Tool, claude, host};
use crate::input::Fault;
use crate::input::json::Object;

pub const PROTOCOL: Protocol = Protocol {
    parse,
    is_attended: |_, context| {
        host::is_interactive(
            context,
            &["-p", "--single", "--prompt-file", "--prompt-json"],
        )
    },
    reply: claude::reply,
    setup: Setup {
        settings: |command| {
            protocol::settings(
                BEFORE_TOOL,
                "run_terminal_command|monitor|write|search_replace",
                command,
            )
        },
        advice: "save this as ~/.grok/hooks/squadrant.json",
        pasted: installed::grok::pasted,
        ..Setup::DEFAULT
    },
    failure_code: 1,
};

fn parse(fields: &Object<'_>) -> Result<Option<HookCall>, Fault> {
    let tool = Tool::among("grok", fields.get("toolName"), fields.get("toolInput"));
    // Where permissions are bypassed, its interface answers every question with yes.
    let is_unattended = ["dontAsk", "bypassPermissions"]
        .iter()
        .any(|mode| fields.get("permissionMode").is(mode));
    Ok(
        HookCall::parse(fields, BEFORE_TOOL, tool)?.map(|call| HookCall {
            is_unattended,
            ..call
        }),
    )
}
