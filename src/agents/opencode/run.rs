//! One opencode process's part of the log.
//!
//! Its events are played oldest first, since only the earlier ones say which session is a subagent's.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};

use super::spec::BASH_TOOL;
use crate::base::text;
use crate::session::{Status, TurnError, Write};
use crate::transcript::{Call, Gate, LogSummary};

/// Within a turn, the next step begins well within this time of the last one's end.
const NEXT_STEP: SignedDuration = SignedDuration::from_secs(3);
const MAX_WRITES: usize = 500;

#[derive(Clone)]
pub enum Event {
    Started {
        directory: PathBuf,
    },
    Created {
        session: String,
        parent: Option<String>,
        version: Option<String>,
        directory: Option<PathBuf>,
    },
    Step {
        session: String,
        is_first: bool,
    },
    Ended {
        session: String,
        word: &'static str,
        error: Option<String>,
    },
    Streaming {
        session: String,
        model: String,
    },
    Retrying {
        session: String,
        error: String,
    },
    /// The answer to this is not logged.
    Permission {
        tool: Option<String>,
        patterns: String,
    },
    Question,
    Answered,
    Dismissed,
    /// A snapshot of the files, which is taken as a step begins and as it ends.
    Tracking,
    /// Each file that a tool has written is offered to the formatters.
    Wrote(PathBuf),
    /// Something new happened to a session's turn.
    Unrecognised,
}

#[derive(Default)]
pub struct Run {
    /// When and where it started, if that is in reach.
    pub start: Option<(Timestamp, PathBuf)>,
    /// The top-level session that it last worked on.
    pub session: Option<String>,
    pub version: Option<String>,
    /// When the user was last asked something in that session's open step.
    pub asked: Option<Timestamp>,
    summary: LogSummary,
    /// That session's writes, oldest first.
    writes: Vec<Write>,
    /// Each sub-agent's session, and whether it is at work.
    children: HashMap<String, bool>,
    /// Each top-level session by itself. A server works on several at once.
    pub served: BTreeMap<String, Run>,
    /// When a step ended in which the user was asked something.
    asked_step_ended: Option<Timestamp>,
}

impl Run {
    pub fn take(&mut self, time: Timestamp, event: Event) {
        match &event {
            Event::Created {
                parent: Some(session),
                ..
            }
            | Event::Created { session, .. }
            | Event::Step { session, .. }
            | Event::Ended { session, .. }
            | Event::Streaming { session, .. }
            | Event::Retrying { session, .. } => {
                let top = self
                    .served
                    .iter()
                    .find(|(_, run)| run.children.contains_key(session))
                    .map_or(session, |(top, _)| top);
                self.served
                    .entry(top.clone())
                    .or_default()
                    .play(time, event.clone());
            }
            // These name no session, so the database must tell whose they are.
            Event::Permission { .. } | Event::Question => {
                self.served
                    .values_mut()
                    .filter(|run| run.is_at_work())
                    .for_each(|run| run.play(time, event.clone()));
            }
            _ => {}
        }
        self.play(time, event);
    }

    pub fn is_at_work(&self) -> bool {
        self.summary.status == Status::Busy || self.children.values().any(|is_at_work| *is_at_work)
    }

    fn play(&mut self, time: Timestamp, event: Event) {
        if let Event::Step { session, .. } | Event::Ended { session, .. } = &event
            && let Some(is_at_work) = self.children.get_mut(session)
        {
            *is_at_work = matches!(event, Event::Step { .. });
        }
        let is_at_work = self.is_at_work();
        let is_own = |session: &String| self.session.as_ref() == Some(session);
        let is_busy = self.summary.status == Status::Busy;
        let asked = |gate| Call {
            gate,
            time: Some(time),
            ..Call::default()
        };
        match event {
            Event::Started { directory } if self.start.is_none() => {
                self.start = Some((time, directory));
                self.enter(Status::Idle, None, time);
            }
            Event::Created {
                session,
                parent: Some(_),
                ..
            } => _ = self.children.insert(session, false),
            Event::Created {
                session,
                version,
                directory,
                ..
            } => {
                self.switch_to(session);
                self.version = version;
                self.summary.directory = directory;
            }
            Event::Step { session, is_first } => {
                self.asked
                    .take_if(|_| !self.children.contains_key(&session));
                if !self.children.contains_key(&session) && (is_first || !is_busy) {
                    self.switch_to(session);
                    self.enter(Status::Busy, Some("loop"), time);
                }
                self.go_on();
            }
            Event::Ended {
                session,
                word,
                error,
            } if is_own(&session) => {
                self.enter(Status::Idle, Some(word), time);
                self.summary.ended = Some(time);
                // Only a turn that ends by itself leaves its sub-agents running.
                self.children
                    .values_mut()
                    .for_each(|is_at_work| *is_at_work &= word == "exiting loop");
                self.summary.error = error.map(TurnError::last);
            }
            Event::Streaming { session, model } if is_own(&session) => {
                self.summary.model = Some(model)
            }
            Event::Retrying { session, error } if is_own(&session) && is_busy => {
                self.summary.error = Some(TurnError {
                    message: error,
                    is_retrying: true,
                });
            }
            Event::Permission { tool, patterns } if is_at_work => {
                let mut call = Call {
                    tool,
                    ..asked(Gate::Possible)
                };
                if call.is_named(BASH_TOOL) {
                    call.command = Some(patterns);
                } else {
                    call.subject = text::clean(&patterns);
                }
                self.ask(call);
            }
            Event::Question if is_at_work => {
                self.ask(Call {
                    tool: Some("question".to_owned()),
                    ..asked(Gate::Question)
                });
            }
            Event::Answered => self.go_on(),
            Event::Tracking | Event::Dismissed if !self.summary.pending.is_empty() => {
                self.go_on();
                self.asked_step_ended = Some(time);
            }
            Event::Wrote(path) => {
                self.writes.retain(|write| write.path != path);
                self.writes.push(Write {
                    path,
                    time: Some(time),
                });
                self.writes
                    .drain(..self.writes.len().saturating_sub(MAX_WRITES));
            }
            Event::Unrecognised => self.enter(Status::Unknown, None, time),
            _ => {}
        }
        self.summary.last_active = Some(time);
    }

    pub fn summary(&self) -> LogSummary {
        let summary = LogSummary {
            writes: Some(self.writes.iter().rev().cloned().collect()),
            ..self.summary.clone()
        };
        if self.is_at_work() {
            LogSummary {
                status: Status::Busy,
                ended: None,
                ..summary
            }
        } else {
            summary
        }
    }

    /// A refusal ends the turn without a word: the step that asked ends, and no other follows.
    pub fn refused(&self, now: Timestamp) -> Option<Timestamp> {
        self.asked_step_ended
            .filter(|time| now.duration_since(*time) > NEXT_STEP)
    }

    fn ask(&mut self, call: Call) {
        self.go_on();
        self.asked = call.time;
        self.summary.pending.push(call);
    }

    fn switch_to(&mut self, session: String) {
        if self.session.as_ref() != Some(&session) {
            self.session = Some(session);
            self.writes.clear();
            self.children
                .values_mut()
                .for_each(|is_at_work| *is_at_work = false);
            self.summary.directory = None;
        }
    }

    fn enter(&mut self, status: Status, word: Option<&str>, time: Timestamp) {
        self.go_on();
        self.asked = None;
        self.summary.status = status;
        self.summary.word = word.map(String::from);
        self.summary.since = Some(time);
        self.summary.ended = None;
    }

    /// Whatever held the turn up is over.
    fn go_on(&mut self) {
        self.summary.pending.clear();
        self.summary.error = None;
        self.asked_step_ended = None;
    }
}
