//! The states that `wait` can wait for.

use super::{Session, Status};
use crate::base::vocabulary::Vocabulary;

/// A value of `--until`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Status(Status),
    Ended,
}

impl Vocabulary for Goal {
    fn all() -> &'static [Self] {
        &[
            Self::Status(Status::Idle),
            Self::Status(Status::Busy),
            Self::Status(Status::Shell),
            Self::Status(Status::Waiting),
            Self::Status(Status::Unknown),
            Self::Ended,
        ]
    }

    fn word(self) -> &'static str {
        match self {
            Self::Status(status) => status.word(),
            Self::Ended => "ended",
        }
    }

    fn meaning(self) -> &'static str {
        match self {
            // A dead session's status is unknown too, but its goal is `Ended`.
            Self::Status(Status::Unknown) => "running, with no status",
            Self::Status(status) => status.meaning(),
            Self::Ended => "exited, died, or replaced by a new session",
        }
    }
}

impl Goal {
    /// The goal that a session is at now.
    pub fn reached_by(session: &Session) -> Self {
        if session.is_running() {
            Self::Status(session.status)
        } else {
            Self::Ended
        }
    }

    /// Whether a session can ever reach this goal, if its source tells only these statuses.
    pub fn is_reachable(self, statuses: &[Status]) -> bool {
        match self {
            Self::Ended | Self::Status(Status::Unknown) => true,
            Self::Status(status) => statuses.contains(&status),
        }
    }
}
