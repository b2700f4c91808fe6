//! The steps that are shared by the readers that find their sessions in the process table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::evidence;
use super::findings::Findings;
use super::recognition::{AgentArguments, Purpose};
use super::report::SessionReport;
use super::request::ReadRequest;
use super::scan::Scan;
use super::spec::AgentSpec;
use crate::input::Fault;
use crate::session::Source;

/// Calls `find_reports` with the agent's home directory, if that exists, and lists it as a source.
/// So an agent that is not installed costs no search of the process table.
pub fn read_if_installed(
    spec: &AgentSpec,
    scan: &Scan,
    find_reports: impl FnOnce(&Path, &mut Findings) -> Vec<SessionReport>,
) -> Findings {
    let mut findings = Findings::default();
    let home = (spec.home)(scan.context);
    let reports = require_directory(home.as_deref()).map(|home| find_reports(home, &mut findings));
    let mut source = Source::new(spec.name, home.as_deref(), spec.statuses);
    if spec.statuses.is_empty() {
        source.note = Some("known by its process alone, which gives no id or status".to_owned());
    }
    findings.add_source_with_reports(source, reports);
    findings
}

fn require_directory(path: Option<&Path>) -> Result<&Path, Fault> {
    let path = path.ok_or(Fault::Absent)?;
    if std::fs::metadata(path)?.is_dir() {
        Ok(path)
    } else {
        Err(Fault::Shape("not a directory"))
    }
}

/// A report for each of an agent's processes that is a session, with the process's arguments.
/// The agent's servers are added to the daemons in `findings`.
pub fn find_sessions<'a>(
    spec: &AgentSpec,
    scan: &'a Scan,
    request: &ReadRequest,
    findings: &mut Findings,
) -> Vec<(SessionReport, AgentArguments<'a>)> {
    let mut sessions = Vec::new();
    for found in scan.processes(spec, request) {
        match found.purpose {
            Purpose::Session => {
                let report = SessionReport::from_process(spec.name, found.pid, found.process);
                sessions.push((report, found.arguments));
            }
            Purpose::Server => findings.daemons.push((found.pid, spec.name)),
        }
    }
    sessions
}

/// Groups sessions by directory, since only those that share one can be confused.
pub fn group_by_directory<'a>(
    reports: impl IntoIterator<Item = &'a mut SessionReport>,
) -> BTreeMap<PathBuf, Vec<&'a mut SessionReport>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for report in reports {
        let directory = report.cwd.clone().unwrap_or_default();
        groups.entry(directory).or_default().push(report);
    }
    groups
}

/// The earliest date of a log that one of these processes has written to.
pub fn earliest_write(reports: &[&mut SessionReport]) -> Timestamp {
    let starts = reports.iter().filter_map(|report| report.started_at);
    evidence::earliest_write(starts.min().unwrap_or_default())
}
