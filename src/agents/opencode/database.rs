//! opencode's database, which has what was said. Every query goes by an index, newest first.

use rusqlite::ErrorCode;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row, Statement};

use super::message;
use crate::base::parallel::lock;
use crate::base::text;
use crate::base::time;
use crate::input::Fault;
use crate::input::json::{self, Object};
use crate::input::sqlite::{self, Revision};
use crate::session::Fields;
use crate::session::Session;
use crate::transcript::{Direction, Fold, Line, LogSummary, Visit};

/// No other table may be read, since some hold credentials.
const TABLES: &[&str] = &[
    "session",
    "message",
    "part",
    "session_v2",
    "session_message",
];
const OF_MESSAGES: Fields = Fields::TURN
    .union(Fields::PROMPT)
    .union(Fields::REPLY)
    .union(Fields::MODEL)
    .union(Fields::CONTEXT)
    .union(Fields::WRITES);
/// Sub-agents seldom have their own. Sessions that name each other must not make a loop.
const MAX_DEPTH: usize = 3;
const BATCH: usize = 16;

const SESSION: &str = "
    SELECT title, model, revert,
        tokens_input + tokens_output + tokens_reasoning + tokens_cache_read + tokens_cache_write
    FROM session WHERE id = ?";
const MESSAGES: &str =
    "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC";
const MESSAGE_IDS: &str =
    "SELECT id FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC";
const MESSAGE: &str = "SELECT data FROM message WHERE id = ?";
const CHILDREN: &str = "SELECT id FROM session WHERE parent_id = ? AND time_updated >= ?";
const PARTS: &str = "SELECT data FROM part WHERE message_id = ? ORDER BY id";

/// What the database says of one session.
#[derive(Clone)]
pub struct Record {
    /// Its sub-agents' pending calls stand in for the tasks that started them.
    pub summary: LogSummary,
    /// The provider and the model that it is set to.
    pub choice: Option<(String, String)>,
}

pub struct Database {
    pub path: PathBuf,
    open: Mutex<Open>,
}

struct Open {
    file: sqlite::Database,
    revision: Option<Revision>,
    answers: HashMap<(String, Fields), Result<Option<Record>, Fault>>,
}

impl Database {
    pub fn new(path: &Path) -> Self {
        let open = Open {
            file: sqlite::Database::new(path.to_owned(), TABLES),
            revision: None,
            answers: HashMap::new(),
        };
        Self {
            path: path.to_owned(),
            open: Mutex::new(open),
        }
    }

    pub fn query<T>(&self, query: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T, Fault> {
        lock(&self.open).file.read(query)
    }

    /// `None` for a session that it doesn't have.
    pub fn record(&self, id: &str, fields: Fields) -> Result<Option<Record>, Fault> {
        let Open {
            file,
            revision,
            answers,
        } = &mut *lock(&self.open);
        let current = Some(file.revision()?);
        if *revision != current {
            *revision = current;
            answers.clear();
        }
        let read = || file.read(|connection| record(connection, id, fields, MAX_DEPTH));
        answers
            .entry((id.to_owned(), fields))
            .or_insert_with(read)
            .clone()
    }

    pub fn directory(&self, id: &str) -> Option<PathBuf> {
        self.query(|connection| {
            connection.query_row("SELECT directory FROM session WHERE id = ?", [id], |row| {
                Ok(text_in(row, 0).into())
            })
        })
        .ok()
    }

    /// The ids of a session's sub-agents that were active at or after `since`.
    pub fn children(&self, id: &str, since: Timestamp) -> Result<Vec<String>, Fault> {
        self.query(|connection| {
            connection
                .prepare(CHILDREN)?
                .query_map((id, since.as_millisecond()), |row| Ok(text_in(row, 0)))?
                .collect()
        })
    }

    /// Visits a session's messages. Each batch is a query of its own, so no session is too long for the time limit.
    pub fn read(&self, id: &str, direction: Direction, visit: Visit<'_>) -> Result<(), Fault> {
        let mut ids: Vec<String> = self.query(|connection| {
            let undone = connection
                .query_row(SESSION, [id], |row| Ok(undone(row)))
                .optional()?
                .flatten();
            let mut ids: Vec<_> = connection
                .prepare(MESSAGE_IDS)?
                .query_map([id], |row| Ok(text_in(row, 0)))?
                .collect::<Result<_, _>>()?;
            ids.retain(|id| undone.as_ref().is_none_or(|undone| id < undone));
            Ok(ids)
        })?;
        if direction == Direction::Forward {
            ids.reverse();
        }
        for batch in ids.chunks(BATCH) {
            let lines: Vec<Line> = self.query(|connection| {
                let (mut messages, mut parts) =
                    (connection.prepare(MESSAGE)?, connection.prepare(PARTS)?);
                let line = |id: &String| {
                    let data = messages
                        .query_row([id], |row| Ok(text_in(row, 0)))
                        .optional()?
                        .unwrap_or_default();
                    Ok(message::line(
                        &json::object(&data).unwrap_or_default(),
                        &objects(&parts_of(&mut parts, id)?),
                    ))
                };
                batch.iter().map(line).collect()
            })?;
            if lines.into_iter().try_for_each(&mut *visit).is_break() {
                break;
            }
        }
        Ok(())
    }
}

/// The first message that `/undo` has taken back. Those stay in place until the next prompt.
fn undone(session: &Row) -> Option<String> {
    json::object(&text_in(session, 2))
        .ok()?
        .get("messageID")
        .text()
}

fn parts_of(query: &mut Statement<'_>, message: &str) -> rusqlite::Result<Vec<String>> {
    query
        .query_map([message], |row| Ok(text_in(row, 0)))?
        .collect()
}

fn objects(sources: &[String]) -> Vec<Object<'_>> {
    sources
        .iter()
        .filter_map(|source| json::object(source).ok())
        .collect()
}

fn record(
    connection: &Connection,
    id: &str,
    fields: Fields,
    depth: usize,
) -> rusqlite::Result<Option<Record>> {
    let columns = |row: &Row| {
        Ok((
            text_in(row, 0),
            text_in(row, 1),
            undone(row),
            row.get(3).ok(),
        ))
    };
    let Some((title, model, undone, total)) =
        connection.query_row(SESSION, [id], columns).optional()?
    else {
        return Ok(None);
    };
    let (mut summary, tasks) = summary(connection, id, fields & OF_MESSAGES, undone)?;
    for (task, child) in tasks.iter().filter(|_| depth > 0) {
        let theirs = record(connection, child, Fields::TURN, depth - 1)?;
        if let Some(theirs) = theirs.filter(|theirs| !theirs.summary.pending.is_empty()) {
            summary.pending.retain(|call| call.id != *task);
            summary.pending.extend(theirs.summary.pending);
        }
    }
    // Until the model has named a session, its title is this and a time.
    summary.title = text::clean(&title).filter(|title| !title.starts_with("New session - "));
    summary.total_tokens = total.filter(|tokens| *tokens > 0);
    let model = json::object(&model).unwrap_or_default();
    Ok(Some(Record {
        summary,
        choice: model.get("providerID").text().zip(model.get("id").text()),
    }))
}

/// With the id of each task that is running, and that of its session.
fn summary(
    connection: &Connection,
    id: &str,
    fields: Fields,
    undone: Option<String>,
) -> rusqlite::Result<(LogSummary, Vec<(String, String)>)> {
    let mut fold = Fold::new(fields);
    let mut tasks = Vec::new();
    let mut read = || -> rusqlite::Result<()> {
        let (mut messages, mut parts) = (connection.prepare(MESSAGES)?, connection.prepare(PARTS)?);
        let mut messages = messages.query([id])?;
        while let Some(row) = messages.next()? {
            let (id, data) = (text_in(row, 0), text_in(row, 1));
            if undone.as_ref().is_some_and(|undone| id >= *undone) {
                continue;
            }
            let message = json::object(&data).unwrap_or_default();
            let mut sources = Vec::new();
            if message::needs_parts(&message, fold.wanted()) {
                sources = parts_of(&mut parts, &id)?;
            }
            let parts = objects(&sources);
            if fold.wanted().contains(Fields::STATUS) {
                tasks.extend(parts.iter().filter_map(message::running_task));
            }
            if fold.take(&message::line(&message, &parts)).is_break() {
                break;
            }
        }
        Ok(())
    };
    // What the newest messages gave stands, even if there is no time for the rest.
    let is_whole = match if fields.is_empty() { Ok(()) } else { read() } {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::OperationInterrupted) => false,
        outcome => outcome.map(|()| true)?,
    };
    Ok((fold.finish(is_whole, 0), tasks))
}

/// Empty for a null, or for any other type.
pub fn text_in(row: &Row, column: usize) -> String {
    let bytes = row
        .get_ref(column)
        .ok()
        .and_then(|value| value.as_bytes().ok());
    String::from_utf8_lossy(bytes.unwrap_or_default()).into_owned()
}

/// A session as a query for its id, directory, version, and times of creation and change gives it.
pub fn header(row: &Row) -> Session {
    let words = |column: usize| row.get_ref(column).ok()?.as_str().ok();
    let time = |column: usize| time::from_millis(row.get(column).ok()?);
    Session {
        id: words(0).and_then(text::clean),
        cwd: words(1).map(PathBuf::from),
        version: words(2).and_then(text::clean),
        started_at: time(3),
        updated_at: time(4),
        ..Session::default()
    }
}
