//! Codex. It speaks Claude Code's protocol, but takes a question for a failure of the hook.

use super::claude::{self, EVENTS};
use super::{Call, Protocol, Tool};
use crate::input::Fault;
use crate::input::json::Object;

pub const PROTOCOL: Protocol = Protocol {
    parse,
    is_attended: |_, _| false,
    reply: claude::reply,
    settings: |command| super::settings(EVENTS, "apply_patch|Bash", command),
    setup: "merge this into ~/.codex/hooks.json, and trust the hooks when Codex next starts. \
        Codex can't ask, so they only warn",
    failure_code: 1,
};

fn parse(fields: &Object<'_>) -> Result<Option<Call>, Fault> {
    let arguments = fields.get("tool_input").object();
    let tool = match fields.get("tool_name").exact().as_deref() {
        _ if fields.get("tool_target_is_remote").is_true() => Tool::Other,
        Some("apply_patch") => Tool::patch(arguments.get("command").exact().as_deref()),
        Some("Bash") => Tool::shell(&arguments, "workdir"),
        _ => Tool::Other,
    };
    Call::parse(fields, EVENTS, tool)
}
