//! Everything that the readers found in one look.

use std::path::{Path, PathBuf};

use super::claim::Claim;
use crate::base::error::Warning;
use crate::input::Fault;
use crate::os::Pid;
use crate::session::{Source, SourceState};

#[derive(Clone, Default)]
pub struct Reading {
    pub claims: Vec<Claim>,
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
            Ok(sessions) => {
                source.state = SourceState::Ok;
                source.sessions = sessions;
            }
            Err(Fault::Absent) => {}
            Err(fault) => {
                source.state = match fault {
                    Fault::NewerVersion => SourceState::Unsupported,
                    _ => SourceState::Unreadable,
                };
                source.note = Some(fault.to_string());
                if let Some(path) = &source.path {
                    self.warnings.push(Warning::new(path, &fault));
                }
            }
        }
        self.sources.push(source);
    }

    /// Takes the sessions that `source` gave, or records why it gave none.
    pub fn add(&mut self, source: Source, claims: Result<Vec<Claim>, Fault>) {
        let count = claims.map(|claims| {
            let count = claims.len();
            self.add_claims(claims);
            count
        });
        self.report(source, count);
    }

    pub fn append(&mut self, mut other: Self) {
        self.add_claims(other.claims);
        self.sources.append(&mut other.sources);
        self.warnings.append(&mut other.warnings);
        self.daemons.append(&mut other.daemons);
        self.directories.append(&mut other.directories);
    }

    fn add_claims(&mut self, mut claims: Vec<Claim>) {
        if self.claims.is_empty() {
            // Spares a copy of what is usually the only large batch.
            self.claims = claims;
        } else {
            self.claims.append(&mut claims);
        }
    }

    pub fn or_warn<T>(&mut self, path: &Path, result: Result<T, Fault>) -> Option<T> {
        or_warn(path, result, &mut self.warnings)
    }
}

/// The value, if there is one. A fault other than absence is a warning.
pub fn or_warn<T>(path: &Path, result: Result<T, Fault>, warnings: &mut Vec<Warning>) -> Option<T> {
    if let Err(fault) = &result {
        warnings.extend(fault.warning(path));
    }
    result.ok()
}
