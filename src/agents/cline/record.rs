//! Reads the records of Cline's sessions.

use std::path::Path;

use jiff::Timestamp;

use super::spec::{self, SPEC};
use crate::discover::{Findings, Scan, SessionReport, ended};
use crate::input::file::{self, MIB};
use crate::input::{Fault, json};
use crate::session::{LocalFacts, Session};

/// Reads each record that was written at or after `since`, and has `make_report` turn its path and
/// its contents into a report.
pub fn read_recent(
    scan: &Scan,
    since: Timestamp,
    make_report: impl Fn(&Path, Session) -> Result<Option<SessionReport>, Fault> + Sync,
) -> Findings {
    let mut findings = Findings::default();
    let folders = match spec::sessions_directory(scan.context) {
        Some(directory) => ended::folders_at_depth(&directory, 1, &mut findings),
        None => Vec::new(),
    };
    ended::read_logs(&SPEC, &folders, is_record, since, &mut findings, |path| {
        make_report(path, read(path)?)
    });
    findings
}

/// `<id>.json` is a record, and `<id>.messages.json` is not.
fn is_record(name: &str) -> bool {
    name.strip_suffix(".json")
        .is_some_and(|stem| !stem.contains('.'))
}

fn read(path: &Path) -> Result<Session, Fault> {
    let contents = file::read(path, MIB)?;
    let fields = json::object(&contents.text)?;
    let metadata = fields.get("metadata").object();
    let origin = metadata.get("sessionHistoryOrigin").object();
    Ok(Session {
        id: fields.get("session_id").text(),
        name: metadata.get("title").text(),
        cwd: fields.get("cwd").path(),
        version: origin.get("version").text(),
        started_at: fields.get("started_at").time(),
        updated_at: contents.modified,
        reported_status: fields.get("status").text(),
        local: LocalFacts {
            // The pid is that of the process which first had the session.
            client: fields.get("pid").pid(),
            branch: metadata.get("git").object().get("branch").text(),
            ..LocalFacts::default()
        },
        ..Session::default()
    })
}
