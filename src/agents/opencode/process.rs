//! Finds opencode's processes, and the log and database that each one uses.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::log;
use super::spec::SESSION_ID_PREFIX;
use crate::base::text;
use crate::discover::clients::DaemonClient;
use crate::discover::recognition::{AgentArguments, AgentProcess, Purpose};
use crate::discover::{AgentSpec, Findings, ReadRequest, Scan, SessionReport};
use crate::os::{self, OpenFile};
use crate::session::Hosting;

/// The shared log, within the data directory.
const LOG: &str = "log/opencode.log";

/// opencode's running processes.
#[derive(Default)]
pub struct OpencodeProcesses {
    pub writers_by_log: BTreeMap<PathBuf, Vec<LogWriter>>,
    /// The terminals of OpenCode 2, whose sessions run in its service.
    pub clients: Vec<DaemonClient>,
}

/// A process that runs sessions itself, and writes their events to the log.
#[derive(Clone)]
pub struct LogWriter {
    pub report: SessionReport,
    pub database: Option<PathBuf>,
    /// The runs that last wrote through the process's descriptors of the log.
    pub run_ids: Vec<String>,
    /// The session that the command line names.
    pub resumed_id: Option<String>,
    /// Whether this is the server that the terminals of OpenCode 2 share.
    pub is_service: bool,
}

impl LogWriter {
    pub fn is_server(&self) -> bool {
        self.report.local.hosting == Hosting::Daemon
    }
}

pub fn find_all(
    spec: &AgentSpec,
    scan: &Scan,
    request: &ReadRequest,
    home: &Path,
    findings: &mut Findings,
) -> OpencodeProcesses {
    let running = scan.processes(spec, request);
    let service_logs = find_service_logs(&running);
    let mut processes = OpencodeProcesses::default();
    for found in running {
        let mut report = SessionReport::from_process(spec.name, found.pid, found.process);
        if found.purpose == Purpose::Server {
            findings.daemons.push((found.pid, spec.name));
            report = report.in_daemon();
        }
        let resumed_id = resumed_id(&found.arguments);
        let open_files = os::open_files(found.pid);
        if found.purpose == Purpose::Session && is_client(&open_files, &service_logs) {
            processes.clients.push(DaemonClient { report, resumed_id });
            continue;
        }
        // A process that has another data directory shows it by the files that it has open.
        let log = find_log(&open_files).unwrap_or_else(|| home.join(LOG));
        report.record = Some(log.clone());
        let writer = LogWriter {
            report,
            database: find_database(spec.name, &log, &open_files),
            run_ids: find_run_ids(&found, &log, &open_files),
            resumed_id,
            is_service: is_service(&found),
        };
        let writers = processes.writers_by_log.entry(log).or_default();
        writers.push(writer);
    }
    processes
}

fn is_service(found: &AgentProcess<'_>) -> bool {
    found.arguments.has_option(&["--service"])
}

fn find_service_logs(running: &[AgentProcess<'_>]) -> Vec<PathBuf> {
    running
        .iter()
        .filter(|found| is_service(found))
        .filter_map(|found| find_log(&os::open_files(found.pid)))
        .collect()
}

/// A terminal of OpenCode 2 shares its log with a service, and leaves the database to that.
fn is_client(open_files: &[OpenFile], service_logs: &[PathBuf]) -> bool {
    let is_database = |file: &OpenFile| file.path.extension() == Some("db".as_ref());
    let shares_log = find_log(open_files).is_some_and(|log| service_logs.contains(&log));
    shares_log && !open_files.iter().any(is_database)
}

fn find_log(open_files: &[OpenFile]) -> Option<PathBuf> {
    let log = open_files.iter().find(|file| file.path.ends_with(LOG))?;
    Some(log.path.clone())
}

/// A descriptor of the log stands at the end of the last line that was written through it.
fn find_run_ids(found: &AgentProcess<'_>, log: &Path, open_files: &[OpenFile]) -> Vec<String> {
    open_files
        .iter()
        .filter(|file| file.path.ends_with(LOG))
        .filter_map(|file| os::offset(found.pid, file))
        .filter_map(|offset| log::run_id_ending_at(log, offset))
        .collect()
}

/// Prefers the database that is open, since a variable or a release channel can change its name.
fn find_database(agent: &str, log: &Path, open_files: &[OpenFile]) -> Option<PathBuf> {
    let data_directory = log.parent()?.parent()?;
    let open_databases: Vec<_> = open_files
        .iter()
        .filter_map(|file| file.path.to_str()?.strip_suffix("-shm"))
        .collect();
    match open_databases[..] {
        [only] => Some(PathBuf::from(only)),
        _ => Some(data_directory.join(format!("{agent}.db"))),
    }
}

fn resumed_id(arguments: &AgentArguments<'_>) -> Option<String> {
    let id = arguments.option_value(&["-s", "--session"])?;
    // A fork gets an id of its own.
    if !id.starts_with(SESSION_ID_PREFIX) || arguments.has_option(&["--fork", "--cloud-fork"]) {
        return None;
    }
    text::clean(id)
}
