//! The sessions of opencode 1 and Kilo, which keep each part of a message in a row of its own.

mod account;
mod message;
mod summary;
mod tables;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::database::{MESSAGES_PER_QUERY, OpencodeDatabase};
use super::row;
use super::window::ContextWindows;
use crate::input::Fault;
use crate::session::{Fields, Session};
use crate::transcript::{Direction, LineVisitor, LogSummary, Subagents, Transcript};

const RECENT_SESSIONS: &str = "
    SELECT id, directory, version, time_created, time_updated
    FROM session WHERE time_updated >= ?
        AND (parent_id IS NULL OR (? AND parent_id NOT IN (SELECT id FROM session)))";
const RECENT_SUBAGENTS: &str = "SELECT id FROM session WHERE parent_id = ? AND time_updated >= ?";
const DIRECTORY: &str = "SELECT directory FROM session WHERE id = ?";

/// The top-level sessions that were active at or after `since`. An orphan is a sub-agent's session
/// whose parent the database lacks.
pub fn read_headers(
    database: &OpencodeDatabase,
    since: Timestamp,
    with_orphans: bool,
) -> Result<Vec<Session>, Fault> {
    let parameters = (since.as_millisecond(), with_orphans);
    database.query_rows(RECENT_SESSIONS, parameters, row::header)
}

#[derive(Clone)]
pub struct V1Transcript {
    pub database: Arc<OpencodeDatabase>,
    pub id: String,
    pub windows: ContextWindows,
    pub cwd: Option<PathBuf>,
}

impl V1Transcript {
    /// The session's directory, by the database.
    pub fn read_directory(&self) -> Option<PathBuf> {
        let directory = self.database.query(|connection| {
            connection.query_row(DIRECTORY, [&self.id], |row| Ok(row::string(row, 0)))
        });
        directory.ok().map(PathBuf::from)
    }
}

impl Transcript for V1Transcript {
    fn path(&self) -> &Path {
        &self.database.path
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        let mut stored = self
            .database
            .cached_summary(&self.id, fields, |connection| {
                summary::read(connection, &self.id, fields)
            })?;
        if fields.contains(Fields::WINDOW)
            && let Some(model) = &stored.model
            && let Some(cwd) = &self.cwd
        {
            self.windows.add_size(&mut stored.summary, cwd, model);
        }
        Ok(Arc::new(stored.summary))
    }

    fn read(
        &self,
        direction: Direction,
        fields: Fields,
        visit: LineVisitor<'_>,
    ) -> Result<(), Fault> {
        if fields == Fields::ACCOUNT {
            return account::read(&self.database, &self.id, visit);
        }
        let mut message_ids = self
            .database
            .query(|connection| tables::read_message_ids(connection, &self.id))?;
        if direction == Direction::Forward {
            message_ids.reverse();
        }
        for batch in message_ids.chunks(MESSAGES_PER_QUERY) {
            let lines = self
                .database
                .query(|connection| tables::read_messages(connection, batch, fields))?;
            for line in lines {
                if visit(line).is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// A sub-agent's title is its task, and then its kind, as in `TASK (@general subagent)`.
    fn task(&self) -> Option<String> {
        let title = self.summary(Fields::TITLE).ok()?.title.clone()?;
        Some(title.split(" (@").next()?.to_owned())
    }

    fn subagents(&self, since: Timestamp) -> Subagents {
        let parameters = (&self.id, since.as_millisecond());
        let ids = self
            .database
            .query_rows(RECENT_SUBAGENTS, parameters, |row| row::string(row, 0))?;
        let mut subagents: Vec<Box<dyn Transcript>> = Vec::new();
        for id in ids {
            subagents.push(Box::new(Self { id, ..self.clone() }));
        }
        Ok(subagents)
    }
}
