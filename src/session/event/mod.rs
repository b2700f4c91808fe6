//! The events of `watch`, as the difference between two snapshots.

mod diff;
mod transition;

pub use diff::{Snapshot, diff};
use transition::last_turn;
pub use transition::{Transition, turn};

use crate::base::error::Warning;
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::session::column::{self, Column};
use crate::session::{Session, Status};

vocabulary! {
    pub enum Reason {
        Initial = "initial", "it ran when the watch began";
        Started = "started", "it is new";
        Matched = "matched", "it now fits the filters";
        Unmatched = "unmatched", "it no longer does";
        Ended = "ended", "it has gone";
        Died = "died", "it left its record behind";
    }
}

pub enum Event<'a> {
    Joined {
        peer: &'a Session,
        previous: Option<&'a Session>,
        reason: Reason,
    },
    /// Nothing is `changed` where only a transition tells the two apart.
    Updated {
        peer: &'a Session,
        previous: &'a Session,
        changed: Vec<&'static Column<Session>>,
    },
    Left {
        peer: &'a Session,
        previous: &'a Session,
        reason: Reason,
    },
    Error(&'a Warning),
    Drift {
        previous: Option<&'a str>,
        current: &'a str,
    },
}

/// An event, with when it was seen and the transition that it stands for.
pub struct TimedEvent<'a> {
    pub event: Event<'a>,
    pub millis: i64,
    pub transition: Option<Transition>,
}

impl<'a> Event<'a> {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Joined { .. } => "session_peer_joined",
            Self::Updated { .. } => "session_peer_updated",
            Self::Left { .. } => "session_peer_left",
            Self::Error(_) => "session_awareness_error",
            Self::Drift { .. } => "repo_drift",
        }
    }

    pub fn peer(&self) -> Option<&'a Session> {
        match self {
            Self::Joined { peer, .. } | Self::Updated { peer, .. } | Self::Left { peer, .. } => {
                Some(peer)
            }
            Self::Error(_) | Self::Drift { .. } => None,
        }
    }

    pub fn changed(&self) -> &[&'static Column<Session>] {
        if let Self::Updated { changed, .. } = self {
            changed
        } else {
            &[]
        }
    }

    pub fn detail(&self) -> String {
        match self {
            Self::Joined { reason, .. } | Self::Left { reason, .. } => reason.word().to_owned(),
            Self::Updated { changed, .. } => column::names(changed).join("; "),
            Self::Error(failure) => failure.to_string(),
            Self::Drift { previous, current } => {
                format!(
                    "HEAD moved from {:.12} to {current:.12}",
                    previous.unwrap_or("no commit")
                )
            }
        }
    }

    /// What it amounts to, the foremost first. A headless run ends its turn and itself at once.
    pub fn transitions(&self) -> Vec<Transition> {
        let (own, of_turn) = match *self {
            Self::Joined {
                peer,
                reason: Reason::Started,
                ..
            } => (
                Some(Transition::Started),
                turn(
                    &Session {
                        status: Status::Idle,
                        ..Session::default()
                    },
                    peer,
                ),
            ),
            Self::Joined {
                peer,
                previous: Some(previous),
                ..
            }
            | Self::Updated { peer, previous, .. }
            | Self::Left {
                peer,
                previous,
                reason: Reason::Unmatched,
            } => (None, turn(previous, peer)),
            Self::Left {
                reason: Reason::Died,
                ..
            } => (Some(Transition::Died), None),
            Self::Left { peer, previous, .. } => {
                (Some(Transition::Ended), last_turn(previous, peer))
            }
            Self::Joined { .. } | Self::Error(_) | Self::Drift { .. } => (None, None),
        };
        own.into_iter().chain(of_turn).collect()
    }
}
