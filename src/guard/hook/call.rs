//! What an agent tells its hook.

use std::path::PathBuf;

use crate::input::Fault;
use crate::input::json::{Json, Object};
use crate::input::script::patch;
use crate::input::script::target::{Action, Target};
use crate::transcript::{Call, ToolKind, Tools};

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
    /// For an agent whose arguments have the usual names. Those of a patch tool may be just its text.
    pub fn among(tools: &Tools, name: Json<'_>, input: Json<'_>) -> Self {
        let arguments = input.object();
        let call = Call::new(arguments.get("id"), name, &arguments, tools);
        let targets = |action| {
            Self::Write(
                call.paths
                    .iter()
                    .map(|path| Target::new(path, action))
                    .collect(),
            )
        };
        let patch = || {
            [arguments.get("patchText"), arguments.get("input"), input]
                .into_iter()
                .find_map(Json::exact)
        };
        match call.kind {
            ToolKind::Write => targets(Action::Replace),
            ToolKind::Edit if call.paths.is_empty() => Self::patch(patch().as_deref()),
            ToolKind::Edit => targets(Action::Edit),
            ToolKind::Shell => Self::Shell {
                command: call.command.unwrap_or_default(),
                directory: call.directory.unwrap_or_default(),
            },
            _ => Self::Other,
        }
    }

    pub fn write(arguments: &Object<'_>, path: &str, action: Action) -> Self {
        Self::Write(Vec::from_iter(
            arguments
                .get(path)
                .path()
                .map(|path| Target::new(path, action)),
        ))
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
