//! Kimi Code's `config.toml`.

use std::path::PathBuf;

use serde_json::Value;

use super::document::{self, items};
use super::handler::{self, Layout, Matching};
use super::inspection::{Inspection, Problem};

const LAYOUT: Layout = Layout {
    matching: Matching::Regex,
    fields: FIELDS,
    ..Layout::USUAL
};
const FIELDS: &[&str] = &["event", "matcher", "command", "timeout"];
#[rustfmt::skip]
const EVENTS: &[&str] = &[
    "PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionResult", "UserPromptSubmit",
    "UserPromptQueued", "TurnStarted", "Stop", "StopFailure", "Interrupt", "SessionStart", "SessionEnd", "SessionHeartbeat",
    "SubagentStart", "SubagentStop", "TaskStarted", "PreCompact", "PostCompact", "Notification",
];

pub fn pasted(inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
    inspection.find(vec![inspection.folder.join("config.toml")], |path| {
        let config = document::toml(path)?;
        let hooks = items(&config["hooks"]);
        if !hooks.iter().all(is_valid) {
            return Err(Problem::broken(
                "Kimi ignores all hooks in config.toml, since one has a wrong event or field",
            ));
        }
        let before_tool = hooks.iter().filter(|hook| hook["event"] == LAYOUT.event);
        handler::check(
            inspection,
            &LAYOUT,
            &handler::in_list(before_tool, "matcher"),
            |_| Ok(()),
        )
    })
}

fn is_valid(hook: &Value) -> bool {
    let has_known_fields = hook
        .as_object()
        .is_some_and(|fields| fields.keys().all(|name| FIELDS.contains(&name.as_str())));
    has_known_fields
        && hook["command"].is_string()
        && EVENTS.iter().any(|event| hook["event"] == *event)
}
