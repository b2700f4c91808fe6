//! Finds opencode's running sessions, by joining its processes to the runs in their logs.

use std::collections::{HashMap, HashSet};
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::database::DatabaseCache;
use super::describe::SessionDescriber;
use super::log::Runs;
use super::process::{self, LogWriter, OpencodeProcesses};
use super::spec::Flavor;
use super::{identify, server};
use crate::base::parallel::lock;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, clients};
use crate::session::Key;

/// Keeps the logs and databases that are in use from one listing to the next.
#[derive(Default)]
pub struct SessionFinder {
    logs: Mutex<HashMap<PathBuf, FollowedLog>>,
    databases: DatabaseCache,
}

impl SessionFinder {
    pub fn find(
        &self,
        flavor: &Flavor,
        scan: &Scan,
        request: &ReadRequest,
        home: &Path,
        findings: &mut Findings,
    ) -> Vec<SessionReport> {
        let mut processes = process::find_all(&flavor.spec, scan, request, home, findings);
        self.forget_unused_files(&processes);
        let describer = SessionDescriber {
            flavor,
            scan,
            request,
            databases: &self.databases,
        };
        let mut logs = lock(&self.logs);
        let mut reports = Vec::new();
        let mut served_reports = Vec::new();
        for (path, writers) in processes.writers_by_log {
            let log = logs.entry(path.clone()).or_default();
            log.update(&path, &writers, findings);

            let (servers, mut terminals): (Vec<_>, Vec<_>) =
                writers.into_iter().partition(LogWriter::is_server);
            for server in &servers {
                let clients = &mut processes.clients;
                let mut served = server::sessions(&describer, server, &log.runs, clients, findings);
                if server.is_service {
                    served = clients::match_with_sessions(mem::take(clients), served);
                }
                served_reports.extend(served);
            }
            for (terminal, run) in identify::pair_with_runs(&log.runs, &mut terminals) {
                describer.describe(terminal, run, findings);
            }
            reports.extend(terminals.into_iter().map(|terminal| terminal.report));
            if let Some(directory) = path.parent() {
                findings.watched_directories.push(directory.to_owned());
            }
        }
        reports.extend(served_reports);
        reports
    }

    fn forget_unused_files(&self, processes: &OpencodeProcesses) {
        let by_log = &processes.writers_by_log;
        lock(&self.logs).retain(|path, _| by_log.contains_key(path));

        let writers = by_log.values().flatten();
        let in_use = writers.filter_map(|writer| writer.database.as_deref());
        self.databases.keep_only(&in_use.collect());
    }
}

#[derive(Default)]
struct FollowedLog {
    runs: Runs,
    /// The processes that wrote to the log at the last listing.
    known_writers: HashSet<WriterIdentity>,
}

impl FollowedLog {
    fn update(&mut self, path: &Path, writers: &[LogWriter], findings: &mut Findings) {
        let earliest_start = writers
            .iter()
            .filter_map(|writer| writer.report.started_at)
            .min();
        let earliest_new_start = writers
            .iter()
            .filter(|writer| !self.known_writers.contains(&WriterIdentity::new(writer)))
            .filter_map(|writer| writer.report.started_at)
            .min();
        let since = earliest_start.unwrap_or_default();
        findings.or_warn(path, self.runs.update(path, since, earliest_new_start));
        self.known_writers = writers.iter().map(WriterIdentity::new).collect();
        identify::forget_other_runs(&mut self.runs, writers);
    }
}

/// A process counts as new when its descriptors lead to other runs than before.
#[derive(PartialEq, Eq, Hash)]
struct WriterIdentity {
    key: Key,
    run_ids: Vec<String>,
}

impl WriterIdentity {
    fn new(writer: &LogWriter) -> Self {
        Self {
            key: writer.report.key,
            run_ids: writer.run_ids.clone(),
        }
    }
}
