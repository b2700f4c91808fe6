//! A Kimi session's folder, which has its state and a log for each of its agents.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::wire;
use crate::input::file::{self, MIB};
use crate::input::{Fault, json};
use crate::session::Fields;
use crate::transcript::{Direction, LogFile, LogSummary, ToolKind, Transcript, Visit};

pub const STATE: &str = "state.json";
pub const WIRE: &str = "agents/main/wire.jsonl";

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
        title: fields.get("title").text().filter(|title| title != "New Session"),
        cwd: fields.get("cwd").path(),
        created: fields.get("createdAt").time(),
        is_finished_run: fields.get("lastPrompt").is_null() && !fields.get("lastTurnReason").is_null(),
    })
}

/// The log of `main`. Each sub-agent has one of its own beside it.
pub struct Wires(pub LogFile);

impl Transcript for Wires {
    fn path(&self) -> &Path {
        self.0.path()
    }

    /// A sub-agent's request for approval is the session's.
    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        let mut summary = self.0.summary(fields)?;
        let called =
            summary.pending.iter().find(|call| call.kind == ToolKind::Subagent).map(|call| call.time);
        for log in called.map(|time| self.subagents(time.unwrap_or_default())).unwrap_or_default() {
            if let Ok(theirs) = log.summary(Fields::TURN) {
                Arc::make_mut(&mut summary)
                    .pending
                    .extend(theirs.pending.iter().filter(|call| call.is_held()).cloned());
            }
        }
        Ok(summary)
    }

    fn subagents(&self, since: Timestamp) -> Vec<Box<dyn Transcript>> {
        let folders =
            self.path().ancestors().nth(2).map(|agents| file::children(agents, |name| name != "main"));
        let logs = folders.into_iter().flatten().map(|folder| folder.join("wire.jsonl")).collect();
        self.0.siblings_since(logs, &wire::FORMAT, since)
    }

    fn read(&self, direction: Direction, fields: Fields, visit: Visit<'_>) -> Result<(), Fault> {
        self.0.read(direction, fields, visit)
    }
}
