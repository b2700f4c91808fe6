//! Sessions that share a key or an id.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::claim::Claim;

/// A copied profile or a repeated entry is still one session: the copy that was updated last.
pub fn drop_copies(claims: &mut Vec<Claim>) {
    let mut keys = HashSet::with_capacity(claims.len());
    if !claims.iter().all(|claim| keys.insert(claim.key)) {
        claims.sort_by_key(|claim| (claim.key, std::cmp::Reverse(claim.updated_at)));
        claims.dedup_by_key(|claim| claim.key);
    }
}

/// Notes where two running sessions have one id, and where a dead one's has been taken up again.
pub fn note_shared_ids(claims: &mut [Claim]) {
    let mut first_with = HashMap::with_capacity(claims.len());
    let mut others = HashMap::new();
    for (index, claim) in claims.iter().enumerate().filter(|(_, claim)| claim.is_running()) {
        let Some(id) = &claim.id else { continue };
        let first = *first_with.entry((&claim.agent, id)).or_insert(index);
        if first != index {
            others.entry(first).or_insert(claim.pid);
            others.insert(index, claims[first].pid);
        }
    }
    for (index, claim) in claims.iter().enumerate().filter(|(_, claim)| !claim.is_running()) {
        if let Some(heir) = claim.id.as_ref().and_then(|id| first_with.get(&(&claim.agent, id))) {
            others.insert(index, claims[*heir].pid);
        }
    }
    for (index, other) in others {
        let other = other.map_or("another session".to_owned(), |pid| format!("pid {pid}"));
        let relation = if claims[index].is_running() { "its id is shared with" } else { "it was resumed as" };
        claims[index].add_note(format!("{relation} {other}"));
    }
}
