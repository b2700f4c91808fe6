//! Sessions that share a key or an id.

use std::collections::{HashMap, HashSet};

use crate::session::Session;

/// A copied profile or a repeated entry is still one session: the copy that was updated last.
pub fn drop_copies(sessions: &mut Vec<Session>) {
    let mut keys = HashSet::with_capacity(sessions.len());
    if !sessions.iter().all(|session| keys.insert(session.key)) {
        sessions.sort_by_key(|session| (session.key, std::cmp::Reverse(session.updated_at)));
        sessions.dedup_by_key(|session| session.key);
    }
}

pub fn note_shared_ids(sessions: &mut [Session]) {
    let mut first_with = HashMap::with_capacity(sessions.len());
    let mut shared = HashMap::new();
    for (index, session) in sessions.iter().enumerate().filter(|(_, session)| session.is_running()) {
        let first = session.id.as_deref().map_or(index, |id| *first_with.entry(id).or_insert(index));
        if first != index {
            shared.entry(first).or_insert(session.pid);
            shared.insert(index, sessions[first].pid);
        }
    }
    for (index, other) in shared {
        let other = other.map_or("another session".to_owned(), |pid| format!("pid {pid}"));
        sessions[index].add_note(format!("its id is shared with {other}"));
    }
}
