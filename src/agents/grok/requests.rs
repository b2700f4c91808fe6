//! Parses a session's `usage.json`, which has a sum for each turn and model.
//!
//! A sub-agent's requests are in the turn in which it ended, so its own file adds nothing.

use crate::base::text;
use crate::input::Fault;
use crate::input::json::{self, Object};
use crate::transcript::Line;
use crate::transcript::request::{Request, RequestCount, Tokens};

pub const FILE_NAME: &str = "usage.json";
const TICKS_PER_DOLLAR: f64 = 1e10;

pub fn parse(contents: &str) -> Result<Vec<Line>, Fault> {
    let file = json::object(contents)?;
    let mut turns: Vec<_> = file.get("turns").objects().collect();
    if turns.is_empty() {
        turns.push(file.get("session").object());
    }
    let mut lines = Vec::new();
    for turn in turns {
        let ended = turn.get("endedAt").time();
        lines.push(Line {
            time: ended.or_else(|| file.get("updatedAt").time()),
            entries: parse_turn(&turn).into_iter().map(Into::into).collect(),
        });
    }
    Ok(lines)
}

fn parse_turn(turn: &Object<'_>) -> Vec<Request> {
    let mut sums = Vec::new();
    for (model, usage) in turn.get("modelUsage").object().fields() {
        sums.push(parse_sum(&usage.object()).with_model(text::clean(model)));
    }
    if sums.is_empty() {
        sums.push(parse_sum(turn).with_model(turn.get("primaryModelId").text()));
    }
    sums
}

fn parse_sum(usage: &Object<'_>) -> Request {
    let input = usage.get("inputTokens").count();
    let tokens = Tokens {
        input: input.unwrap_or_else(|| usage.count_or_zero("totalTokens")),
        cache_write: usage.count_or_zero("cacheCreationTokens"),
        cache_read: usage.count_or_zero("cachedReadTokens"),
        output: usage.count_or_zero("outputTokens"),
    };
    let ticks = usage.get("costUsdTicks").number();
    let whole_cost = ticks.filter(|_| !usage.get("costIsPartial").is_true());
    Request {
        tokens: tokens.without_cache_in_input(),
        count: RequestCount::new(usage.get("modelCalls").count()),
        cost: whole_cost.map(|ticks| ticks / TICKS_PER_DOLLAR),
        ..Request::default()
    }
}
