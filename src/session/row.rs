//! A session's row: the plain data that is filtered, sorted and printed.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::activity::TurnError;
use super::note::{Note, Notes};
use super::state::WaitingFor;
use super::{
    Activity, Freshness, Health, Inferred, Key, ProcessState, Remote, ShellLine, SocketState,
    Status,
};
use super::{Checkout, LocalFacts, Parent, Resources, Seconds, SocketMode, Supervision};
use crate::base::path;
use crate::os::Pid;
use crate::os::drives;

/// A field holds the column of the same name, and `column/session.rs` describes it. A field that
/// the query did not need may be empty.
#[derive(Clone, Debug, Default)]
pub struct Session {
    pub key: Key,
    pub name: Option<String>,
    pub agent: Cow<'static, str>,
    pub id: Option<String>,
    pub pid: Option<Pid>,
    pub is_self: bool,
    pub via: Option<Cow<'static, str>>,

    pub status: Status,
    pub status_age: Option<Seconds>,
    pub waiting_for: Option<WaitingFor>,
    pub reported_status: Option<String>,
    pub inferred: Inferred,
    pub note: Notes,

    pub health: Health,
    pub process: ProcessState,
    pub socket: SocketState,
    pub socket_mode: Option<SocketMode>,
    pub freshness: Freshness,

    pub started_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
    pub status_updated_at: Option<Timestamp>,
    pub observed_at: Option<Timestamp>,

    pub host: Option<String>,
    pub project: Option<String>,
    pub cwd: Option<PathBuf>,
    pub tty: Option<String>,
    pub tmux: Option<String>,
    pub address: Option<PathBuf>,

    pub kind: Option<String>,
    pub entrypoint: Option<String>,
    pub version: Option<String>,
    pub peer_protocol: Option<i64>,
    pub name_source: Option<String>,
    pub proc_start: Option<String>,
    pub uid: Option<u32>,
    pub record: Option<PathBuf>,
    pub resume_command: Option<ShellLine>,
    /// Holds the column `match`.
    pub excerpt: Option<String>,

    pub parent: Option<Arc<Parent>>,
    pub checkout: Option<Arc<Checkout>>,
    pub resources: Option<Arc<Resources>>,
    pub activity: Option<Arc<Activity>>,
    pub supervision: Option<Arc<Supervision>>,

    pub local: LocalFacts,
    /// Set for a session of another machine.
    pub remote: Option<Remote>,
}

impl Session {
    /// A session whose process can't be checked counts as running.
    pub fn is_running(&self) -> bool {
        self.health != Health::Dead
    }

    /// Whether the session's process was seen, and is the one that the source means.
    pub fn is_verified(&self) -> bool {
        self.process.is_verified()
    }

    /// The pid, if it is known to be that of the session's process.
    pub fn verified_pid(&self) -> Option<Pid> {
        if self.is_verified() { self.pid } else { None }
    }

    /// What messages call the session: its name, or else its id, or else its key.
    pub fn label(&self) -> Cow<'_, str> {
        match self.name.as_ref().or(self.id.as_ref()) {
            Some(text) => text.into(),
            None => self.key.to_string().into(),
        }
    }

    /// The session's host, unless that is this machine.
    pub fn other_host(&self) -> Option<&str> {
        match self.remote {
            Some(_) => self.host.as_deref(),
            None => None,
        }
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.id.as_deref() == Some(id)
    }

    pub fn parent_key(&self) -> Option<Key> {
        self.parent.as_ref()?.key
    }

    /// Makes an idle session busy, as its turn is not over while a sub-agent works for it.
    pub fn stay_busy_for_subagents(&mut self) {
        if self.status == Status::Idle {
            self.status = Status::Busy;
            self.local.last_turn = None;
        }
    }

    /// Whether this row knows of a later end of a turn than an earlier row of the session does.
    pub fn has_ended_a_turn_since(&self, earlier: &Self) -> bool {
        match (earlier.local.last_turn, self.local.last_turn) {
            (_, None) => false,
            (None, Some(_)) => true,
            (Some(before), Some(now)) => now > before,
        }
    }

    pub fn branch(&self) -> Option<&str> {
        self.checkout.as_ref()?.branch.as_deref()
    }

    pub fn error(&self) -> Option<&TurnError> {
        self.activity.as_ref()?.error.as_ref()
    }

    /// The question with which the session has ended its turn.
    pub fn question(&self) -> Option<&str> {
        self.activity.as_ref()?.question.as_deref()
    }

    /// Whether the last turn ended in an error. A turn that is being retried has not ended.
    pub fn has_failed(&self) -> bool {
        self.error().is_some_and(|error| !error.is_retrying)
    }

    /// Whether the session has failed, and has not gone on to a new turn or a question since.
    pub fn is_stopped_at_failure(&self) -> bool {
        self.has_failed() && !self.status.is_in_turn()
    }

    /// Translates a path from the session's log into a path on this machine. A relative path
    /// starts at the session's directory.
    pub fn path_on_this_machine(&self, path: &Path) -> PathBuf {
        let cwd = self.cwd.as_deref().unwrap_or(Path::new(""));
        match &self.local.container {
            Some(container) if path.is_absolute() => cwd.join(container.to_host_path(path)),
            _ => drives::locate(&path::join(cwd, path)).into_owned(),
        }
    }

    pub fn add_note(&mut self, note: impl Into<Note>) {
        self.note.0.push(note.into());
    }
}
