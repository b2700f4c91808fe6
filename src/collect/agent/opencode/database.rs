//! opencode's database, which has what was said. Every query goes by an index, newest first.

use std::collections::HashMap;
use std::path::PathBuf;

use rusqlite::{Connection, OptionalExtension, Row};

use super::message;
use crate::base::text;
use crate::collect::log::{Fold, Story};
use crate::input::sqlite::{self, Revision};
use crate::input::{Fault, json};
use crate::session::Needs;

/// The same file has tables of credentials.
const TABLES: &[&str] = &["session", "message", "part"];
const OF_MESSAGES: Needs = Needs::TURN
    .union(Needs::PROMPT)
    .union(Needs::REPLY)
    .union(Needs::MODEL)
    .union(Needs::CONTEXT)
    .union(Needs::WRITES);
pub const TELLS: Needs = OF_MESSAGES.union(Needs::TITLE).union(Needs::TOTAL).union(Needs::WINDOW);
/// Sub-agents seldom have their own. Sessions that name each other must not make a loop.
const MAX_DEPTH: usize = 3;

const SESSION: &str = "
    SELECT title, model, revert,
        tokens_input + tokens_output + tokens_reasoning + tokens_cache_read + tokens_cache_write
    FROM session WHERE id = ?";
const MESSAGES: &str =
    "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC";
const PARTS: &str = "SELECT data FROM part WHERE message_id = ? ORDER BY id";

/// What the database says of one session.
#[derive(Clone)]
pub struct Record {
    /// Its sub-agents' pending calls stand in for the tasks that started them.
    pub story: Story,
    /// The provider and the model that it is set to.
    pub choice: Option<(String, String)>,
}

pub struct Database {
    file: sqlite::Database,
    revision: Option<Revision>,
    answers: HashMap<(String, Needs), Result<Option<Record>, Fault>>,
}

impl Database {
    pub fn new(path: PathBuf) -> Self {
        Self { file: sqlite::Database::new(path, TABLES), revision: None, answers: HashMap::new() }
    }

    /// `None` for a session that it doesn't have.
    pub fn record(&mut self, id: &str, needs: Needs) -> Result<Option<Record>, Fault> {
        let revision = Some(self.file.revision()?);
        if self.revision != revision {
            self.revision = revision;
            self.answers.clear();
        }
        let read = || self.file.read(|connection| record(connection, id, needs, MAX_DEPTH));
        self.answers.entry((id.to_owned(), needs)).or_insert_with(read).clone()
    }
}

fn record(connection: &Connection, id: &str, needs: Needs, depth: usize) -> rusqlite::Result<Option<Record>> {
    let columns = |row: &Row| Ok((text_in(row, 0), text_in(row, 1), text_in(row, 2), row.get(3).ok()));
    let Some((title, model, revert, total)) = connection.query_row(SESSION, [id], columns).optional()? else {
        return Ok(None);
    };
    let undone = json::object(&revert).unwrap_or_default().get("messageID").text();
    let (mut story, tasks) = story(connection, id, needs & OF_MESSAGES, undone)?;
    for (task, child) in tasks.iter().filter(|_| depth > 0) {
        let theirs = record(connection, child, Needs::TURN, depth - 1)?;
        if let Some(theirs) = theirs.filter(|theirs| !theirs.story.pending.is_empty()) {
            story.pending.retain(|call| call.id != *task);
            story.pending.extend(theirs.story.pending);
        }
    }
    // Until the model has named a session, its title is this and a time.
    story.title = text::clean(&title).filter(|title| !title.starts_with("New session - "));
    story.total_tokens = total.filter(|tokens| *tokens > 0);
    let model = json::object(&model).unwrap_or_default();
    Ok(Some(Record { story, choice: model.get("providerID").text().zip(model.get("id").text()) }))
}

/// With the id of each task that is running, and that of its session.
/// `/undo` leaves the messages from `undone` on in place until the next prompt.
fn story(
    connection: &Connection,
    id: &str,
    needs: Needs,
    undone: Option<String>,
) -> rusqlite::Result<(Story, Vec<(String, String)>)> {
    let mut fold = Fold::new(needs);
    let mut tasks = Vec::new();
    if !needs.is_empty() {
        let (mut messages, mut parts) = (connection.prepare(MESSAGES)?, connection.prepare(PARTS)?);
        let mut messages = messages.query([id])?;
        while let Some(row) = messages.next()? {
            let (id, data) = (text_in(row, 0), text_in(row, 1));
            if undone.as_ref().is_some_and(|undone| id >= *undone) {
                continue;
            }
            let message = json::object(&data).unwrap_or_default();
            let mut sources = Vec::new();
            if message::needs_parts(&message, fold.open()) {
                sources = parts.query_map([&id], |row| Ok(text_in(row, 0)))?.collect::<Result<_, _>>()?;
            }
            let parts: Vec<_> = sources.iter().filter_map(|source| json::object(source).ok()).collect();
            if fold.open().contains(Needs::STATUS) {
                tasks.extend(parts.iter().filter_map(message::running_task));
            }
            if fold.take(&message::steps(&message, &parts)).is_break() {
                break;
            }
        }
    }
    Ok((fold.finish(true, 0), tasks))
}

/// Empty for a null, or for any other type.
fn text_in(row: &Row, column: usize) -> String {
    let bytes = row.get_ref(column).ok().and_then(|value| value.as_bytes().ok());
    String::from_utf8_lossy(bytes.unwrap_or_default()).into_owned()
}
