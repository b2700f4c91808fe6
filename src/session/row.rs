//! One session: what its source says, and what each later stage of a listing adds.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::{Freshness, Health, ProcessState, Role, SocketState, Status, Supervisor};
use crate::base::text;
use crate::collect::health;
use crate::input::git::Worktree;
use crate::os::{Pid, Process};

#[derive(Clone, Debug, Default)]
pub struct Session {
    // From the reader.
    pub key: Key,
    pub agent: Cow<'static, str>,
    pub id: Option<String>,
    pub own_name: Option<String>,
    pub pid: Option<Pid>,
    pub evidence: Evidence,
    /// A daemon hosts it, so its process's ancestors and terminal say nothing about it.
    pub in_daemon: bool,
    /// Known only from the caller's own variables: an answer for `whoami`, but no row.
    pub unlisted: bool,
    /// A supervisor's terminal. It is a row only while no agent is found inside.
    pub is_terminal: bool,
    pub cwd: Option<PathBuf>,
    /// What the source says, whether or not the session still runs. See [`Session::status`].
    pub claimed_status: Status,
    pub reported_status: Option<String>,
    pub waiting_for: Option<String>,
    /// The longest that `updated_at` may stand still, for an agent with a heartbeat.
    pub heartbeat: Option<SignedDuration>,
    pub address: Option<PathBuf>,
    pub started_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
    pub status_updated_at: Option<Timestamp>,
    /// When its log last showed it at work, for an agent whose status comes from one.
    pub active_at: Option<Timestamp>,
    /// When it was last given a prompt, if the agent says.
    pub prompted_at: Option<Timestamp>,
    pub kind: Option<String>,
    pub entrypoint: Option<String>,
    pub version: Option<String>,
    pub peer_protocol: Option<i64>,
    pub name_source: Option<String>,
    pub tmux: Option<String>,
    pub proc_start: Option<String>,
    pub uid: Option<u32>,
    pub record: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    pub details: Option<Arc<Details>>,
    pub notes: Vec<String>,

    // From the probes.
    pub observed_at: Timestamp,
    pub process: ProcessState,
    /// The process, if it is the session's own.
    pub process_info: Option<Process>,
    pub socket: SocketState,
    pub socket_mode: Option<u32>,
    pub freshness: Freshness,

    // From its relations to other sessions, supervisors and the caller.
    pub parent: Option<String>,
    pub parent_name: Option<String>,
    /// The parent's row, if it has one.
    pub parent_key: Option<Key>,
    pub supervision: Option<Box<Supervision>>,
    pub is_self: bool,
    pub via: Option<&'static str>,

    // From its surroundings.
    pub place: Option<Arc<Place>>,
    pub branch: Option<String>,
    pub host: Option<Arc<str>>,
}

impl Session {
    /// A session that is known by its process, with nothing else filled in.
    pub fn of_process(agent: &'static str, pid: Pid, process: Process) -> Self {
        let start =
            process.start_ticks.map_or_else(|| process.started.to_string(), |ticks| ticks.to_string());
        Self {
            key: Key::new(agent, Some(pid), &[Some(&start)]),
            agent: agent.into(),
            pid: Some(pid),
            evidence: Evidence::Seen(process),
            started_at: Some(process.started),
            ..Self::default()
        }
    }

    pub fn health(&self) -> Health {
        health::verdict(self.process, self.socket, self.freshness)
    }

    pub fn is_running(&self) -> bool {
        self.health() != Health::Dead
    }

    /// Whether its process was seen, and is the one that the source means.
    pub fn is_verified(&self) -> bool {
        matches!(self.process, ProcessState::Alive | ProcessState::Stopped)
    }

    pub fn status(&self) -> Status {
        if self.is_running() { self.claimed_status } else { Status::Unknown }
    }

    /// Whole seconds in the present status.
    pub fn status_age(&self) -> Option<i64> {
        let since = self.status_updated_at.filter(|_| self.status() != Status::Unknown)?;
        Some(self.observed_at.duration_since(since).as_secs().max(0))
    }

    pub fn waits_for(&self) -> Option<&str> {
        self.waiting_for.as_deref().filter(|_| self.status() == Status::Waiting)
    }

    pub fn name(&self) -> Option<Cow<'_, str>> {
        let given = self.own_name.as_deref().or_else(|| self.supervision.as_ref()?.name.as_deref());
        given.map(Cow::from).or_else(|| text::last_part(self.cwd.as_ref()?).map(Cow::from))
    }

    /// What to call it in a sentence.
    pub fn label(&self) -> Cow<'_, str> {
        self.name().or(self.id.as_deref().map(Cow::from)).unwrap_or_else(|| self.key.to_string().into())
    }

    pub fn project(&self) -> Option<&str> {
        let assigned = self.supervision.as_ref().and_then(|supervision| supervision.project.as_deref());
        assigned.or_else(|| self.place.as_ref()?.project.as_deref())
    }

    pub fn worktree(&self) -> Option<&Worktree> {
        self.place.as_ref()?.worktree.as_deref()
    }

    pub fn note(&self) -> Option<String> {
        (!self.notes.is_empty()).then(|| self.notes.join("; "))
    }

    pub fn add_note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.id.as_deref() == Some(id)
    }
}

/// Names one session in one process. It is a hash, so that nobody comes to depend on its parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u64);

impl Key {
    /// FNV-1a, which unlike the standard hasher is the same in every build.
    pub fn new(agent: &str, pid: Option<Pid>, parts: &[Option<&str>]) -> Self {
        let texts = parts.iter().copied().chain([Some(agent)]);
        let bytes = texts.flat_map(|text| text.unwrap_or_default().bytes().chain([0xff]));
        let bytes = pid.map_or(0, Pid::get).to_le_bytes().into_iter().chain(bytes);
        let hash = bytes.fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
        Self(hash >> 4)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The letter keeps spreadsheets from taking it for a number.
        write!(f, "k{:015x}", self.0)
    }
}

/// What tells a session's process from a later one with the same pid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// It started at this clock tick since boot.
    StartTicks(u64),
    /// It started at this time, give or take the rounding.
    StartTime(Timestamp),
    /// It was running at this time.
    RunningAt(Timestamp),
    /// Its parent, which would know of its exit, says that it runs and started at this time.
    Vouched(Timestamp),
    /// It was found in the process table just now.
    Seen(Process),
    /// It can't be checked, for this reason.
    Unverifiable(&'static str),
    /// It has ended, as this shows.
    Ended(&'static str),
}

impl Default for Evidence {
    fn default() -> Self {
        Self::Unverifiable("its process is not known")
    }
}

/// What a session has been doing, from its record or its transcript.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    pub phase: Option<String>,
    pub instruction: Option<String>,
    pub command: Option<String>,
    /// Newest first, and not clamped.
    pub paths_written: Option<Vec<PathBuf>>,
    pub claims: Option<Vec<PathBuf>>,
    pub model: Option<String>,
    pub context_tokens: Option<i64>,
    pub total_tokens: Option<i64>,
    pub context_left: Option<f64>,
    pub message_count: Option<i64>,
}

impl Details {
    /// Adds older writes, if writes are being gathered.
    pub fn add_writes(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        if let Some(written) = &mut self.paths_written {
            written.extend(paths);
        }
    }
}

#[derive(Clone, Debug)]
pub struct Supervision {
    pub supervisor: Supervisor,
    pub role: Option<Role>,
    pub id: Option<String>,
    pub name: Option<String>,
    pub project: Option<String>,
    /// The shell that the supervisor started, in which the agent runs.
    pub wrapper: Option<Pid>,
    /// Already redacted.
    pub external_id: Option<String>,
}

impl Supervision {
    pub fn by(supervisor: Supervisor) -> Self {
        Self { supervisor, role: None, id: None, name: None, project: None, wrapper: None, external_id: None }
    }
}

/// Where a directory is, with its links resolved.
#[derive(Debug)]
pub struct Place {
    pub directory: PathBuf,
    pub worktree: Option<Arc<Worktree>>,
    pub project: Option<String>,
    /// Tells two projects of one name apart.
    pub project_root: PathBuf,
}

impl Place {
    /// The working tree, or outside git the directory itself. Peers share it.
    pub fn tree(&self) -> &Path {
        self.worktree.as_ref().map_or(&self.directory, |worktree| &worktree.root)
    }

    /// A path as seen from the top of the tree, if it is inside.
    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(self.tree()).ok().filter(|inside| !inside.as_os_str().is_empty()).unwrap_or(path)
    }

    /// The main repository, or outside git the directory itself.
    pub fn repository(&self) -> &Path {
        self.worktree.as_ref().map_or(&self.directory, |worktree| &worktree.repository)
    }
}
