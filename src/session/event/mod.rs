//! The events of `watch`, as the difference between two snapshots.

mod diff;
mod transition;

pub use diff::{WatchSnapshot, diff};
pub use transition::{Transition, turn_transition};

use crate::base::error::Warning;
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::session::Session;
use crate::session::column::{self, Column};

vocabulary! {
    /// Why a session has joined or left the sessions that are being watched.
    pub enum MembershipReason {
        Initial = "initial", "it ran when the watch began";
        Started = "started", "it is new";
        Matched = "matched", "it now fits the filters";
        Unmatched = "unmatched", "it no longer does";
        Ended = "ended", "it has gone";
        Died = "died", "it left its record behind";
    }
}

/// A change that `watch` reports. `peer` is the session that has changed, in whichever working tree
/// it is, and `previous` is its row in the snapshot before.
pub enum WatchEvent<'a> {
    Joined {
        peer: &'a Session,
        previous: Option<&'a Session>,
        reason: MembershipReason,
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
        reason: MembershipReason,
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
    pub event: WatchEvent<'a>,
    /// Milliseconds since the Unix epoch.
    pub unix_millis: i64,
    pub transition: Option<Transition>,
}

impl<'a> WatchEvent<'a> {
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

    /// The transitions that the event stands for, the most important first. There may be several, as
    /// when a headless run ends its turn and exits at once.
    pub fn transitions(&self) -> Vec<Transition> {
        let asked = self.has_asked().then_some(Transition::Asked);
        [self.lifetime_transition(), asked, self.turn_transition()]
            .into_iter()
            .flatten()
            .collect()
    }

    fn has_asked(&self) -> bool {
        match *self {
            Self::Updated { peer, previous, .. } => transition::has_asked(previous, peer),
            _ => {
                let has_finished = self.turn_transition() == Some(Transition::Finished);
                has_finished && self.peer().is_some_and(|peer| peer.question().is_some())
            }
        }
    }

    /// Whether the session has started, ended or died.
    fn lifetime_transition(&self) -> Option<Transition> {
        let (Self::Joined { reason, .. } | Self::Left { reason, .. }) = self else {
            return None;
        };
        match reason {
            MembershipReason::Started => Some(Transition::Started),
            MembershipReason::Ended => Some(Transition::Ended),
            MembershipReason::Died => Some(Transition::Died),
            MembershipReason::Initial | MembershipReason::Matched | MembershipReason::Unmatched => {
                None
            }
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
                MembershipReason::Started => transition::first_turn(peer),
                _ => transition::turn_transition(previous?, peer),
            },
            Self::Updated { peer, previous, .. } => transition::turn_transition(previous, peer),
            Self::Left {
                peer,
                previous,
                reason,
            } => match reason {
                MembershipReason::Unmatched => transition::turn_transition(previous, peer),
                MembershipReason::Died => None,
                _ => transition::last_turn(previous, peer),
            },
            Self::Error(_) | Self::Drift { .. } => None,
        }
    }
}
