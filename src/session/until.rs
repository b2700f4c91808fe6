//! What `wait` waits for.

use super::note::Notes;
use super::{Health, ProcessState, Session, Status};
use crate::base::vocabulary::Vocabulary;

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
