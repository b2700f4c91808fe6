//! What `wait` waits for.

use crate::model::{Key, Session, Status};
use crate::vocabulary::vocabulary;

vocabulary! {
    pub enum Goal {
        Idle = "idle", "ready for a prompt";
        Busy = "busy", "working on a turn";
        Shell = "shell", "the turn is over, but a background shell still runs";
        Waiting = "waiting", "needs the user";
        Unknown = "unknown", "running, with no status";
        Ended = "ended", "exited, died, or replaced by a new session";
    }
}

impl Goal {
    pub fn of(status: Status) -> Self {
        match status {
            Status::Idle => Self::Idle,
            Status::Busy => Self::Busy,
            Status::Shell => Self::Shell,
            Status::Waiting => Self::Waiting,
            Status::Unknown => Self::Unknown,
        }
    }

    /// Whether an agent that can tell these statuses ever gets here.
    pub fn is_reachable(self, statuses: &[Status]) -> bool {
        matches!(self, Self::Ended | Self::Unknown) || statuses.iter().any(|status| Self::of(*status) == self)
    }
}

/// Whether `now` is the session with this key and id. Where an id is inferred it can come and go, and a
/// process keeps its key for its next session.
pub fn is_same_session(key: Key, id: Option<&str>, now: &Session) -> bool {
    now.key == key && (now.id.is_none() || id.is_none_or(|id| now.has_id(id)))
}

/// Whether the status changed. A turn that fits between two looks shows only in the time, which a rename also moves.
pub fn has_moved(before: &Session, now: &Session) -> bool {
    now.status() != before.status()
        || now.status() != Status::Busy
            && now.status_updated_at != before.status_updated_at
            && now.own_name == before.own_name
            && !now.is_terminal
}
