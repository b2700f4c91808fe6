//! The hook of opencode and its fork Kilo: a plugin of ours, which can deny but not ask.

use std::path::PathBuf;

use serde_json::Value;

use super::spec::{self, TOOLS};
use crate::discover::AgentSpec;
use crate::hook::installed::{Inspection, Problem, script};
use crate::hook::{HookCall, HookEvent, HookProtocol, Notice, PRE_TOOL_USE, reply, settings};
use crate::input::Fault;
use crate::input::file;
use crate::input::json::Object;
use crate::os::context::Context;

pub static OPENCODE: OpencodeHook = OpencodeHook {
    spec: &spec::OPENCODE.spec,
    description: "opencode 1 and 2",
    advice: "save this as ~/.config/opencode/plugins/squadrant.js",
};
pub static KILO: OpencodeHook = OpencodeHook {
    spec: &spec::KILO.spec,
    description: "Kilo",
    advice: "save this as ~/.config/kilo/plugins/squadrant.js",
};

pub struct OpencodeHook {
    spec: &'static AgentSpec,
    description: &'static str,
    advice: &'static str,
}

impl HookProtocol for OpencodeHook {
    fn spec(&self) -> &'static AgentSpec {
        self.spec
    }

    fn description(&self) -> &'static str {
        self.description
    }

    fn parse(&self, input: &Object<'_>) -> Result<Option<HookCall>, Fault> {
        HookCall::parse(input, &[PRE_TOOL_USE], &TOOLS)
    }

    fn reply(&self, _event: HookEvent, notice: &Notice) -> Value {
        reply::decision_and_reason(notice)
    }

    fn settings(&self, command: &str) -> String {
        plugin_module(command)
    }

    fn advice(&self) -> &'static str {
        self.advice
    }

    fn settings_folder(&self, context: &Context) -> Option<PathBuf> {
        let config = context.path_var_or_in_home("XDG_CONFIG_HOME", ".config")?;
        Some(config.join(self.spec.name))
    }

    fn check_settings(&self, inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
        let mut files = Vec::new();
        for name in ["plugins", "plugin"] {
            let folder = inspection.folder.join(name);
            files.extend(file::children(&folder, |_| true).unwrap_or_default());
        }
        inspection.find_working(files, |inspection, path| {
            script::check(inspection, path, plugin_module)
        })
    }
}

fn plugin_module(command: &str) -> String {
    let body = include_str!("hook.js").replace("{tools}", &settings::matcher(&TOOLS));
    settings::javascript_module(&body, command)
}
