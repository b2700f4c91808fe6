//! pi's sessions by their files.

use jiff::Timestamp;

use super::spec::{self, SESSIONS_VARIABLE, SPEC};
use super::transcript::SessionFile;
use crate::discover::{Findings, Request, Scan, ended};
use crate::session::Session;
use crate::transcript::first_row;

pub fn read(scan: &Scan, request: &Request, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let context = scan.context;
    let Some(home) = spec::settings_home(context) else {
        return findings;
    };
    let mut folders = ended::folders(&home.join("sessions"), 1, &mut findings);
    folders.retain(|_| context.var(SESSIONS_VARIABLE).is_none());
    folders.extend(spec::flat_directory(context));
    ended::read_logs(
        &SPEC,
        &folders,
        ended::is_jsonl,
        since,
        &mut findings,
        |log| {
            let header = first_row(log, |row| {
                let id = row
                    .get("id")
                    .text()
                    .filter(|_| row.get("type").is("session"))?;
                Some((id, row.get("cwd").path(), row.get("timestamp").time()))
            })?;
            let Some((id, cwd, started_at)) = header else {
                return Ok(None);
            };
            let header = Session {
                id: Some(id),
                cwd,
                started_at,
                ..Session::default()
            };
            ended::report(&SPEC, request, header, SessionFile::new(scan, log))
        },
    );
    findings.resumed_by(spec::resume(context))
}
