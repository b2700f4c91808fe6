//! The tokens that a message has used, which both versions of opencode store alike.

use crate::input::json::Object;
use crate::transcript::Entry;

pub fn total_tokens(message: &Object<'_>) -> Option<i64> {
    let tokens = message.get("tokens").object();
    let cache = tokens.get("cache").object();
    let counts = [
        tokens.get("input"),
        tokens.get("output"),
        tokens.get("reasoning"),
        cache.get("read"),
        cache.get("write"),
    ];
    counts
        .into_iter()
        .filter_map(|count| count.count())
        .reduce(i64::saturating_add)
}

pub fn entry(message: &Object<'_>) -> Option<Entry> {
    Some(Entry::Usage {
        id: None,
        tokens: total_tokens(message)?,
        cost: message.get("cost").number(),
    })
}
