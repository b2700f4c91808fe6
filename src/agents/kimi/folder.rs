//! A Kimi session's folder, which has its state and a log for each of its agents.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::wire;
use crate::base::time;
use crate::input::file::{self, MIB};
use crate::input::{Fault, json};
use crate::session::{Fields, Status};
use crate::transcript::{Direction, LogFile, LogSummary, Subagents, Transcript, Visit};

pub const STATE: &str = "state.json";
pub const WIRE: &str = "agents/main/wire.jsonl";

/// A sub-agent that had been silent for longer when the last turn began or ended is taken to have been killed.
const SUBAGENT_SILENCE: SignedDuration = SignedDuration::from_mins(10);

/// What a session's `state.json` says.
#[derive(Default)]
pub struct State {
    pub title: Option<String>,
    pub cwd: Option<PathBuf>,
    pub created: Option<Timestamp>,
    /// Only the interface notes the last prompt, so this is a `kimi -p` that is over.
    pub is_finished_run: bool,
}

pub fn state(path: &Path) -> Result<State, Fault> {
    let contents = file::read(path, MIB)?;
    let fields = json::object(&contents.text)?;
    Ok(State {
        title: fields
            .get("title")
            .text()
            .filter(|title| title != "New Session"),
        cwd: fields.get("cwd").path(),
        created: fields.get("createdAt").time(),
        is_finished_run: fields.get("lastPrompt").is_null()
            && !fields.get("lastTurnReason").is_null(),
    })
}

/// The log of `main`. Each sub-agent has one of its own beside it.
pub struct Wires(pub LogFile);

impl Transcript for Wires {
    fn path(&self) -> &Path {
        self.0.path()
    }

    /// A sub-agent's work is the session's, and so is its request for approval. One in the background outlasts the turn.
    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        let summary = self.0.summary(fields)?;
        let since = summary
            .since
            .or(summary.last_active)
            .map(|time| time::before(time, SUBAGENT_SILENCE));
        let Some(since) = since.filter(|_| fields.contains(Fields::CALLS)) else {
            return Ok(summary);
        };
        let mut summary = Arc::unwrap_or_clone(summary);
        for log in summary
            .or_warn(self.path(), self.subagents(since))
            .unwrap_or_default()
        {
            if let Some(theirs) =
                summary.or_warn(log.path(), log.summary(Fields::TURN | Fields::PROMPT))
                && theirs.status == Status::Busy
            {
                summary.subagents.push(
                    theirs
                        .prompt
                        .clone()
                        .unwrap_or_else(|| "a sub-agent".to_owned()),
                );
                summary
                    .pending
                    .extend(theirs.pending.iter().filter(|call| call.is_held()).cloned());
                summary.status = if summary.pending.is_empty() {
                    summary.status
                } else {
                    Status::Busy
                };
            }
        }
        Ok(Arc::new(summary))
    }

    fn subagents(&self, since: Timestamp) -> Subagents {
        let agents = self.path().ancestors().nth(2).ok_or(Fault::Absent)?;
        let folders = file::children(agents, |name| name != "main")?;
        let logs = folders
            .iter()
            .map(|folder| folder.join("wire.jsonl"))
            .collect();
        Ok(self.0.siblings_since(logs, &wire::FORMAT, since))
    }

    fn read(&self, direction: Direction, fields: Fields, visit: Visit<'_>) -> Result<(), Fault> {
        self.0.read(direction, fields, visit)
    }
}
