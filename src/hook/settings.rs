//! Prints the settings that install the hook, in the forms that several agents take.

use super::call::{EventName, HookEvent};
use crate::transcript::Tools;

/// The names of the tools that the hook is run for, between bars.
pub fn matcher(tools: &Tools) -> String {
    let mut names: Vec<_> = tools.guarded().map(|tool| tool.name).collect();
    names.dedup();
    names.join("|")
}

/// Settings in Claude Code's layout, which run `command` for the tools that fit `matcher`.
pub fn grouped_json(events: &[EventName], matcher: &str, command: &str) -> String {
    let mut entries = Vec::new();
    for EventName(name, event) in events {
        let matcher_line = match event {
            HookEvent::SessionStart => String::new(),
            _ => format!("\n        \"matcher\": \"{matcher}\","),
        };
        entries.push(format!(
            r#"    "{name}": [
      {{{matcher_line}
        "hooks": [{{ "type": "command", "command": "{command}" }}]
      }}
    ]"#
        ));
    }
    format!("{{\n  \"hooks\": {{\n{}\n  }}\n}}\n", entries.join(",\n"))
}

/// A JavaScript module for the agent to load. The `body` may call `check`, which runs `command`.
pub fn javascript_module(body: &str, command: &str) -> String {
    let check = include_str!("check.js").replace("{command}", command);
    format!("{check}\n{body}")
}
