//! Codex, whose processes hold a lock on `thread-writer-locks/<id>.lock` for each thread that they host.
//!
//! The host is usually one daemon that all terminals share. The terminals themselves hold nothing.

pub mod rollout;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::scanned::{self, STATUSES};
use super::transcript::{rows_backwards, stop_if};
use super::{Driver, Survey, Transcript};
use crate::base::text;
use crate::collect::whoami::Variable;
use crate::input::{Fault, file};
use crate::os::{self, Pid, Program};
use crate::session::{Details, Key, Needs, Reading, Session, Source, Status};

const NAME: &str = "codex";
const LOCKS: &str = "thread-writer-locks";
const THREAD_VARIABLE: &str = "CODEX_THREAD_ID";
const VALUE_OPTIONS: &[&str] = &[
    "-c",
    "--config",
    "-m",
    "--model",
    "-p",
    "--profile",
    "-s",
    "--sandbox",
    "-a",
    "--ask-for-approval",
    "-C",
    "--cd",
    "-i",
    "--image",
    "--enable",
    "--disable",
    "--add-dir",
    "--local-provider",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Host {
    /// The shared daemon, which has a socket.
    Daemon,
    /// An editor's server.
    Server,
    /// `codex exec`, which is a session even if it holds no lock.
    Exec,
    /// A terminal, which hosts its own thread only with `--no-daemon` or `-c`, or a utility.
    Other,
}

/// One thread's lock file.
struct Lock<'a> {
    path: &'a Path,
    home: &'a Path,
    id: String,
}

pub struct Codex;

impl Driver for Codex {
    fn name(&self) -> &'static str {
        NAME
    }

    fn statuses(&self) -> &'static [Status] {
        STATUSES
    }

    fn read(&self, survey: &Survey, reading: &mut Reading) {
        let context = survey.context;
        if context.var(THREAD_VARIABLE).is_some() && survey.is_sandboxed() {
            reading.daemons.push((Pid::INIT, NAME));
        }
        // Any one home is reason enough to look. A held lock's path then shows which home it is in.
        let chosen = context.path_var("CODEX_HOME");
        let home = chosen
            .clone()
            .filter(|home| home.is_dir())
            .or_else(|| context.in_home(".codex").filter(|home| chosen.is_none() || home.is_dir()))
            .or(chosen);
        let sessions = scanned::data_directory(home.as_deref()).map(|home| {
            reading.directories.push(home.join(LOCKS));
            let mut sessions = if survey.is_sandboxed() {
                unseen_threads(home, reading)
            } else {
                self.hosted_threads(survey, reading)
            };
            relate(&mut sessions, reading);
            sessions
        });
        reading.add(Source::new(NAME, home.as_deref(), STATUSES), sessions);
    }

    fn runs_as(&self, name: &str) -> bool {
        name == NAME || name.starts_with("codex-") && name != "codex-linux-sandbox"
    }

    fn variables(&self) -> &'static [Variable] {
        const { &[Variable::id(THREAD_VARIABLE)] }
    }

    fn details(&self, transcripts: &[Transcript], needs: Needs) -> Result<Details, Fault> {
        rollout::details(transcripts, needs)
    }
}

impl Codex {
    fn hosted_threads(&self, survey: &Survey, reading: &mut Reading) -> Vec<Session> {
        let mut sessions = Vec::new();
        for (pid, process, host) in survey.programs(self, host_of) {
            let mut base = scanned::session(NAME, pid, process);
            if matches!(host, Host::Daemon | Host::Server) {
                // Its directory is that of whichever terminal started it.
                (base.in_daemon, base.cwd) = (true, None);
                reading.daemons.push((pid, NAME));
            }
            let files = os::open_files(pid);
            let locks: Vec<_> = files
                .iter()
                .filter_map(|open| Lock::at(&open.path).filter(|_| os::holds_lock(pid, open)))
                .collect();
            for lock in &locks {
                let is_rollout = |path: &&PathBuf| rollout::is_named_for(path, &lock.id);
                let open_rollout = files.iter().map(|open| &open.path).find(is_rollout).cloned();
                let socket = lock.home.join("app-server-control/app-server-control.sock");
                let address = (host == Host::Daemon).then_some(socket);
                sessions.push(thread(lock, open_rollout, Session { address, ..base.clone() }, reading));
            }
            if locks.is_empty() && host == Host::Exec {
                base.add_note("no id: it holds no thread lock, as with --ephemeral");
                sessions.push(base);
            }
        }
        sessions
    }
}

fn host_of(program: &Program) -> Option<Host> {
    let has = |flag: &str| program.words().any(|word| word == flag);
    Some(match scanned::first_operand(program.words().skip(1), VALUE_OPTIONS) {
        _ if has("--help") || has("-h") => return None,
        Some("app-server") if has("--managed-daemon") => Host::Daemon,
        Some("app-server" | "mcp-server") => Host::Server,
        Some("exec" | "e") => Host::Exec,
        _ => Host::Other,
    })
}

/// In the sandbox no lock's holder can be seen, so any lock file may be a running thread.
fn unseen_threads(home: &Path, reading: &mut Reading) -> Vec<Session> {
    let paths = file::children(&home.join(LOCKS), |_| true);
    let base = Session { agent: NAME.into(), ..Session::default() };
    paths.iter().filter_map(|path| Some(thread(&Lock::at(path)?, None, base.clone(), reading))).collect()
}

impl<'a> Lock<'a> {
    fn at(path: &'a Path) -> Option<Self> {
        let directory = path.parent().filter(|directory| directory.ends_with(LOCKS))?;
        // `.coordination.lock` is no thread.
        let id = path.file_name()?.to_str()?.strip_suffix(".lock").filter(|id| !id.starts_with('.'))?;
        Some(Self { path, home: directory.parent()?, id: text::clean(id)? })
    }
}

fn thread(lock: &Lock<'_>, open_rollout: Option<PathBuf>, base: Session, reading: &mut Reading) -> Session {
    let mut session = Session {
        key: Key::new(NAME, base.pid, &[Some(&lock.id)]),
        id: Some(lock.id.clone()),
        started_at: rollout::created(&lock.id),
        record: Some(lock.path.to_owned()),
        transcript: open_rollout.or_else(|| rollout::find(lock.home, &lock.id)),
        ..base
    };
    match session.transcript.clone() {
        Some(path) => {
            let read = rollout::fill(&path, &mut session);
            reading.or_warn(&path, read);
            reading.directories.extend(path.parent().map(PathBuf::from));
        }
        None => {
            session.claimed_status = if session.pid.is_some() { Status::Idle } else { Status::Unknown };
            session.add_note("no rollout yet: Codex writes one at the first prompt");
        }
    }
    session
}

/// Links sub-agents to their parents' rows, and gives each thread its title.
fn relate(sessions: &mut [Session], reading: &mut Reading) {
    let keys: HashMap<_, _> =
        sessions.iter().filter_map(|session| Some((session.id.clone()?, session.key))).collect();
    let mut untitled: HashMap<PathBuf, HashMap<String, &mut Session>> = HashMap::new();
    for session in sessions {
        session.parent_key = session.parent.as_ref().and_then(|parent| keys.get(parent).copied());
        let lock = session.record.as_deref().and_then(Lock::at).filter(|_| session.transcript.is_some());
        if let Some((index, id)) = lock.map(|lock| (lock.home.join("session_index.jsonl"), lock.id)) {
            untitled.entry(index).or_default().insert(id, session);
        }
    }
    for (index, mut untitled) in untitled {
        let read = rows_backwards(&index, |row| {
            if let Some(session) = row.get("id").exact().and_then(|id| untitled.remove(&*id)) {
                session.own_name = row.get("thread_name").text().or(session.own_name.take());
            }
            stop_if(untitled.is_empty())
        });
        reading.or_warn(&index, read);
    }
}
