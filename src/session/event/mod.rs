//! The events of `watch`, as the difference between two snapshots.

mod diff;
mod transition;

pub use diff::{Snapshot, diff};
pub use transition::{Transition, turn};

use crate::base::error::Warning;
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::session::Session;
use crate::session::column::{self, Column};

vocabulary! {
    /// Why a session has joined or left the sessions that are being watched.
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
    Updated {
        peer: &'a Session,
        previous: &'a Session,
        /// Empty if only a transition tells the two rows apart.
        changed: Vec<&'static Column<Session>>,
    },
    Left {
        peer: &'a Session,
        previous: &'a Session,
        reason: Reason,
    },
    Error(&'a Warning),
    /// The repository's HEAD has moved to another commit.
    Drift {
        previous: Option<&'a str>,
        current: &'a str,
    },
}

/// An event, with the time at which it was seen and the transition that it stands for.
pub struct TimedEvent<'a> {
    pub event: Event<'a>,
    /// Milliseconds since the Unix epoch.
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
        match self {
            Self::Updated { changed, .. } => changed,
            _ => &[],
        }
    }

    pub fn detail(&self) -> String {
        match self {
            Self::Joined { reason, .. } | Self::Left { reason, .. } => reason.word().to_owned(),
            Self::Updated { changed, .. } => column::names(changed).join("; "),
            Self::Error(failure) => failure.to_string(),
            Self::Drift { previous, current } => {
                let previous = previous.unwrap_or("no commit");
                format!("HEAD moved from {previous:.12} to {current:.12}")
            }
        }
    }

    /// The transitions that the event stands for, the most important first. There may be two, as
    /// when a headless run ends its turn and exits at once.
    pub fn transitions(&self) -> Vec<Transition> {
        [self.lifetime_transition(), self.turn_transition()]
            .into_iter()
            .flatten()
            .collect()
    }

    /// Whether the session has started, ended or died.
    fn lifetime_transition(&self) -> Option<Transition> {
        let (Self::Joined { reason, .. } | Self::Left { reason, .. }) = self else {
            return None;
        };
        match reason {
            Reason::Started => Some(Transition::Started),
            Reason::Ended => Some(Transition::Ended),
            Reason::Died => Some(Transition::Died),
            Reason::Initial | Reason::Matched | Reason::Unmatched => None,
        }
    }

    /// Whether the session has begun to wait, or has ended a turn.
    fn turn_transition(&self) -> Option<Transition> {
        match *self {
            Self::Joined {
                peer,
                previous,
                reason,
            } => match reason {
                Reason::Started => transition::first_turn(peer),
                _ => transition::turn(previous?, peer),
            },
            Self::Updated { peer, previous, .. } => transition::turn(previous, peer),
            Self::Left {
                peer,
                previous,
                reason,
            } => match reason {
                Reason::Unmatched => transition::turn(previous, peer),
                Reason::Died => None,
                _ => transition::last_turn(previous, peer),
            },
            Self::Error(_) | Self::Drift { .. } => None,
        }
    }
}
