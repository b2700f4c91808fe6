//! Finds pi's past sessions by their files.

use std::path::Path;

use jiff::Timestamp;

use super::spec::{self, SESSIONS_FOLDER, SESSIONS_VARIABLE, SPEC};
use super::transcript::{self, PiTranscript};
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, ended};
use crate::input::Fault;
use crate::session::Session;

pub fn read(scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let Some(home) = spec::settings_home(scan.context) else {
        return findings;
    };
    // The variable's directory replaces the usual folders. A setting's directory adds to them.
    let mut folders = match scan.context.var(SESSIONS_VARIABLE) {
        Some(_) => Vec::new(),
        None => ended::folders_at_depth(&home.join(SESSIONS_FOLDER), 1, &mut findings),
    };
    folders.extend(spec::flat_directory(scan.context));
    let read = |path: &Path| read_session(scan, request, path);
    ended::read_logs(&SPEC, &folders, ended::is_jsonl, since, &mut findings, read);
    findings.with_resume(spec::resume(scan.context))
}

fn read_session(
    scan: &Scan,
    request: &ReadRequest,
    path: &Path,
) -> Result<Option<SessionReport>, Fault> {
    let Some(header) = transcript::read_header(path)? else {
        return Ok(None);
    };
    let session = Session {
        id: Some(header.id),
        cwd: header.cwd,
        started_at: header.began,
        ..Session::default()
    };
    ended::build_report(&SPEC, request, session, PiTranscript::new(scan, path))
}
