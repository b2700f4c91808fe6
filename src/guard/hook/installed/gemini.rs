//! The settings and extensions of Gemini CLI, and of Qwen Code, which began as a fork of it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::claude;
use super::document::{Json, items};
use super::handler::{self, Handler, Layout, Matching};
use super::inspection::{Inspection, Problem};

pub struct Variant {
    json: Json,
    layout: Layout,
    project_settings: &'static str,
    system_settings: &'static [&'static str],
    /// The file in which an extension says where it was installed from.
    install_record: &'static str,
    /// The directory in our extension that has `hooks/hooks.json`.
    plugin_directory: &'static str,
    /// The setting that turns all hooks off with this value.
    switch: (&'static str, bool),
}

pub const GEMINI: Variant = Variant {
    json: Json {
        comments: true,
        ..Json::STRICT
    },
    layout: Layout {
        event: "BeforeTool",
        tools: &["run_shell_command", "write_file", "replace"],
        matching: Matching::StarOrRegex,
        second: 1000.0,
        ..Layout::USUAL
    },
    project_settings: ".gemini/settings.json",
    system_settings: &[
        "/etc/gemini-cli/settings.json",
        "/Library/Application Support/GeminiCli/settings.json",
    ],
    install_record: ".gemini-extension-install.json",
    plugin_directory: "",
    switch: ("/hooksConfig/enabled", false),
};

pub const QWEN: Variant = Variant {
    json: Json {
        trailing_commas: false,
        ..Json::LENIENT
    },
    layout: Layout {
        tools: &["run_shell_command", "write_file", "edit"],
        matching: Matching::StarOrRegex,
        ..Layout::USUAL
    },
    project_settings: ".qwen/settings.json",
    system_settings: &[
        "/etc/qwen-code/settings.json",
        "/Library/Application Support/QwenCode/settings.json",
    ],
    install_record: ".qwen-extension-install.json",
    plugin_directory: "plugin",
    switch: ("/disableAllHooks", true),
};

impl Variant {
    pub fn pasted(&self, inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
        let path = inspection.folder.join("settings.json");
        inspection.find(vec![path], |path| {
            self.check_hooks(inspection, &self.json.read(path)?["hooks"])
        })
    }

    pub fn plugin(&self, inspection: &Inspection<'_>) -> Result<(), Problem> {
        let extension = inspection.folder.join("extensions/squadrant");
        if !extension.is_dir() {
            return Err(Problem::Absent);
        }
        let rules = self
            .json
            .read_if_valid(&extension.with_file_name("extension-enablement.json"));
        let mut directories = inspection
            .context
            .home
            .as_deref()
            .into_iter()
            .chain(inspection.context.cwd().ok());
        if directories.any(|directory| is_disabled(&rules["squadrant"]["overrides"], directory)) {
            return Err(Problem::broken(format!(
                "the extension is disabled; run `{} extensions enable squadrant`",
                inspection.agent
            )));
        }
        let record = self
            .json
            .read_if_valid(&extension.join(self.install_record));
        let root = match record["source"].as_str() {
            Some(source) if record["type"] == "link" => PathBuf::from(source),
            _ => extension,
        };
        self.check_hooks(
            inspection,
            &claude::plugin_hooks(Some(&root.join(self.plugin_directory)))?,
        )
    }

    fn check_hooks(&self, inspection: &Inspection<'_>, hooks: &Value) -> Result<(), Problem> {
        let user = inspection.folder.join("settings.json");
        let mut layers = vec![(
            "its settings.json",
            if user.exists() {
                self.json.read(&user)?
            } else {
                Value::Null
            },
        )];
        for path in inspection.project_files(&[self.project_settings]) {
            layers.push((
                "this project's settings.json",
                self.json.read_if_valid(&path),
            ));
        }
        for path in self.system_settings {
            layers.push((
                "this machine's settings.json",
                self.json.read_if_valid(Path::new(path)),
            ));
        }
        let is_enabled = |handler: &Handler<'_>| {
            let (switch, off) = self.switch;
            let name = handler.fields["name"].as_str().unwrap_or(handler.command);
            for (layer, settings) in &layers {
                if settings.pointer(switch).is_some_and(|value| *value == off) {
                    return Err(Problem::broken(format!(
                        "{layer} turns all hooks off; remove that setting"
                    )));
                }
                if items(&settings["hooksConfig"]["disabled"])
                    .iter()
                    .any(|disabled| disabled == name)
                {
                    return Err(Problem::broken(format!(
                        "{layer} has it in hooksConfig.disabled"
                    )));
                }
            }
            Ok(())
        };
        handler::check(
            inspection,
            &self.layout,
            &handler::in_groups(hooks, &self.layout),
            is_enabled,
        )
    }
}

/// The last rule that covers a directory decides. A rule is a path that may end in `*`, and disables if it begins with `!`.
fn is_disabled(rules: &Value, directory: &Path) -> bool {
    let covers =
        |rule: &&str| directory.starts_with(rule.trim_start_matches('!').trim_end_matches('*'));
    items(rules)
        .iter()
        .filter_map(Value::as_str)
        .rfind(covers)
        .is_some_and(|rule| rule.starts_with('!'))
}
