//! Takes the status from a transcript, for agents that say exactly which session a process has.

use std::path::Path;
use std::sync::Arc;

use super::findings::Findings;
use super::report::SessionReport;
use super::request::Request;
use super::scan::Scan;
use super::waiting::{self, Screen};
use crate::input::Fault;
use crate::session::{Inferred, Status};
use crate::transcript::Call;
use crate::transcript::{LogSummary, Transcript};

/// Gives a report its transcript, and the status in that. There is no transcript before the first prompt.
pub fn follow(
    scan: &Scan,
    request: &Request,
    report: &mut SessionReport,
    transcript: impl Transcript + 'static,
    screen: Screen,
    findings: &mut Findings,
) {
    follow_among(scan, request, report, transcript, (screen, &[]), findings);
}

/// Like [`follow`], beside the pending calls of all the sessions in its process.
pub fn follow_among(
    scan: &Scan,
    request: &Request,
    report: &mut SessionReport,
    transcript: impl Transcript + 'static,
    (screen, others): (Screen, &[&Call]),
    findings: &mut Findings,
) {
    findings
        .directories
        .extend(transcript.path().parent().map(Path::to_owned));
    let summary = transcript.summary(request.status_fields());
    if matches!(summary, Err(Fault::Absent)) {
        report.status = Status::Idle;
        report.status_updated_at = report.started_at;
    }
    let Some(mut summary) = findings.or_warn(transcript.path(), summary) else {
        return;
    };
    // A turn that was open when an earlier process was killed stays open in the log.
    if (summary.status == Status::Busy || !summary.subagents.is_empty())
        && summary
            .last_active
            .is_some_and(|time| Some(time) < report.started_at)
    {
        let summary = Arc::make_mut(&mut summary);
        *summary = LogSummary {
            status: Status::Idle,
            since: report.started_at,
            pending: Vec::new(),
            subagents: Vec::new(),
            error: None,
            ..summary.clone()
        };
    }
    report.name = summary.title.clone().or(report.name.take());
    report.transcript = Some(Arc::new(transcript));
    waiting::apply(scan, report, summary, screen, others);
}

/// A headless run has a turn to take, so it is not idle before it has logged that.
pub fn expect_turn(report: &mut SessionReport) {
    if report.status == Status::Idle && report.local.last_turn < report.started_at {
        report.status = Status::Unknown;
        report.inferred.remove(Inferred::STATUS);
    }
}
