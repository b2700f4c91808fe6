//! pi. Its hook is an extension of ours, which asks where pi has an interface.

use super::Tool;
use super::call::{BEFORE_TOOL, HookCall};
use super::installed;
use super::protocol::{self, Protocol};
use super::setup::Setup;
use crate::input::Fault;
use crate::input::json::Object;

pub const PROTOCOL: Protocol = Protocol {
    parse,
    is_attended: |_, _| true,
    reply: protocol::plain_reply,
    setup: Setup {
        settings: module,
        advice: "save this as ~/.pi/agent/extensions/squadrant.js",
        pasted: |inspection| installed::script::in_extensions(inspection, module),
        ..Setup::DEFAULT
    },
    failure_code: 1,
};

fn parse(fields: &Object<'_>) -> Result<Option<HookCall>, Fault> {
    let tool = Tool::among("pi", fields.get("tool_name"), fields.get("tool_input"));
    let is_unattended = !fields.get("has_ui").is_true();
    Ok(
        HookCall::parse(fields, BEFORE_TOOL, tool)?.map(|call| HookCall {
            is_unattended,
            ..call
        }),
    )
}

fn module(command: &str) -> String {
    protocol::script(include_str!("scripts/pi.js"), command)
}
