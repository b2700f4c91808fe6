//! A pi session's file, and the size of its model's context, which is in the user's settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{session, spec};
use crate::discover::Scan;
use crate::input::Fault;
use crate::input::json::Object;
use crate::input::settings::Settings;
use crate::session::Fields;
use crate::transcript::{Direction, LogFile, LogSummary, Transcript, Visit};

pub struct SessionFile {
    log: LogFile,
    models: Option<PathBuf>,
    settings: Arc<Settings>,
}

impl SessionFile {
    pub fn new(scan: &Scan, path: &Path) -> Self {
        let models = spec::settings_home(scan.context).map(|home| home.join("models.json"));
        Self {
            log: scan.log(path, &session::FORMAT),
            models,
            settings: Arc::clone(&scan.caches.settings),
        }
    }
}

impl Transcript for SessionFile {
    fn path(&self) -> &Path {
        self.log.path()
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        let Some(models) = self
            .models
            .as_ref()
            .filter(|_| fields.contains(Fields::WINDOW))
        else {
            return self.log.summary(fields);
        };
        let mut summary = Arc::unwrap_or_clone(self.log.summary(fields | Fields::MODEL)?);
        if let Some(model) = &summary.model {
            match self
                .settings
                .number(models, model, |settings| window(settings, model))
            {
                Ok(size) => summary.context_window = size,
                Err(fault) => summary.warnings.extend(fault.warning(models)),
            }
        }
        Ok(Arc::new(summary))
    }

    fn read(&self, direction: Direction, fields: Fields, visit: Visit<'_>) -> Result<(), Fault> {
        self.log.read(direction, fields, visit)
    }
}

/// The size that the user has given a model of their own, unless providers differ on it.
fn window(settings: &Object<'_>, model: &str) -> Option<i64> {
    let providers = settings.get("providers").object();
    let models = providers
        .fields()
        .flat_map(|(_, provider)| provider.object().get("models").objects());
    let mut sizes = models
        .filter(|entry| entry.get("id").is(model))
        .map(|entry| entry.get("contextWindow").count());
    let size = sizes.next()?;
    size.filter(|_| sizes.all(|other| other == size))
}
