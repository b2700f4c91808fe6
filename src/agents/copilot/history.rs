//! Finds Copilot's past sessions by their folders.

use std::path::Path;

use jiff::Timestamp;

use super::spec::{self, EVENTS_FILE, SESSIONS_FOLDER, SPEC};
use super::transcript::CopilotTranscript;
use super::workspace::{self, WORKSPACE_FILE};
use crate::base::text;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, ended};
use crate::input::Fault;
use crate::session::{LocalFacts, Session};

pub fn read(scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let Some(home) = (SPEC.home)(scan.context) else {
        return findings;
    };
    let folders = ended::folders_at_depth(&home.join(SESSIONS_FOLDER), 1, &mut findings);
    let is_log = |name: &str| name == EVENTS_FILE;
    ended::read_logs(&SPEC, &folders, is_log, since, &mut findings, |log| {
        read_session(scan, request, log)
    });
    findings
}

fn read_session(
    scan: &Scan,
    request: &ReadRequest,
    log: &Path,
) -> Result<Option<SessionReport>, Fault> {
    let folder = log.parent().ok_or(Fault::Absent)?;
    let workspace = workspace::read(&folder.join(WORKSPACE_FILE))?;
    let session = Session {
        id: text::clean_file_name(folder),
        name: workspace.name,
        cwd: workspace.cwd,
        started_at: workspace.created_at,
        local: LocalFacts {
            branch: workspace.branch,
            ..LocalFacts::default()
        },
        ..Session::default()
    };
    let report = ended::build_report(
        &SPEC,
        request,
        session,
        CopilotTranscript::new(scan, folder),
    )?;
    Ok(report.map(|report| SessionReport {
        resume: spec::resume(scan.context, folder),
        ..report
    }))
}
