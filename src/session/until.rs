//! What `wait` waits for.

use std::borrow::Cow;

use super::note::Notes;
use super::selector::Index;
use super::{Health, Hosting, Key, ProcessState, Session, Status};
use crate::base::vocabulary::Vocabulary;
use crate::os::Pid;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Status(Status),
    Ended,
}

impl Vocabulary for Goal {
    const ALL: &'static [Self] = &[
        Self::Status(Status::Idle),
        Self::Status(Status::Busy),
        Self::Status(Status::Shell),
        Self::Status(Status::Waiting),
        Self::Status(Status::Unknown),
        Self::Ended,
    ];

    fn word(self) -> &'static str {
        match self {
            Self::Status(status) => status.word(),
            Self::Ended => "ended",
        }
    }

    fn meaning(self) -> &'static str {
        match self {
            // A dead session's status is unknown too, but here it has ended.
            Self::Status(Status::Unknown) => "running, with no status",
            Self::Status(status) => status.meaning(),
            Self::Ended => "exited, died, or replaced by a new session",
        }
    }
}

impl Goal {
    /// The one that a session is at.
    pub fn of(session: &Session) -> Self {
        if session.is_running() {
            Self::Status(session.status)
        } else {
            Self::Ended
        }
    }

    /// Whether an agent that can tell these statuses ever gets here.
    pub fn is_reachable(self, statuses: &[Status]) -> bool {
        match self {
            Self::Ended | Self::Status(Status::Unknown) => true,
            Self::Status(status) => statuses.contains(&status),
        }
    }
}

/// One session that a wait is for.
#[derive(Clone)]
pub struct Pin {
    key: Key,
    host: Option<String>,
    agent: Cow<'static, str>,
    /// Its process, until it has an id. Its key may change with that.
    pid: Option<Pid>,
    /// Where an id is inferred it can come and go, and a process keeps its key for its next session.
    id: Option<String>,
    /// A Wolfpack session's row gives way to its agent's, once that has started.
    is_terminal: bool,
}

impl Pin {
    pub fn on(session: &Session) -> Self {
        Self {
            key: session.key,
            host: session.other_host().map(str::to_owned),
            agent: session.agent.clone(),
            pid: session.pid.filter(|_| session.id.is_none()),
            id: session.id.clone(),
            is_terminal: session.local.hosting == Hosting::Terminal,
        }
    }

    pub fn admits(&self, agent: &str) -> bool {
        self.is_terminal || self.agent == agent
    }

    /// The session that it holds, among those of an index.
    pub fn find<'a>(&self, index: &Index<'a>) -> Option<&'a Session> {
        let words = [
            Some(self.key.to_string()),
            self.pid.map(|pid| pid.to_string()),
            self.id.clone(),
        ];
        words.iter().flatten().find_map(|word| {
            index.ways(word)[0]
                .iter()
                .copied()
                .find(|now| self.holds(now))
        })
    }

    fn holds(&self, now: &Session) -> bool {
        if now.other_host() != self.host.as_deref() {
            return false;
        }
        if self.is_terminal {
            return now
                .supervision
                .as_ref()
                .is_some_and(|terminal| terminal.id == self.id);
        }
        let is_same_process = self.pid.is_some() && now.pid == self.pid && now.agent == self.agent;
        is_same_process
            || now.key == self.key && (now.id.is_none() || self.id.is_none() || now.id == self.id)
    }

    /// Narrows the pin to what has become known about its session.
    pub fn follow(&mut self, now: &Session) {
        if self.is_terminal || self.id.is_none() {
            *self = Self::on(now);
        }
    }
}

/// Whether the status changed, be it only for a turn that began and ended between two listings.
pub fn has_moved(before: &Session, now: &Session) -> bool {
    now.status != before.status || now.local.last_turn > before.local.last_turn
}

/// The last row of a session that has left no record.
pub fn ended(last_seen: Session) -> Session {
    Session {
        health: Health::Dead,
        process: ProcessState::Gone,
        status: Status::Unknown,
        status_age: None,
        waiting_for: None,
        tty: None,
        note: Notes::one("the session has ended; this is its last known row"),
        ..last_seen
    }
}
