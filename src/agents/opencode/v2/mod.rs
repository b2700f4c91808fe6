//! The sessions of OpenCode 2, which has tables of its own and keeps a whole message in one row.

mod message;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use rusqlite::{Connection, Row};

use super::database::{MESSAGES_PER_QUERY, OpencodeDatabase};
use super::window::{ContextWindows, ModelChoice};
use super::{requests, row};
use crate::base::text;
use crate::input::{Fault, json};
use crate::session::{Fields, Session, Status};
use crate::transcript::request::CountsIn;
use crate::transcript::{
    Direction, Entry, Fold, Line, LineVisitor, LogSummary, Subagents, Transcript,
};

const RECENT_OR_NAMED_SESSIONS: &str = "
    SELECT id, directory, version, time_created, time_updated FROM session_v2
    WHERE parent_id IS NULL AND (max(time_updated, coalesce(time_busy, 0)) >= ? OR instr(?, id))";
const SESSION: &str = "SELECT title, model FROM session_v2 WHERE id = ?";
const WHOLE_SESSION: &str = "SELECT * FROM session_v2 WHERE id = ?";
const MESSAGES_BEFORE: &str = "
    SELECT seq, type, data FROM session_message WHERE session_id = ? AND seq < ? ORDER BY seq DESC";
const MESSAGES_AFTER: &str = "
    SELECT seq, type, data FROM session_message WHERE session_id = ? AND seq > ? ORDER BY seq";
const RECENT_SUBAGENTS: &str =
    "SELECT id FROM session_v2 WHERE parent_id = ? AND time_updated >= ?";
const BUSY_SUBAGENTS: &str =
    "SELECT id, title FROM session_v2 WHERE parent_id = ? AND time_busy > coalesce(time_idle, 0)";

/// The top-level sessions that were active at or after `since`, and those with the `named_ids`.
/// `None` if the database lacks the tables of OpenCode 2.
pub fn read_headers(
    database: &OpencodeDatabase,
    since: Timestamp,
    named_ids: &[&str],
) -> Result<Option<Vec<Session>>, Fault> {
    let named_ids = named_ids.join(" ");
    let parameters = (since.as_millisecond(), &named_ids);
    match database.query_rows(RECENT_OR_NAMED_SESSIONS, parameters, row::header) {
        Ok(headers) => Ok(Some(headers)),
        Err(Fault::Unrecognised) => Ok(None),
        Err(fault) => Err(fault),
    }
}

#[derive(Clone)]
pub struct V2Transcript {
    database: Arc<OpencodeDatabase>,
    id: String,
    cwd: PathBuf,
    windows: ContextWindows,
}

impl V2Transcript {
    pub fn new(database: Arc<OpencodeDatabase>, header: &Session, windows: ContextWindows) -> Self {
        Self {
            database,
            id: header.id.clone().unwrap_or_default(),
            cwd: header.cwd.clone().unwrap_or_default(),
            windows,
        }
    }

    fn subagent(&self, id: String) -> Self {
        Self { id, ..self.clone() }
    }

    fn read_messages(
        &self,
        direction: Direction,
        wanted: Fields,
        visit: LineVisitor<'_>,
    ) -> Result<(), Fault> {
        let (sql, mut last_sequence) = match direction {
            Direction::Forward => (MESSAGES_AFTER, i64::MIN),
            Direction::Backward => (MESSAGES_BEFORE, i64::MAX),
        };
        loop {
            let batch = self
                .database
                .query(|connection| read_batch(connection, sql, &self.id, last_sequence, wanted))?;
            if batch.is_empty() {
                return Ok(());
            }
            for message in batch {
                last_sequence = message.sequence;
                if visit(message.line).is_break() {
                    return Ok(());
                }
            }
        }
    }

    /// Reads the requests, and then the total. A fork's total leaves out the messages it has copied.
    fn read_account(&self, visit: LineVisitor<'_>) -> Result<(), Fault> {
        let parse = |row: &Row| {
            let is_fork = row.get::<_, String>("fork_session_id").is_ok();
            Ok((requests::parse_total(row), is_fork))
        };
        let (total, is_fork) = self
            .database
            .query(|connection| connection.query_row(WHOLE_SESSION, [&self.id], parse))?;
        self.read_messages(Direction::Forward, Fields::ACCOUNT, &mut |mut line| {
            if is_fork && line.time < total.time {
                mark_as_copy(&mut line);
            }
            visit(line)
        })?;
        let _ = visit(total);
        Ok(())
    }

    fn summarise_messages(&self, fields: Fields) -> Result<LogSummary, Fault> {
        let mut fold = Fold::new(fields & (Fields::COMMON | Fields::MODEL));
        self.read(Direction::Backward, fields, &mut |line| fold.take(&line))?;
        Ok(fold.finish(true, 0))
    }

    /// A session is busy while one of its sub-agents is, and has that one's pending calls.
    fn add_busy_subagents(&self, summary: &mut LogSummary) -> Result<(), Fault> {
        let subagents = self
            .database
            .query_rows(BUSY_SUBAGENTS, [&self.id], |row| {
                (row::string(row, 0), row::string(row, 1))
            })?;
        for (id, title) in subagents {
            let task = text::clean(&title).unwrap_or_else(|| id.clone());
            let turn = self.subagent(id).summarise_messages(Fields::TURN)?;
            summary.subagents.push(task);
            summary.pending.extend(turn.pending);
            summary.status = Status::Busy;
        }
        Ok(())
    }
}

impl Transcript for V2Transcript {
    fn path(&self) -> &Path {
        &self.database.path
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        let mut summary = self.summarise_messages(fields)?;
        let session = self
            .database
            .query(|connection| connection.query_row(SESSION, [&self.id], V2SessionRow::parse))?;
        summary.title = session.title;
        if fields.contains(Fields::WINDOW)
            && let Some(model) = &session.model
        {
            self.windows.add_size(&mut summary, &self.cwd, model);
        }
        if fields.contains(Fields::SUBAGENTS) {
            self.add_busy_subagents(&mut summary)?;
        }
        Ok(Arc::new(summary))
    }

    fn read(
        &self,
        direction: Direction,
        wanted: Fields,
        visit: LineVisitor<'_>,
    ) -> Result<(), Fault> {
        if wanted == Fields::ACCOUNT {
            self.read_account(visit)
        } else {
            self.read_messages(direction, wanted, visit)
        }
    }

    fn task(&self) -> Option<String> {
        self.summary(Fields::TITLE).ok()?.title.clone()
    }

    fn subagents(&self, since: Timestamp) -> Subagents {
        let parameters = (&self.id, since.as_millisecond());
        let ids = self
            .database
            .query_rows(RECENT_SUBAGENTS, parameters, |row| row::string(row, 0))?;
        let mut subagents: Vec<Box<dyn Transcript>> = Vec::new();
        for id in ids {
            subagents.push(Box::new(self.subagent(id)));
        }
        Ok(subagents)
    }
}

fn mark_as_copy(line: &mut Line) {
    for entry in &mut line.entries {
        if let Entry::Request(request) = entry {
            request.counts_in = CountsIn::Usage;
            request.is_outside_total = true;
        }
    }
}

/// A row of the `session_v2` table.
struct V2SessionRow {
    title: Option<String>,
    model: Option<ModelChoice>,
}

impl V2SessionRow {
    fn parse(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            title: text::clean(&row::string(row, 0)),
            model: ModelChoice::parse(&row::string(row, 1)),
        })
    }
}

/// A row of the `session_message` table.
struct V2MessageRow {
    /// The message's place in its session.
    sequence: i64,
    line: Line,
}

impl V2MessageRow {
    fn parse(row: &Row, wanted: Fields) -> rusqlite::Result<Self> {
        let sequence = row.get(0)?;
        let kind = row::string(row, 1);
        let data = row::string(row, 2);
        let line = message::parse(&kind, &json::object(&data).unwrap_or_default(), wanted);
        Ok(Self { sequence, line })
    }
}

/// The next few messages beyond `last_sequence`, in the direction that `sql` reads them.
fn read_batch(
    connection: &Connection,
    sql: &str,
    session_id: &str,
    last_sequence: i64,
    wanted: Fields,
) -> rusqlite::Result<Vec<V2MessageRow>> {
    let mut statement = connection.prepare(sql)?;
    let messages = statement.query_map((session_id, last_sequence), |row| {
        V2MessageRow::parse(row, wanted)
    })?;
    messages.take(MESSAGES_PER_QUERY).collect()
}
