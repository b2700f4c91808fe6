//! Parses the event in a line of opencode's log.

use std::path::PathBuf;

use super::pairs::Pairs;
use super::spec::SESSION_ID_PREFIX;
use crate::base::byte_set::ByteSet;
use crate::base::text;
use crate::input::json;

const QUESTION_ID_PREFIX: &str = "que_";
/// A session's id in the usual form is shorter than this.
const USUAL_ID_LIMIT: usize = 40;
const ALPHANUMERIC: ByteSet = ByteSet(&[b'a'..=b'z', b'A'..=b'Z', b'0'..=b'9']);

/// Something that happened in one opencode process. Each `session` is an id.
pub enum RunEvent {
    Started {
        directory: PathBuf,
    },
    SessionCreated {
        session: String,
        version: Option<String>,
        directory: Option<PathBuf>,
    },
    SubagentCreated {
        session: String,
        parent: String,
    },
    /// A step is one request to the model, with the calls that follow it.
    StepBegan {
        session: String,
        is_first: bool,
    },
    TurnEnded {
        session: String,
        cause: TurnEndCause,
    },
    Streaming {
        session: String,
        model: String,
    },
    Retrying {
        session: String,
        error: String,
    },
    /// The answer to a request for permission is not logged.
    PermissionAsked {
        tool: Option<String>,
        patterns: String,
    },
    QuestionAsked,
    QuestionAnswered,
    QuestionDismissed,
    /// A snapshot of the files is taken as a step begins and as it ends.
    SnapshotTaken,
    FileWritten(PathBuf),
    /// Something that squadrant doesn't know happened to a session's turn.
    Unrecognised,
}

pub enum TurnEndCause {
    Finished,
    Cancelled,
    Failed { error: String },
}

impl TurnEndCause {
    /// The word for the status, as opencode's log has it.
    pub fn word(&self) -> &'static str {
        match self {
            Self::Finished => "exiting loop",
            Self::Cancelled => "cancel",
            Self::Failed { .. } => "error",
        }
    }
}

pub fn parse(line: &Pairs<'_>) -> Option<RunEvent> {
    match &*line.get("message")? {
        "creating instance" => Some(RunEvent::Started {
            directory: line.path("directory")?,
        }),
        "created" => parse_creation(line),
        "loop" => Some(parse_step(line)),
        "exiting loop" => parse_turn_end(line, TurnEndCause::Finished),
        "cancel" => parse_turn_end(line, TurnEndCause::Cancelled),
        "process" => {
            let error = line.text("error").filter(|error| error != "Aborted")?;
            parse_turn_end(line, TurnEndCause::Failed { error })
        }
        "stream error" if is_main_model(line) => Some(RunEvent::Retrying {
            session: session_id(line)?,
            error: line.text("error.error")?,
        }),
        "stream" if is_main_model(line) => Some(RunEvent::Streaming {
            session: session_id(line)?,
            model: line.text("modelID")?,
        }),
        "asking" => Some(parse_request(line)),
        "replied" => Some(RunEvent::QuestionAnswered),
        "rejected" => Some(RunEvent::QuestionDismissed),
        "tracking" => Some(RunEvent::SnapshotTaken),
        // Each file that a tool has written is offered to the formatters.
        "formatting" => line.path("file").map(RunEvent::FileWritten),
        other if other.contains("loop") => Some(RunEvent::Unrecognised),
        _ => None,
    }
}

fn parse_creation(line: &Pairs<'_>) -> Option<RunEvent> {
    let session = line.text("id")?;
    if !session.starts_with(SESSION_ID_PREFIX) {
        return None;
    }
    match line.text("parentID") {
        Some(parent) if parent != "undefined" => {
            Some(RunEvent::SubagentCreated { session, parent })
        }
        _ => Some(RunEvent::SessionCreated {
            session,
            version: line.text("version"),
            directory: line.path("directory"),
        }),
    }
}

fn parse_step(line: &Pairs<'_>) -> RunEvent {
    match session_id(line) {
        Some(session) => RunEvent::StepBegan {
            session,
            is_first: line.has_value("step", "0"),
        },
        None => RunEvent::Unrecognised,
    }
}

fn parse_turn_end(line: &Pairs<'_>, cause: TurnEndCause) -> Option<RunEvent> {
    let session = session_id(line)?;
    Some(RunEvent::TurnEnded { session, cause })
}

fn parse_request(line: &Pairs<'_>) -> RunEvent {
    let id = line.text("id").unwrap_or_default();
    if id.starts_with(QUESTION_ID_PREFIX) {
        return RunEvent::QuestionAsked;
    }
    let list = line.get("patterns").unwrap_or_default();
    let items = json::array(&list).unwrap_or_default();
    let patterns: Vec<_> = items.into_iter().filter_map(|item| item.exact()).collect();
    RunEvent::PermissionAsked {
        tool: line.text("permission"),
        patterns: patterns.join("; "),
    }
}

/// The other model, the small one, only writes titles.
fn is_main_model(line: &Pairs<'_>) -> bool {
    !line.has_value("small", "true")
}

fn session_id(line: &Pairs<'_>) -> Option<String> {
    let id = line.get("session.id")?;
    // Most lines name a session, so this spares the cleaning where there is nothing to clean.
    if is_usual_session_id(&id) {
        Some(id.into_owned())
    } else {
        text::clean(&id)
    }
}

fn is_usual_session_id(id: &str) -> bool {
    let Some(rest) = id.strip_prefix(SESSION_ID_PREFIX) else {
        return false;
    };
    id.len() < USUAL_ID_LIMIT && ALPHANUMERIC.covers(rest.as_bytes())
}
