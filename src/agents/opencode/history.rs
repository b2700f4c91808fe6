//! opencode's sessions by its databases. Each release channel has one of its own.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::database::{self, Database};
use super::spec::Flavor;
use super::transcript::StoredSession;
use super::v2;
use super::window::Windows;
use crate::discover::unrecognised::Unrecognised;
use crate::discover::{Findings, Request, Scan, SessionReport, ended};
use crate::input::{Fault, file};
use crate::session::Session;

const RECENT: &str = "
    SELECT id, directory, version, time_created, time_updated
    FROM session WHERE time_updated >= ? AND parent_id IS NULL";

pub fn read(flavor: &Flavor, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let Some(home) = (flavor.spec.home)(scan.context) else {
        return findings;
    };
    let paths = match scan.context.var(flavor.database_variable) {
        Some(chosen) => vec![home.join(chosen)],
        None => {
            let is_database =
                |name: &str| name.starts_with(flavor.spec.name) && name.ends_with(".db");
            findings
                .or_warn(&home, file::children(&home, is_database))
                .unwrap_or_default()
        }
    };
    for path in paths {
        match read_database(flavor, scan, request, since, &path, &mut findings) {
            Err(Fault::Unrecognised) => findings.unrecognised.push(Unrecognised {
                agent: flavor.spec.name,
                path,
                version: None,
            }),
            outcome => _ = findings.or_warn(&path, outcome),
        }
    }
    findings
}

fn read_database(
    flavor: &Flavor,
    scan: &Scan,
    request: &Request,
    since: Timestamp,
    path: &Path,
    findings: &mut Findings,
) -> Result<(), Fault> {
    let database = Arc::new(Database::new(path));
    let (windows, resume) = (
        Windows::new(flavor.spec.name, scan),
        flavor.resume(scan.context, path),
    );
    let mut add = |report| {
        let report: Option<SessionReport> = findings.or_warn(path, report).flatten();
        findings.reports.extend(report.map(|report| SessionReport {
            resume: resume.clone(),
            ..report
        }));
    };
    let newer = v2::headers(&database, since, &[])?;
    let older: Vec<Session> = match database.query(|connection| {
        connection
            .prepare(RECENT)?
            .query_map([since.as_millisecond()], |row| Ok(database::header(row)))?
            .collect()
    }) {
        Err(Fault::Unrecognised) if newer.is_some() => Vec::new(),
        headers => headers?,
    };
    for header in newer.unwrap_or_default() {
        let transcript = v2::StoredSession::new(Arc::clone(&database), &header, windows.clone());
        add(ended::report(&flavor.spec, request, header, transcript));
    }
    for header in older {
        let id = header.id.clone().unwrap_or_default();
        let transcript = StoredSession {
            database: Arc::clone(&database),
            id,
            windows: windows.clone(),
            cwd: header.cwd.clone(),
        };
        add(ended::report(&flavor.spec, request, header, transcript));
    }
    Ok(())
}
