//! The events of `watch`, as the difference between two snapshots.

use std::collections::{HashMap, HashSet};

use crate::base::error::Warning;
use crate::session::column::Column;
use crate::session::{Key, Session};

/// The sessions at one moment, and those of them that are being watched.
#[derive(Default)]
pub struct Snapshot {
    pub view: Vec<Session>,
    pub others: Vec<Session>,
    pub failures: Vec<Warning>,
    /// The commit that HEAD was last seen at.
    pub head: Option<String>,
}

pub enum Event<'a> {
    Joined { peer: &'a Session, reason: &'static str },
    Updated { peer: &'a Session, previous: &'a Session, changed: Vec<&'static str> },
    Left { peer: &'a Session, reason: &'static str },
    Error(&'a Warning),
    Drift { previous: Option<&'a str>, current: &'a str },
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
            Self::Joined { peer, .. } | Self::Updated { peer, .. } | Self::Left { peer, .. } => Some(peer),
            Self::Error(_) | Self::Drift { .. } => None,
        }
    }
}

/// What happened between two snapshots. The first one has nothing `before` it.
pub fn diff<'a>(
    before: Option<&'a Snapshot>,
    after: &'a Snapshot,
    columns: &[&Column<Session>],
) -> Vec<Event<'a>> {
    let by_key = |sessions: &'a [Session]| -> HashMap<Key, &'a Session> {
        sessions.iter().map(|session| (session.key, session)).collect()
    };
    let (was_in_view, was_outside) =
        before.map(|before| (by_key(&before.view), by_key(&before.others))).unwrap_or_default();
    let (is_in_view, is_outside) = (by_key(&after.view), by_key(&after.others));

    let known_failures: HashSet<_> =
        before.iter().flat_map(|before| &before.failures).map(|failure| &failure.path).collect();
    let errors =
        after.failures.iter().filter(|failure| !known_failures.contains(&failure.path)).map(Event::Error);

    let departed = before
        .iter()
        .flat_map(|before| &before.view)
        .filter(|session| !is_in_view.contains_key(&session.key));
    let departures = departed.map(|last_seen| match is_outside.get(&last_seen.key) {
        Some(peer) => Event::Left { peer, reason: if peer.is_running() { "unmatched" } else { "died" } },
        None => Event::Left { peer: last_seen, reason: "ended" },
    });

    let arrivals_and_updates = after.view.iter().filter_map(|peer| match was_in_view.get(&peer.key) {
        Some(previous) => {
            let changed = changed(previous, peer, columns);
            (!changed.is_empty()).then_some(Event::Updated { peer, previous, changed })
        }
        None if before.is_none() => Some(Event::Joined { peer, reason: "initial" }),
        None => {
            let was_running = was_outside.get(&peer.key).is_some_and(|session| session.is_running());
            Some(Event::Joined { peer, reason: if was_running { "matched" } else { "started" } })
        }
    });

    let drift = before.zip(after.head.as_deref()).filter(|(before, _)| before.head != after.head);
    let drift = drift.map(|(before, current)| Event::Drift { previous: before.head.as_deref(), current });
    errors.chain(departures).chain(arrivals_and_updates).chain(drift).collect()
}

/// What moves by itself is no change.
fn changed(previous: &Session, current: &Session, columns: &[&Column<Session>]) -> Vec<&'static str> {
    let steady = columns.iter().filter(|column| !column.heading.moves);
    steady
        .filter(|column| (column.get)(previous) != (column.get)(current))
        // While a heartbeat is missed, the note holds its age.
        .filter(|column| {
            !(column.heading.name == "note" && previous.local.has_lapsed && current.local.has_lapsed)
        })
        .map(|column| column.heading.name)
        .collect()
}
