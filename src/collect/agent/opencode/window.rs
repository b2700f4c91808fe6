//! Where opencode learns the size of a model's context window.

use std::path::Path;

use crate::input::json::{Json, Object};
use crate::input::settings::Settings;
use crate::os::context::Context;

/// The nearest settings count first, and the catalogue that it has fetched last.
pub fn find(
    name: &str,
    files: &Settings,
    context: &Context,
    cwd: &Path,
    provider: &str,
    model: &str,
) -> Option<i64> {
    let key = format!("{provider}/{model}");
    let limit = |provider: Json<'_>| {
        provider
            .object()
            .get("models")
            .object()
            .get(model)
            .object()
            .get("limit")
            .object()
            .get("context")
            .count()
    };
    let configured = |settings: &Object<'_>| limit(settings.get("provider").object().get(provider));

    let project = cwd.ancestors().position(|directory| directory.join(".git").exists());
    let local = cwd.ancestors().take(project.map_or(usize::MAX, |depth| depth + 1));
    let global = context.location("XDG_CONFIG_HOME", ".config").map(|config| config.join(name));
    for directory in
        local.flat_map(|directory| [directory.join(format!(".{name}")), directory.to_owned()]).chain(global)
    {
        for extension in ["jsonc", "json"] {
            if let Some(size) =
                files.number(&directory.join(name).with_extension(extension), &key, configured).ok()?
            {
                return Some(size);
            }
        }
    }
    let catalogue = context.location("XDG_CACHE_HOME", ".cache")?.join(name).join("models.json");
    files.number(&catalogue, &key, |providers| limit(providers.get(provider))).ok()?
}
