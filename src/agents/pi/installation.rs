//! Checks that pi loads the guard's extension.

use std::path::{Path, PathBuf};

use crate::hook::installed::files::{JsonDialect, items};
use crate::hook::installed::{Inspection, Problem};
use crate::input::file;

/// The files that pi may load as extensions. An extension may also be a directory.
pub fn extension_files(inspection: &Inspection<'_>) -> Vec<PathBuf> {
    let folder = inspection.folder.join("extensions");
    let mut files = Vec::new();
    for entry in file::children(&folder, |_| true).unwrap_or_default() {
        files.extend([entry.join("index.js"), entry.join("index.ts"), entry]);
    }
    files.retain(|path| path.is_file());
    files
}

/// In pi's settings, a pattern that begins with `-` or `!` excludes extensions.
pub fn check_not_excluded(inspection: &Inspection<'_>, extension: &Path) -> Result<(), Problem> {
    let settings = JsonDialect::LENIENT.read_if_valid(&inspection.folder.join("settings.json"));
    for rule in items(&settings["extensions"]) {
        if let Some(pattern) = rule.as_str().and_then(|rule| rule.strip_prefix(['-', '!']))
            && matches_end(pattern, extension)
        {
            return Err(Problem::broken("its settings.json excludes the extension"));
        }
    }
    Ok(())
}

fn matches_end(pattern: &str, path: &Path) -> bool {
    let pattern = format!("*{}", pattern.trim_start_matches(['*', '/', '.']));
    glob::Pattern::new(&pattern).is_ok_and(|pattern| pattern.matches_path(path))
}
