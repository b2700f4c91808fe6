//! The calling shell's environment and directory. The plugin's own are those of the moment it started.

use nu_plugin::EngineInterface;
use nu_protocol::{LabeledError, Value};
use squadrant::Context;

pub fn context(engine: &EngineInterface) -> Result<Context, LabeledError> {
    let variables = engine
        .get_env_vars()?
        .into_iter()
        .filter_map(|(name, value)| Some((name.into(), text(&value)?.into())));
    // The plugin is the shell's child, so it has the same agents above it.
    Ok(Context::new(
        variables,
        engine.get_current_dir().ok().map(Into::into),
        std::process::id(),
    ))
}

/// A variable as a child process would get it.
fn text(value: &Value) -> Option<String> {
    match value.as_list() {
        Ok(items) => Some(items.iter().filter_map(text).collect::<Vec<_>>().join(":")),
        Err(_) => value.coerce_string().ok(),
    }
}
