//! What differs between the agents' hooks.

use serde_json::{Value, json};

use super::call::{Event, HookCall, Moment};
use super::notice::Notice;
use super::setup::Setup;
use crate::input::Fault;
use crate::input::json::Object;
use crate::os::context::Context;

pub struct Protocol {
    /// `None` for an event that there is nothing to say about.
    pub parse: fn(&Object<'_>) -> Result<Option<HookCall>, Fault>,
    /// Whether somebody would answer a question. If not, the agent takes it for a refusal, or waits for ever.
    pub is_attended: fn(&HookCall, &Context) -> bool,
    pub reply: fn(Moment, Notice) -> Value,
    pub setup: Setup,
    /// The exit code of a failure, with which the tool still runs.
    pub failure_code: u8,
}

/// A reply with no more than the decision, if there is one, and the text.
pub fn plain_reply(_: Moment, notice: Notice) -> Value {
    let mut reply = json!({"reason": notice.text});
    notice
        .decision
        .word()
        .into_iter()
        .for_each(|decision| reply["decision"] = json!(decision));
    reply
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

/// A module in JavaScript for the agent to load, whose `check` runs this command.
pub fn script(body: &str, command: &str) -> String {
    format!(
        "{}\n{body}",
        include_str!("scripts/check.js").replace("{command}", command)
    )
}
