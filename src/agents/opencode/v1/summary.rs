//! Works out where a session of opencode 1 stands, from its newest messages.

use rusqlite::{Connection, ErrorCode};

use super::message::{self, RunningTask};
use super::tables::{self, PartsQuery, V1SessionRow};
use crate::agents::opencode::database::StoredSummary;
use crate::agents::opencode::row;
use crate::agents::opencode::window::ModelChoice;
use crate::base::text;
use crate::input::json;
use crate::session::Fields;
use crate::transcript::tasks::TaskProgress;
use crate::transcript::{Fold, LogSummary};

const MESSAGES: &str =
    "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC";

/// The fields that come from the messages, and not from the session's row.
const MESSAGE_FIELDS: Fields = Fields::TURN
    .union(Fields::PROMPT)
    .union(Fields::REPLY)
    .union(Fields::QUESTION)
    .union(Fields::MODEL)
    .union(Fields::CONTEXT)
    .union(Fields::WRITES);

/// Sub-agents seldom have sub-agents. The limit also ends a loop of sessions that name each other.
const MAX_SUBAGENT_DEPTH: usize = 3;

/// Until the model has named a session, its title is this and a time.
const PLACEHOLDER_TITLE: &str = "New session - ";

/// Reads a session's summary, or `None` if there is no such session. The pending calls of its
/// sub-agents stand in for the calls that started those sub-agents.
pub fn read(
    connection: &Connection,
    id: &str,
    fields: Fields,
) -> rusqlite::Result<Option<StoredSummary>> {
    read_at_depth(connection, id, fields, 0)
}

fn read_at_depth(
    connection: &Connection,
    id: &str,
    fields: Fields,
    depth: usize,
) -> rusqlite::Result<Option<StoredSummary>> {
    let Some(session) = V1SessionRow::read(connection, id)? else {
        return Ok(None);
    };
    let (mut summary, tasks) = summarise_messages(connection, id, &session, fields)?;
    if depth < MAX_SUBAGENT_DEPTH {
        for task in tasks {
            let subagent = read_at_depth(connection, &task.session_id, Fields::TURN, depth + 1)?;
            if let Some(subagent) = subagent
                && !subagent.summary.pending.is_empty()
            {
                summary.pending.retain(|call| call.id != task.call_id);
                summary.pending.extend(subagent.summary.pending);
            }
        }
    }
    let title = text::clean(&session.title);
    summary.title = title.filter(|title| !title.starts_with(PLACEHOLDER_TITLE));
    if fields.contains(Fields::TASKS) {
        summary.tasks = TaskProgress::of(&tables::read_tasks(connection, id)?);
    }
    Ok(Some(StoredSummary {
        summary,
        model: ModelChoice::parse(&session.model),
    }))
}

fn summarise_messages(
    connection: &Connection,
    id: &str,
    session: &V1SessionRow,
    fields: Fields,
) -> rusqlite::Result<(LogSummary, Vec<RunningTask>)> {
    let fields = fields & MESSAGE_FIELDS;
    let mut fold = Fold::new(fields);
    let mut tasks = Vec::new();
    let mut is_whole = true;
    if !fields.is_empty() {
        match fold_messages(connection, id, session, &mut fold, &mut tasks) {
            Ok(()) => {}
            // The newest messages still count, even if there is no time for the rest.
            Err(error) if is_timeout(&error) => is_whole = false,
            Err(error) => return Err(error),
        }
    }
    Ok((fold.finish(is_whole, 0), tasks))
}

fn is_timeout(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::OperationInterrupted)
}

/// Feeds the messages to `fold`, newest first, and adds the running tasks of the turn to `tasks`.
fn fold_messages(
    connection: &Connection,
    id: &str,
    session: &V1SessionRow,
    fold: &mut Fold,
    tasks: &mut Vec<RunningTask>,
) -> rusqlite::Result<()> {
    let mut messages_query = connection.prepare(MESSAGES)?;
    let mut parts_query = PartsQuery::prepare(connection)?;
    let mut rows = messages_query.query([id])?;
    while let Some(row) = rows.next()? {
        let message_id = row::string(row, 0);
        if session.has_undone(&message_id) {
            continue;
        }
        let message_json = row::string(row, 1);
        let message = json::object(&message_json).unwrap_or_default();
        let parts_json = if message::needs_parts(&message, fold.wanted()) {
            parts_query.read(&message_id)?
        } else {
            Vec::new()
        };
        let parts = tables::parse_parts(&parts_json);
        if fold.wanted().contains(Fields::STATUS) {
            tasks.extend(parts.iter().filter_map(message::running_task));
        }
        if fold
            .take(&message::parse(&message, &parts, fold.wanted()))
            .is_break()
        {
            break;
        }
    }
    Ok(())
}
