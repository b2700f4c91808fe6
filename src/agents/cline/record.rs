//! Reads the record of each Cline session.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::spec::SPEC;
use crate::discover::{Findings, Scan, SessionReport, ended};
use crate::input::file::{self, MIB};
use crate::input::{Fault, json};
use crate::os::context::Context;
use crate::session::{Local, Session};

fn sessions_directory(context: &Context) -> Option<PathBuf> {
    let data = || {
        context
            .path_var("CLINE_DATA_DIR")
            .or_else(|| Some(context.location("CLINE_DIR", ".cline")?.join("data")))
    };
    context
        .path_var("CLINE_SESSION_DATA_DIR")
        .or_else(|| Some(data()?.join("sessions")))
}

pub fn read_records(
    scan: &Scan,
    since: Timestamp,
    read: impl Fn(&Path) -> Result<Option<SessionReport>, Fault> + Sync,
) -> Findings {
    let mut findings = Findings::default();
    let folders = sessions_directory(scan.context)
        .map(|root| ended::folders(&root, 1, &mut findings))
        .unwrap_or_default();
    let is_record = |name: &str| {
        name.strip_suffix(".json")
            .is_some_and(|stem| !stem.contains('.'))
    };
    ended::read_logs(&SPEC, &folders, is_record, since, &mut findings, read);
    findings
}

/// Its pid is that of the process which first had the session.
pub fn header(record: &Path) -> Result<Session, Fault> {
    let contents = file::read(record, MIB)?;
    let fields = json::object(&contents.text)?;
    let metadata = fields.get("metadata").object();
    Ok(Session {
        id: fields.get("session_id").text(),
        name: metadata.get("title").text(),
        cwd: fields.get("cwd").path(),
        version: metadata
            .get("sessionHistoryOrigin")
            .object()
            .get("version")
            .text(),
        started_at: fields.get("started_at").time(),
        updated_at: contents.modified,
        reported_status: fields.get("status").text(),
        local: Local {
            client: fields.get("pid").pid(),
            branch: metadata.get("git").object().get("branch").text(),
            ..Local::default()
        },
        ..Session::default()
    })
}
