//! Asks Nushell for the caller's environment and directory. The plugin's own are those of the
//! moment when it started.

use std::env;
use std::ffi::OsString;

use nu_plugin::EngineInterface;
use nu_protocol::{LabeledError, Value};
use squadrant::Context;

pub fn context(engine: &EngineInterface) -> Result<Context, LabeledError> {
    let variables = engine
        .get_env_vars()?
        .into_iter()
        .filter_map(|(name, value)| Some((name.into(), variable_text(&value)?)));
    let cwd = engine.get_current_dir().ok().map(Into::into);
    // The plugin is the shell's child, so it has the same agents above it.
    Ok(Context::new(variables, cwd, std::process::id()))
}

/// A variable's value as a child process would get it.
fn variable_text(value: &Value) -> Option<OsString> {
    match value.as_list() {
        // Nushell keeps `PATH` as a list, whose separator differs between systems.
        Ok(items) => {
            let texts: Vec<_> = items.iter().filter_map(variable_text).collect();
            env::join_paths(texts.iter().flat_map(env::split_paths)).ok()
        }
        Err(_) => value.coerce_string().ok().map(OsString::from),
    }
}
