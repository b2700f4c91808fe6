//! Orders sessions as a tree.

use std::collections::{HashMap, HashSet};

use super::{Key, Session};

/// Moves children after their parent, and returns each session's depth. A cycle is broken at its first member.
pub fn arrange_as_tree(sessions: &mut [Session]) -> Vec<usize> {
    let keys: HashSet<Key> = sessions.iter().map(|session| session.key).collect();
    let mut children: HashMap<Option<Key>, Vec<Key>> = HashMap::new();
    for session in sessions.iter() {
        let parent = session.parent_key().filter(|parent| keys.contains(parent));
        children.entry(parent).or_default().push(session.key);
    }
    let roots = children.remove(&None).unwrap_or_default().into_iter();
    let mut pending: Vec<_> = roots
        .chain(sessions.iter().map(|session| session.key))
        .rev()
        .map(|key| (key, 0))
        .collect();
    let mut positions = HashMap::new();
    let mut depths = Vec::new();
    while let Some((key, depth)) = pending.pop() {
        if positions.contains_key(&key) {
            continue;
        }
        positions.insert(key, depths.len());
        depths.push(depth);
        for child in children.remove(&Some(key)).into_iter().flatten().rev() {
            pending.push((child, depth + 1));
        }
    }
    sessions.sort_by_cached_key(|session| positions.get(&session.key).copied());
    depths
}
