//! Decides which sessions are the caller's peers.

use super::{Place, Session};

/// How far from a place a peer may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Worktree,
    Repository,
}

/// Whether a session is another than the caller's, still runs, and is within reach of `here`.
pub fn is_peer(session: &Session, here: &Place, reach: Reach) -> bool {
    if session.is_self || !session.is_running() || session.local.is_heartbeat_overdue {
        return false;
    }
    let Some(there) = &session.local.place else {
        return false;
    };
    match reach {
        Reach::Worktree => there.tree() == here.tree(),
        Reach::Repository => there.repository() == here.repository(),
    }
}
