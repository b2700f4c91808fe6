//! How a hook is installed in an agent, and whether it has been.

use std::path::{Path, PathBuf};

use crate::input::file::{self, MIB};
use crate::input::json::{self, Object};
use crate::os::context::Context;

/// The plugin's name, at its marketplace's.
pub const PLUGIN: &str = "squadrant@squadrant";

pub struct Setup {
    /// The settings that run this command.
    pub settings: fn(&str) -> String,
    /// What to do with them.
    pub advice: &'static str,
    /// The folder of the user's settings, if it is not the agent's home.
    pub folder: fn(&Context) -> Option<PathBuf>,
    /// Where in there the settings may have been put. A directory stands for each of its files.
    pub places: &'static [&'static str],
    pub plugin: Option<Plugin>,
    /// Why the agent would not run a hook that is installed there, with the remedy.
    pub obstacle: fn(&Path) -> Option<&'static str>,
}

pub struct Plugin {
    /// Those that install it, in a clone.
    pub commands: &'static str,
    /// By the folder of the user's settings.
    pub is_enabled: fn(&Path) -> bool,
}

impl Setup {
    pub const DEFAULT: Self = Self {
        settings: str::to_owned,
        advice: "",
        folder: |_| None,
        places: &["settings.json"],
        plugin: None,
        obstacle: |_| None,
    };

    /// The file in `folder` that runs the hook of this `agent`.
    pub fn pasted(&self, folder: &Path, agent: &str) -> Option<PathBuf> {
        let runs_hook = |path: &PathBuf| {
            let text = read(path).replace("--hook=", "--hook ");
            let mut uses = text.split("guard --hook ").skip(1).filter_map(|rest| rest.strip_prefix(agent));
            uses.any(|rest| !rest.starts_with(" --print-config"))
        };
        let files =
            |place: PathBuf| if place.is_dir() { file::children(&place, |_| true) } else { vec![place] };
        self.places.iter().flat_map(|place| files(folder.join(place))).find(runs_hook)
    }
}

/// A file that can't be read sets nothing.
pub fn read(path: &Path) -> String {
    file::read(path, 16 * MIB).map(|contents| contents.text).unwrap_or_default()
}

/// Asks a file of JSON settings, which may have comments.
pub fn ask(path: &Path, question: impl FnOnce(&Object<'_>) -> bool) -> bool {
    let mut text = read(path);
    json_strip_comments::strip(&mut text).is_ok() && json::object(&text).is_ok_and(|all| question(&all))
}

/// As Claude Code and Copilot record it.
pub fn has_enabled_plugin(folder: &Path) -> bool {
    ask(&folder.join("settings.json"), |all| all.get("enabledPlugins").object().get(PLUGIN).is_true())
}

/// As Gemini CLI and Qwen Code record it. Disabling adds a pattern of folders that begins with `!`.
pub fn has_extension(folder: &Path) -> bool {
    let is_disabled = |all: &Object<'_>| {
        let patterns = all.get("squadrant").object().get("overrides").items().unwrap_or_default();
        patterns.last().and_then(|pattern| pattern.exact()).is_some_and(|pattern| pattern.starts_with('!'))
    };
    folder.join("extensions/squadrant").is_dir()
        && !ask(&folder.join("extensions/extension-enablement.json"), is_disabled)
}

/// For an agent with a `settings.json`.
pub fn hooks_are_off(folder: &Path) -> Option<&'static str> {
    let path = folder.join("settings.json");
    if path.exists() && !ask(&path, |_| true) {
        return Some("its settings.json is not valid JSON; mend that");
    }
    let is_off = |all: &Object<'_>| {
        all.get("disableAllHooks").is_true() || all.get("hooksConfig").object().get("enabled").is_false()
    };
    ask(&path, is_off).then_some("its settings.json turns all hooks off; remove that setting")
}
