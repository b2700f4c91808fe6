//! The agents' hook protocols: what each one asks, and how findings are put to it.
//!
//! No reply allows, which would skip the user's own permission prompt, and none denies.

mod claude;
mod codex;
mod copilot;
mod gemini;
mod host;
mod input;
mod notice;
mod qwen;

use std::path::PathBuf;

use serde_json::Value;

pub use self::input::read_input;
use self::notice::Notice;
use super::judge::Finding;
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::input::Fault;
use crate::input::json::{self, Object};
use crate::os::context::Context;

/// With these, an agent asks before it overwrites a file that any peer wrote or holds.
const ASKING_FLAGS: &str = "--tier coordinate --fail-on file_collision,claim_conflict";

vocabulary! {
    pub enum Hook {
        Claude = "claude", "Claude Code";
        Codex = "codex", "Codex, which can be warned but can't ask";
        Gemini = "gemini", "Gemini CLI";
        Qwen = "qwen", "Qwen Code";
        Copilot = "copilot", "GitHub Copilot CLI";
    }
}

struct Protocol {
    /// `None` for an event that there is nothing to say about.
    parse: fn(&Object<'_>) -> Result<Option<Call>, Fault>,
    /// Whether somebody would answer a question. If not, the agent takes it for a refusal, or waits for ever.
    is_attended: fn(&Call, &Context) -> bool,
    reply: fn(Moment, Notice) -> Value,
    /// The settings that run this command.
    settings: fn(&str) -> String,
    /// What to do with them.
    setup: &'static str,
    /// The exit code of a failure, with which the tool still runs.
    failure_code: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    SessionStart,
    BeforeTool,
    /// For agents whose model hears nothing before the tool runs.
    AfterTool,
}

pub struct Call {
    pub moment: Moment,
    pub session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub tool: Tool,
    /// The input itself says that the user wants no questions, or would not get them.
    is_unattended: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Tool {
    Write(Vec<PathBuf>),
    /// The directory is relative to the session's.
    Shell {
        command: String,
        directory: PathBuf,
    },
    Other,
}

impl Hook {
    fn protocol(self) -> &'static Protocol {
        match self {
            Self::Claude => &claude::PROTOCOL,
            Self::Codex => &codex::PROTOCOL,
            Self::Gemini => &gemini::PROTOCOL,
            Self::Qwen => &qwen::PROTOCOL,
            Self::Copilot => &copilot::PROTOCOL,
        }
    }

    pub fn parse_call(self, input: &str) -> Result<Option<Call>, Fault> {
        (self.protocol().parse)(&json::object(input)?)
    }

    /// The hook's output, which is empty if there is nothing to say.
    pub fn reply(self, call: &Call, findings: &[Finding], should_ask: bool, context: &Context) -> String {
        let protocol = self.protocol();
        let can_ask = || call.moment == Moment::BeforeTool && !call.is_unattended;
        let asks = should_ask && can_ask() && (protocol.is_attended)(call, context);
        match Notice::of(call.moment, findings, asks) {
            Some(notice) => format!("{}\n", (protocol.reply)(call.moment, notice)),
            None => String::new(),
        }
    }

    pub fn settings(self, program: &str) -> String {
        (self.protocol().settings)(&format!("{program} guard --hook {} {ASKING_FLAGS}", self.word()))
    }

    pub fn setup(self) -> &'static str {
        self.protocol().setup
    }

    pub fn failure_code(self) -> u8 {
        self.protocol().failure_code
    }
}

impl Call {
    /// From the fields that Claude Code began and most others took over.
    fn parse(fields: &Object<'_>, events: &[Event], tool: Tool) -> Result<Option<Self>, Fault> {
        let name = fields.get("hook_event_name").exact().ok_or(Fault::Shape("it has no hook_event_name"))?;
        Ok(events.iter().find(|event| event.name == name).map(|event| Self {
            moment: event.moment,
            session_id: fields.get("session_id").text(),
            cwd: fields.get("cwd").path(),
            tool,
            is_unattended: false,
        }))
    }
}

impl Tool {
    fn write(arguments: &Object<'_>, path: &str) -> Self {
        Self::Write(arguments.get(path).path().into_iter().collect())
    }

    fn patch(text: Option<&str>) -> Self {
        Self::Write(crate::input::script::patch::paths(text.unwrap_or_default()).map(PathBuf::from).collect())
    }

    fn shell(arguments: &Object<'_>, directory: &str) -> Self {
        Self::Shell {
            command: arguments.get("command").exact().unwrap_or_default().into(),
            directory: arguments.get(directory).path().unwrap_or_default(),
        }
    }
}

struct Event {
    name: &'static str,
    moment: Moment,
}

/// Settings in Claude Code's layout. `tools` matches the names of those that are worth a check.
fn settings(events: &[Event], tools: &str, command: &str) -> String {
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
