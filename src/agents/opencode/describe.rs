//! Fills in a session's report from its run in the log and from the database.

use std::path::Path;
use std::sync::Arc;

use super::approval;
use super::database::DatabaseCache;
use super::process::LogWriter;
use super::run::OpencodeRun;
use super::spec::Flavor;
use super::v1::V1Transcript;
use super::window::ContextWindows;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, pairing, waiting};
use crate::session::{Fields, Inferred, Status};
use crate::transcript::LogSummary;

/// The context in which the sessions of one listing are described.
pub struct SessionDescriber<'a> {
    pub flavor: &'a Flavor,
    pub scan: &'a Scan<'a>,
    pub request: &'a ReadRequest,
    pub databases: &'a DatabaseCache,
}

impl SessionDescriber<'_> {
    /// Makes the `writer`'s report describe the session that `run` last worked on.
    pub fn describe(&self, writer: &mut LogWriter, run: &OpencodeRun, findings: &mut Findings) {
        let report = &mut writer.report;
        report.id = run.session_id.clone().or(writer.resumed_id.take());
        report.version.clone_from(&run.version);
        report.cwd = run.summary().directory.or(report.cwd.take());
        if report.id.is_none() {
            report.add_note("no id until its first prompt");
        } else if run.session_id.is_none() {
            report.inferred |= Inferred::ID;
        }
        if let Some(database) = &writer.database
            && let Some(id) = report.id.clone()
        {
            self.attach_transcript(report, database, id);
        }
        if self.request.fields.contains(Fields::TITLE) {
            let stored = read_database(report, Fields::TITLE, findings);
            report.name = stored.and_then(|stored| stored.title);
        }
        self.set_status(report, run, findings);
        self.add_unlogged_details(report, findings);
    }

    pub fn context_windows(&self) -> ContextWindows {
        ContextWindows::new(self.flavor.spec.name, self.scan)
    }

    fn attach_transcript(&self, report: &mut SessionReport, database: &Path, id: String) {
        let mut transcript = V1Transcript {
            database: self.databases.get(database),
            id,
            windows: self.context_windows(),
            cwd: report.cwd.clone(),
        };
        // A server logs a session's directory only as it creates the session.
        if report.cwd.is_none() {
            report.cwd = transcript.read_directory();
            transcript.cwd.clone_from(&report.cwd);
        }
        report.transcript = Some(Arc::new(transcript));
        report.resume = self.flavor.resume(self.scan.context, database);
    }

    fn set_status(&self, report: &mut SessionReport, run: &OpencodeRun, findings: &mut Findings) {
        let stored = match run.asked_at {
            Some(_) => read_database(report, Fields::TURN, findings),
            None => None,
        };
        let summary = approval::settle(run, stored, self.scan.now);
        let approval_ui = approval::choose_ui(&summary);
        waiting::apply_summary(self.scan, report, Arc::new(summary), approval_ui, &[]);
        pairing::note_possible_switch(report);
    }

    /// The log has the turn, but lacks a call that needed no approval, and a failure's HTTP status.
    fn add_unlogged_details(&self, report: &mut SessionReport, findings: &mut Findings) {
        let Some(mut summary) = report.summary.take() else {
            return;
        };
        let wanted = self.request.fields;
        let lacks_calls = summary.status == Status::Busy && summary.pending.is_empty();
        let has_failed = summary.status == Status::Idle && summary.error.is_some();
        if lacks_calls
            && wanted.contains(Fields::CALLS)
            && let Some(stored) = read_database(report, Fields::TURN, findings)
        {
            Arc::make_mut(&mut summary).pending = stored.pending;
        }
        if has_failed
            && wanted.contains(Fields::STATUS)
            && let Some(stored) = read_database(report, Fields::STATUS, findings)
            && stored.error.is_some()
        {
            Arc::make_mut(&mut summary).error = stored.error;
        }
        report.summary = Some(summary);
    }
}

/// The session's summary by the database, which is not opened until this is called.
fn read_database(
    report: &SessionReport,
    fields: Fields,
    findings: &mut Findings,
) -> Option<LogSummary> {
    let transcript = report.transcript.as_ref()?;
    let summary = findings.or_warn(transcript.path(), transcript.summary(fields))?;
    Some(Arc::unwrap_or_clone(summary))
}
