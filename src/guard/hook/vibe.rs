//! Mistral Vibe. Its hook can deny, but not ask.

use super::Tool;
use super::call::{Event, HookCall, Moment};
use super::installed;
use super::protocol::{self, Protocol};
use super::setup::Setup;
use crate::input::Fault;
use crate::input::json::Object;
use crate::transcript::Tools;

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
const TOOLS: Tools = Tools {
    shell: &["bash", "file_system.bash", "process.start"],
    write: &["write_file", "file_system.write_file"],
    edit: &[
        "edit",
        "search_replace",
        "file_system.edit",
        "file_system.search_replace",
    ],
    ..Tools::NONE
};

fn parse(fields: &Object<'_>) -> Result<Option<HookCall>, Fault> {
    HookCall::parse(
        fields,
        EVENTS,
        Tool::among(&TOOLS, fields.get("tool_name"), fields.get("tool_input")),
    )
}
