//! opencode, whose processes all write to one log, each under a run id of its own.
//!
//! Its database is never opened: every way of reading one in WAL mode either writes or is stale.

pub mod log;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::inference::{self, Pairing, Span};
use super::scanned::{self, STATUSES};
use super::transcript::stop_if;
use super::{Driver, Survey};
use crate::collect::health::START_TOLERANCE;
use crate::collect::whoami::Variable;
use crate::input::lines;
use crate::os::{self, Program};
use crate::session::{Details, Reading, Session, Source, Status};
use log::{Run, Runs};

const NAME: &str = "opencode";
const LOG: &str = "log/opencode.log";
/// How long after its process a run may begin. Under load it takes about 13 s.
const STARTUP: SignedDuration = SignedDuration::from_secs(40);

const SERVERS: &[&str] = &["serve", "web", "acp"];
const NOT_SESSIONS: &[&str] = &[
    "attach",
    "agent",
    "auth",
    "completion",
    "console",
    "db",
    "debug",
    "export",
    "generate",
    "github",
    "import",
    "mcp",
    "models",
    "plug",
    "plugin",
    "pr",
    "providers",
    "session",
    "stats",
    "uninstall",
    "upgrade",
    "x",
];
const NOT_SESSION_FLAGS: &[&str] = &["-h", "--help", "-v", "--version", "--attach"];
const VALUE_OPTIONS: &[&str] = &[
    "-m",
    "--model",
    "-s",
    "--session",
    "--agent",
    "--prompt",
    "--port",
    "--hostname",
    "--log-level",
    "--cors",
    "--mdns-domain",
];

#[derive(PartialEq, Eq)]
enum Role {
    Session,
    Server,
}

pub struct Opencode;

impl Driver for Opencode {
    fn name(&self) -> &'static str {
        NAME
    }

    fn statuses(&self) -> &'static [Status] {
        STATUSES
    }

    fn read(&self, survey: &Survey, reading: &mut Reading) {
        let home = survey.context.location("XDG_DATA_HOME", ".local/share").map(|data| data.join(NAME));
        let sessions =
            scanned::data_directory(home.as_deref()).map(|home| self.sessions(survey, home, reading));
        reading.add(Source::new(NAME, home.as_deref(), STATUSES), sessions);
    }

    fn runs_as(&self, name: &str) -> bool {
        matches!(name, "opencode" | "opencode.exe" | ".opencode")
    }

    fn variables(&self) -> &'static [Variable] {
        const { &[Variable::pid("OPENCODE_PID")] }
    }
}

impl Opencode {
    fn sessions(&self, survey: &Survey, home: &Path, reading: &mut Reading) -> Vec<Session> {
        let mut by_log: BTreeMap<PathBuf, Vec<Session>> = BTreeMap::new();
        for (pid, process, role) in survey.programs(self, role) {
            if role == Role::Server {
                reading.daemons.push((pid, NAME));
                continue;
            }
            // A process that has another data directory shows it by the log that it has open.
            let open_log =
                os::open_files(pid).into_iter().map(|open| open.path).find(|path| path.ends_with(LOG));
            by_log
                .entry(open_log.unwrap_or_else(|| home.join(LOG)))
                .or_default()
                .push(scanned::session(NAME, pid, process));
        }
        for (path, sessions) in &mut by_log {
            identify(path, sessions, survey.now, reading);
            reading.directories.extend(path.parent().map(PathBuf::from));
        }
        by_log.into_values().flatten().collect()
    }
}

fn role(program: &Program) -> Option<Role> {
    match scanned::first_operand(program.words().skip(1), VALUE_OPTIONS) {
        _ if scanned::has_flag(program.words(), NOT_SESSION_FLAGS) => None,
        Some(command) if NOT_SESSIONS.contains(&command) => None,
        Some(command) if SERVERS.contains(&command) => Some(Role::Server),
        _ => Some(Role::Session),
    }
}

/// Pairs each process with a run in the log. The run then names its session exactly.
fn identify(path: &Path, sessions: &mut [Session], now: Timestamp, reading: &mut Reading) {
    let Some(earliest) = sessions.iter().filter_map(|session| session.started_at).min() else { return };
    let mut runs = Runs::since(earliest.checked_sub(START_TOLERANCE).unwrap_or(earliest));
    let read = lines::backwards(path, 2 * lines::TAIL, |line| stop_if(runs.take(line)));
    reading.or_warn(path, read);
    let runs = runs.finish(now);
    for (cwd, group) in scanned::by_directory(sessions) {
        let here: Vec<&Run> = runs.iter().filter(|run| run.directory == cwd).collect();
        let spans: Vec<_> = here.iter().map(|run| Span { began: run.began, last_active: None }).collect();
        let pairings = inference::pair(&scanned::starts(&group), &spans, STARTUP);
        for (session, pairing) in group.into_iter().zip(pairings) {
            session.record = Some(path.to_owned());
            match pairing {
                Pairing::Found(index) => apply(here[index], session, pairing),
                Pairing::Nothing => session.add_note("no id: its start is not in the log's tail"),
                _ => session.add_note(pairing.note()),
            }
        }
    }
}

fn apply(run: &Run, session: &mut Session, pairing: Pairing) {
    session.add_note(if run.session.is_some() { pairing.note() } else { "no id until its first prompt" });
    (session.id, session.version) = (run.session.clone(), run.version.clone());
    let paths_written = Some(run.written.iter().rev().cloned().collect());
    session.details =
        Some(Arc::new(Details { model: run.model.clone(), paths_written, ..Details::default() }));
    run.turn.clone().apply(session);
}
