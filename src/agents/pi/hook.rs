//! pi's hook: an extension of ours, which asks wherever pi has a user interface.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::installation;
use super::spec::SPEC;
use crate::discover::AgentSpec;
use crate::hook::installed::{Inspection, Problem, script};
use crate::hook::{HookCall, HookEvent, HookProtocol, Notice, PRE_TOOL_USE, reply, settings};
use crate::input::Fault;
use crate::input::json::Object;
use crate::os::System;
use crate::os::context::Context;
use crate::transcript::tools::ToolShell;

pub struct PiHook;

impl HookProtocol for PiHook {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn description(&self) -> &'static str {
        "pi"
    }

    fn parse(&self, input: &Object<'_>) -> Result<Option<HookCall>, Fault> {
        let has_ui = input.get("has_ui").is_true();
        let call = HookCall::parse(input, &[PRE_TOOL_USE], &SPEC.tools)?;
        Ok(call.map(|call| call.unattended_if(!has_ui)))
    }

    fn can_ask(&self, _call: &HookCall, _context: &Context) -> bool {
        true
    }

    fn reply(&self, _event: HookEvent, notice: &Notice) -> Value {
        reply::decision_and_reason(notice)
    }

    fn settings(&self, command: &str) -> String {
        extension(command)
    }

    fn advice(&self) -> &'static str {
        "save this as ~/.pi/agent/extensions/squadrant.js"
    }

    fn check_settings(&self, inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
        inspection.find_working(installation::extension_files(inspection), check_extension)
    }
}

fn extension(command: &str) -> String {
    let body = include_str!("hook.js").replace("{tools}", &tool_list(System::CURRENT));
    settings::javascript_module(&body, command)
}

/// The guarded tools as JavaScript strings. pi runs PowerShell only on Windows.
fn tool_list(system: System) -> String {
    let mut names = Vec::new();
    for tool in SPEC.tools.guarded() {
        if system == System::Windows || tool.shell != ToolShell::PowerShell {
            names.push(format!("\"{}\"", tool.name));
        }
    }
    names.join(", ")
}

fn check_extension(inspection: &Inspection<'_>, path: &Path) -> Result<(), Problem> {
    installation::check_not_excluded(inspection, path)?;
    script::check(inspection, path, extension)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_extension_takes_in_powershell_on_windows() {
        assert_eq!(tool_list(System::Linux), r#""bash", "write", "edit""#);
        assert!(tool_list(System::Windows).contains(r#""powershell""#));
    }
}
