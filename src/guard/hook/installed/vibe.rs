//! Mistral Vibe's `hooks.toml`.

use std::collections::HashSet;
use std::path::PathBuf;

use super::document::{self, items};
use super::handler::{self, Layout, Matching};
use super::inspection::{Inspection, Problem};

const LAYOUT: Layout = Layout {
    event: "pre_tool",
    tools: &["bash", "write_file"],
    matching: Matching::Star,
    fields: &["type", "command", "match", "strict"],
    second: 1.0,
};

pub fn pasted(inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
    inspection.find(vec![inspection.folder.join("hooks.toml")], |path| {
        let file = document::toml(path)?;
        // Vibe skips a hook that has no name, or that of an earlier one.
        let mut names = HashSet::new();
        let named = items(&file["hooks"])
            .iter()
            .filter(|hook| hook["name"].as_str().is_some_and(|name| names.insert(name)));
        let before_tool = named.filter(|hook| hook["type"] == LAYOUT.event);
        handler::check(
            inspection,
            &LAYOUT,
            &handler::in_list(before_tool, "match"),
            |_| Ok(()),
        )
    })
}
