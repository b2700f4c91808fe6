//! Everything that the readers found in one listing.

use std::path::{Path, PathBuf};

use super::report::SessionReport;
use super::resume::ResumeCommand;
use super::unrecognised::UnrecognisedLog;
use crate::base::error::Warning;
use crate::input::Fault;
use crate::os::Pid;
use crate::session::{Source, SourceState};

/// A reader's reports, with its warnings and the places where it looked.
#[derive(Clone, Default)]
pub struct Findings {
    pub reports: Vec<SessionReport>,
    pub sources: Vec<Source>,
    pub warnings: Vec<Warning>,
    /// The processes that serve many sessions, each with its agent's name. The session that
    /// started a daemon is not the parent of the sessions in it.
    pub daemons: Vec<(Pid, &'static str)>,
    /// The directories to watch, since a write in one may change a session.
    pub watched_directories: Vec<PathBuf>,
    /// The logs and databases in a form that their agent's reader doesn't know.
    pub unrecognised: Vec<UnrecognisedLog>,
}

impl Findings {
    /// Lists `source` with how reading it went: the number of its sessions, or a fault.
    /// A fault other than absence is also a warning.
    pub fn add_source(&mut self, mut source: Source, outcome: Result<usize, Fault>) {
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

    /// Lists `source` as [`Self::add_source`] does, and keeps the reports that it gave.
    pub fn add_source_with_reports(
        &mut self,
        source: Source,
        reports: Result<Vec<SessionReport>, Fault>,
    ) {
        match reports {
            Ok(reports) => {
                self.add_source(source, Ok(reports.len()));
                self.add_reports(reports);
            }
            Err(fault) => self.add_source(source, Err(fault)),
        }
    }

    /// Adds all that another reader found.
    pub fn append(&mut self, mut other: Self) {
        self.add_reports(other.reports);
        self.sources.append(&mut other.sources);
        self.warnings.append(&mut other.warnings);
        self.daemons.append(&mut other.daemons);
        self.unrecognised.append(&mut other.unrecognised);
        self.watched_directories
            .append(&mut other.watched_directories);
    }

    fn add_reports(&mut self, mut reports: Vec<SessionReport>) {
        if self.reports.is_empty() {
            // The first batch is usually the only large one, so it is not copied.
            self.reports = reports;
        } else {
            self.reports.append(&mut reports);
        }
    }

    /// Like `result.ok()`, but a fault other than absence becomes a warning about `path`.
    pub fn or_warn<T>(&mut self, path: &Path, result: Result<T, Fault>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(fault) => {
                self.warnings.extend(fault.warning(path));
                None
            }
        }
    }

    /// Gives every report the same way to be resumed.
    pub fn with_resume(mut self, resume: ResumeCommand) -> Self {
        for report in &mut self.reports {
            report.resume = Some(resume.clone());
        }
        self
    }
}
