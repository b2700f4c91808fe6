//! Checks that Gemini CLI, or a fork of it, would run the guard from its settings or an extension.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::spec::SPEC;
use crate::base::path::of_this_system;
use crate::hook::installed::files::{JsonDialect, items};
use crate::hook::installed::handler::{self, Handler, HookSchema};
use crate::hook::installed::matcher::MatcherSyntax;
use crate::hook::installed::{Inspection, Problem, plugin};

/// What differs between the settings of Gemini CLI and those of its forks.
pub struct SettingsRules {
    pub json: JsonDialect,
    pub schema: HookSchema,
    pub project_settings: &'static str,
    pub system_settings: &'static [&'static str],
    /// The file in which an extension says where it was installed from.
    pub install_record: &'static str,
    /// The directory in our extension that has `hooks/hooks.json`.
    pub plugin_directory: &'static str,
    pub turns_hooks_off: fn(settings: &Value) -> bool,
}

const GEMINI: SettingsRules = SettingsRules {
    json: JsonDialect {
        comments: true,
        ..JsonDialect::STRICT
    },
    schema: HookSchema {
        event: "BeforeTool",
        matcher_syntax: MatcherSyntax::StarOrRegex,
        one_second: 1000.0,
        ..HookSchema::usual(&SPEC.tools)
    },
    project_settings: ".gemini/settings.json",
    system_settings: &[
        "/etc/gemini-cli/settings.json",
        "/Library/Application Support/GeminiCli/settings.json",
        r"C:\ProgramData\gemini-cli\settings.json",
    ],
    install_record: ".gemini-extension-install.json",
    plugin_directory: ".",
    turns_hooks_off: |settings| settings["hooksConfig"]["enabled"] == false,
};

/// A file of settings, which applies together with the others.
struct SettingsLayer {
    /// The file, as a problem names it.
    name: &'static str,
    settings: Value,
}

pub fn check_settings(inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
    GEMINI.check_settings(inspection)
}

pub fn check_plugin(inspection: &Inspection<'_>) -> Result<(), Problem> {
    GEMINI.check_plugin(inspection)
}

impl SettingsRules {
    pub fn check_settings(&self, inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
        let path = inspection.folder.join("settings.json");
        inspection.find_working(vec![path], |inspection, path| {
            self.check_hooks(inspection, &self.json.read(path)?["hooks"])
        })
    }

    pub fn check_plugin(&self, inspection: &Inspection<'_>) -> Result<(), Problem> {
        let extension = inspection.folder.join("extensions/squadrant");
        if !extension.is_dir() {
            return Err(Problem::Absent);
        }
        self.check_extension_is_enabled(inspection)?;
        let record = self
            .json
            .read_if_valid(&extension.join(self.install_record));
        let root = match record["source"].as_str() {
            Some(source) if record["type"] == "link" => PathBuf::from(source),
            _ => extension,
        };
        let hooks = plugin::read_hooks(Some(&root.join(self.plugin_directory)))?;
        self.check_hooks(inspection, &hooks)
    }

    /// The extension must be enabled both for the home directory and for the current one.
    fn check_extension_is_enabled(&self, inspection: &Inspection<'_>) -> Result<(), Problem> {
        let path = inspection
            .folder
            .join("extensions/extension-enablement.json");
        let enablement = self.json.read_if_valid(&path);
        let context = inspection.context;
        let directories = [context.home.as_deref(), context.cwd().ok()];
        for directory in directories.into_iter().flatten() {
            if is_disabled_in(directory, &enablement["squadrant"]["overrides"]) {
                return Err(Problem::broken(format!(
                    "the extension is disabled; run `{} extensions enable squadrant`",
                    inspection.agent
                )));
            }
        }
        Ok(())
    }

    fn check_hooks(&self, inspection: &Inspection<'_>, hooks: &Value) -> Result<(), Problem> {
        let layers = self.read_layers(inspection)?;
        let handlers = handler::in_groups(hooks, &self.schema);
        handler::check_with(inspection, &self.schema, &handlers, |handler| {
            self.check_handler_is_enabled(&layers, handler)
        })
    }

    fn read_layers(&self, inspection: &Inspection<'_>) -> Result<Vec<SettingsLayer>, Problem> {
        let mut layers = Vec::new();
        let user_settings = inspection.folder.join("settings.json");
        if user_settings.exists() {
            layers.push(SettingsLayer {
                name: "its settings.json",
                settings: self.json.read(&user_settings)?,
            });
        }
        for path in inspection.project_files(&[self.project_settings]) {
            layers.push(SettingsLayer {
                name: "this project's settings.json",
                settings: self.json.read_if_valid(&path),
            });
        }
        for path in of_this_system(self.system_settings) {
            layers.push(SettingsLayer {
                name: "this machine's settings.json",
                settings: self.json.read_if_valid(path),
            });
        }
        Ok(layers)
    }

    fn check_handler_is_enabled(
        &self,
        layers: &[SettingsLayer],
        handler: &Handler<'_>,
    ) -> Result<(), Problem> {
        let handler_name = handler.fields["name"].as_str().unwrap_or(handler.command);
        for SettingsLayer { name, settings } in layers {
            if (self.turns_hooks_off)(settings) {
                return Err(Problem::broken(format!(
                    "{name} turns all hooks off; remove that setting"
                )));
            }
            let disabled = items(&settings["hooksConfig"]["disabled"]);
            if disabled.iter().any(|item| item == handler_name) {
                return Err(Problem::broken(format!(
                    "{name} has it in hooksConfig.disabled"
                )));
            }
        }
        Ok(())
    }
}

/// A rule is a path that may end in `*`, and disables if it begins with `!`. The last rule that
/// covers the directory decides.
fn is_disabled_in(directory: &Path, rules: &Value) -> bool {
    for rule in items(rules).iter().rev().filter_map(Value::as_str) {
        if directory.starts_with(rule.trim_start_matches('!').trim_end_matches('*')) {
            return rule.starts_with('!');
        }
    }
    false
}
