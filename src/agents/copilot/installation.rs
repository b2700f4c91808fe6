//! Checks that Copilot would run the guard, from a hook file, its settings or the plugin.

use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use super::spec::SPEC;
use crate::agents::claude::installation as claude;
use crate::hook::installed::files::{JsonDialect, file_name, items, require_extension};
use crate::hook::installed::handler::{self, HookSchema};
use crate::hook::installed::matcher::MatcherSyntax;
use crate::hook::installed::plugin::{self, PLUGIN_ID};
use crate::hook::installed::{Inspection, Problem};

const SCHEMA: HookSchema = HookSchema {
    event: "preToolUse",
    matcher_syntax: MatcherSyntax::WholeRegex,
    fields: &["type", "bash", "command", "powershell", "matcher"],
    ..HookSchema::usual(&SPEC.tools)
};
const PROJECT_SETTINGS: &[&str] = &[
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
];

pub fn check_settings(inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
    let walk = WalkDir::new(inspection.folder.join("hooks")).sort_by_file_name();
    let entries = walk.into_iter().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.into_path()).collect();
    files.push(user_settings(inspection));
    inspection.find_working(files, check_file)
}

fn user_settings(inspection: &Inspection<'_>) -> PathBuf {
    inspection.folder.join("settings.json")
}

fn check_file(inspection: &Inspection<'_>, path: &Path) -> Result<(), Problem> {
    require_extension(path, &["json"])?;
    let dialect = if path == user_settings(inspection) {
        JsonDialect::LENIENT
    } else {
        JsonDialect::STRICT
    };
    let file = dialect.read(path)?;
    if !file["version"].is_null() && file["version"] != 1 {
        let name = file_name(path);
        return Err(Problem::broken(format!("the version in {name} must be 1")));
    }
    check_hooks_are_on(inspection, &file)?;
    let hooks = items(&file["hooks"][SCHEMA.event]).iter();
    let commands = hooks.filter(|hook| hook["type"].is_null() || hook["type"] == "command");
    handler::check(inspection, &SCHEMA, &handler::in_list(commands, "matcher"))
}

pub fn check_plugin(inspection: &Inspection<'_>) -> Result<(), Problem> {
    let settings = JsonDialect::LENIENT.read_if_valid(&user_settings(inspection));
    if settings["enabledPlugins"][PLUGIN_ID] != true {
        return Err(Problem::Absent);
    }
    let copy = inspection
        .folder
        .join("installed-plugins/squadrant/squadrant");
    let local = plugin::in_local_marketplace(&settings["extraKnownMarketplaces"]);
    let hooks = plugin::read_hooks(Some(&local.unwrap_or(copy)))?;
    check_hooks_are_on(inspection, &settings)?;
    let handlers = handler::in_groups(&hooks, &claude::PLUGIN_SCHEMA);
    handler::check(inspection, &claude::PLUGIN_SCHEMA, &handlers)
}

/// `hooks_file` is the file that installs the hook.
fn check_hooks_are_on(inspection: &Inspection<'_>, hooks_file: &Value) -> Result<(), Problem> {
    if hooks_file["disableAllHooks"] == true {
        return Err(Problem::broken(
            "its file turns all hooks off; remove disableAllHooks",
        ));
    }
    // Copilot obeys a project's settings for Claude Code too.
    let project_settings = [PROJECT_SETTINGS, claude::PROJECT_SETTINGS].concat();
    for path in inspection.project_files(&project_settings) {
        if JsonDialect::LENIENT.read_if_valid(&path)["disableAllHooks"] == true {
            return Err(Problem::broken(
                "this project's settings turn all hooks off; remove disableAllHooks there",
            ));
        }
    }
    Ok(())
}
