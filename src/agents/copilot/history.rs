//! Finds Copilot's past sessions by their folders.

use std::path::Path;

use jiff::Timestamp;

use super::events;
use super::spec::{self, EVENTS_FILE, SESSIONS_FOLDER, SPEC};
use super::workspace::{self, WORKSPACE_FILE};
use crate::base::text;
use crate::discover::{Findings, Request, Scan, SessionReport, ended};
use crate::input::Fault;
use crate::session::{Local, Session};

pub fn read(scan: &Scan, request: &Request, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let Some(home) = (SPEC.home)(scan.context) else {
        return findings;
    };
    let folders = ended::folders(&home.join(SESSIONS_FOLDER), 1, &mut findings);
    let is_log = |name: &str| name == EVENTS_FILE;
    ended::read_logs(&SPEC, &folders, is_log, since, &mut findings, |log| {
        read_session(scan, request, log)
    });
    findings
}

fn read_session(
    scan: &Scan,
    request: &Request,
    log: &Path,
) -> Result<Option<SessionReport>, Fault> {
    let folder = log.parent().ok_or(Fault::Absent)?;
    let workspace = workspace::read(&folder.join(WORKSPACE_FILE))?;
    let session = Session {
        id: text::last_part(folder),
        name: workspace.name,
        cwd: workspace.cwd,
        started_at: workspace.created_at,
        local: Local {
            branch: workspace.branch,
            ..Local::default()
        },
        ..Session::default()
    };
    let report = ended::report(&SPEC, request, session, scan.log(log, &events::FORMAT))?;
    Ok(report.map(|report| SessionReport {
        resume: spec::resume(scan.context, folder),
        ..report
    }))
}
