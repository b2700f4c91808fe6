//! Mistral Vibe. Its hook can deny, but not ask.

use super::Tool;
use super::call::{Event, HookCall, Moment};
use super::installed;
use super::protocol::{self, Protocol};
use super::setup::Setup;
use crate::input::Fault;
use crate::input::json::Object;

pub const PROTOCOL: Protocol = Protocol {
    parse,
    is_attended: |_, _| false,
    reply: protocol::plain_reply,
    setup: Setup {
        settings: |command| {
            format!(
                "\n[[hooks]]\nname = \"squadrant\"\ntype = \"pre_tool\"\ncommand = \"{command}\"\n"
            )
        },
        advice: "append this to ~/.vibe/hooks.toml",
        pasted: installed::vibe::pasted,
        ..Setup::DEFAULT
    },
    failure_code: 1,
};

const EVENTS: &[Event] = &[Event {
    name: "pre_tool",
    moment: Moment::BeforeTool,
}];

fn parse(fields: &Object<'_>) -> Result<Option<HookCall>, Fault> {
    HookCall::parse(
        fields,
        EVENTS,
        Tool::among("vibe", fields.get("tool_name"), fields.get("tool_input")),
    )
}
