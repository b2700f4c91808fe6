//! Orders sessions as a tree.

use std::collections::{HashMap, HashSet};

use super::{Key, Session};

/// Moves children after their parent, and returns each session's depth.
pub fn arrange_as_tree(sessions: &mut [Session]) -> Vec<usize> {
    let keys: HashSet<Key> = sessions.iter().map(|session| session.key).collect();
    let mut roots = Vec::new();
    let mut walk = TreeWalk::default();
    for session in sessions.iter() {
        match session.parent_key() {
            Some(parent) if keys.contains(&parent) => {
                walk.children.entry(parent).or_default().push(session.key);
            }
            _ => roots.push(session.key),
        }
    }

    for root in roots {
        walk.visit_tree(root);
    }
    // No root leads to sessions that are each other's parents, so the first of them stands in.
    for session in sessions.iter() {
        walk.visit_tree(session.key);
    }

    sessions.sort_by_cached_key(|session| walk.positions[&session.key]);
    walk.depths
}

/// A depth-first walk that visits each session once.
#[derive(Default)]
struct TreeWalk {
    children: HashMap<Key, Vec<Key>>,
    /// The sessions that are yet to be visited, each with its depth.
    stack: Vec<(Key, usize)>,
    /// The position of each visited session in the new order.
    positions: HashMap<Key, usize>,
    /// The depth at each position.
    depths: Vec<usize>,
}

impl TreeWalk {
    fn visit_tree(&mut self, root: Key) {
        self.stack.push((root, 0));
        while let Some((key, depth)) = self.stack.pop() {
            if self.positions.contains_key(&key) {
                continue;
            }
            self.positions.insert(key, self.depths.len());
            self.depths.push(depth);
            let children = self.children.remove(&key).unwrap_or_default();
            for child in children.into_iter().rev() {
                self.stack.push((child, depth + 1));
            }
        }
    }
}
