//! opencode's sessions by its database.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use rusqlite::Row;

use super::database::Database;
use super::spec::Flavor;
use super::transcript::StoredSession;
use super::window::Windows;
use crate::base::{text, time};
use crate::discover::{Findings, Request, Scan, SessionReport, ended};
use crate::session::Session;

const RECENT: &str = "
    SELECT id, directory, version, time_created, time_updated
    FROM session WHERE time_updated >= ? AND parent_id IS NULL";

pub fn read(flavor: &Flavor, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let Some(home) = (flavor.spec.home)(scan.context) else { return findings };
    let usual = format!("{}.db", flavor.spec.name);
    let path = home.join(scan.context.var(flavor.database_variable).unwrap_or(usual.as_ref()));
    let database = Arc::new(Database::new(&path));
    let headers = database.query(|connection| {
        connection.prepare(RECENT)?.query_map([since.as_millisecond()], |row| Ok(header(row)))?.collect()
    });
    let headers: Vec<Session> = findings.or_warn(&path, headers).unwrap_or_default();
    let (windows, resume) = (Windows::new(flavor.spec.name, scan), flavor.resume(scan.context, &path));
    for header in headers {
        let Some(id) = header.id.clone() else { continue };
        let transcript = StoredSession {
            database: Arc::clone(&database),
            id,
            windows: windows.clone(),
            cwd: header.cwd.clone(),
        };
        let report =
            findings.or_warn(&path, ended::report(&flavor.spec, request, header, transcript)).flatten();
        findings.reports.extend(report.map(|report| SessionReport { resume: resume.clone(), ..report }));
    }
    findings
}

fn header(row: &Row) -> Session {
    let words = |column: usize| row.get_ref(column).ok()?.as_str().ok();
    let time = |column: usize| time::from_millis(row.get(column).ok()?);
    Session {
        id: words(0).and_then(text::clean),
        cwd: words(1).map(PathBuf::from),
        version: words(2).and_then(text::clean),
        started_at: time(3),
        updated_at: time(4),
        ..Session::default()
    }
}
