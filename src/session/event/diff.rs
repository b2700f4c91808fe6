//! Compares two snapshots of the sessions, to find the events of `watch`.

use std::collections::{HashMap, HashSet};

use super::{MembershipReason, WatchEvent, transition};
use crate::base::error::Warning;
use crate::session::column::{self, Column};
use crate::session::{Key, Session};

/// The sessions at one moment.
#[derive(Default)]
pub struct WatchSnapshot {
    /// The sessions that are being watched.
    pub watched: Vec<Session>,
    /// The sessions that the scope or the filter leaves out.
    pub unwatched: Vec<Session>,
    /// The last rows of the sessions that have just gone.
    pub departed: Vec<Session>,
    pub failures: Vec<Warning>,
    /// The commit that HEAD was last seen at, in the working tree whose peers are watched.
    pub head: Option<String>,
}

/// The events between two snapshots. The first snapshot has none `before` it.
pub fn diff<'a>(
    before: Option<&'a WatchSnapshot>,
    after: &'a WatchSnapshot,
    columns: &[&'static Column<Session>],
) -> Vec<WatchEvent<'a>> {
    let Some(before) = before else {
        return initial_events(after);
    };
    let mut events = new_failures(before, after);
    add_left(&mut events, before, after);
    add_joined_and_updated(&mut events, before, after, columns);
    if let Some(current) = &after.head
        && before.head != after.head
    {
        events.push(WatchEvent::Drift {
            previous: before.head.as_deref(),
            current,
        });
    }
    events
}

fn initial_events(snapshot: &WatchSnapshot) -> Vec<WatchEvent<'_>> {
    let mut events: Vec<_> = snapshot.failures.iter().map(WatchEvent::Error).collect();
    for peer in &snapshot.watched {
        events.push(WatchEvent::Joined {
            peer,
            previous: None,
            reason: MembershipReason::Initial,
        });
    }
    events
}

fn new_failures<'a>(before: &WatchSnapshot, after: &'a WatchSnapshot) -> Vec<WatchEvent<'a>> {
    let known_paths: HashSet<_> = before.failures.iter().map(|known| &known.path).collect();
    after
        .failures
        .iter()
        .filter(|failure| !known_paths.contains(&failure.path))
        .map(WatchEvent::Error)
        .collect()
}

fn add_left<'a>(
    events: &mut Vec<WatchEvent<'a>>,
    before: &'a WatchSnapshot,
    after: &'a WatchSnapshot,
) {
    let watched_now = by_key(&after.watched);
    let unwatched_now = by_key(&after.unwatched);
    let departed = by_key(&after.departed);
    for previous in &before.watched {
        if watched_now.contains_key(&previous.key) {
            continue;
        }
        let (peer, reason) = match unwatched_now.get(&previous.key) {
            Some(&peer) if peer.is_running() => (peer, MembershipReason::Unmatched),
            Some(&peer) => (peer, MembershipReason::Died),
            None => {
                let last_row = departed.get(&previous.key).copied().unwrap_or(previous);
                (last_row, MembershipReason::Ended)
            }
        };
        events.push(WatchEvent::Left {
            peer,
            previous,
            reason,
        });
    }
}

fn add_joined_and_updated<'a>(
    events: &mut Vec<WatchEvent<'a>>,
    before: &'a WatchSnapshot,
    after: &'a WatchSnapshot,
    columns: &[&'static Column<Session>],
) {
    let watched_before = by_key(&before.watched);
    let unwatched_before = by_key(&before.unwatched);
    for peer in &after.watched {
        let Some(previous) = watched_before.get(&peer.key) else {
            events.push(joined_event(peer, unwatched_before.get(&peer.key).copied()));
            continue;
        };
        let changed = changed_columns(previous, peer, columns);
        let has_transition = transition::turn_transition(previous, peer).is_some()
            || transition::has_asked(previous, peer);
        if !changed.is_empty() || has_transition {
            events.push(WatchEvent::Updated {
                peer,
                previous,
                changed,
            });
        }
    }
}

/// `unwatched_row` is the session's row in the previous snapshot, if it had one.
fn joined_event<'a>(peer: &'a Session, unwatched_row: Option<&'a Session>) -> WatchEvent<'a> {
    let previous = unwatched_row.filter(|row| row.is_running());
    let reason = if previous.is_some() {
        MembershipReason::Matched
    } else if peer.remote.is_some_and(|remote| remote.is_initial) {
        MembershipReason::Initial
    } else {
        MembershipReason::Started
    };
    WatchEvent::Joined {
        peer,
        previous,
        reason,
    }
}

fn by_key(sessions: &[Session]) -> HashMap<Key, &Session> {
    sessions
        .iter()
        .map(|session| (session.key, session))
        .collect()
}

/// The columns that differ, apart from those that move by themselves, such as an age.
fn changed_columns(
    previous: &Session,
    current: &Session,
    columns: &[&'static Column<Session>],
) -> Vec<&'static Column<Session>> {
    // While a heartbeat is overdue, the note holds the age of the last one.
    let note_moves = previous.local.is_heartbeat_overdue && current.local.is_heartbeat_overdue;
    let mut changed = Vec::new();
    for &column in columns {
        let moves_by_itself = column.heading.is_volatile || (note_moves && column == column::NOTE);
        if !moves_by_itself && (column.get)(previous) != (column.get)(current) {
            changed.push(column);
        }
    }
    changed
}
