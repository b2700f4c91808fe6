//! Claude Code's settings and plugins.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::document::{Json, items};
use super::handler::{self, Layout, Matching};
use super::inspection::{Inspection, PLUGIN, Problem};
use crate::guard::plan::TIER_VARIABLE;
use crate::os::context::Context;

const JSON: Json = Json {
    byte_order_mark: true,
    ..Json::STRICT
};
const LAYOUT: Layout = Layout {
    matching: Matching::ListOrRegex,
    ..Layout::USUAL
};
pub const PROJECT_SETTINGS: &[&str] = &[".claude/settings.json", ".claude/settings.local.json"];
const MANAGED_SETTINGS: &[&str] = &[
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
];

type Test = fn(&Value) -> bool;

/// Claude ignores the whole file if one of these has a value that fails its test. It checks many more.
#[rustfmt::skip]
const TYPED_SETTINGS: &[(Test, &[&str])] = &[
    (Value::is_string, &["model", "outputStyle", "apiKeyHelper", "language", "autoUpdatesChannel", "agent", "plansDirectory"]),
    (Value::is_object, &["env", "permissions", "enabledPlugins", "sandbox", "attribution", "worktree"]),
    (Value::is_array, &["enabledMcpjsonServers", "companyAnnouncements", "permissions/allow", "permissions/ask", "permissions/deny"]),
    (Value::is_boolean, &[
        "includeCoAuthoredBy", "alwaysThinkingEnabled", "enableAllProjectMcpServers", "spinnerTipsEnabled", "respectGitignore",
        "skipDangerousModePermissionPrompt", "disableAllHooks", "autoMemoryEnabled",
    ]),
    (|days| days.as_u64() > Some(0), &["cleanupPeriodDays"]),
    (|line| line["type"] == "command" && line["command"].is_string(), &["statusLine"]),
    (is_permission_mode, &["permissions/defaultMode"]),
    (handler::are_groups, &["hooks/PreToolUse"]),
];

fn is_permission_mode(mode: &Value) -> bool {
    [
        "default",
        "manual",
        "acceptEdits",
        "plan",
        "auto",
        "dontAsk",
        "bypassPermissions",
    ]
    .iter()
    .any(|known| mode == known)
}

pub fn pasted(inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
    let files = ["settings.json", "settings.local.json"].map(|name| inspection.folder.join(name));
    inspection.find(files.into(), |path| {
        if path.ends_with("settings.local.json") {
            return Err(Problem::broken(
                "Claude reads a settings.local.json only in a project; move the hooks to settings.json",
            ));
        }
        let settings = user_settings(inspection)?;
        check_hooks(inspection, &settings, &settings["hooks"])
    })
}

pub fn plugin(inspection: &Inspection<'_>) -> Result<(), Problem> {
    if Json::LENIENT.read_if_valid(&inspection.folder.join("settings.json"))["enabledPlugins"]
        [PLUGIN]
        != true
    {
        return Err(Problem::Absent);
    }
    let settings = user_settings(inspection)?;
    let known = JSON.read_if_valid(&inspection.folder.join("plugins/known_marketplaces.json"));
    let installed = JSON.read_if_valid(&inspection.folder.join("plugins/installed_plugins.json"));
    let for_user = items(&installed["plugins"][PLUGIN])
        .iter()
        .find(|entry| entry["scope"] == "user");
    let copy = for_user
        .and_then(|entry| entry["installPath"].as_str())
        .map(PathBuf::from);
    let root = local_plugin(&settings["extraKnownMarketplaces"])
        .or(local_plugin(&known))
        .or(copy);
    let hooks = plugin_hooks(root.as_deref())?;
    let mut projects = inspection.project_files(PROJECT_SETTINGS).into_iter();
    if projects.any(|path| JSON.read_if_valid(&path)["enabledPlugins"][PLUGIN] == false) {
        return Err(Problem::broken(
            "this project's settings disable the plugin",
        ));
    }
    check_hooks(inspection, &settings, &hooks)
}

/// The plugin of a marketplace that is a directory runs from there, and not from its copy.
pub fn local_plugin(marketplaces: &Value) -> Option<PathBuf> {
    let source = &marketplaces["squadrant"]["source"];
    if source["source"] == "directory" {
        Some(Path::new(source["path"].as_str()?).join("plugin"))
    } else {
        None
    }
}

/// The hooks of the plugin in the directory `root`.
pub fn plugin_hooks(root: Option<&Path>) -> Result<Value, Problem> {
    match root
        .map(|root| root.join("hooks/hooks.json"))
        .filter(|path| path.is_file())
    {
        Some(path) => Ok(Json::STRICT.read(&path)?["hooks"].take()),
        None => Err(Problem::broken(
            "the plugin is enabled, but its files are gone; install it again",
        )),
    }
}

fn user_settings(inspection: &Inspection<'_>) -> Result<Value, Problem> {
    let settings = JSON.read(&inspection.folder.join("settings.json"))?;
    for (is_valid, names) in TYPED_SETTINGS {
        let is_wrong = |name: &&&str| {
            settings
                .pointer(&format!("/{name}"))
                .is_some_and(|value| !is_valid(value))
        };
        if let Some(name) = names.iter().find(is_wrong) {
            return Err(Problem::broken(format!(
                "Claude ignores all of settings.json, since `{name}` is invalid"
            )));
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
    for managed in MANAGED_SETTINGS
        .iter()
        .map(|path| JSON.read_if_valid(Path::new(path)))
    {
        if managed["disableAllHooks"] == true || managed["allowManagedHooksOnly"] == true {
            return Err(Problem::broken(
                "this machine's managed-settings.json turns your hooks off",
            ));
        }
    }
    let inspection = Inspection {
        context: &context,
        ..inspection.clone()
    };
    handler::check(
        &inspection,
        &LAYOUT,
        &handler::in_groups(hooks, &LAYOUT),
        |_| Ok(()),
    )
}

fn check_hooks_are_on(settings: &Value, whose: &str) -> Result<(), Problem> {
    let name = if settings["disableAllHooks"] == true {
        "disableAllHooks"
    } else if is_set(&settings["env"]["CLAUDE_CODE_SIMPLE"]) {
        "CLAUDE_CODE_SIMPLE"
    } else {
        return Ok(());
    };
    Err(Problem::broken(format!(
        "{whose} settings turn all hooks off; remove {name} there"
    )))
}

/// Hooks get the variables that the settings set.
fn with_variables_of(settings: &Value, mut context: Context) -> Context {
    for name in ["PATH", TIER_VARIABLE] {
        if let Some(value) = settings["env"][name].as_str() {
            context = context.with_variable(name, value);
        }
    }
    context
}

fn is_set(variable: &Value) -> bool {
    !variable.is_null() && !["0", "false", ""].iter().any(|unset| variable == unset)
}
