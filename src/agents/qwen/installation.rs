//! Checks that Qwen Code would run the guard. Qwen's settings are like those of Gemini CLI, from
//! which it forked.

use std::path::PathBuf;

use super::spec::SPEC;
use crate::agents::gemini::installation::SettingsRules;
use crate::hook::installed::files::JsonDialect;
use crate::hook::installed::handler::HookSchema;
use crate::hook::installed::matcher::MatcherSyntax;
use crate::hook::installed::{Inspection, Problem};

const QWEN: SettingsRules = SettingsRules {
    json: JsonDialect {
        trailing_commas: false,
        ..JsonDialect::LENIENT
    },
    schema: HookSchema {
        matcher_syntax: MatcherSyntax::StarOrRegex,
        ..HookSchema::usual(&SPEC.tools)
    },
    project_settings: ".qwen/settings.json",
    system_settings: &[
        "/etc/qwen-code/settings.json",
        "/Library/Application Support/QwenCode/settings.json",
        r"C:\ProgramData\qwen-code\settings.json",
    ],
    install_record: ".qwen-extension-install.json",
    plugin_directory: "plugin",
    turns_hooks_off: |settings| settings["disableAllHooks"] == true,
};

pub fn check_settings(inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
    QWEN.check_settings(inspection)
}

pub fn check_plugin(inspection: &Inspection<'_>) -> Result<(), Problem> {
    QWEN.check_plugin(inspection)
}
