//! Where opencode learns the size of a model's context window.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::Warning;
use crate::discover::Scan;
use crate::input::json::{Json, Object};
use crate::input::settings::Settings;

#[derive(Clone)]
pub struct Windows {
    name: &'static str,
    files: Arc<Settings>,
    global: Option<PathBuf>,
    catalogue: Option<PathBuf>,
}

impl Windows {
    pub fn new(name: &'static str, scan: &Scan) -> Self {
        let global = scan
            .context
            .location("XDG_CONFIG_HOME", ".config")
            .map(|config| config.join(name));
        let catalogue = scan
            .context
            .location("XDG_CACHE_HOME", ".cache")
            .map(|cache| cache.join(name).join("models.json"));
        Self {
            name,
            files: Arc::clone(&scan.caches.settings),
            global,
            catalogue,
        }
    }

    /// The nearest settings count first, and the catalogue that it has fetched last.
    pub fn find(&self, cwd: &Path, provider: &str, model: &str) -> Result<Option<i64>, Warning> {
        let (name, key) = (self.name, format!("{provider}/{model}"));
        let limit = |provider: Json<'_>| {
            let model = provider.object().get("models").object().get(model).object();
            model.get("limit").object().get("context").count()
        };
        let configured =
            |settings: &Object<'_>| limit(settings.get("provider").object().get(provider));
        let project = cwd
            .ancestors()
            .position(|directory| directory.join(".git").exists());
        let local = cwd
            .ancestors()
            .take(project.map_or(usize::MAX, |depth| depth + 1));
        let local =
            local.flat_map(|directory| [directory.join(format!(".{name}")), directory.to_owned()]);
        for directory in local.chain(self.global.clone()) {
            for path in
                ["jsonc", "json"].map(|extension| directory.join(name).with_extension(extension))
            {
                let size = self
                    .files
                    .number(&path, &key, configured)
                    .map_err(|fault| Warning::new(&path, fault))?;
                if size.is_some() {
                    return Ok(size);
                }
            }
        }
        let Some(path) = &self.catalogue else {
            return Ok(None);
        };
        self.files
            .number(path, &key, |providers| limit(providers.get(provider)))
            .map_err(|fault| Warning::new(path, fault))
    }
}
