//! Codex. It speaks Claude Code's protocol, but takes a question for a failure of the hook.

use std::path::Path;

use super::Tool;
use super::call::HookCall;
use super::claude::{self, EVENTS};
use super::protocol::{self, Protocol};
use super::setup::{self, Plugin, Setup};
use crate::input::Fault;
use crate::input::json::Object;

pub const PROTOCOL: Protocol = Protocol {
    parse,
    is_attended: |_, _| false,
    reply: claude::reply,
    setup: Setup {
        settings: |command| protocol::settings(EVENTS, "apply_patch|Bash", command),
        advice: "merge this into ~/.codex/hooks.json, and trust the hooks when Codex next starts",
        places: &["hooks.json", "config.toml"],
        plugin: Some(Plugin {
            commands: "codex plugin marketplace add ./ && codex plugin add squadrant@squadrant",
            is_enabled: has_plugin,
        }),
        obstacle: distrust,
        ..Setup::DEFAULT
    },
    failure_code: 1,
};

fn parse(fields: &Object<'_>) -> Result<Option<HookCall>, Fault> {
    let arguments = fields.get("tool_input").object();
    let tool = match fields.get("tool_name").exact().as_deref() {
        _ if fields.get("tool_target_is_remote").is_true() => Tool::Other,
        Some("apply_patch") => Tool::patch(arguments.get("command").exact().as_deref()),
        Some("Bash") => Tool::shell(&arguments, "workdir"),
        _ => Tool::Other,
    };
    HookCall::parse(fields, EVENTS, tool)
}

/// Whether Codex's config has this line in a table whose heading has `name` in it.
fn has_line(home: &Path, name: &str, start: &str) -> bool {
    let config = setup::read(&home.join("config.toml"));
    let mut tables = config.split("\n[").filter_map(|table| table.split_once('\n'));
    tables.any(|(heading, lines)| heading.contains(name) && lines.lines().any(|line| line.starts_with(start)))
}

fn has_plugin(home: &Path) -> bool {
    has_line(home, &format!("plugins.\"{}\"", setup::PLUGIN), "enabled = true")
}

/// Codex keeps a hash of each hook that the user has trusted. That the hash is still the hook's is not checked.
fn distrust(home: &Path) -> Option<&'static str> {
    let source = if has_plugin(home) {
        format!("{}:hooks/hooks.json", setup::PLUGIN)
    } else {
        home.display().to_string()
    };
    let is_trusted = ["", "/hooks.json", "/config.toml"]
        .iter()
        .any(|file| has_line(home, &format!("{source}{file}:pre_tool_use:"), "trusted_hash"));
    (!is_trusted)
        .then_some("Codex skips it until you trust it; start codex, and trust the hooks when it asks")
}
