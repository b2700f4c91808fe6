//! Checks that Kimi Code would run the guard from its `config.toml`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::spec::SPEC;
use crate::hook::installed::files::{self, items};
use crate::hook::installed::handler::{self, HookSchema};
use crate::hook::installed::matcher::MatcherSyntax;
use crate::hook::installed::{Inspection, Problem};

const SCHEMA: HookSchema = HookSchema {
    matcher_syntax: MatcherSyntax::Regex,
    fields: FIELDS,
    ..HookSchema::usual(&SPEC.tools)
};
const FIELDS: &[&str] = &["event", "matcher", "command", "timeout"];
#[rustfmt::skip]
const EVENTS: &[&str] = &[
    "PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionResult",
    "UserPromptSubmit", "UserPromptQueued", "TurnStarted", "Stop", "StopFailure", "Interrupt",
    "SessionStart", "SessionEnd", "SessionHeartbeat", "SubagentStart", "SubagentStop",
    "TaskStarted", "PreCompact", "PostCompact", "Notification",
];

pub fn check_settings(inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
    inspection.find_working(vec![inspection.folder.join("config.toml")], check_file)
}

fn check_file(inspection: &Inspection<'_>, path: &Path) -> Result<(), Problem> {
    let config = files::read_toml(path)?;
    let hooks = items(&config["hooks"]);
    if !hooks.iter().all(is_valid) {
        return Err(Problem::broken(
            "Kimi ignores all hooks in config.toml, since one has a wrong event or field",
        ));
    }
    let before_tool = hooks.iter().filter(|hook| hook["event"] == SCHEMA.event);
    let handlers = handler::in_list(before_tool, "matcher");
    handler::check(inspection, &SCHEMA, &handlers)
}

fn is_valid(hook: &Value) -> bool {
    let Some(fields) = hook.as_object() else {
        return false;
    };
    fields.keys().all(|name| FIELDS.contains(&name.as_str()))
        && hook["command"].is_string()
        && EVENTS.iter().any(|event| hook["event"] == *event)
}
