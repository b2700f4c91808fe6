//! Checks that Grok Build would run the guard from one of its hook files.

use std::path::{Path, PathBuf};

use super::spec::SPEC;
use crate::hook::installed::files::{JsonDialect, file_name, require_extension};
use crate::hook::installed::handler::{self, Handler, HookSchema};
use crate::hook::installed::{Inspection, Problem};
use crate::input::file::{self, MIB};

const SCHEMA: HookSchema = HookSchema::usual(&SPEC.tools);

pub fn check_settings(inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
    let files = file::children(&inspection.folder.join("hooks"), |_| true);
    inspection.find_working(files.unwrap_or_default(), check_file)
}

fn check_file(inspection: &Inspection<'_>, path: &Path) -> Result<(), Problem> {
    require_extension(path, &["json"])?;
    let hooks = JsonDialect::STRICT.read(path)?["hooks"].take();
    if let Some(events) = hooks.as_object()
        && !events.values().all(handler::are_valid_groups)
    {
        return Err(Problem::broken(format!(
            "Grok may ignore all of {}, since a hook in it is invalid",
            file_name(path)
        )));
    }
    let disabled = file::read(&inspection.folder.join("disabled-hooks"), MIB);
    let disabled = disabled.map(|contents| contents.text).unwrap_or_default();
    let handlers = handler::in_groups(&hooks, &SCHEMA);
    handler::check_with(inspection, &SCHEMA, &handlers, |handler| {
        check_enabled(&disabled, path, handler)
    })
}

/// `disabled` has a line for each disabled hook, which names it by its file and its place there.
fn check_enabled(disabled: &str, path: &Path, handler: &Handler<'_>) -> Result<(), Problem> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let Handler { group, index, .. } = handler;
    let name = format!("global/{stem}:pre_tool_use[{group}].hooks[{index}]");
    if disabled.lines().any(|line| line.trim() == name) {
        return Err(Problem::broken(
            "it is disabled; enable it with /hooks in Grok",
        ));
    }
    Ok(())
}
