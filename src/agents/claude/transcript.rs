//! A Claude session's transcript, with those of its sub-agents.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use jiff::Timestamp;

use super::finder::{self, Finder};
use super::{background, rows};
use crate::input::Fault;
use crate::input::file::{self, MIB, Stamp};
use crate::input::json::{self, Object};
use crate::session::{Fields, Session, Status, WaitingFor};
use crate::transcript::{
    Direction, Gate, LogFile, LogSummary, Subagents, ToolKind, Transcript, Visit,
};

/// How many sub-agents a summary reads, the most recently active first.
const MAX_SUBAGENTS: usize = 16;

pub struct Conversation {
    expected: LogFile,
    finder: Arc<Finder>,
    /// The file, wherever it has moved to.
    found: OnceLock<LogFile>,
    /// Only the record knows whether the session waits, and what for.
    status: Status,
    waiting_for: Option<WaitingFor>,
}

impl Conversation {
    pub fn new(expected: LogFile, finder: &Arc<Finder>, session: &Session) -> Self {
        let (status, waiting_for) = (session.status, session.waiting_for.clone());
        Self {
            expected,
            finder: Arc::clone(finder),
            found: OnceLock::new(),
            status,
            waiting_for,
        }
    }

    fn own(&self) -> &LogFile {
        self.found.get_or_init(|| {
            let path = self.expected.path();
            let moved = if path.exists() {
                None
            } else {
                self.finder.search(path)
            };
            self.expected
                .sibling(moved.as_deref().unwrap_or(path), &rows::OWN)
        })
    }

    /// The logs of its latest sub-agents. What can't be read costs only a warning in the `summary`.
    fn subagent_logs(&self, summary: &mut LogSummary) -> Vec<PathBuf> {
        let mut logs = summary
            .or_warn(self.path(), finder::subagents(self.path()))
            .unwrap_or_default();
        logs.truncate(MAX_SUBAGENTS);
        logs
    }

    /// What each sub-agent that is still at work was asked to do.
    fn tasks(&self, summary: &mut LogSummary) -> Vec<String> {
        let logs = self.subagent_logs(summary);
        let task = |path: PathBuf| {
            let description = of_unfinished(&path, |meta| meta.get("description").text());
            let description = summary.or_warn(&path, description)??;
            let theirs = self
                .own()
                .sibling(&path, &rows::SUBAGENT)
                .summary(Fields::STATUS);
            (summary.or_warn(&path, theirs)?.status == Status::Busy).then_some(description)
        };
        logs.into_iter().filter_map(task).collect()
    }

    /// Their writes are the session's, and so is a call for which one of them awaits approval.
    fn add_subagents(&self, fields: Fields, summary: &mut LogSummary) {
        let mut pending = Vec::new();
        for path in self.subagent_logs(summary) {
            let theirs = self
                .own()
                .sibling(&path, &rows::SUBAGENT)
                .after(summary)
                .summary(fields);
            if let Some(theirs) = summary.or_warn(&path, theirs) {
                summary.fill_from(&theirs);
                pending.extend(
                    theirs
                        .pending
                        .iter()
                        .filter(|call| !call.is_approved)
                        .cloned(),
                );
            }
        }
        let is_own_turn = summary
            .current_call()
            .is_some_and(|call| !call.is_approved && call.kind != ToolKind::Subagent);
        if !is_own_turn && !pending.is_empty() {
            summary.pending = pending;
        }
        if let Some(writes) = &mut summary.writes {
            writes.sort_by_key(|write| Reverse(write.time));
        }
    }
}

/// The worktrees of the sub-agents that have one of their own, and are not done. `log` is their session's.
pub fn subagent_worktrees(log: &Path) -> Result<Vec<PathBuf>, Fault> {
    let mut worktrees = Vec::new();
    for subagent in finder::subagents(log)? {
        worktrees.extend(of_unfinished(&subagent, |meta| {
            meta.get("worktreePath").path()
        })?);
    }
    Ok(worktrees)
}

/// Reads the record beside a sub-agent's log, unless there is none yet or it says that it has finished.
fn of_unfinished<T>(
    log: &Path,
    read: impl FnOnce(&Object<'_>) -> Option<T>,
) -> Result<Option<T>, Fault> {
    let contents = match file::read(&log.with_extension("meta.json"), MIB) {
        Err(Fault::Absent) => return Ok(None),
        contents => contents?,
    };
    let meta = json::object(&contents.text).ok();
    Ok(meta
        .filter(|meta| !meta.get("finished").is_true())
        .and_then(|meta| read(&meta)))
}

impl Transcript for Conversation {
    fn path(&self) -> &Path {
        self.own().path()
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        let mut summary = Arc::unwrap_or_clone(self.own().summary(fields)?);
        let of_subagents = fields
            & if self.status == Status::Waiting {
                Fields::CALLS | Fields::WRITES
            } else {
                Fields::WRITES
            };
        if !of_subagents.is_empty() {
            self.add_subagents(of_subagents, &mut summary);
        }
        if self.status == Status::Shell && fields.contains(Fields::CALLS) {
            summary.pending = Vec::from_iter(background::command(self.path()));
        }
        if fields.contains(Fields::SUBAGENTS)
            && matches!(self.status, Status::Busy | Status::Waiting)
        {
            summary.subagents = self.tasks(&mut summary);
        }
        match self
            .waiting_for
            .as_ref()
            .filter(|_| self.status == Status::Waiting)
        {
            Some(WaitingFor::Permission) => {
                summary.pending.retain(|call| call.gate != Gate::Question)
            }
            // A dialog such as `/model` is about no call.
            Some(WaitingFor::Dialog) => summary.pending.clear(),
            _ => {}
        }
        Ok(Arc::new(summary))
    }

    fn read(&self, direction: Direction, fields: Fields, visit: Visit<'_>) -> Result<(), Fault> {
        self.own().read(direction, fields, visit)
    }

    fn subagents(&self, since: Timestamp) -> Subagents {
        Ok(self
            .own()
            .siblings_since(finder::subagents(self.path())?, &rows::SUBAGENT, since))
    }

    fn last_write(&self) -> Option<Timestamp> {
        let logs = finder::subagents(self.path()).unwrap_or_default();
        let theirs = logs
            .first()
            .and_then(|newest| Stamp::at(newest).ok()?.modified);
        self.own().last_write().max(theirs)
    }
}
