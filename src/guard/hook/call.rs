//! What an agent tells its hook.

use std::path::PathBuf;

use crate::input::Fault;
use crate::input::json::Object;
use crate::input::script::patch;
use crate::input::script::target::{Action, Target};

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

pub struct Event {
    pub name: &'static str,
    pub moment: Moment,
}

impl HookCall {
    /// From the fields that Claude Code began and most others took over.
    pub fn parse(fields: &Object<'_>, events: &[Event], tool: Tool) -> Result<Option<Self>, Fault> {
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
    pub fn write(arguments: &Object<'_>, path: &str, action: Action) -> Self {
        Self::Write(Vec::from_iter(arguments.get(path).path().map(|path| Target::new(path, action))))
    }

    pub fn patch(text: Option<&str>) -> Self {
        Self::Write(patch::targets(text.unwrap_or_default()))
    }

    pub fn shell(arguments: &Object<'_>, directory: &str) -> Self {
        Self::Shell {
            command: arguments.get("command").exact().unwrap_or_default().into(),
            directory: arguments.get(directory).path().unwrap_or_default(),
        }
    }
}
