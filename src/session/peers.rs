//! Who counts as a peer.

use super::{Place, Session};

/// How far from a place a peer may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Worktree,
    Repository,
}

pub fn is_peer(session: &Session, here: &Place, reach: Reach) -> bool {
    let is_near = |there: &Place| match reach {
        Reach::Worktree => there.tree() == here.tree(),
        Reach::Repository => there.repository() == here.repository(),
    };
    !session.is_self
        && session.is_running()
        && !session.local.has_lapsed
        && session.local.place.as_deref().is_some_and(is_near)
}
