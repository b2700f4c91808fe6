//! The events of `watch`, as the difference between two snapshots.

use std::collections::{HashMap, HashSet};

use super::column::{self, Column};
use super::state::WaitingFor;
use super::{Key, Session, Status};
use crate::base::error::Warning;
use crate::base::vocabulary::{Vocabulary, vocabulary};

/// The sessions at one moment, and those of them that are being watched.
#[derive(Default)]
pub struct Snapshot {
    pub view: Vec<Session>,
    pub others: Vec<Session>,
    /// The last rows of those that have just gone.
    pub departed: Vec<Session>,
    pub failures: Vec<Warning>,
    /// The commit that HEAD was last seen at.
    pub head: Option<String>,
}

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

vocabulary! {
    pub enum Transition {
        Started = "started", "a session is new";
        Waiting = "waiting", "it needs the user, or asks for something else";
        Finished = "finished", "a turn ended without an error";
        Failed = "failed", "a turn ended with one";
        Ended = "ended", "the session has gone";
        Died = "died", "it has gone, and left its record behind";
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

/// How a session's turn has moved between two listings.
pub fn turn(previous: &Session, now: &Session) -> Option<Transition> {
    let asking = |session: &Session| {
        session
            .activity
            .as_ref()
            .and_then(|activity| activity.asking.clone())
    };
    match now.status {
        Status::Waiting => {
            let asks_anew = asking(previous)
                .zip(asking(now))
                .is_some_and(|(before, now)| before != now);
            (previous.status != Status::Waiting || asks_anew).then_some(Transition::Waiting)
        }
        Status::Idle | Status::Shell => {
            // Closing a dialog ends no turn, and an old turn that a resumed session brings along is no news.
            let was_at_work = previous.status == Status::Busy
                || previous.status == Status::Waiting
                    && previous.waiting_for != Some(WaitingFor::Dialog);
            let was_quick = now.id == previous.id && now.local.last_turn > previous.local.last_turn;
            (was_at_work || was_quick).then(|| ending(now))
        }
        Status::Busy | Status::Unknown => None,
    }
}

/// How the turn ended that a session was still in when it was last seen, if its log says that it did.
fn last_turn(previous: &Session, last: &Session) -> Option<Transition> {
    (previous.status == Status::Busy && last.local.last_turn > previous.local.last_turn)
        .then(|| ending(last))
}

fn ending(session: &Session) -> Transition {
    if session.has_failed() {
        Transition::Failed
    } else {
        Transition::Finished
    }
}

/// What happened between two snapshots. The first one has nothing `before` it.
pub fn diff<'a>(
    before: Option<&'a Snapshot>,
    after: &'a Snapshot,
    columns: &[&'static Column<Session>],
) -> Vec<Event<'a>> {
    let known_failures: HashSet<_> = before
        .iter()
        .flat_map(|before| &before.failures)
        .map(|failure| &failure.path)
        .collect();
    let failures = after
        .failures
        .iter()
        .filter(|failure| !known_failures.contains(&failure.path));
    let mut events: Vec<_> = failures.map(Event::Error).collect();
    let Some(before) = before else {
        events.extend(after.view.iter().map(|peer| Event::Joined {
            peer,
            previous: None,
            reason: Reason::Initial,
        }));
        return events;
    };

    let is_in_view = by_key(&after.view);
    let is_outside = by_key(&after.others);
    let has_departed = by_key(&after.departed);
    for previous in before
        .view
        .iter()
        .filter(|session| !is_in_view.contains_key(&session.key))
    {
        let (peer, reason) = match is_outside.get(&previous.key) {
            Some(peer) if peer.is_running() => (*peer, Reason::Unmatched),
            Some(peer) => (*peer, Reason::Died),
            None => (
                has_departed.get(&previous.key).copied().unwrap_or(previous),
                Reason::Ended,
            ),
        };
        events.push(Event::Left {
            peer,
            previous,
            reason,
        });
    }

    let was_in_view = by_key(&before.view);
    let was_outside = by_key(&before.others);
    for peer in &after.view {
        if let Some(previous) = was_in_view.get(&peer.key) {
            let changed = changed(previous, peer, columns);
            if !changed.is_empty() || turn(previous, peer).is_some() {
                events.push(Event::Updated {
                    peer,
                    previous,
                    changed,
                });
            }
        } else {
            let previous = was_outside
                .get(&peer.key)
                .copied()
                .filter(|session| session.is_running());
            let reason = match previous {
                Some(_) => Reason::Matched,
                None if peer.remote.is_some_and(|remote| remote.is_initial) => Reason::Initial,
                None => Reason::Started,
            };
            events.push(Event::Joined {
                peer,
                previous,
                reason,
            });
        }
    }

    if let Some(current) = after.head.as_deref().filter(|_| before.head != after.head) {
        events.push(Event::Drift {
            previous: before.head.as_deref(),
            current,
        });
    }
    events
}

fn by_key(sessions: &[Session]) -> HashMap<Key, &Session> {
    sessions
        .iter()
        .map(|session| (session.key, session))
        .collect()
}

/// What moves by itself is no change.
fn changed(
    previous: &Session,
    current: &Session,
    columns: &[&'static Column<Session>],
) -> Vec<&'static Column<Session>> {
    // While a heartbeat is missed, the note holds its age.
    let note_moves = previous.local.has_lapsed && current.local.has_lapsed;
    let steady = columns
        .iter()
        .copied()
        .filter(|column| !(column.heading.moves || note_moves && *column == column::NOTE));
    steady
        .filter(|column| (column.get)(previous) != (column.get)(current))
        .collect()
}
