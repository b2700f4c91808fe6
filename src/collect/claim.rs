//! What a source says about one session, before it becomes a row.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::health::Signals;
use super::log::Story;
use crate::base::text;
use crate::os::{Pid, Process};
use crate::session::{Health, Hosting, Inferred, Key, Parent, Status, Supervision};

#[derive(Clone, Default)]
pub struct Claim {
    pub key: Key,
    pub agent: Cow<'static, str>,
    pub id: Option<String>,
    /// The name that the agent or its user gave it.
    pub title: Option<String>,
    pub pid: Option<Pid>,
    pub evidence: Evidence,
    pub hosting: Hosting,
    pub cwd: Option<PathBuf>,
    /// Its terminal, if that is not its process's.
    pub tty: Option<String>,
    pub parent: Option<Box<Parent>>,
    pub supervision: Option<Arc<Supervision>>,

    /// What the source says, whether or not the session still runs.
    pub status: Status,
    pub reported_status: Option<String>,
    pub waiting_for: Option<String>,
    pub inferred: Inferred,
    pub notes: Vec<String>,
    pub started_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
    pub status_updated_at: Option<Timestamp>,
    /// Moves on whenever a turn ends.
    pub last_turn: Option<Timestamp>,
    /// The longest that `updated_at` may stand still, for an agent with a heartbeat.
    pub heartbeat: Option<SignedDuration>,

    pub address: Option<PathBuf>,
    pub kind: Option<String>,
    pub entrypoint: Option<String>,
    pub version: Option<String>,
    pub peer_protocol: Option<i64>,
    pub name_source: Option<String>,
    pub tmux: Option<String>,
    pub proc_start: Option<String>,
    pub uid: Option<u32>,
    pub record: Option<PathBuf>,
    pub trail: Trail,

    /// Not the source's word, but what the probes made of it.
    pub signals: Signals,
}

/// Where a session's activity is to be had, should its row be wanted.
#[derive(Clone, Default)]
pub struct Trail {
    pub log: Option<PathBuf>,
    /// What the reader has learnt already.
    pub story: Option<Arc<Story>>,
}

impl Claim {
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

    /// Its process, if the reader found it in the process table.
    pub fn seen(&self) -> Option<Process> {
        match self.evidence {
            Evidence::Seen(process) => Some(process),
            _ => None,
        }
    }

    pub fn is_running(&self) -> bool {
        self.signals.health() != Health::Dead
    }

    /// Whether its process was seen, and is the one that the source means.
    pub fn is_verified(&self) -> bool {
        self.signals.process.is_verified()
    }

    pub fn name(&self) -> Option<String> {
        let given = self.title.clone().or_else(|| self.supervision.as_ref()?.name.clone());
        given.or_else(|| text::last_part(self.cwd.as_ref()?))
    }

    pub fn parent_key(&self) -> Option<Key> {
        self.parent.as_ref()?.key
    }

    pub fn add_note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.id.as_deref() == Some(id)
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
