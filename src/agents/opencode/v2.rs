//! The sessions of OpenCode 2, which has tables of its own and keeps a whole message in one row.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use rusqlite::Connection;

use super::database::{self, Database, text_in};
use super::message;
use super::spec::TOOLS;
use super::window::Windows;
use crate::base::text;
use crate::input::Fault;
use crate::input::json::{self, Json, Object};
use crate::session::{Fields, Session, Status};
use crate::transcript::{
    Call, Direction, Entry, Fold, Line, LogSummary, Mark, Subagents, Transcript, Visit,
};

const BATCH: usize = 16;

const HEADERS: &str = "
    SELECT id, directory, version, time_created, time_updated FROM session_v2
    WHERE parent_id IS NULL AND (max(time_updated, coalesce(time_busy, 0)) >= ? OR instr(?, id))";
const SESSION: &str = "
    SELECT title, model, tokens_input + tokens_output + tokens_reasoning + tokens_cache_read + tokens_cache_write
    FROM session_v2 WHERE id = ?";
const OLDER: &str = "SELECT seq, type, data FROM session_message WHERE session_id = ? AND seq < ? ORDER BY seq DESC";
const NEWER: &str =
    "SELECT seq, type, data FROM session_message WHERE session_id = ? AND seq > ? ORDER BY seq";
const CHILDREN: &str = "SELECT id FROM session_v2 WHERE parent_id = ? AND time_updated >= ?";
const CHILDREN_AT_WORK: &str =
    "SELECT id, title FROM session_v2 WHERE parent_id = ? AND time_busy > coalesce(time_idle, 0)";

/// The sessions that were active at or after `since`, and the `named` ones. `None` in a database of version 1.
pub fn headers(
    database: &Database,
    since: Timestamp,
    named: &[&str],
) -> Result<Option<Vec<Session>>, Fault> {
    let read = |connection: &Connection| {
        connection
            .prepare(HEADERS)?
            .query_map((since.as_millisecond(), named.join(" ")), |row| {
                Ok(database::header(row))
            })?
            .collect()
    };
    match database.query(read) {
        Err(Fault::Unrecognised) => Ok(None),
        headers => headers.map(Some),
    }
}

#[derive(Clone)]
pub struct StoredSession {
    database: Arc<Database>,
    id: String,
    cwd: PathBuf,
    windows: Windows,
}

impl StoredSession {
    pub fn new(database: Arc<Database>, header: &Session, windows: Windows) -> Self {
        Self {
            database,
            id: header.id.clone().unwrap_or_default(),
            cwd: header.cwd.clone().unwrap_or_default(),
            windows,
        }
    }

    fn fold(&self, fields: Fields) -> Result<LogSummary, Fault> {
        let mut fold = Fold::new(fields & (Fields::COMMON | Fields::MODEL));
        self.read(Direction::Backward, fields, &mut |line| fold.take(&line))?;
        Ok(fold.finish(true, 0))
    }
}

impl Transcript for StoredSession {
    fn path(&self) -> &Path {
        &self.database.path
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        let mut summary = self.fold(fields)?;
        let (title, model, total) = self.database.query(|connection| {
            connection.query_row(SESSION, [&self.id], |row| {
                Ok((text_in(row, 0), text_in(row, 1), row.get(2).ok()))
            })
        })?;
        (summary.title, summary.total_tokens) =
            (text::clean(&title), total.filter(|tokens| *tokens > 0));
        let model = json::object(&model).unwrap_or_default();
        if let Some((provider, id)) = model
            .get("providerID")
            .text()
            .zip(model.get("id").text())
            .filter(|_| fields.contains(Fields::WINDOW))
        {
            match self.windows.find(&self.cwd, &provider, &id) {
                Ok(size) => summary.context_window = size,
                Err(warning) => summary.warnings.push(warning),
            }
        }
        if fields.contains(Fields::SUBAGENTS) {
            let children: Vec<_> = self.database.query(|connection| {
                connection
                    .prepare(CHILDREN_AT_WORK)?
                    .query_map([&self.id], |row| Ok((text_in(row, 0), text_in(row, 1))))?
                    .collect()
            })?;
            for (id, title) in children {
                summary
                    .subagents
                    .push(text::clean(&title).unwrap_or_else(|| id.clone()));
                summary
                    .pending
                    .extend(Self { id, ..self.clone() }.fold(Fields::TURN)?.pending);
                summary.status = Status::Busy;
            }
        }
        Ok(Arc::new(summary))
    }

    /// Each batch is a query of its own, so no session is too long for the time limit.
    fn read(&self, direction: Direction, _: Fields, visit: Visit<'_>) -> Result<(), Fault> {
        let (query, mut last) = if direction == Direction::Forward {
            (NEWER, i64::MIN)
        } else {
            (OLDER, i64::MAX)
        };
        loop {
            let batch: Vec<(i64, Line)> = self.database.query(|connection| {
                let read = |row: &rusqlite::Row| {
                    Ok((
                        row.get(0)?,
                        line(
                            &text_in(row, 1),
                            &json::object(&text_in(row, 2)).unwrap_or_default(),
                        ),
                    ))
                };
                connection
                    .prepare(query)?
                    .query_map((&self.id, last), read)?
                    .take(BATCH)
                    .collect()
            })?;
            let Some((end, _)) = batch.last() else {
                return Ok(());
            };
            last = *end;
            if batch
                .into_iter()
                .try_for_each(|(_, line)| visit(line))
                .is_break()
            {
                return Ok(());
            }
        }
    }

    fn subagents(&self, since: Timestamp) -> Subagents {
        let read = |connection: &Connection| {
            connection
                .prepare(CHILDREN)?
                .query_map((&self.id, since.as_millisecond()), |row| {
                    Ok(text_in(row, 0))
                })?
                .collect()
        };
        let children: Vec<String> = self.database.query(read)?;
        Ok(children
            .into_iter()
            .map(|id| Box::new(Self { id, ..self.clone() }) as _)
            .collect())
    }
}

fn line(kind: &str, message: &Object<'_>) -> Line {
    let (time, turn) = (message.get("time").object(), |mark| {
        Entry::Turn(mark, Some(kind.to_owned()))
    });
    let entries = match kind {
        "user" => [turn(Mark::Began)]
            .into_iter()
            .chain(Entry::prompt(
                &message.get("text").exact().unwrap_or_default(),
            ))
            .collect(),
        "assistant" => {
            let spoken = message
                .get("content")
                .objects()
                .filter(|part| part.get("type").is("text"));
            let said: Vec<_> = spoken.filter_map(|part| part.get("text").exact()).collect();
            let files = message
                .get("snapshot")
                .object()
                .get("files")
                .items()
                .unwrap_or_default();
            let details = [
                message
                    .get("model")
                    .object()
                    .get("id")
                    .text()
                    .map(Entry::Model),
                Entry::context(message::tokens(&message.get("tokens").object())),
                message::usage(message),
                Entry::reply(&said.join("\n")),
            ];
            // A refusal ends the turn with no message of its own.
            let is_refused = message.get("content").objects().any(|part| {
                part.get("state")
                    .object()
                    .get("error")
                    .object()
                    .get("type")
                    .is("aborted")
            });
            let mark = if is_refused && message.get("finish").is("error") {
                Mark::Ended
            } else {
                Mark::Working
            };
            let calls = message
                .get("content")
                .objects()
                .flat_map(|part| call_entries(&part));
            details
                .into_iter()
                .flatten()
                .chain(calls)
                .chain([
                    Entry::Changed(files.into_iter().filter_map(Json::path).collect()),
                    turn(mark),
                ])
                .collect()
        }
        "idle" if message.get("outcome").is("failed") => {
            let error = message.get("error").object();
            vec![turn(Mark::failed(
                error.get("message").text(),
                error.get("status").count(),
            ))]
        }
        "idle" => vec![turn(Mark::Ended)],
        "compaction" => vec![Entry::Compacted(None)],
        _ => Vec::new(),
    };
    Line {
        time: time.get("completed").time().or(time.get("created").time()),
        entries,
    }
}

/// A call is `running` while it awaits approval too.
fn call_entries(part: &Object<'_>) -> Vec<Entry> {
    let (state, time) = (part.get("state").object(), part.get("time").object());
    if !["running", "completed", "error"]
        .iter()
        .any(|status| state.get("status").is(status))
    {
        return Vec::new();
    }
    let call = Call::new(part.get("id"), part.get("name"), state.get("input"), &TOOLS);
    let succeeded = state.get("status").is("completed")
        && state
            .get("metadata")
            .object()
            .get("exit")
            .count()
            .is_none_or(|code| code == 0);
    let result = (!state.get("status").is("running"))
        .then(|| Entry::result(call.id.clone(), succeeded).at(time.get("completed").time()));
    [Entry::from(call).at(time.get("created").time())]
        .into_iter()
        .chain(result)
        .collect()
}
