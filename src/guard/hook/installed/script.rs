//! The hooks that are a module in JavaScript, as in opencode, Kilo and pi. Only the module that we print is known to work.

use std::path::{Path, PathBuf};

use super::command;
use super::document::{self, Json, items};
use super::inspection::{Inspection, Problem, name, require_extension};
use crate::input::file;

/// `print` gives the module that runs a command.
pub fn in_plugins(
    inspection: &Inspection<'_>,
    print: fn(&str) -> String,
) -> Result<PathBuf, Problem> {
    let folders = ["plugins", "plugin"].map(|name| inspection.folder.join(name));
    let files = folders
        .iter()
        .flat_map(|folder| file::children(folder, |_| true).unwrap_or_default());
    inspection.find(files.collect(), |path| check(inspection, path, print))
}

/// For pi, whose extension may also be a directory, and may be excluded in its settings.
pub fn in_extensions(
    inspection: &Inspection<'_>,
    print: fn(&str) -> String,
) -> Result<PathBuf, Problem> {
    let entries =
        file::children(&inspection.folder.join("extensions"), |_| true).unwrap_or_default();
    let files = entries
        .into_iter()
        .flat_map(|entry| [entry.join("index.js"), entry.join("index.ts"), entry]);
    inspection.find(files.filter(|path| path.is_file()).collect(), |path| {
        let settings = Json::LENIENT.read_if_valid(&inspection.folder.join("settings.json"));
        let rules = items(&settings["extensions"])
            .iter()
            .filter_map(|rule| rule.as_str()?.strip_prefix(['-', '!']));
        for rule in rules {
            if glob::Pattern::new(&format!("*{}", rule.trim_start_matches(['*', '/', '.'])))
                .is_ok_and(|pattern| pattern.matches_path(path))
            {
                return Err(Problem::broken("its settings.json excludes the extension"));
            }
        }
        check(inspection, path, print)
    })
}

fn check(
    inspection: &Inspection<'_>,
    path: &Path,
    print: fn(&str) -> String,
) -> Result<(), Problem> {
    require_extension(path, &["js", "ts"])?;
    let module = document::text(path, true)?;
    let line = module
        .split('"')
        .find(|string| string.contains(" --hook"))
        .unwrap_or_default();
    if !module.split_whitespace().eq(print(line).split_whitespace()) {
        return Err(Problem::Unchecked(format!(
            "{} is not as --print-config prints it, and can't be checked",
            name(path)
        )));
    }
    command::check(inspection, line)
}
