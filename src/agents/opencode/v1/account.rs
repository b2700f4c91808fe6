//! Reads a session's requests. Those of messages that were undone have been paid for too.

use rusqlite::{Connection, OptionalExtension};

use super::tables::MESSAGE;
use crate::agents::opencode::database::OpencodeDatabase;
use crate::agents::opencode::{requests, row};
use crate::input::{Fault, json};
use crate::transcript::{Entry, Line, LineVisitor};

/// These queries read little of a message, so more fit in the time limit than usual.
const MESSAGES_PER_QUERY: usize = 256;

const SESSION: &str = "SELECT * FROM session WHERE id = ?";
const MESSAGE_IDS: &str = "SELECT id FROM message WHERE session_id = ? ORDER BY time_created, id";
/// The test of the length spares the reading of tools' outputs.
const STEPS: &str = "
    SELECT data FROM part
    WHERE message_id = ? AND octet_length(data) < 8192 AND instr(data, '\"step-finish\"')
    ORDER BY id";

pub fn read(database: &OpencodeDatabase, id: &str, visit: LineVisitor<'_>) -> Result<(), Fault> {
    // The total is read before the messages, so that it has no request that they lack as yet.
    let total = database.query(|connection| {
        let parse = |row: &rusqlite::Row| Ok(requests::parse_total(row));
        connection.query_row(SESSION, [id], parse).optional()
    })?;
    let message_ids = database.query_rows(MESSAGE_IDS, [id], |row| row::string(row, 0))?;
    for batch in message_ids.chunks(MESSAGES_PER_QUERY) {
        let lines = database.query(|connection| read_messages(connection, batch))?;
        if lines.into_iter().try_for_each(&mut *visit).is_break() {
            return Ok(());
        }
    }
    if let Some(total) = total {
        let _ = visit(total);
    }
    Ok(())
}

fn read_messages(connection: &Connection, ids: &[String]) -> rusqlite::Result<Vec<Line>> {
    let mut message_query = connection.prepare(MESSAGE)?;
    let mut steps_query = connection.prepare(STEPS)?;
    let mut lines = Vec::new();
    for id in ids {
        let read_text = |row: &rusqlite::Row| Ok(row::string(row, 0));
        let message = message_query.query_row([id], read_text).optional()?;
        let steps: Result<Vec<_>, _> = steps_query.query_map([id], read_text)?.collect();
        lines.push(parse_message(&message.unwrap_or_default(), &steps?));
    }
    Ok(lines)
}

/// Each step is a request. The message's own figures serve only if it has no steps, since Kilo
/// adds a sub-agent's cost to them, and old versions keep only the last step's tokens there.
fn parse_message(message: &str, steps: &[String]) -> Line {
    let message = json::object(message).unwrap_or_default();
    let mut entries = Vec::from_iter(message.get("modelID").text().map(Entry::Model));
    let mut has_steps = false;
    for step in steps {
        let step = json::object(step).unwrap_or_default();
        if step.get("type").is("step-finish") && !step.get("tokens").is_null() {
            entries.push(requests::parse(&step).into());
            has_steps = true;
        }
    }
    if !has_steps {
        entries.push(requests::parse(&message).into());
    }
    Line {
        time: message.get("time").object().get("created").time(),
        entries,
    }
}
