//! What differs between the agents' hooks.

use super::call::{Event, HookCall, Moment};
use super::notice::Notice;
use crate::input::Fault;
use crate::input::json::Object;
use crate::os::context::Context;
use serde_json::Value;

pub struct Protocol {
    /// `None` for an event that there is nothing to say about.
    pub parse: fn(&Object<'_>) -> Result<Option<HookCall>, Fault>,
    /// Whether somebody would answer a question. If not, the agent takes it for a refusal, or waits for ever.
    pub is_attended: fn(&HookCall, &Context) -> bool,
    pub reply: fn(Moment, Notice) -> Value,
    /// The settings that run this command.
    pub settings: fn(&str) -> String,
    /// What to do with them.
    pub setup: &'static str,
    /// The exit code of a failure, with which the tool still runs.
    pub failure_code: u8,
}

/// Settings in Claude Code's layout. `tools` matches the names of those that are worth a check.
pub fn settings(events: &[Event], tools: &str, command: &str) -> String {
    let entry = |Event { name, moment }: &Event| {
        let matcher = match moment {
            Moment::SessionStart => String::new(),
            _ => format!("\n        \"matcher\": \"{tools}\","),
        };
        format!(
            r#"    "{name}": [
      {{{matcher}
        "hooks": [{{ "type": "command", "command": "{command}" }}]
      }}
    ]"#
        )
    };
    let entries: Vec<_> = events.iter().map(entry).collect();
    format!("{{\n  \"hooks\": {{\n{}\n  }}\n}}\n", entries.join(",\n"))
}
