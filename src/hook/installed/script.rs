//! Checks a hook that is a JavaScript module. Only the module as we print it is known to work.

use std::path::Path;

use super::command;
use super::files::{self, file_name};
use super::inspection::{Inspection, Problem};

/// `print_module` gives the module that runs a command.
pub fn check(
    inspection: &Inspection<'_>,
    path: &Path,
    print_module: fn(&str) -> String,
) -> Result<(), Problem> {
    files::require_extension(path, &["js", "ts"])?;
    let module = files::read_text(path)?;
    let mut strings = module.split('"');
    let command = strings
        .find(|string| string.contains(" --hook"))
        .unwrap_or_default();
    let expected = print_module(command);
    if !module.split_whitespace().eq(expected.split_whitespace()) {
        return Err(Problem::Unchecked(format!(
            "{} is not as --print-config prints it, and can't be checked",
            file_name(path)
        )));
    }
    command::check(inspection, command)
}
