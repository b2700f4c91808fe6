//! opencode, and Kilo, which is a fork of it. Their hook is a plugin of ours, which can deny but not ask.

use super::Tool;
use super::call::{BEFORE_TOOL, HookCall};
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
        settings: module,
        advice: "save this as ~/.config/opencode/plugins/squadrant.js",
        pasted: |inspection| installed::script::in_plugins(inspection, module),
        folder: |context| {
            Some(
                context
                    .location("XDG_CONFIG_HOME", ".config")?
                    .join("opencode"),
            )
        },
        ..Setup::DEFAULT
    },
    failure_code: 1,
};

pub const KILO: Protocol = Protocol {
    setup: Setup {
        advice: "save this as ~/.config/kilo/plugins/squadrant.js",
        folder: |context| Some(context.location("XDG_CONFIG_HOME", ".config")?.join("kilo")),
        ..PROTOCOL.setup
    },
    ..PROTOCOL
};

fn parse(fields: &Object<'_>) -> Result<Option<HookCall>, Fault> {
    HookCall::parse(
        fields,
        BEFORE_TOOL,
        Tool::among(
            "opencode",
            fields.get("tool_name"),
            fields.get("tool_input"),
        ),
    )
}

fn module(command: &str) -> String {
    protocol::script(include_str!("scripts/opencode.js"), command)
}
