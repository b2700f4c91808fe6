//! Finds the size of a model's context window, in the places where opencode looks for it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::Warning;
use crate::discover::Scan;
use crate::input::json::{self, Object};
use crate::input::settings::SettingsCache;
use crate::transcript::LogSummary;

/// The model that a session is set to.
#[derive(Clone)]
pub struct ModelChoice {
    provider: String,
    id: String,
}

impl ModelChoice {
    /// Parses the `model` column of a session.
    pub fn parse(column: &str) -> Option<Self> {
        let fields = json::object(column).ok()?;
        Some(Self {
            provider: fields.get("providerID").text()?,
            id: fields.get("id").text()?,
        })
    }

    fn window_in_settings(&self, settings: &Object<'_>) -> Option<i64> {
        self.window_in_catalogue(&settings.get("provider").object())
    }

    fn window_in_catalogue(&self, providers: &Object<'_>) -> Option<i64> {
        let provider = providers.get(&self.provider).object();
        let model = provider.get("models").object().get(&self.id).object();
        model.get("limit").object().get("context").count()
    }
}

/// The files that give the sizes of context windows.
#[derive(Clone)]
pub struct ContextWindows {
    agent: &'static str,
    cache: Arc<SettingsCache>,
    global_settings_directory: Option<PathBuf>,
    /// The list of all models, which opencode has fetched.
    catalogue: Option<PathBuf>,
}

impl ContextWindows {
    pub fn new(agent: &'static str, scan: &Scan) -> Self {
        let config_home = scan
            .context
            .path_var_or_in_home("XDG_CONFIG_HOME", ".config");
        let cache_home = scan.context.path_var_or_in_home("XDG_CACHE_HOME", ".cache");
        Self {
            agent,
            cache: Arc::clone(&scan.caches.settings),
            global_settings_directory: config_home.map(|home| home.join(agent)),
            catalogue: cache_home.map(|home| home.join(agent).join("models.json")),
        }
    }

    /// Gives the summary the size of the model's window, or a warning if a file can't be read.
    pub fn add_size(&self, summary: &mut LogSummary, cwd: &Path, model: &ModelChoice) {
        match self.find_size(cwd, model) {
            Ok(size) => summary.context_window = size,
            Err(warning) => summary.warnings.push(warning),
        }
    }

    /// The nearest settings count first, and the catalogue last.
    fn find_size(&self, cwd: &Path, model: &ModelChoice) -> Result<Option<i64>, Warning> {
        let cache_key = format!("{}/{}", model.provider, model.id);
        for directory in self.settings_directories(cwd) {
            for extension in ["jsonc", "json"] {
                let path = directory.join(self.agent).with_extension(extension);
                let size = self
                    .cache
                    .number(&path, &cache_key, |file| model.window_in_settings(file))
                    .map_err(|fault| Warning::new(&path, fault))?;
                if size.is_some() {
                    return Ok(size);
                }
            }
        }
        let Some(path) = &self.catalogue else {
            return Ok(None);
        };
        self.cache
            .number(path, &cache_key, |file| model.window_in_catalogue(file))
            .map_err(|fault| Warning::new(path, fault))
    }

    /// The directories from `cwd` up to the root of its repository, and then the global one.
    fn settings_directories(&self, cwd: &Path) -> Vec<PathBuf> {
        let mut directories = Vec::new();
        for directory in cwd.ancestors() {
            directories.push(directory.join(format!(".{}", self.agent)));
            directories.push(directory.to_owned());
            if directory.join(".git").exists() {
                break;
            }
        }
        directories.extend(self.global_settings_directory.clone());
        directories
    }
}
