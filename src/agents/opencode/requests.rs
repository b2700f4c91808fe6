//! The tokens and costs of messages and sessions, which both versions of opencode store alike.

use rusqlite::Row;

use crate::base::time;
use crate::input::json::Object;
use crate::transcript::request::{Request, RequestCount, RunningTotal, Tokens};
use crate::transcript::{Entry, Line};

/// The request of a message, or of one of its steps. A fork's copy has a new id, and the old time.
pub fn parse(message: &Object<'_>) -> Request {
    Request {
        tokens: parse_tokens(message),
        cost: message.get("cost").number(),
        ..Request::default()
    }
}

/// The size of the context after a message.
pub fn context(message: &Object<'_>) -> Option<Entry> {
    Entry::context(Some(parse_tokens(message).total()))
}

fn parse_tokens(message: &Object<'_>) -> Tokens {
    let tokens = message.get("tokens").object();
    let cache = tokens.get("cache").object();
    let thinking = tokens.count_or_zero("reasoning");
    Tokens {
        input: tokens.count_or_zero("input"),
        cache_write: cache.count_or_zero("write"),
        cache_read: cache.count_or_zero("read"),
        output: tokens.count_or_zero("output").saturating_add(thinking),
    }
}

/// The total in a session's row, of which older versions lack some columns. Only that has the
/// request for the title, so it is dated at the session's start.
pub fn parse_total(session: &Row) -> Line {
    let count = |column: &str| session.get(column).unwrap_or(0_i64).max(0);
    let sum = Request {
        tokens: Tokens {
            input: count("tokens_input"),
            cache_write: count("tokens_cache_write"),
            cache_read: count("tokens_cache_read"),
            output: count("tokens_output").saturating_add(count("tokens_reasoning")),
        },
        count: RequestCount::Unknown,
        cost: session.get("cost").ok(),
        ..Request::default()
    };
    let total = RunningTotal {
        began: None,
        sums: vec![sum],
    };
    Line {
        time: time::from_millis(count("time_created")),
        entries: vec![Entry::Total(total)],
    }
}
