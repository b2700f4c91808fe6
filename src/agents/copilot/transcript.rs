//! A Copilot session's folder as a transcript. The model keeps its tasks in a database there.

use std::path::Path;
use std::sync::Arc;

use rusqlite::{Connection, Row};

use super::events;
use super::spec::EVENTS_FILE;
use crate::discover::Scan;
use crate::input::Fault;
use crate::input::sqlite::SqliteReader;
use crate::session::Fields;
use crate::transcript::tasks::{Task, TaskProgress};
use crate::transcript::{Direction, LineVisitor, LogFile, LogSummary, Transcript};

const DATABASE_FILE: &str = "session.db";
const TASKS: &str = "SELECT title, status FROM todos";

pub struct CopilotTranscript {
    log: LogFile,
}

impl CopilotTranscript {
    pub fn new(scan: &Scan, folder: &Path) -> Self {
        Self {
            log: scan.log_file(&folder.join(EVENTS_FILE), &events::FORMAT),
        }
    }
}

impl Transcript for CopilotTranscript {
    fn path(&self) -> &Path {
        self.log.path()
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        let mut summary = self.log.summary(fields)?;
        if fields.contains(Fields::TASKS) {
            let summary = Arc::make_mut(&mut summary);
            let path = self.path().with_file_name(DATABASE_FILE);
            let tasks = SqliteReader::new(path.clone(), &["todos"]).read(read_tasks);
            let tasks = summary.or_warn(&path, tasks).unwrap_or_default();
            summary.tasks = TaskProgress::of(&tasks);
        }
        Ok(summary)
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

fn read_tasks(connection: &Connection) -> rusqlite::Result<Vec<Task>> {
    // The database is the model's own, so the table may be gone.
    let Ok(mut statement) = connection.prepare(TASKS) else {
        return Ok(Vec::new());
    };
    let parse = |row: &Row| {
        let status: Option<String> = row.get(1)?;
        Ok(Task::new(row.get(0)?, &status.unwrap_or_default()))
    };
    statement.query_map([], parse)?.collect()
}
