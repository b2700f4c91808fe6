//! Kimi Code. It speaks Claude Code's protocol, but acts only on a denial.

use super::call::{BEFORE_TOOL, HookCall};
use super::installed;
use super::protocol::Protocol;
use super::setup::Setup;
use super::{Tool, claude};
use crate::input::Fault;
use crate::input::json::Object;

pub const PROTOCOL: Protocol = Protocol {
    parse,
    is_attended: |_, _| false,
    reply: claude::reply,
    setup: Setup {
        settings: |command| {
            format!(
                "\n[[hooks]]\nevent = \"PreToolUse\"\nmatcher = \"Bash|Write|Edit\"\ncommand = \"{command}\"\n"
            )
        },
        advice: "append this to ~/.kimi-code/config.toml",
        pasted: installed::kimi::pasted,
        ..Setup::DEFAULT
    },
    failure_code: 1,
};

fn parse(fields: &Object<'_>) -> Result<Option<HookCall>, Fault> {
    HookCall::parse(
        fields,
        BEFORE_TOOL,
        Tool::among("kimi", fields.get("tool_name"), fields.get("tool_input")),
    )
}
