//! Copilot's sessions by their folders.

use std::path::Path;

use jiff::Timestamp;

use super::events;
use super::spec::{self, EVENTS, SESSIONS, SPEC};
use super::workspace::{self, Workspace};
use crate::base::text;
use crate::discover::{Findings, Request, Scan, SessionReport, ended};
use crate::input::Fault;
use crate::session::Local;
use crate::session::Session;

pub fn read(scan: &Scan, request: &Request, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let Some(home) = (SPEC.home)(scan.context) else {
        return findings;
    };
    let folders = ended::folders(&home.join(SESSIONS), 1, &mut findings);
    let read = |log: &Path| {
        let folder = log.parent().ok_or(Fault::Absent)?;
        let Workspace {
            cwd,
            name,
            branch,
            created,
        } = workspace::read(&folder.join(workspace::FILE))?;
        let header = Session {
            id: text::last_part(folder),
            name,
            cwd,
            started_at: created,
            local: Local {
                branch,
                ..Local::default()
            },
            ..Session::default()
        };
        let report = ended::report(&SPEC, request, header, scan.log(log, &events::FORMAT))?;
        Ok(report.map(|report| SessionReport {
            resume: spec::resume(scan.context, folder),
            ..report
        }))
    };
    ended::read_logs(
        &SPEC,
        &folders,
        |name| name == EVENTS,
        since,
        &mut findings,
        read,
    );
    findings
}
