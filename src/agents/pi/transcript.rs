//! Opens a pi session's file as a transcript.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::{session, spec};
use crate::discover::Scan;
use crate::input::Fault;
use crate::input::json::Object;
use crate::input::settings::SettingsCache;
use crate::session::Fields;
use crate::transcript::{Direction, LineVisitor, LogFile, LogSummary, Transcript, first_row};

/// The first row of a session's file.
pub struct PiHeader {
    pub id: String,
    pub cwd: Option<PathBuf>,
    pub began: Option<Timestamp>,
}

/// The header of a file, unless the file is no session.
pub fn read_header(path: &Path) -> Result<Option<PiHeader>, Fault> {
    first_row(path, |row| {
        if !row.get("type").is("session") {
            return None;
        }
        Some(PiHeader {
            id: row.get("id").text()?,
            cwd: row.get("cwd").path(),
            began: row.get("timestamp").time(),
        })
    })
}

/// A session's file. The size of the context window is not in it, but in the user's `models.json`.
pub struct PiTranscript {
    log: LogFile,
    models_file: Option<PathBuf>,
    settings: Arc<SettingsCache>,
}

impl PiTranscript {
    pub fn new(scan: &Scan, path: &Path) -> Self {
        Self {
            log: scan.log_file(path, &session::FORMAT),
            models_file: spec::settings_home(scan.context).map(|home| home.join("models.json")),
            settings: Arc::clone(&scan.caches.settings),
        }
    }

    fn summary_with_window(&self, fields: Fields, models_file: &Path) -> Result<LogSummary, Fault> {
        let mut summary = Arc::unwrap_or_clone(self.log.summary(fields | Fields::MODEL)?);
        let Some(model) = &summary.model else {
            return Ok(summary);
        };
        let window = self
            .settings
            .number(models_file, model, |models| find_window(models, model));
        match window {
            Ok(size) => summary.context_window = size,
            Err(fault) => summary.warnings.extend(fault.warning(models_file)),
        }
        Ok(summary)
    }
}

impl Transcript for PiTranscript {
    fn path(&self) -> &Path {
        self.log.path()
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        match &self.models_file {
            Some(models_file) if fields.contains(Fields::WINDOW) => {
                self.summary_with_window(fields, models_file).map(Arc::new)
            }
            _ => self.log.summary(fields),
        }
    }

    fn read(
        &self,
        direction: Direction,
        fields: Fields,
        visit: LineVisitor<'_>,
    ) -> Result<(), Fault> {
        self.log.read(direction, fields, visit)
    }
}

/// The size of the context window that the user has given a model, unless providers differ on it.
fn find_window(models: &Object<'_>, model: &str) -> Option<i64> {
    let mut found = None;
    for (_name, provider) in models.get("providers").object().fields() {
        let entries = provider.object().get("models").objects();
        for entry in entries.filter(|entry| entry.get("id").is(model)) {
            let size = entry.get("contextWindow").count()?;
            if found.is_some_and(|earlier| earlier != size) {
                return None;
            }
            found = Some(size);
        }
    }
    found
}
