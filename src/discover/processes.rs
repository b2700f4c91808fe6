//! For the readers of agents that keep no registry, and are found in the process table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::evidence::START_TOLERANCE;
use super::findings::Findings;
use super::recognition::{AgentProcess, Arguments, Purpose};
use super::report::SessionReport;
use super::request::Request;
use super::scan::Scan;
use super::spec::AgentSpec;
use crate::input::Fault;
use crate::session::Source;

/// The findings of an agent, whose `reports` are made of its home directory. Without that, no process is looked for.
pub fn if_installed(
    spec: &AgentSpec,
    scan: &Scan,
    reports: impl FnOnce(&Path, &mut Findings) -> Vec<SessionReport>,
) -> Findings {
    let (mut findings, home) = (Findings::default(), (spec.home)(scan.context));
    let reports = data_directory(home.as_deref()).map(|home| reports(home, &mut findings));
    let mut source = Source::new(spec.name, home.as_deref(), spec.statuses);
    if spec.statuses.is_empty() {
        source.note = Some("known by its process alone, which gives no id or status".to_owned());
    }
    findings.add(source, reports);
    findings
}

/// A report for each of an agent's processes that is a session. Its servers are noted as such.
pub fn sessions<'a>(
    spec: &AgentSpec,
    scan: &'a Scan,
    request: &Request,
    findings: &mut Findings,
) -> Vec<(SessionReport, Arguments<'a>)> {
    let mut sessions = Vec::new();
    for AgentProcess {
        pid,
        process,
        purpose,
        arguments,
    } in scan.processes(spec, request)
    {
        match purpose {
            Purpose::Session => sessions.push((
                SessionReport::of_process(spec.name, pid, process),
                arguments,
            )),
            Purpose::Server => findings.daemons.push((pid, spec.name)),
        }
    }
    sessions
}

/// Groups sessions by directory, since only those that share one can be confused.
pub fn by_directory<'a>(
    reports: impl IntoIterator<Item = &'a mut SessionReport>,
) -> BTreeMap<PathBuf, Vec<&'a mut SessionReport>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for report in reports {
        groups
            .entry(report.cwd.clone().unwrap_or_default())
            .or_default()
            .push(report);
    }
    groups
}

/// The earliest start among these processes.
pub fn earliest(reports: &[&mut SessionReport]) -> Timestamp {
    let earliest = reports
        .iter()
        .filter_map(|report| report.started_at)
        .min()
        .unwrap_or_default();
    earliest.checked_sub(START_TOLERANCE).unwrap_or(earliest)
}

fn data_directory(path: Option<&Path>) -> Result<&Path, Fault> {
    let path = path.ok_or(Fault::Absent)?;
    if std::fs::metadata(path)?.is_dir() {
        Ok(path)
    } else {
        Err(Fault::Shape("not a directory"))
    }
}
