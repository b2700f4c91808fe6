//! Checks that Mistral Vibe would run the guard from its `hooks.toml`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::spec::SPEC;
use crate::hook::installed::files::{self, items};
use crate::hook::installed::handler::{self, HookSchema};
use crate::hook::installed::matcher::MatcherSyntax;
use crate::hook::installed::{Inspection, Problem};

const SCHEMA: HookSchema = HookSchema {
    event: "pre_tool",
    matcher_syntax: MatcherSyntax::Star,
    fields: &["type", "command", "match", "strict"],
    ..HookSchema::usual(&SPEC.tools)
};

pub fn check_settings(inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
    inspection.find_working(vec![inspection.folder.join("hooks.toml")], check_file)
}

fn check_file(inspection: &Inspection<'_>, path: &Path) -> Result<(), Problem> {
    let file = files::read_toml(path)?;
    let mut names = HashSet::new();
    let mut before_tool = Vec::new();
    for hook in items(&file["hooks"]) {
        // Vibe skips a hook that has no name, or the name of an earlier one.
        let is_loaded = hook["name"].as_str().is_some_and(|name| names.insert(name));
        if is_loaded && hook["type"] == SCHEMA.event {
            before_tool.push(hook);
        }
    }
    handler::check(inspection, &SCHEMA, &handler::in_list(before_tool, "match"))
}
