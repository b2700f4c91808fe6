//! Gathers the facts that pairing needs, and puts its result in a process's report.

use std::path::Path;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::by_start::Pairing;
use super::facts::{ProcessFacts, SessionFacts};
use crate::discover::findings::Findings;
use crate::discover::processes;
use crate::discover::report::SessionReport;
use crate::discover::request::ReadRequest;
use crate::discover::scan::Scan;
use crate::discover::waiting::{self, ApprovalUi};
use crate::input::Fault;
use crate::os;
use crate::session::{Inferred, Status};
use crate::transcript::{LogSummary, Transcript};

/// An agent has drawn the end of a turn within this time of logging it.
const DRAW_DELAY: SignedDuration = SignedDuration::from_secs(2);

/// A session's log, which a running process may have written.
#[derive(Clone)]
pub struct LogCandidate {
    pub transcript: Arc<dyn Transcript>,
    pub id: String,
    pub began: Timestamp,
    pub summary: Arc<LogSummary>,
}

impl LogCandidate {
    /// Reads as much of the transcript as the session's status takes.
    pub fn read(
        request: &ReadRequest,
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

    /// The facts that every agent's log gives. A reader adds those that only its own agent logs.
    pub fn facts(&self) -> SessionFacts {
        let last_active = self.summary.last_active.unwrap_or(self.began);
        let rested = match self.summary.status {
            Status::Busy => None,
            _ => Some(last_active),
        };
        SessionFacts {
            id: self.id.clone(),
            began: self.began,
            idle_since: rested,
            last_active,
            ..SessionFacts::default()
        }
    }

    /// Gives a process's report this session's id, title, transcript and status.
    pub fn assign_to(self, scan: &Scan, report: &mut SessionReport, approval_ui: ApprovalUi) {
        report.id = Some(self.id);
        report.name.clone_from(&self.summary.title);
        report.record = Some(self.transcript.path().to_owned());
        report.transcript = Some(self.transcript);
        waiting::apply_summary(scan, report, self.summary, approval_ui, &[]);
    }
}

/// Reads the logs in `directory` that the process of one of the `reports` may have written.
/// Older logs are never opened.
pub fn read_recent_logs(
    scan: &Scan,
    directory: &Path,
    reports: &[&mut SessionReport],
    findings: &mut Findings,
    read: impl Fn(&Path) -> Result<Option<LogCandidate>, Fault>,
) -> Vec<LogCandidate> {
    findings.watched_directories.push(directory.to_owned());
    let since = processes::earliest_write(reports);
    let listing = scan.caches.log_folders.logs_since(directory, since);
    let paths = findings.or_warn(directory, listing).unwrap_or_default();
    paths
        .iter()
        .filter_map(|path| findings.or_warn(path, read(path)).flatten())
        .collect()
}

/// The facts that every agent's process gives. A reader adds what the arguments say.
pub fn process_facts(report: &SessionReport) -> ProcessFacts {
    let drawn = if has_terminal_open(report) {
        waiting::last_terminal_output(report)
    } else {
        None
    };
    ProcessFacts {
        started: report.started_at.unwrap_or_default(),
        last_output: drawn,
        ..ProcessFacts::default()
    }
}

/// A program under an editor can inherit a controlling terminal that it never opens.
fn has_terminal_open(report: &SessionReport) -> bool {
    let (Some(pid), Some(terminal)) = (report.pid, report.terminal_path()) else {
        return false;
    };
    let open_files = os::open_files(pid);
    open_files
        .iter()
        .any(|file| file.path == Path::new(&terminal))
}

/// Gives a report the log that it is paired with, or a note on why it has none. An index beyond the
/// `logs` stands for a session that has no log.
pub fn apply_pairing(
    scan: &Scan,
    report: &mut SessionReport,
    pairing: Pairing,
    logs: &[LogCandidate],
    approval_ui: ApprovalUi,
) {
    let Some(index) = pairing.session_index() else {
        report.add_note(pairing.note());
        return;
    };
    let Some(log) = logs.get(index) else {
        report.add_note("no id: it has moved to a session that has no log");
        return;
    };
    report.add_note(pairing.note());
    report.inferred |= Inferred::ID;
    log.clone().assign_to(scan, report, approval_ui);
}

/// Notes that an idle session may have been left, if its terminal has been used since its last
/// turn. Some agents leave no trace of a switch to another session until the next prompt.
pub fn note_possible_switch(report: &mut SessionReport) {
    if report.status != Status::Idle || report.id.is_none() {
        return;
    }
    if let Some(idle_since) = report.status_updated_at
        && let Some(drawn) = waiting::last_terminal_output(report)
        && drawn.duration_since(idle_since) > DRAW_DELAY
    {
        report.add_note("a move to another session would show only at its next prompt");
    }
}
