//! GitHub Copilot CLI's hook files, settings and plugins.

use std::path::PathBuf;

use serde_json::Value;
use walkdir::WalkDir;

use super::claude;
use super::document::{Json, items};
use super::handler::{self, Layout, Matching};
use super::inspection::{Inspection, PLUGIN, Problem, name, require_extension};

const LAYOUT: Layout = Layout {
    event: "preToolUse",
    tools: &["bash", "create", "edit"],
    matching: Matching::WholeRegex,
    fields: &["type", "bash", "command", "powershell", "matcher"],
    second: 1.0,
};
const PROJECT_SETTINGS: &[&str] = &[
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
];

pub fn pasted(inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
    let settings = inspection.folder.join("settings.json");
    let hook_files = WalkDir::new(inspection.folder.join("hooks"))
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let files = hook_files
        .map(|entry| entry.into_path())
        .chain([settings.clone()]);
    inspection.find(files.collect(), |path| {
        require_extension(path, &["json"])?;
        let file = if path == settings {
            Json::LENIENT
        } else {
            Json::STRICT
        }
        .read(path)?;
        if !file["version"].is_null() && file["version"] != 1 {
            return Err(Problem::broken(format!(
                "the version in {} must be 1",
                name(path)
            )));
        }
        check_switches(inspection, &file)?;
        let hooks = items(&file["hooks"][LAYOUT.event]).iter();
        let commands = hooks.filter(|hook| hook["type"].is_null() || hook["type"] == "command");
        handler::check(
            inspection,
            &LAYOUT,
            &handler::in_list(commands, "matcher"),
            |_| Ok(()),
        )
    })
}

pub fn plugin(inspection: &Inspection<'_>) -> Result<(), Problem> {
    let settings = Json::LENIENT.read_if_valid(&inspection.folder.join("settings.json"));
    if settings["enabledPlugins"][PLUGIN] != true {
        return Err(Problem::Absent);
    }
    let copy = inspection
        .folder
        .join("installed-plugins/squadrant/squadrant");
    let root = claude::local_plugin(&settings["extraKnownMarketplaces"]).unwrap_or(copy);
    let hooks = claude::plugin_hooks(Some(&root))?;
    check_switches(inspection, &settings)?;
    // A plugin's hooks are in Claude Code's layout.
    handler::check(
        inspection,
        &Layout::USUAL,
        &handler::in_groups(&hooks, &Layout::USUAL),
        |_| Ok(()),
    )
}

/// Copilot obeys a project's settings for Claude Code too.
fn check_switches(inspection: &Inspection<'_>, own_file: &Value) -> Result<(), Problem> {
    if own_file["disableAllHooks"] == true {
        return Err(Problem::broken(
            "its file turns all hooks off; remove disableAllHooks",
        ));
    }
    let projects = inspection.project_files(&[PROJECT_SETTINGS, claude::PROJECT_SETTINGS].concat());
    if projects
        .iter()
        .any(|path| Json::LENIENT.read_if_valid(path)["disableAllHooks"] == true)
    {
        return Err(Problem::broken(
            "this project's settings turn all hooks off; remove disableAllHooks there",
        ));
    }
    Ok(())
}
