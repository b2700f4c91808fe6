//! Checks that Claude Code would run the guard, from its settings or from the plugin.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::spec::SPEC;
use crate::base::path::of_this_system;
use crate::hook::TIER_VARIABLE;
use crate::hook::installed::files::{JsonDialect, items};
use crate::hook::installed::handler::{self, HookSchema};
use crate::hook::installed::matcher::MatcherSyntax;
use crate::hook::installed::plugin::{self, PLUGIN_ID};
use crate::hook::installed::{Inspection, Problem};
use crate::os::context::Context;

const JSON: JsonDialect = JsonDialect {
    byte_order_mark: true,
    ..JsonDialect::STRICT
};
const SCHEMA: HookSchema = HookSchema {
    matcher_syntax: MatcherSyntax::ListOrRegex,
    ..HookSchema::usual(&SPEC.tools)
};
/// The schema by which other agents read a plugin that was made for Claude Code.
pub const PLUGIN_SCHEMA: HookSchema = HookSchema::usual(&SPEC.tools);
pub const PROJECT_SETTINGS: &[&str] = &[".claude/settings.json", ".claude/settings.local.json"];
const MANAGED_SETTINGS: &[&str] = &[
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
    r"C:\Program Files\ClaudeCode\managed-settings.json",
];

type IsValid = fn(&Value) -> bool;

/// Claude ignores the whole file if one of these settings is invalid. Claude checks many more.
#[rustfmt::skip]
const TYPED_SETTINGS: &[(IsValid, &[&str])] = &[
    (Value::is_string, &[
        "model", "outputStyle", "apiKeyHelper", "language", "autoUpdatesChannel", "agent",
        "plansDirectory",
    ]),
    (Value::is_object, &[
        "env", "permissions", "enabledPlugins", "sandbox", "attribution", "worktree",
    ]),
    (Value::is_array, &[
        "enabledMcpjsonServers", "companyAnnouncements", "permissions/allow", "permissions/ask",
        "permissions/deny",
    ]),
    (Value::is_boolean, &[
        "includeCoAuthoredBy", "alwaysThinkingEnabled", "enableAllProjectMcpServers",
        "spinnerTipsEnabled", "respectGitignore", "skipDangerousModePermissionPrompt",
        "disableAllHooks", "autoMemoryEnabled",
    ]),
    (is_positive_integer, &["cleanupPeriodDays"]),
    (is_status_line, &["statusLine"]),
    (is_permission_mode, &["permissions/defaultMode"]),
    (handler::are_valid_groups, &["hooks/PreToolUse"]),
];

fn is_positive_integer(value: &Value) -> bool {
    value.as_u64().is_some_and(|number| number > 0)
}

fn is_status_line(value: &Value) -> bool {
    value["type"] == "command" && value["command"].is_string()
}

fn is_permission_mode(value: &Value) -> bool {
    matches!(
        value.as_str(),
        Some(
            "default"
                | "manual"
                | "acceptEdits"
                | "plan"
                | "auto"
                | "dontAsk"
                | "bypassPermissions"
        )
    )
}

pub fn check_settings(inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
    let files = ["settings.json", "settings.local.json"].map(|name| inspection.folder.join(name));
    inspection.find_working(files.into(), check_file)
}

fn check_file(inspection: &Inspection<'_>, path: &Path) -> Result<(), Problem> {
    if path.ends_with("settings.local.json") {
        return Err(Problem::broken(
            "Claude reads a settings.local.json only in a project; move the hooks to settings.json",
        ));
    }
    let settings = read_user_settings(inspection)?;
    check_hooks(inspection, &settings, &settings["hooks"])
}

pub fn check_plugin(inspection: &Inspection<'_>) -> Result<(), Problem> {
    // Read leniently at first, so that a plugin in a file that Claude ignores is reported as
    // broken.
    let written = JsonDialect::LENIENT.read_if_valid(&inspection.folder.join("settings.json"));
    if written["enabledPlugins"][PLUGIN_ID] != true {
        return Err(Problem::Absent);
    }
    let settings = read_user_settings(inspection)?;
    let hooks = plugin::read_hooks(plugin_directory(inspection, &settings).as_deref())?;
    for path in inspection.project_files(PROJECT_SETTINGS) {
        if JSON.read_if_valid(&path)["enabledPlugins"][PLUGIN_ID] == false {
            return Err(Problem::broken(
                "this project's settings disable the plugin",
            ));
        }
    }
    check_hooks(inspection, &settings, &hooks)
}

fn plugin_directory(inspection: &Inspection<'_>, settings: &Value) -> Option<PathBuf> {
    let read = |name| JSON.read_if_valid(&inspection.folder.join("plugins").join(name));
    let local = plugin::in_local_marketplace(&settings["extraKnownMarketplaces"])
        .or_else(|| plugin::in_local_marketplace(&read("known_marketplaces.json")));
    if local.is_some() {
        return local;
    }
    let installed = read("installed_plugins.json");
    let copies = items(&installed["plugins"][PLUGIN_ID]);
    let for_user = copies.iter().find(|copy| copy["scope"] == "user")?;
    for_user["installPath"].as_str().map(PathBuf::from)
}

fn read_user_settings(inspection: &Inspection<'_>) -> Result<Value, Problem> {
    let settings = JSON.read(&inspection.folder.join("settings.json"))?;
    for (is_valid, names) in TYPED_SETTINGS {
        for name in *names {
            if let Some(value) = settings.pointer(&format!("/{name}"))
                && !is_valid(value)
            {
                return Err(Problem::broken(format!(
                    "Claude ignores all of settings.json, since `{name}` is invalid"
                )));
            }
        }
    }
    Ok(settings)
}

fn check_hooks(
    inspection: &Inspection<'_>,
    settings: &Value,
    hooks: &Value,
) -> Result<(), Problem> {
    check_hooks_are_on(settings, "your")?;
    let mut context = with_variables_of(settings, inspection.context.clone());
    for path in inspection.project_files(PROJECT_SETTINGS) {
        let project = JSON.read_if_valid(&path);
        check_hooks_are_on(&project, "this project's")?;
        context = with_variables_of(&project, context);
    }
    check_managed_settings()?;
    let inspection = Inspection {
        context: &context,
        ..inspection.clone()
    };
    handler::check(&inspection, &SCHEMA, &handler::in_groups(hooks, &SCHEMA))
}

fn check_hooks_are_on(settings: &Value, whose: &str) -> Result<(), Problem> {
    let name = if settings["disableAllHooks"] == true {
        "disableAllHooks"
    } else if is_turned_on(&settings["env"]["CLAUDE_CODE_SIMPLE"]) {
        "CLAUDE_CODE_SIMPLE"
    } else {
        return Ok(());
    };
    Err(Problem::broken(format!(
        "{whose} settings turn all hooks off; remove {name} there"
    )))
}

fn check_managed_settings() -> Result<(), Problem> {
    for path in of_this_system(MANAGED_SETTINGS) {
        let managed = JSON.read_if_valid(path);
        if managed["disableAllHooks"] == true || managed["allowManagedHooksOnly"] == true {
            return Err(Problem::broken(
                "this machine's managed-settings.json turns your hooks off",
            ));
        }
    }
    Ok(())
}

/// Adds those variables from the settings that bear on the hook, since Claude passes them to it.
fn with_variables_of(settings: &Value, mut context: Context) -> Context {
    for name in ["PATH", TIER_VARIABLE] {
        if let Some(value) = settings["env"][name].as_str() {
            context = context.with_variable(name, value);
        }
    }
    context
}

fn is_turned_on(variable: &Value) -> bool {
    !variable.is_null() && !matches!(variable.as_str(), Some("0" | "false" | ""))
}
