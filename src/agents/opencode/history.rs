//! Finds opencode's ended sessions in its databases. Each release channel has one of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::database::OpencodeDatabase;
use super::spec::Flavor;
use super::v1::{self, V1Transcript};
use super::v2::{self, V2Transcript};
use super::window::ContextWindows;
use crate::discover::unrecognised::UnrecognisedLog;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, ended};
use crate::input::{Fault, file};
use crate::session::Lookups;

pub fn read(flavor: &Flavor, scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    for path in find_databases(flavor, scan, &mut findings) {
        match read_database(flavor, scan, request, since, &path, &mut findings) {
            Ok(()) => {}
            Err(Fault::Unrecognised) => findings.unrecognised.push(UnrecognisedLog {
                agent: flavor.spec.name,
                path,
                version: None,
            }),
            Err(fault) => findings.warnings.extend(fault.warning(&path)),
        }
    }
    findings
}

fn find_databases(flavor: &Flavor, scan: &Scan, findings: &mut Findings) -> Vec<PathBuf> {
    let Some(home) = (flavor.spec.home)(scan.context) else {
        return Vec::new();
    };
    if let Some(chosen) = scan.context.var(flavor.database_variable) {
        return vec![home.join(chosen)];
    }
    let is_database = |name: &str| name.starts_with(flavor.spec.name) && name.ends_with(".db");
    let paths = file::children(&home, is_database);
    findings.or_warn(&home, paths).unwrap_or_default()
}

/// Adds the sessions in one database, which may have the tables of either version or of both.
fn read_database(
    flavor: &Flavor,
    scan: &Scan,
    request: &ReadRequest,
    since: Timestamp,
    path: &Path,
    findings: &mut Findings,
) -> Result<(), Fault> {
    let database = Arc::new(OpencodeDatabase::new(path));
    let v2_headers = v2::read_headers(&database, since, &[])?;
    let with_orphans = request.lookups.contains(Lookups::EVERY_LOG);
    let v1_headers = match v1::read_headers(&database, since, with_orphans) {
        Ok(headers) => headers,
        Err(Fault::Unrecognised) if v2_headers.is_some() => Vec::new(),
        Err(fault) => return Err(fault),
    };

    let windows = ContextWindows::new(flavor.spec.name, scan);
    let resume = flavor.resume(scan.context, path);
    let mut add_report = |outcome: Result<Option<SessionReport>, Fault>| {
        if let Some(mut report) = findings.or_warn(path, outcome).flatten() {
            report.resume = resume.clone();
            findings.reports.push(report);
        }
    };
    for header in v2_headers.unwrap_or_default() {
        let transcript = V2Transcript::new(Arc::clone(&database), &header, windows.clone());
        add_report(ended::build_report(
            &flavor.spec,
            request,
            header,
            transcript,
        ));
    }
    for header in v1_headers {
        let transcript = V1Transcript {
            database: Arc::clone(&database),
            id: header.id.clone().unwrap_or_default(),
            windows: windows.clone(),
            cwd: header.cwd.clone(),
        };
        add_report(ended::build_report(
            &flavor.spec,
            request,
            header,
            transcript,
        ));
    }
    Ok(())
}
