//! The places that a listing looks in, and what it finds there.

use std::path::{Path, PathBuf};

use super::{Session, Status};
use crate::base::error::Warning;
use crate::base::vocabulary::vocabulary;
use crate::input::Fault;
use crate::os::Pid;

vocabulary! {
    pub enum SourceState {
        Ok = "ok", "it was read";
        Absent = "absent", "it is not there";
        Unreadable = "unreadable", "it is there, but can't be used";
        Unsupported = "unsupported", "squadrant has no reader for it";
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    pub name: &'static str,
    pub path: Option<PathBuf>,
    pub state: SourceState,
    pub sessions: usize,
    /// The statuses that it can tell.
    pub statuses: &'static [Status],
    pub note: Option<String>,
}

impl Source {
    pub fn new(name: &'static str, path: Option<&Path>, statuses: &'static [Status]) -> Self {
        Self {
            name,
            path: path.map(Path::to_owned),
            state: SourceState::Absent,
            sessions: 0,
            statuses,
            note: None,
        }
    }
}

/// Everything that the readers found.
#[derive(Clone, Default)]
pub struct Reading {
    pub sessions: Vec<Session>,
    pub sources: Vec<Source>,
    pub warnings: Vec<Warning>,
    /// Processes that serve many sessions, with their agent. What started one says nothing about what runs in it.
    pub daemons: Vec<(Pid, &'static str)>,
    /// Directories in which a write may change a session.
    pub directories: Vec<PathBuf>,
}

impl Reading {
    /// Records how reading `source` went: its count of sessions, or a fault, which is also a warning.
    pub fn report(&mut self, mut source: Source, outcome: Result<usize, Fault>) {
        match outcome {
            Ok(sessions) => (source.state, source.sessions) = (SourceState::Ok, sessions),
            Err(Fault::Absent) => {}
            Err(fault) => {
                source.state = if fault == Fault::NewerVersion {
                    SourceState::Unsupported
                } else {
                    SourceState::Unreadable
                };
                source.note = Some(fault.to_string());
                self.warnings.extend(source.path.as_deref().map(|path| Warning::new(path, &fault)));
            }
        }
        self.sources.push(source);
    }

    /// Takes the sessions that `source` gave, or records why it gave none.
    pub fn add(&mut self, source: Source, sessions: Result<Vec<Session>, Fault>) {
        let count = sessions.map(|mut sessions| {
            let count = sessions.len();
            if self.sessions.is_empty() {
                // Spares a copy of what is usually the only large batch.
                self.sessions = sessions;
            } else {
                self.sessions.append(&mut sessions);
            }
            count
        });
        self.report(source, count);
    }

    /// The value, if there is one. A fault other than absence is a warning.
    pub fn or_warn<T>(&mut self, path: &Path, result: Result<T, Fault>) -> Option<T> {
        self.warnings.extend(result.as_ref().err().and_then(|fault| fault.warning(path)));
        result.ok()
    }
}
