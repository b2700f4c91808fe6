//! The logs that a process may have written, and what becomes of its report once it is paired.

use std::path::Path;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::by_start::Pairing;
use super::succession::{ProcessFacts, SessionFacts};
use crate::discover::findings::Findings;
use crate::discover::processes;
use crate::discover::report::SessionReport;
use crate::discover::request::Request;
use crate::discover::scan::Scan;
use crate::discover::waiting::{self, Screen};
use crate::input::Fault;
use crate::os::{self, Pid};
use crate::session::{Inferred, Status};
use crate::transcript::{LogSummary, Transcript};

/// An agent has drawn the end of a turn within this time of logging it.
const DRAWING: SignedDuration = SignedDuration::from_secs(2);

#[derive(Clone)]
pub struct LogCandidate {
    pub transcript: Arc<dyn Transcript>,
    pub id: String,
    pub began: Timestamp,
    pub summary: Arc<LogSummary>,
}

impl LogCandidate {
    pub fn read(
        request: &Request,
        transcript: impl Transcript + 'static,
        id: String,
        began: Timestamp,
    ) -> Result<Self, Fault> {
        let summary = transcript.summary(request.status_fields())?;
        Ok(Self {
            transcript: Arc::new(transcript),
            id,
            began,
            summary,
        })
    }

    pub fn facts(&self) -> SessionFacts {
        let last_active = self.summary.last_active.unwrap_or(self.began);
        let rested = (self.summary.status != Status::Busy).then_some(last_active);
        SessionFacts {
            id: self.id.clone(),
            began: self.began,
            rested,
            last_active,
            ..SessionFacts::default()
        }
    }

    pub fn give_to(self, scan: &Scan, report: &mut SessionReport, screen: Screen) {
        report.id = Some(self.id);
        report.name.clone_from(&self.summary.title);
        report.record = Some(self.transcript.path().to_owned());
        report.transcript = Some(self.transcript);
        waiting::apply(scan, report, self.summary, screen, &[]);
    }
}

/// The logs in `directory` that one of the `reports` may have written. Older ones are never opened.
pub fn recent_logs(
    scan: &Scan,
    directory: &Path,
    reports: &[&mut SessionReport],
    findings: &mut Findings,
    read: impl Fn(&Path) -> Result<Option<LogCandidate>, Fault>,
) -> Vec<LogCandidate> {
    let recent = scan
        .caches
        .folders
        .logs_since(directory, processes::earliest(reports));
    let paths = findings.or_warn(directory, recent).unwrap_or_default();
    findings.directories.push(directory.to_owned());
    paths
        .iter()
        .filter_map(|path| findings.or_warn(path, read(path))?)
        .collect()
}

pub fn process_facts(report: &SessionReport) -> ProcessFacts {
    // A program under an editor can inherit a controlling terminal that it never opens.
    let terminal = report
        .seen()
        .and_then(|process| process.terminal)
        .map(|terminal| terminal.to_string());
    let has_open = |(pid, terminal): (Pid, String)| {
        os::open_files(pid)
            .iter()
            .any(|file| file.path == *terminal)
    };
    let drawn = if report.pid.zip(terminal).is_some_and(has_open) {
        waiting::last_output(report)
    } else {
        None
    };
    ProcessFacts {
        started: report.started_at.unwrap_or_default(),
        drawn,
        ..ProcessFacts::default()
    }
}

/// Gives a report the log that it is paired with. An index beyond the `logs` is a session that has none.
pub fn adopt(
    scan: &Scan,
    report: &mut SessionReport,
    pairing: Pairing,
    logs: &[LogCandidate],
    screen: Screen,
) {
    match pairing.found().map(|index| logs.get(index)) {
        Some(Some(log)) => {
            report.add_note(pairing.note());
            report.inferred |= Inferred::ID;
            log.clone().give_to(scan, report, screen);
        }
        Some(None) => report.add_note("no id: it has moved to a session that has no log"),
        None => report.add_note(pairing.note()),
    }
}

/// For an agent that leaves no trace of a move to another session until the next prompt.
pub fn doubt_switch(report: &mut SessionReport) {
    let idle_since = report
        .status_updated_at
        .filter(|_| report.status == Status::Idle && report.id.is_some());
    let was_used = |since| {
        waiting::last_output(report).is_some_and(|drawn| drawn.duration_since(since) > DRAWING)
    };
    if idle_since.is_some_and(was_used) {
        report.add_note("a move to another session would show only at its next prompt");
    }
}
