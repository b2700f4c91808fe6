//! Opens a Gemini CLI chat, as a transcript or as a candidate for a running process.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::chat::FORMAT;
use super::inputs::TypedInput;
use crate::discover::pairing::LogCandidate;
use crate::discover::{ReadRequest, Scan};
use crate::input::json::Object;
use crate::input::{Fault, file};
use crate::session::Fields;
use crate::transcript::{LogFile, Subagents, Transcript, first_row, with_subagents};

/// The name of a chat's file ends with this many characters of the start of its id.
const ID_LENGTH_IN_NAME: usize = 8;

/// The first row of a chat.
pub struct GeminiHeader {
    pub id: String,
    pub began: Option<Timestamp>,
}

/// The header in a row, unless the chat is a sub-agent's.
pub fn parse_header(row: &Object<'_>) -> Option<GeminiHeader> {
    if row.get("kind").is("subagent") {
        return None;
    }
    Some(GeminiHeader {
        id: row.get("sessionId").text()?,
        began: row.get("startTime").time(),
    })
}

/// The chat of the session with this `id`, with those of its sub-agents.
pub fn open(scan: &Scan, path: &Path, id: String) -> impl Transcript + use<> {
    with_subagents(scan.log_file(path, &FORMAT), move |parent, since| {
        find_subagents(parent, &id, since)
    })
}

/// The chats of a session's sub-agents are in a folder beside its own, which is named for its id.
fn find_subagents(parent: &LogFile, id: &str, since: Timestamp) -> Subagents {
    let is_chat = |name: &str| file::is_file_name(id) && name.ends_with(".jsonl");
    let chats = file::children(&parent.path().with_file_name(id), is_chat)?;
    Ok(parent.siblings_since(chats, &FORMAT, since))
}

/// Reads a chat that a running process may be in. `inputs` is what was typed in its project.
///
/// Starting Gemini touches other sessions' files, so only the times inside a file count.
pub fn read_candidate(
    scan: &Scan,
    request: &ReadRequest,
    path: &Path,
    inputs: &[TypedInput],
) -> Result<Option<LogCandidate>, Fault> {
    let header = first_row(path, |row| match row.get("sessionId").text() {
        Some(_) => parse_header(row),
        None => recover_header(path, inputs),
    })?;
    let Some(GeminiHeader {
        id,
        began: Some(began),
    }) = header
    else {
        return Ok(None);
    };
    let mut chat = LogCandidate::read(request, open(scan, path, id.clone()), id, began)?;
    if inputs.iter().any(TypedInput::is_resume) {
        // Only its prompt ties a resumed chat to an input.
        let with_prompt = scan.log_file(path, &FORMAT).summary(Fields::PROMPT)?;
        let summary = Arc::make_mut(&mut chat.summary);
        summary.prompt.clone_from(&with_prompt.prompt);
        summary.prompted = with_prompt.prompted;
    }
    Ok(Some(chat))
}

/// As Gemini starts, it removes the chats that have no prompt. If such a chat is in use, it comes
/// back with no header. The file's name and the first input of its process then stand in for one.
fn recover_header(path: &Path, inputs: &[TypedInput]) -> Option<GeminiHeader> {
    let start_of_id = path.file_stem()?.to_str()?.rsplit('-').next()?;
    if start_of_id.len() != ID_LENGTH_IN_NAME {
        return None;
    }
    let first_input = inputs
        .iter()
        .rfind(|input| input.first_session_id.starts_with(start_of_id))?;
    Some(GeminiHeader {
        id: first_input.first_session_id.clone(),
        began: Some(first_input.time),
    })
}
