//! Kimi Code's hook. Kimi speaks Claude Code's protocol, but acts only on a denial.

use std::path::PathBuf;

use super::installation;
use super::spec::SPEC;
use crate::discover::AgentSpec;
use crate::hook::installed::{Inspection, Problem};
use crate::hook::{HookCall, HookProtocol, PRE_TOOL_USE, settings};
use crate::input::Fault;
use crate::input::json::Object;

pub struct KimiHook;

impl HookProtocol for KimiHook {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn description(&self) -> &'static str {
        "Kimi Code"
    }

    fn parse(&self, input: &Object<'_>) -> Result<Option<HookCall>, Fault> {
        HookCall::parse(input, &[PRE_TOOL_USE], &SPEC.tools)
    }

    fn settings(&self, command: &str) -> String {
        let matcher = settings::matcher(&SPEC.tools);
        format!(
            r#"
[[hooks]]
event = "PreToolUse"
matcher = "{matcher}"
command = "{command}"
"#
        )
    }

    fn advice(&self) -> &'static str {
        "append this to ~/.kimi-code/config.toml"
    }

    fn check_settings(&self, inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
        installation::check_settings(inspection)
    }
}
