//! A Claude session's transcript, with those of its sub-agents.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use jiff::Timestamp;

use super::finder::TranscriptFinder;
use super::{background, rows, subagents};
use crate::input::Fault;
use crate::input::file::Stamp;
use crate::session::{Fields, Session, Status, WaitingFor};
use crate::transcript::{
    Direction, Gate, LineVisitor, LogFile, LogSummary, SubagentLog, Subagents, ToolKind, Transcript,
};

/// How many sub-agents a summary reads, the most recently active first.
const MAX_SUBAGENTS: usize = 16;

#[derive(Clone)]
pub struct ClaudeTranscript {
    expected: LogFile,
    finder: Arc<TranscriptFinder>,
    /// The session's log, wherever it has moved to.
    found: OnceLock<LogFile>,
    /// Set only in a snapshot, since a session may start another sub-agent at any time.
    subagent_paths: Option<Vec<PathBuf>>,
    /// These come from the record, since the log doesn't show whether the session waits.
    status: Status,
    waiting_for: Option<WaitingFor>,
}

impl ClaudeTranscript {
    pub fn new(expected: LogFile, finder: &Arc<TranscriptFinder>, session: &Session) -> Self {
        Self {
            expected,
            finder: Arc::clone(finder),
            found: OnceLock::new(),
            subagent_paths: None,
            status: session.status,
            waiting_for: session.waiting_for.clone(),
        }
    }

    fn log(&self) -> &LogFile {
        self.found.get_or_init(|| {
            let path = self.expected.path();
            if !path.exists()
                && let Some(moved) = self.finder.search(path)
            {
                return self.expected.sibling(&moved, &rows::SESSION);
            }
            self.expected.clone()
        })
    }

    fn subagent_paths(&self) -> Result<Vec<PathBuf>, Fault> {
        match &self.subagent_paths {
            Some(paths) => Ok(paths.clone()),
            None => subagents::logs(self.path()),
        }
    }

    /// The logs of the latest sub-agents. A fault costs only a warning in the `summary`.
    fn subagent_logs(&self, summary: &mut LogSummary) -> Vec<PathBuf> {
        let logs = summary.or_warn(self.path(), self.subagent_paths());
        let mut logs = logs.unwrap_or_default();
        logs.truncate(MAX_SUBAGENTS);
        logs
    }

    /// Adds the task of each sub-agent that is still at work.
    fn add_subagent_tasks(&self, summary: &mut LogSummary) {
        let mut tasks = Vec::new();
        for path in self.subagent_logs(summary) {
            tasks.extend(summary.or_warn(&path, self.running_task(&path)).flatten());
        }
        summary.subagents = tasks;
    }

    fn running_task(&self, subagent_log: &Path) -> Result<Option<String>, Fault> {
        let subagent = subagents::read_unfinished(subagent_log)?;
        let Some(task) = subagent.and_then(|subagent| subagent.task) else {
            return Ok(None);
        };
        let log = self.log().sibling(subagent_log, &rows::SUBAGENT);
        match log.summary(Fields::STATUS)?.status {
            Status::Busy => Ok(Some(task)),
            _ => Ok(None),
        }
    }

    /// A sub-agent's writes count as the session's, and so does its call that awaits approval.
    fn add_subagent_activity(&self, wanted: Fields, summary: &mut LogSummary) {
        let mut fields = wanted & Fields::WRITES;
        if self.status == Status::Waiting {
            fields |= wanted & Fields::CALLS;
        }
        if fields.is_empty() {
            return;
        }
        let mut unapproved = Vec::new();
        for path in self.subagent_logs(summary) {
            let log = self.log().sibling(&path, &rows::SUBAGENT).after(summary);
            if let Some(theirs) = summary.or_warn(&path, log.summary(fields)) {
                summary.fill_from(&theirs);
                let pending = theirs.pending.iter();
                unapproved.extend(pending.filter(|call| !call.is_approved).cloned());
            }
        }
        let has_own_unapproved_call = summary
            .current_call()
            .is_some_and(|call| !call.is_approved && call.kind != ToolKind::Subagent);
        if !has_own_unapproved_call && !unapproved.is_empty() {
            summary.pending = unapproved;
        }
        if let Some(writes) = &mut summary.writes {
            writes.sort_by_key(|write| Reverse(write.time));
        }
    }

    /// Drops the pending calls that can't be what the record says the session waits for.
    fn keep_calls_that_wait(&self, summary: &mut LogSummary) {
        match self.waiting_for {
            Some(WaitingFor::Permission) => {
                summary.pending.retain(|call| call.gate != Gate::Question);
            }
            // A dialog such as `/model` is about no call.
            Some(WaitingFor::Dialog) => summary.pending.clear(),
            _ => {}
        }
    }
}

impl Transcript for ClaudeTranscript {
    fn path(&self) -> &Path {
        self.log().path()
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        let mut summary = Arc::unwrap_or_clone(self.log().summary(fields)?);
        self.add_subagent_activity(fields, &mut summary);
        if self.status == Status::Shell && fields.contains(Fields::CALLS) {
            summary.pending = Vec::from_iter(background::running_command(self.path()));
        }
        let is_at_work = matches!(self.status, Status::Busy | Status::Waiting);
        if is_at_work && fields.contains(Fields::SUBAGENTS) {
            self.add_subagent_tasks(&mut summary);
        }
        if self.status == Status::Waiting {
            self.keep_calls_that_wait(&mut summary);
        }
        Ok(Arc::new(summary))
    }

    fn read(
        &self,
        direction: Direction,
        fields: Fields,
        visit: LineVisitor<'_>,
    ) -> Result<(), Fault> {
        self.log().read(direction, fields, visit)
    }

    fn snapshot(&self) -> Option<Arc<dyn Transcript>> {
        Some(Arc::new(Self {
            found: self.expected.load()?.into(),
            subagent_paths: subagents::logs(self.expected.path()).ok(),
            ..self.clone()
        }))
    }

    fn subagents(&self, since: Timestamp) -> Subagents {
        let paths = self.subagent_paths()?;
        Ok(SubagentLog::beside_records(
            self.log(),
            paths,
            &rows::SUBAGENT,
            since,
        ))
    }

    fn last_write(&self) -> Option<Timestamp> {
        let logs = self.subagent_paths().unwrap_or_default();
        let by_subagent = logs
            .first()
            .and_then(|newest| Stamp::at(newest).ok()?.modified);
        self.log().last_write().max(by_subagent)
    }
}
