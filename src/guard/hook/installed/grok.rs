//! Grok Build's hook files.

use std::path::PathBuf;

use super::document::Json;
use super::handler::{self, Layout};
use super::inspection::{Inspection, Problem, name, require_extension};
use crate::input::file::{self, MIB};

const LAYOUT: Layout = Layout {
    tools: &["run_terminal_command", "write", "search_replace"],
    ..Layout::USUAL
};

pub fn pasted(inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
    inspection.find(
        file::children(&inspection.folder.join("hooks"), |_| true).unwrap_or_default(),
        |path| {
            require_extension(path, &["json"])?;
            let hooks = Json::STRICT.read(path)?["hooks"].take();
            if hooks
                .as_object()
                .is_some_and(|events| !events.values().all(handler::are_groups))
            {
                return Err(Problem::broken(format!(
                    "Grok may ignore all of {}, since a hook in it is invalid",
                    name(path)
                )));
            }
            let disabled = file::read(&inspection.folder.join("disabled-hooks"), MIB)
                .map(|contents| contents.text);
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            handler::check(
                inspection,
                &LAYOUT,
                &handler::in_groups(&hooks, &LAYOUT),
                |handler| {
                    let (group, index) = handler.position;
                    let own_name = format!("global/{stem}:pre_tool_use[{group}].hooks[{index}]");
                    if disabled
                        .iter()
                        .flat_map(|text| text.lines())
                        .any(|line| line.trim() == own_name)
                    {
                        return Err(Problem::broken(
                            "it is disabled; enable it with /hooks in Grok",
                        ));
                    }
                    Ok(())
                },
            )
        },
    )
}
