//! Everything that the readers found in one listing.

use std::path::{Path, PathBuf};

use super::report::SessionReport;
use super::resume::Resume;
use super::unrecognised::Unrecognised;
use crate::base::error::Warning;
use crate::input::Fault;
use crate::os::Pid;
use crate::session::{Source, SourceState};

#[derive(Clone, Default)]
pub struct Findings {
    pub reports: Vec<SessionReport>,
    pub sources: Vec<Source>,
    pub warnings: Vec<Warning>,
    /// Processes that serve many sessions, with their agent. What started one says nothing about what runs in it.
    pub daemons: Vec<(Pid, &'static str)>,
    /// Directories in which a write may change a session.
    pub directories: Vec<PathBuf>,
    /// The logs and databases that have a form which their agent's reader doesn't know.
    pub unrecognised: Vec<Unrecognised>,
}

impl Findings {
    /// Records how reading `source` went: its count of sessions, or a fault, which is also a warning.
    pub fn record(&mut self, mut source: Source, outcome: Result<usize, Fault>) {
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
    pub fn add(&mut self, source: Source, reports: Result<Vec<SessionReport>, Fault>) {
        let count = reports.map(|reports| {
            let count = reports.len();
            self.add_reports(reports);
            count
        });
        self.record(source, count);
    }

    pub fn append(&mut self, mut other: Self) {
        self.add_reports(other.reports);
        self.sources.append(&mut other.sources);
        self.warnings.append(&mut other.warnings);
        self.daemons.append(&mut other.daemons);
        self.unrecognised.append(&mut other.unrecognised);
        self.directories.append(&mut other.directories);
    }

    fn add_reports(&mut self, mut reports: Vec<SessionReport>) {
        if self.reports.is_empty() {
            // Spares a copy of what is usually the only large batch.
            self.reports = reports;
        } else {
            self.reports.append(&mut reports);
        }
    }

    /// The value, if there is one. A fault other than absence is a warning.
    pub fn or_warn<T>(&mut self, path: &Path, result: Result<T, Fault>) -> Option<T> {
        result
            .map_err(|fault| self.warnings.extend(fault.warning(path)))
            .ok()
    }

    /// For an agent whose sessions are all resumed in the same way.
    pub fn resumed_by(mut self, resume: Resume) -> Self {
        self.reports
            .iter_mut()
            .for_each(|report| report.resume = Some(resume.clone()));
        self
    }
}
