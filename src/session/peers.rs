//! Who counts as a peer.

use crate::session::{Freshness, Needs, Place, Session};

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
    let has_lapsed = session.heartbeat.is_some() && session.freshness == Freshness::Stale;
    !session.is_self && session.is_running() && !has_lapsed && session.place.as_deref().is_some_and(is_near)
}

/// What a listing must find out for [`is_peer`].
pub const NEEDS: Needs = Needs::PLACE.union(Needs::CALLER).union(Needs::SIGNALS);
