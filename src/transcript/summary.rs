//! Where a session stands, by its log.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::period::Period;
use super::tasks::TaskProgress;
use super::{Call, Gate};
use crate::base::error::Warning;
use crate::input::Fault;
use crate::session::{Fields, Status, TurnError, WrittenFile};
use crate::shell::target::Target;

/// Where a session stands, by the newest entries of its log.
#[derive(Clone, Debug, Default)]
pub struct LogSummary {
    /// Idle, busy or unknown. `discover::waiting` decides whether a busy session is waiting.
    pub status: Status,
    /// The agent's own word for the status.
    pub word: Option<String>,
    /// When the session came to this status.
    pub since: Option<Timestamp>,
    /// When the last turn ended, if it is over.
    pub ended: Option<Timestamp>,
    pub last_active: Option<Timestamp>,
    /// The calls that have no result yet, oldest first.
    pub pending: Vec<Call>,
    /// The tasks of the sub-agents that still run, newest first.
    pub subagents: Vec<String>,
    pub error: Option<TurnError>,
    /// The step of the turn, for an agent that names it.
    pub phase: Option<String>,

    pub title: Option<String>,
    pub directory: Option<PathBuf>,
    /// The most that the turn's settings allow a call to wait for approval, if the log says.
    pub approvals: Option<Gate>,
    pub prompt: Option<String>,
    /// The prompt as it was typed, which is not safe to show.
    pub whole_prompt: Option<Arc<str>>,
    /// When the prompt was typed.
    pub prompted: Option<Timestamp>,
    pub reply: Option<String>,
    /// The reply as it was written, which is not safe to show.
    pub whole_reply: Option<Arc<str>>,
    /// The reply came before the prompt, and so answers an earlier one.
    pub is_reply_older: bool,
    /// The question that the last reply ends with, if nothing has followed that reply.
    pub question: Option<String>,
    pub tasks: Option<TaskProgress>,
    /// For each rate limit, the percentage that is used and when it resets.
    pub quota: Option<Vec<(f64, Timestamp)>>,
    pub mode: Option<String>,
    pub model: Option<String>,
    pub context_tokens: Option<i64>,
    pub context_window: Option<i64>,
    /// The percentage of the context that is free, if the agent gives that itself.
    pub context_left: Option<f64>,
    pub total_tokens: Option<i64>,
    pub message_count: Option<i64>,
    /// The files that tools have written, newest first, as the log spells them.
    pub writes: Option<Vec<WrittenFile>>,
    /// The files that shell commands have named and may have written, newest first.
    pub shell_writes: Vec<ShellWrite>,
    /// The files that the session has claimed for itself.
    pub claims: Option<Vec<PathBuf>>,

    /// The fields that were wanted and not found.
    pub unanswered: Fields,
    /// Whether the reading stopped at its limit.
    pub is_cut: bool,
    /// Whether turns were taken back, which may have been all of them.
    pub was_rewound: bool,
    /// Whether writes were left out, because there are too many.
    pub has_more_writes: bool,
    pub bytes_read: u64,
    /// Faults in other files that were read for the summary, such as settings.
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug)]
pub struct ShellWrite {
    pub target: Target,
    pub period: Period,
    /// A command that failed, or still runs, has written the file only if that changed meanwhile.
    pub succeeded: bool,
}

impl LogSummary {
    /// The value, if there is one. A fault in a file beside the log costs only a warning.
    pub fn or_warn<T>(&mut self, path: &Path, result: Result<T, Fault>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(fault) => {
                self.warnings.extend(fault.warning(path));
                None
            }
        }
    }

    /// The pending call that is likeliest to be waiting for the user, or else the oldest.
    pub fn current_call(&self) -> Option<&Call> {
        let held = self.pending.iter().find(|call| call.is_held());
        held.or_else(|| self.pending.iter().find(|call| call.may_be_held()))
            .or(self.pending.first())
    }

    /// Fills the missing details from another summary of the session, and adds that one's writes.
    pub fn fill_from(&mut self, other: &Self) {
        fn fill<T: Clone>(slot: &mut Option<T>, other: &Option<T>) {
            if slot.is_none() {
                slot.clone_from(other);
            }
        }
        fill(&mut self.title, &other.title);
        fill(&mut self.directory, &other.directory);
        fill(&mut self.approvals, &other.approvals);
        fill(&mut self.prompt, &other.prompt);
        fill(&mut self.whole_prompt, &other.whole_prompt);
        self.is_reply_older |= self.reply.is_none() && other.is_reply_older;
        fill(&mut self.reply, &other.reply);
        fill(&mut self.whole_reply, &other.whole_reply);
        fill(&mut self.question, &other.question);
        fill(&mut self.tasks, &other.tasks);
        fill(&mut self.quota, &other.quota);
        fill(&mut self.mode, &other.mode);
        fill(&mut self.model, &other.model);
        fill(&mut self.context_tokens, &other.context_tokens);
        fill(&mut self.context_window, &other.context_window);
        fill(&mut self.total_tokens, &other.total_tokens);
        if let Some(writes) = &other.writes {
            self.writes
                .get_or_insert_default()
                .extend_from_slice(writes);
        }
        self.shell_writes.extend_from_slice(&other.shell_writes);
        self.has_more_writes |= other.has_more_writes;
        self.warnings.extend_from_slice(&other.warnings);
        self.is_cut |= other.is_cut;
        self.bytes_read += other.bytes_read;
    }
}
