//! What an agent tells its hook.

use std::path::PathBuf;

use crate::input::Fault;
use crate::input::json::Object;
use crate::transcript::Tools;
use crate::transcript::tools::ToolInput;

/// The occasion on which a hook is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookEvent {
    SessionStart,
    BeforeTool,
    /// For agents whose model hears nothing from a hook before the tool runs.
    AfterTool,
}

/// An agent's name for an event.
pub struct EventName(pub &'static str, pub HookEvent);

pub const SESSION_START: EventName = EventName("SessionStart", HookEvent::SessionStart);
pub const PRE_TOOL_USE: EventName = EventName("PreToolUse", HookEvent::BeforeTool);
pub const POST_TOOL_USE: EventName = EventName("PostToolUse", HookEvent::AfterTool);

/// A single run of the hook.
pub struct HookCall {
    pub event: HookEvent,
    pub session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub tool: ToolInput,
    /// The hook's input itself says that a question would reach nobody.
    pub is_unattended: bool,
    /// The agent will run the hook again for this call, in another form.
    pub comes_again: bool,
}

impl HookCall {
    /// Reads the fields that Claude Code defined and most other agents took over. Gives `None` for
    /// an event that is not among `events`.
    pub fn parse(
        input: &Object<'_>,
        events: &[EventName],
        tools: &Tools,
    ) -> Result<Option<Self>, Fault> {
        let name = input.get("tool_name").exact().unwrap_or_default();
        let tool = tools.parse_input(&name, input.get("tool_input"));
        Self::parse_with_tool(input, events, tool)
    }

    /// Like [`HookCall::parse`], for an agent that gives the tool in another way.
    pub fn parse_with_tool(
        input: &Object<'_>,
        events: &[EventName],
        tool: ToolInput,
    ) -> Result<Option<Self>, Fault> {
        let Some(name) = input.get("hook_event_name").exact() else {
            return Err(Fault::Shape("it has no hook_event_name"));
        };
        let Some(EventName(_, event)) = events.iter().find(|event| event.0 == name) else {
            return Ok(None);
        };
        let session_id = input.get("session_id").text();
        Ok(Some(Self {
            event: *event,
            session_id: session_id.or_else(|| input.get("sessionId").text()),
            cwd: input.get("cwd").path(),
            tool,
            is_unattended: false,
            comes_again: false,
        }))
    }

    pub fn unattended_if(self, is_unattended: bool) -> Self {
        Self {
            is_unattended,
            ..self
        }
    }
}
