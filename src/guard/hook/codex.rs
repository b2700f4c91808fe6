//! Codex. It speaks Claude Code's protocol, but takes a question for a failure of the hook.

use super::Tool;
use super::call::HookCall;
use super::claude::{self, EVENTS};
use super::installed;
use super::protocol::{self, Protocol};
use super::setup::{Plugin, Setup};
use crate::input::Fault;
use crate::input::json::Object;

pub const PROTOCOL: Protocol = Protocol {
    parse,
    is_attended: |_, _| false,
    reply: claude::reply,
    setup: Setup {
        settings: |command| protocol::settings(EVENTS, "apply_patch|Bash", command),
        advice: "merge this into ~/.codex/hooks.json, and trust the hooks when Codex next starts",
        pasted: installed::codex::pasted,
        plugin: Some(Plugin {
            commands: "codex plugin marketplace add ./ && codex plugin add squadrant@squadrant",
            check: installed::codex::plugin,
        }),
        ..Setup::DEFAULT
    },
    failure_code: 1,
};

fn parse(fields: &Object<'_>) -> Result<Option<HookCall>, Fault> {
    let tool = if fields.get("tool_target_is_remote").is_true() {
        Tool::Other
    } else {
        Tool::among("codex", fields.get("tool_name"), fields.get("tool_input"))
    };
    HookCall::parse(fields, EVENTS, tool)
}
