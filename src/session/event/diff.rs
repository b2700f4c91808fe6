//! Compares two snapshots.

use std::collections::{HashMap, HashSet};

use super::{Event, Reason, turn};
use crate::base::error::Warning;
use crate::session::column::{self, Column};
use crate::session::{Key, Session};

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
