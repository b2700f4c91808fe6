//! opencode, whose processes all write to one log, each under a run id of its own, and to one database.

mod approval;
mod database;
mod history;
mod hook;
pub mod log;
mod message;
mod run;
mod spec;
mod transcript;
mod v2;
mod window;

use std::collections::BTreeSet;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use database::Database;
use jiff::{SignedDuration, Timestamp};
use log::Runs;
use run::Run;

use self::hook::OpencodeHook;
use self::spec::Flavor;
use self::transcript::StoredSession;
use self::window::Windows;
use super::Agent;
use crate::base::parallel::lock;
use crate::base::text;
use crate::base::time;
use crate::discover::clients::{self, Client, LINGER};
use crate::discover::pairing::{self, Pairing};
use crate::discover::recognition::Arguments;
use crate::discover::recognition::{AgentProcess, Purpose};
use crate::discover::status;
use crate::discover::waiting::Screen;
use crate::discover::{AgentSpec, Findings, Request, Scan, SessionReport, processes, waiting};
use crate::hook::HookProtocol;
use crate::os::{self, OpenFile};
use crate::session::Hosting;
use crate::session::{Fields, Inferred, Key, Status};
use crate::transcript::Transcript;

const LOG: &str = "log/opencode.log";
/// How long after its process a run may begin. Under load it takes about 13 s.
const STARTUP: SignedDuration = SignedDuration::from_secs(40);

pub struct Opencode {
    flavor: &'static Flavor,
    hook: &'static OpencodeHook,
    /// The runs in each log, and the processes that were found to write to it.
    logs: Mutex<HashMap<PathBuf, (Runs, HashSet<Signature>)>>,
    databases: Mutex<HashMap<PathBuf, Arc<Database>>>,
}

impl Agent for Opencode {
    fn spec(&self) -> &'static AgentSpec {
        &self.flavor.spec
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(self.hook)
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        processes::if_installed(self.spec(), scan, |home, findings| {
            self.reports(scan, request, home, findings)
        })
    }

    fn ended(&self, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
        history::read(self.flavor, scan, request, since)
    }
}

/// A process, and the runs that last wrote through its descriptors of the log.
#[derive(Clone)]
struct Writer {
    report: SessionReport,
    database: Option<PathBuf>,
    runs: Vec<String>,
    /// The session that it was told to open.
    resumed: Option<String>,
    /// It is the server that version 2's terminals share.
    is_service: bool,
}

/// A process's key, and the runs that its descriptors lead to.
type Signature = (Key, Vec<String>);

impl Writer {
    fn signature(&self) -> Signature {
        (self.report.key, self.runs.clone())
    }
}

impl Opencode {
    pub fn original() -> Self {
        Self {
            flavor: &spec::OPENCODE,
            hook: &hook::OPENCODE,
            logs: Mutex::default(),
            databases: Mutex::default(),
        }
    }

    pub fn kilo() -> Self {
        Self {
            flavor: &spec::KILO,
            hook: &hook::KILO,
            ..Self::original()
        }
    }

    fn reports(
        &self,
        scan: &Scan,
        request: &Request,
        home: &Path,
        findings: &mut Findings,
    ) -> Vec<SessionReport> {
        let mut by_log: BTreeMap<PathBuf, Vec<Writer>> = BTreeMap::new();
        let running = scan.processes(self.spec(), request);
        let log_of = |open: &[OpenFile]| {
            open.iter()
                .find(|file| file.path.ends_with(LOG))
                .map(|file| file.path.clone())
        };
        let services = running
            .iter()
            .filter(|found| found.arguments.has(&["--service"]));
        let services: Vec<_> = services
            .filter_map(|found| log_of(&os::open_files(found.pid)))
            .collect();
        let mut clients = Vec::new();
        for AgentProcess {
            pid,
            process,
            purpose,
            arguments,
        } in running
        {
            let mut report = SessionReport::of_process(self.spec().name, pid, process);
            if purpose == Purpose::Server {
                findings.daemons.push((pid, self.spec().name));
                report = report.in_daemon();
            }
            // A process that has another data directory shows it by the files that it has open.
            let open = os::open_files(pid);
            // Version 2's terminals leave the database to its service.
            if log_of(&open).is_some_and(|log| services.contains(&log))
                && purpose == Purpose::Session
                && open.iter().all(|file| {
                    file.path
                        .extension()
                        .is_none_or(|extension| extension != "db")
                })
            {
                clients.push(Client {
                    report,
                    resumed: resumed(&arguments),
                });
                continue;
            }
            let logs = || open.iter().filter(|file| file.path.ends_with(LOG));
            let path = log_of(&open).unwrap_or_else(|| home.join(LOG));
            let runs = logs()
                .filter_map(|file| log::run_ending_at(&path, os::offset(pid, file)?))
                .collect();
            report.record = Some(path.clone());
            let database = database_path(self.spec().name, &path, &open);
            by_log.entry(path).or_default().push(Writer {
                report,
                database,
                runs,
                resumed: resumed(&arguments),
                is_service: arguments.has(&["--service"]),
            });
        }
        let mut logs = lock(&self.logs);
        logs.retain(|path, _| by_log.contains_key(path));
        let in_use: HashSet<_> = by_log
            .values()
            .flatten()
            .filter_map(|writer| writer.database.clone())
            .collect();
        lock(&self.databases).retain(|path, _| in_use.contains(path));
        let mut reports = Vec::new();
        for (path, writers) in &mut by_log {
            let earliest = writers
                .iter()
                .filter_map(|writer| writer.report.started_at)
                .min()
                .unwrap_or_default();
            let (runs, known) = logs.entry(path.clone()).or_default();
            let newcomers = writers
                .iter()
                .filter(|writer| !known.contains(&writer.signature()));
            let read = runs.update(
                path,
                earliest,
                newcomers
                    .filter_map(|writer| writer.report.started_at)
                    .min(),
            );
            findings.or_warn(path, read);
            *known = writers.iter().map(Writer::signature).collect();
            forget_others(runs, writers);
            for server in writers
                .extract_if(.., |writer| writer.report.local.hosting == Hosting::Daemon)
                .collect::<Vec<_>>()
            {
                let served = self.served(scan, request, &server, runs, &clients, findings);
                reports.extend(if server.is_service {
                    clients::seat(std::mem::take(&mut clients), served)
                } else {
                    served
                });
            }
            for (writer, run) in identify(runs, writers) {
                self.describe(scan, request, run, writer, findings);
            }
            findings
                .directories
                .extend(path.parent().map(PathBuf::from));
        }
        by_log
            .into_values()
            .flatten()
            .map(|writer| writer.report)
            .chain(reports)
            .collect()
    }

    /// The sessions that a server is at work on, or was a short while ago.
    fn served(
        &self,
        scan: &Scan,
        request: &Request,
        server: &Writer,
        runs: &Runs,
        clients: &[Client],
        findings: &mut Findings,
    ) -> Vec<SessionReport> {
        let (lingered, mut reports) = (time::before(scan.now, LINGER), Vec::new());
        let own: BTreeSet<_> = server.runs.iter().collect();
        for (id, run) in own
            .into_iter()
            .filter_map(|run| runs.by_id.get(run))
            .flat_map(|run| &run.served)
        {
            if run.is_at_work() || run.summary().ended >= Some(lingered) {
                let mut writer = server.clone();
                writer.report.identify(id.clone());
                self.describe(scan, request, run, &mut writer, findings);
                reports.push(writer.report);
            }
        }
        // Version 2 logs no turns.
        if let Some(path) = server.database.as_ref().filter(|_| reports.is_empty()) {
            let since = if server.is_service {
                server.report.started_at
            } else {
                server.report.started_at.max(Some(lingered))
            };
            let resumed: Vec<_> = clients
                .iter()
                .filter_map(|client| client.resumed.as_deref())
                .collect();
            let headers = findings.or_warn(
                path,
                v2::headers(&self.database(path), since.unwrap_or_default(), &resumed),
            );
            let sessions: Vec<_> = (headers.flatten().unwrap_or_default().into_iter())
                .map(|header| {
                    (
                        v2::StoredSession::new(
                            self.database(path),
                            &header,
                            Windows::new(self.spec().name, scan),
                        ),
                        header,
                    )
                })
                .collect();
            // The sessions share a process, so one's command must not be taken for another's.
            let turns: Vec<_> = sessions
                .iter()
                .filter_map(|(transcript, _)| transcript.summary(Fields::TURN).ok())
                .collect();
            let calls: Vec<_> = turns.iter().flat_map(|turn| &turn.pending).collect();
            for (transcript, header) in sessions {
                let mut report = SessionReport {
                    resume: self.flavor.resume(scan.context, path),
                    ..server.report.clone()
                };
                report.identify(header.id.clone().unwrap_or_default());
                status::follow_among(
                    scan,
                    request,
                    &mut report,
                    transcript,
                    (Screen::Unhelpful, &calls),
                    findings,
                );
                (report.cwd, report.version, report.started_at) =
                    (header.cwd, header.version, header.started_at);
                reports.push(report);
            }
        }
        reports
    }

    fn database(&self, path: &Path) -> Arc<Database> {
        Arc::clone(
            lock(&self.databases)
                .entry(path.to_owned())
                .or_insert_with(|| Database::new(path).into()),
        )
    }

    fn describe(
        &self,
        scan: &Scan,
        request: &Request,
        run: &Run,
        writer: &mut Writer,
        findings: &mut Findings,
    ) {
        let report = &mut writer.report;
        report.id = run.session.clone().or(writer.resumed.take());
        report.version.clone_from(&run.version);
        report.cwd = run.summary().directory.or(report.cwd.take());
        if report.id.is_none() {
            report.add_note("no id until its first prompt");
        } else if run.session.is_none() {
            report.inferred |= Inferred::ID;
        }
        if let Some((path, id)) = writer.database.as_ref().zip(report.id.clone()) {
            let database = self.database(path);
            // A server logs a session's directory only as it creates it.
            report.cwd = report.cwd.take().or_else(|| database.directory(&id));
            let windows = Windows::new(self.spec().name, scan);
            report.transcript = Some(Arc::new(StoredSession {
                database,
                id,
                windows,
                cwd: report.cwd.clone(),
            }));
            report.resume = self.flavor.resume(scan.context, path);
        }
        // The database is opened only if something is needed of it.
        let transcript = report.transcript.clone();
        let mut stored = |fields: Fields| {
            let transcript = transcript.as_ref().filter(|_| !fields.is_empty())?;
            findings
                .or_warn(transcript.path(), transcript.summary(fields))
                .map(Arc::unwrap_or_clone)
        };
        report.name = stored(request.fields & Fields::TITLE).and_then(|stored| stored.title);
        let summary =
            approval::settled(run, run.asked.and_then(|_| stored(Fields::TURN)), scan.now);
        let screen = approval::screen(&summary);
        waiting::apply(scan, report, Arc::new(summary), screen, &[]);
        pairing::doubt_switch(report);

        // The log has the turn, but neither a call that needed no approval nor a failure's HTTP status.
        let Some(summary) = report.summary.as_mut().map(Arc::make_mut) else {
            return;
        };
        if summary.status == Status::Busy
            && summary.pending.is_empty()
            && request.fields.contains(Fields::CALLS)
        {
            summary.pending = stored(Fields::TURN)
                .map(|stored| stored.pending)
                .unwrap_or_default();
        } else if summary.status == Status::Idle
            && summary.error.is_some()
            && request.fields.contains(Fields::STATUS)
        {
            summary.error = stored(Fields::STATUS)
                .and_then(|stored| stored.error)
                .or(summary.error.take());
        }
    }
}

/// The one that it has open, since a variable or a release channel can give it another name.
fn database_path(name: &str, log: &Path, open: &[OpenFile]) -> Option<PathBuf> {
    let usual = log.ancestors().nth(2)?.join(format!("{name}.db"));
    let held: Vec<_> = open
        .iter()
        .filter_map(|file| file.path.to_str()?.strip_suffix("-shm"))
        .collect();
    Some(if let [only] = held[..] {
        only.into()
    } else {
        usual
    })
}

/// A fork gets an id of its own.
fn resumed(arguments: &Arguments<'_>) -> Option<String> {
    let id = arguments
        .value(&["-s", "--session"])
        .filter(|id| id.starts_with("ses_"))?;
    text::clean(id).filter(|_| !arguments.has(&["--fork", "--cloud-fork"]))
}

/// Keeps only the runs that may be those of the processes that run now.
fn forget_others(runs: &mut Runs, writers: &[Writer]) {
    let named: HashSet<_> = writers.iter().flat_map(|writer| &writer.runs).collect();
    let mut starts: HashMap<_, Vec<_>> = HashMap::new();
    for report in writers.iter().map(|writer| &writer.report) {
        starts
            .entry(report.cwd.as_ref())
            .or_default()
            .extend(report.started_at);
    }
    let began_with_one = |(began, directory): &(Timestamp, PathBuf)| {
        let is_near = |started: &Timestamp| began.duration_since(*started).abs() < 2 * STARTUP;
        starts
            .get(&Some(directory))
            .is_some_and(|starts| starts.iter().any(is_near))
    };
    runs.by_id
        .retain(|id, run| named.contains(id) || run.start.as_ref().is_some_and(began_with_one));
}

/// Gives each process its run, which names its session: exactly where a descriptor shows it, else by its start.
fn identify<'a, 'w>(runs: &'a Runs, writers: &'w mut [Writer]) -> Vec<(&'w mut Writer, &'a Run)> {
    let mut found = Vec::new();
    let mut taken = HashSet::new();
    let mut by_directory: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for writer in writers {
        // The interface has a descriptor and a run of its own, in which nothing happens.
        let own = writer
            .runs
            .iter()
            .filter_map(|id| runs.by_id.get_key_value(id));
        match own.max_by_key(|(_, run)| run.session.is_some()) {
            Some((id, run)) => {
                taken.insert(id);
                found.push((writer, run));
            }
            None => by_directory
                .entry(writer.report.cwd.clone().unwrap_or_default())
                .or_default()
                .push(writer),
        }
    }
    for (cwd, group) in by_directory {
        let mut here = Vec::new();
        let mut beginnings = Vec::new();
        for (_, run) in runs.by_id.iter().filter(|(id, _)| !taken.contains(id)) {
            if let Some((began, _)) = run
                .start
                .as_ref()
                .filter(|(_, directory)| *directory == cwd)
            {
                here.push(run);
                beginnings.push(*began);
            }
        }
        let starts: Vec<_> = group
            .iter()
            .map(|writer| writer.report.started_at.unwrap_or_default())
            .collect();
        for (writer, pairing) in group
            .into_iter()
            .zip(pairing::pair(&starts, &beginnings, STARTUP))
        {
            match pairing {
                Pairing::Found(index) => {
                    if here[index].session.is_some() {
                        writer.report.inferred |= Inferred::ID;
                        writer.report.add_note(pairing.note());
                    }
                    found.push((writer, here[index]));
                }
                Pairing::Nothing => writer
                    .report
                    .add_note("no id: its start is not in the log's tail"),
                _ => writer.report.add_note(pairing.note()),
            }
        }
    }
    found
}
