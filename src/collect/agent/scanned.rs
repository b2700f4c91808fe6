//! What the readers share whose agents keep no registry, and are found in the process table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::inference::{self, Pairing, Span};
use crate::collect::health::START_TOLERANCE;
use crate::input::{Fault, file};
use crate::os::{self, Pid, Process};
use crate::session::{Reading, Session, Status};

/// Their logs show a pending tool call, but not whether it runs or waits for approval.
pub const STATUSES: &[Status] = &[Status::Idle, Status::Busy];

/// Where a session's turn stands, by its log.
#[derive(Clone, Default)]
pub struct Turn {
    pub status: Status,
    /// The agent's own word for the last event.
    pub word: Option<String>,
    pub since: Option<Timestamp>,
    pub last_active: Option<Timestamp>,
    pub may_be_waiting: bool,
}

impl Turn {
    pub fn apply(self, session: &mut Session) {
        (session.claimed_status, session.reported_status) = (self.status, self.word);
        (session.status_updated_at, session.updated_at) = (self.since, self.last_active);
        session.active_at = self.last_active;
        if self.may_be_waiting {
            session.add_note("a tool call is pending, so it may be waiting for approval");
        }
    }
}

/// One session's file.
#[derive(Clone)]
pub struct Log {
    pub path: PathBuf,
    pub id: String,
    pub name: Option<String>,
    pub began: Timestamp,
    pub turn: Turn,
}

impl Log {
    pub fn apply(self, session: &mut Session) {
        (session.id, session.own_name) = (Some(self.id), self.name);
        (session.record, session.transcript) = (Some(self.path.clone()), Some(self.path));
        self.turn.apply(session);
    }
}

/// The first word of a command line that is neither an option nor the value of one of the `valued` options.
pub fn first_operand<'a>(mut words: impl Iterator<Item = &'a str>, valued: &[&str]) -> Option<&'a str> {
    loop {
        match words.next()? {
            option if valued.contains(&option) => _ = words.next(),
            option if option.starts_with('-') => {}
            operand => return Some(operand),
        }
    }
}

/// Whether a command line has one of these flags, with or without `=value`.
pub fn has_flag<'a>(mut words: impl Iterator<Item = &'a str>, flags: &[&str]) -> bool {
    words.any(|word| flags.contains(&word.split('=').next().unwrap_or(word)))
}

pub fn is_javascript_runtime(name: &str) -> bool {
    name == "bun"
        || name
            .strip_prefix("node")
            .is_some_and(|rest| rest == "js" || !rest.starts_with(char::is_alphabetic))
}

/// A session with just what the process table says.
pub fn session(agent: &'static str, pid: Pid, process: Process) -> Session {
    Session { cwd: os::cwd(pid), uid: Some(os::user_id()), ..Session::of_process(agent, pid, process) }
}

/// Groups sessions by directory, since only those that share one can be confused.
pub fn by_directory<'a>(
    sessions: impl IntoIterator<Item = &'a mut Session>,
) -> BTreeMap<PathBuf, Vec<&'a mut Session>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for session in sessions {
        groups.entry(session.cwd.clone().unwrap_or_default()).or_default().push(session);
    }
    groups
}

pub fn starts(sessions: &[&mut Session]) -> Vec<Timestamp> {
    sessions.iter().map(|session| session.started_at.unwrap_or_default()).collect()
}

pub fn pair(sessions: &[&mut Session], logs: &[Log], window: SignedDuration) -> Vec<Pairing> {
    let spans: Vec<_> = logs
        .iter()
        .map(|log| Span { began: log.began, last_active: log.turn.last_active.or(Some(log.began)) })
        .collect();
    inference::pair(&starts(sessions), &spans, window)
}

pub fn apply(sessions: &mut [&mut Session], pairings: Vec<Pairing>, logs: &[Log]) {
    for (session, pairing) in sessions.iter_mut().zip(pairings) {
        session.add_note(pairing.note());
        if let Pairing::Found(index) = pairing {
            logs[index].clone().apply(session);
        }
    }
}

/// The logs in `directory` that one of `sessions` may have written. Older ones are never opened.
pub fn recent_logs(
    directory: &Path,
    sessions: &[&mut Session],
    reading: &mut Reading,
    read: impl Fn(&Path) -> Result<Option<Log>, Fault>,
) -> Vec<Log> {
    let earliest = starts(sessions).into_iter().min().unwrap_or_default();
    let since = earliest.checked_sub(START_TOLERANCE).unwrap_or(earliest);
    let recent = file::modified_since(directory, since, |name| name.ends_with(".jsonl"));
    let paths = reading.or_warn(directory, recent).unwrap_or_default();
    reading.directories.push(directory.to_owned());
    paths.iter().filter_map(|path| reading.or_warn(path, read(path))?).collect()
}

/// Whether an agent's data directory exists. If not, no process is looked for.
pub fn data_directory(path: Option<&Path>) -> Result<&Path, Fault> {
    let path = path.ok_or(Fault::Absent)?;
    if std::fs::metadata(path)?.is_dir() { Ok(path) } else { Err(Fault::Shape("not a directory")) }
}
