//! The state of one run, which is one opencode process's part of the log.
//!
//! Events are played oldest first, since only the earlier ones say which session is a sub-agent's.
//! A turn consists of steps: each is one request to the model, with the calls that it asks for.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::event::{RunEvent, TurnEndCause};
use super::spec::{BASH_TOOL, QUESTION_TOOL};
use crate::base::text;
use crate::session::{Status, TurnError, WrittenFile};
use crate::transcript::{Call, Gate, LogSummary};

/// Within a turn, the next step begins well within this time of the last one's end.
const MAX_STEP_GAP: SignedDuration = SignedDuration::from_secs(3);
const MAX_KEPT_WRITES: usize = 500;

#[derive(Default)]
pub struct OpencodeRun {
    /// `None` if the run began before the part of the log that was read.
    pub start: Option<RunStart>,
    /// The top-level session that the run last worked on. The next fields describe that session.
    pub session_id: Option<String>,
    pub version: Option<String>,
    /// When the user was last asked something in the open step.
    pub asked_at: Option<Timestamp>,
    /// When a step ended in which the user was asked something, if no other has begun since.
    asking_step_ended_at: Option<Timestamp>,
    summary: LogSummary,
    /// The files that were written, oldest first.
    writes: Vec<WrittenFile>,
    /// The status of each sub-agent, by the id of its session.
    subagents: HashMap<String, Status>,
    /// Each top-level session, played as if it were alone. A server works on several at once.
    pub by_session: BTreeMap<String, OpencodeRun>,
}

pub struct RunStart {
    pub time: Timestamp,
    pub directory: PathBuf,
}

impl OpencodeRun {
    /// Plays an event on the run as a whole, and on each session that it may concern.
    pub fn apply(&mut self, time: Timestamp, event: &RunEvent) {
        match event {
            RunEvent::SubagentCreated {
                parent: session, ..
            }
            | RunEvent::SessionCreated { session, .. }
            | RunEvent::StepBegan { session, .. }
            | RunEvent::TurnEnded { session, .. }
            | RunEvent::Streaming { session, .. }
            | RunEvent::Retrying { session, .. } => {
                let top_level_id = self.top_level_id(session).to_owned();
                let run = self.by_session.entry(top_level_id).or_default();
                run.play(time, event);
            }
            // A request names no session, so the database must tell whose it is.
            RunEvent::PermissionAsked { .. } | RunEvent::QuestionAsked => {
                for run in self.by_session.values_mut() {
                    if run.is_at_work() {
                        run.play(time, event);
                    }
                }
            }
            _ => {}
        }
        self.play(time, event);
    }

    /// Whether the session or one of its sub-agents is busy.
    pub fn is_at_work(&self) -> bool {
        let mut subagents = self.subagents.values();
        self.is_in_turn() || subagents.any(|status| *status == Status::Busy)
    }

    pub fn summary(&self) -> LogSummary {
        let mut summary = self.summary.clone();
        summary.writes = Some(self.writes.iter().rev().cloned().collect());
        if self.is_at_work() {
            summary.status = Status::Busy;
            summary.ended = None;
        }
        summary
    }

    /// When the user refused a request, which ends the turn. No line says so: the step that asked
    /// ends, and no other follows.
    pub fn refused_at(&self, now: Timestamp) -> Option<Timestamp> {
        self.asking_step_ended_at
            .filter(|time| now.duration_since(*time) > MAX_STEP_GAP)
    }

    /// The id of the session that has `session` as a sub-agent, or else `session` itself.
    fn top_level_id<'a>(&'a self, session: &'a str) -> &'a str {
        for (id, run) in &self.by_session {
            if run.subagents.contains_key(session) {
                return id;
            }
        }
        session
    }

    fn is_current(&self, session: &str) -> bool {
        self.session_id.as_deref() == Some(session)
    }

    fn is_in_turn(&self) -> bool {
        self.summary.status == Status::Busy
    }

    /// Changes the state of this run alone, and not of those in `by_session`.
    fn play(&mut self, time: Timestamp, event: &RunEvent) {
        match event {
            RunEvent::Started { directory } if self.start.is_none() => {
                self.start = Some(RunStart {
                    time,
                    directory: directory.clone(),
                });
                self.set_status(Status::Idle, None, time);
            }
            RunEvent::SessionCreated {
                session,
                version,
                directory,
            } => {
                self.switch_to(session);
                self.version.clone_from(version);
                self.summary.directory.clone_from(directory);
            }
            RunEvent::SubagentCreated { session, .. } => {
                self.subagents.insert(session.clone(), Status::Idle);
            }
            RunEvent::StepBegan { session, is_first } => self.begin_step(session, *is_first, time),
            RunEvent::TurnEnded { session, cause } => self.end_turn(session, cause, time),
            RunEvent::Streaming { session, model } if self.is_current(session) => {
                self.summary.model.get_or_insert_default().clone_from(model);
            }
            RunEvent::Retrying { session, error }
                if self.is_current(session) && self.is_in_turn() =>
            {
                self.summary.error = Some(TurnError {
                    message: error.clone(),
                    is_retrying: true,
                });
            }
            RunEvent::PermissionAsked { tool, patterns } if self.is_at_work() => {
                self.ask_user(permission_call(tool.clone(), patterns.clone()), time);
            }
            RunEvent::QuestionAsked if self.is_at_work() => self.ask_user(question_call(), time),
            RunEvent::QuestionAnswered => self.unblock(),
            // A snapshot while a request is pending shows that the step which asked has ended.
            RunEvent::SnapshotTaken | RunEvent::QuestionDismissed
                if !self.summary.pending.is_empty() =>
            {
                self.unblock();
                self.asking_step_ended_at = Some(time);
            }
            RunEvent::FileWritten(path) => self.add_write(path, time),
            RunEvent::Unrecognised => self.set_status(Status::Unknown, None, time),
            _ => {}
        }
        self.summary.last_active = Some(time);
    }

    fn begin_step(&mut self, session: &str, is_first: bool, time: Timestamp) {
        if let Some(status) = self.subagents.get_mut(session) {
            *status = Status::Busy;
        } else {
            self.asked_at = None;
            if is_first || !self.is_in_turn() {
                self.switch_to(session);
                self.set_status(Status::Busy, Some("loop"), time);
            }
        }
        self.unblock();
    }

    fn end_turn(&mut self, session: &str, cause: &TurnEndCause, time: Timestamp) {
        if let Some(status) = self.subagents.get_mut(session) {
            *status = Status::Idle;
        }
        if !self.is_current(session) {
            return;
        }
        self.set_status(Status::Idle, Some(cause.word()), time);
        self.summary.ended = Some(time);
        match cause {
            // Only a turn that ends by itself leaves its sub-agents running.
            TurnEndCause::Finished => {}
            TurnEndCause::Cancelled => self.stop_subagents(),
            TurnEndCause::Failed { error } => {
                self.stop_subagents();
                self.summary.error = Some(TurnError::fatal(error.clone()));
            }
        }
    }

    fn ask_user(&mut self, mut call: Call, time: Timestamp) {
        self.unblock();
        self.asked_at = Some(time);
        call.time = Some(time);
        self.summary.pending.push(call);
    }

    fn add_write(&mut self, path: &Path, time: Timestamp) {
        self.writes.retain(|write| write.path != path);
        self.writes.push(WrittenFile {
            path: path.to_owned(),
            time: Some(time),
        });
        if self.writes.len() > MAX_KEPT_WRITES {
            self.writes.remove(0);
        }
    }

    fn switch_to(&mut self, session: &str) {
        if self.is_current(session) {
            return;
        }
        self.session_id = Some(session.to_owned());
        self.writes.clear();
        self.stop_subagents();
        self.summary.directory = None;
    }

    fn stop_subagents(&mut self) {
        for status in self.subagents.values_mut() {
            *status = Status::Idle;
        }
    }

    fn set_status(&mut self, status: Status, word: Option<&str>, time: Timestamp) {
        self.unblock();
        self.asked_at = None;
        self.summary.status = status;
        self.summary.word = word.map(String::from);
        self.summary.since = Some(time);
        self.summary.ended = None;
    }

    /// Clears whatever held the turn up: a request to the user, or an error.
    fn unblock(&mut self) {
        self.summary.pending.clear();
        self.summary.error = None;
        self.asking_step_ended_at = None;
    }
}

fn permission_call(tool: Option<String>, patterns: String) -> Call {
    let mut call = Call {
        tool,
        gate: Gate::Possible,
        ..Call::default()
    };
    if call.is_named(BASH_TOOL) {
        call.command = Some(patterns);
    } else {
        call.subject = text::clean(&patterns);
    }
    call
}

fn question_call() -> Call {
    Call {
        tool: Some(QUESTION_TOOL.to_owned()),
        gate: Gate::Question,
        ..Call::default()
    }
}
