//! One session in opencode's database.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::database::{Database, Record};
use super::window::Windows;
use crate::input::Fault;
use crate::session::Fields;
use crate::transcript::{Direction, LogSummary, Subagents, Transcript, Visit};

#[derive(Clone)]
pub struct StoredSession {
    pub database: Arc<Database>,
    pub id: String,
    pub windows: Windows,
    pub cwd: Option<PathBuf>,
}

impl Transcript for StoredSession {
    fn path(&self) -> &Path {
        &self.database.path
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        let Record {
            mut summary,
            choice,
        } = self
            .database
            .record(&self.id, fields)?
            .ok_or(Fault::Absent)?;
        if let Some(((provider, model), cwd)) = choice
            .zip(self.cwd.as_ref())
            .filter(|_| fields.contains(Fields::WINDOW))
        {
            match self.windows.find(cwd, &provider, &model) {
                Ok(size) => summary.context_window = size,
                Err(warning) => summary.warnings.push(warning),
            }
        }
        Ok(Arc::new(summary))
    }

    fn subagents(&self, since: Timestamp) -> Subagents {
        let children = self.database.children(&self.id, since)?;
        Ok(children
            .into_iter()
            .map(|id| Box::new(Self { id, ..self.clone() }) as _)
            .collect())
    }

    fn read(&self, direction: Direction, _: Fields, visit: Visit<'_>) -> Result<(), Fault> {
        self.database.read(&self.id, direction, visit)
    }
}
