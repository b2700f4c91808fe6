//! What an agent tells its hook.

use std::path::PathBuf;

use crate::agents;
use crate::input::Fault;
use crate::input::json::{Json, Object};
use crate::input::script::target::Target;
use crate::transcript::ToolKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    SessionStart,
    BeforeTool,
    /// For agents whose model hears nothing before the tool runs.
    AfterTool,
}

pub struct HookCall {
    pub moment: Moment,
    pub session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub tool: Tool,
    /// The input itself says that a question would reach nobody.
    pub is_unattended: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Tool {
    Write(Vec<Target>),
    /// The directory is relative to the session's.
    Shell {
        command: String,
        directory: PathBuf,
    },
    Other,
}

/// For an agent that tells its hook nothing else.
pub const BEFORE_TOOL: &[Event] = &[Event {
    name: "PreToolUse",
    moment: Moment::BeforeTool,
}];

pub struct Event {
    pub name: &'static str,
    pub moment: Moment,
}

impl HookCall {
    /// From the fields that Claude Code began and most others took over.
    pub fn parse(fields: &Object<'_>, events: &[Event], tool: Tool) -> Result<Option<Self>, Fault> {
        let name = fields
            .get("hook_event_name")
            .exact()
            .ok_or(Fault::Shape("it has no hook_event_name"))?;
        Ok(events
            .iter()
            .find(|event| event.name == name)
            .map(|event| Self {
                moment: event.moment,
                session_id: fields
                    .get("session_id")
                    .text()
                    .or(fields.get("sessionId").text()),
                cwd: fields.get("cwd").path(),
                tool,
                is_unattended: false,
            }))
    }
}

impl Tool {
    pub fn among(agent: &str, name: Json<'_>, arguments: Json<'_>) -> Self {
        let Some(agent) = agents::find(agent) else {
            return Self::Other;
        };
        let name = name.exact().unwrap_or_default();
        let name = name.trim_start_matches("file_system.");
        let input = agent.spec().tools.parse_input(name, arguments);
        match input.kind {
            ToolKind::Write | ToolKind::Edit => Self::Write(input.files),
            ToolKind::Shell => Self::Shell {
                command: input.command.unwrap_or_default(),
                directory: input.directory.unwrap_or_default(),
            },
            _ => Self::Other,
        }
    }
}
