//! Reads the `session`, `message`, `part` and `todo` tables. Every query goes by an index.

use rusqlite::{Connection, OptionalExtension, Row, Statement};

use super::message;
use crate::agents::opencode::{database, row};
use crate::input::json::{self, Object};
use crate::session::Fields;
use crate::transcript::Line;
use crate::transcript::tasks::Task;

const SESSION: &str = "SELECT title, model, revert FROM session WHERE id = ?";
const MESSAGE_IDS: &str =
    "SELECT id FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC";
pub const MESSAGE: &str = "SELECT data FROM message WHERE id = ?";
const PARTS: &str = "SELECT data FROM part WHERE message_id = ? ORDER BY id";
const TASKS: &str = "SELECT content, status FROM todo WHERE session_id = ? ORDER BY position";

/// A row of the `session` table.
pub struct V1SessionRow {
    pub title: String,
    /// The provider and the model, as JSON.
    pub model: String,
    /// The id of the first message that `/undo` has taken back.
    first_undone: Option<String>,
}

impl V1SessionRow {
    pub fn read(connection: &Connection, id: &str) -> rusqlite::Result<Option<Self>> {
        connection
            .query_row(SESSION, [id], |row| Ok(Self::parse(row)))
            .optional()
    }

    fn parse(row: &Row) -> Self {
        let revert = row::string(row, 2);
        let revert = json::object(&revert).unwrap_or_default();
        Self {
            title: row::string(row, 0),
            model: row::string(row, 1),
            first_undone: revert.get("messageID").text(),
        }
    }

    /// Messages that `/undo` has taken back stay in the table until the next prompt.
    pub fn has_undone(&self, message_id: &str) -> bool {
        let first_undone = self.first_undone.as_deref();
        first_undone.is_some_and(|first| message_id >= first)
    }
}

/// A prepared query for the parts of a message.
pub struct PartsQuery<'a>(Statement<'a>);

impl<'a> PartsQuery<'a> {
    pub fn prepare(connection: &'a Connection) -> rusqlite::Result<Self> {
        connection.prepare(PARTS).map(Self)
    }

    /// The JSON of each part, in order.
    pub fn read(&mut self, message_id: &str) -> rusqlite::Result<Vec<String>> {
        self.0
            .query_map([message_id], |row| Ok(row::string(row, 0)))?
            .collect()
    }
}

pub fn parse_parts(parts: &[String]) -> Vec<Object<'_>> {
    parts
        .iter()
        .filter_map(|part| json::object(part).ok())
        .collect()
}

/// The ids of a session's messages, newest first, without those that were undone.
pub fn read_message_ids(
    connection: &Connection,
    session_id: &str,
) -> rusqlite::Result<Vec<String>> {
    let session = V1SessionRow::read(connection, session_id)?;
    let mut ids = database::select_all(connection, MESSAGE_IDS, [session_id], |row| {
        row::string(row, 0)
    })?;
    if let Some(session) = session {
        ids.retain(|id| !session.has_undone(id));
    }
    Ok(ids)
}

pub fn read_tasks(connection: &Connection, session_id: &str) -> rusqlite::Result<Vec<Task>> {
    // A database without this table has no tasks.
    let Ok(mut statement) = connection.prepare(TASKS) else {
        return Ok(Vec::new());
    };
    let parse = |row: &Row| Ok(Task::new(row::string(row, 0), &row::string(row, 1)));
    statement.query_map([session_id], parse)?.collect()
}

/// A line for each of the messages with these ids.
pub fn read_messages(
    connection: &Connection,
    ids: &[String],
    wanted: Fields,
) -> rusqlite::Result<Vec<Line>> {
    let mut message_query = connection.prepare(MESSAGE)?;
    let mut parts_query = PartsQuery::prepare(connection)?;
    let mut lines = Vec::new();
    for id in ids {
        let message_json = message_query
            .query_row([id], |row| Ok(row::string(row, 0)))
            .optional()?
            .unwrap_or_default();
        let parts_json = parts_query.read(id)?;
        let message = json::object(&message_json).unwrap_or_default();
        lines.push(message::parse(&message, &parse_parts(&parts_json), wanted));
    }
    Ok(lines)
}
