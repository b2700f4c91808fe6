//! Finds the hooks of squadrant's plugin, which several agents install alike.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::files::JsonDialect;
use super::inspection::Problem;

/// The plugin's name, followed by that of its marketplace.
pub const PLUGIN_ID: &str = "squadrant@squadrant";

/// The plugin's directory, if its marketplace is a directory. Agents then run it from there, and
/// not from their copy.
pub fn in_local_marketplace(marketplaces: &Value) -> Option<PathBuf> {
    let source = &marketplaces["squadrant"]["source"];
    if source["source"] != "directory" {
        return None;
    }
    Some(Path::new(source["path"].as_str()?).join("plugin"))
}

/// The hooks of an enabled plugin, whose directory may not have been found.
pub fn read_hooks(directory: Option<&Path>) -> Result<Value, Problem> {
    match directory.map(|directory| directory.join("hooks/hooks.json")) {
        Some(path) if path.is_file() => Ok(JsonDialect::STRICT.read(&path)?["hooks"].take()),
        _ => Err(Problem::broken(
            "the plugin is enabled, but its files are gone; install it again",
        )),
    }
}
