//! The rows of a Claude transcript that say what its requests have used.

use jiff::Timestamp;

use crate::base::text;
use crate::input::json::{self, Object};
use crate::transcript::request::{
    CountsIn, Request, RequestCount, RequestId, RunningTotal, Tokens,
};
use crate::transcript::{Entry, Line, has};

/// The steps within a reply whose tokens are not in the reply's own counts.
const STEPS_COUNTED_APART: [&str; 2] = ["advisor_message", "compaction"];
/// The API's own ids for replies are longer than this.
const SHORTEST_UNIQUE_ID: usize = 20;
/// A total, a link and the mark of a compaction are short rows.
const MAX_SHORT_ROW: usize = 16 << 10;

/// Parses a row for the session's account alone.
pub fn parse(line: &[u8]) -> Option<Line> {
    if !may_be_in(line) {
        return None;
    }
    json::with_line(line, |row| {
        let mut entries = Vec::new();
        add_row(row, &mut entries);
        Line {
            time: row.get("timestamp").time(),
            entries,
        }
    })
}

fn may_be_in(line: &[u8]) -> bool {
    if has!(line, r#""usage""#) {
        return true;
    }
    // Most other rows are messages, which the first of these searches finds at once.
    line.len() < MAX_SHORT_ROW
        && !has!(line, r#""message":{"#)
        && (has!(line, r#""cost-state""#)
            || has!(line, r#""pr-link""#)
            || has!(line, r#""compact_boundary""#))
}

fn add_row(row: &Object<'_>, entries: &mut Vec<Entry>) {
    match row.get("type").exact().as_deref() {
        Some("assistant") => add_reply(row, None, entries),
        // Some versions repeat a sub-agent's rows here, which may be all that is left of them.
        Some("progress") => {
            let repeated = row.get("data").object().get("message").object();
            if repeated.get("type").is("assistant") {
                add_reply(&repeated, repeated.get("timestamp").time(), entries);
            }
        }
        Some("system") if row.get("subtype").is("compact_boundary") => {
            entries.push(Entry::Compacted(None));
        }
        Some("cost-state") => entries.push(Entry::Total(parse_total(row))),
        Some("pr-link") => entries.extend(row.get("prUrl").text().map(Entry::PullRequest)),
        _ => {}
    }
}

/// `time` is the reply's, if that is not its line's.
fn add_reply(row: &Object<'_>, time: Option<Timestamp>, entries: &mut Vec<Entry>) {
    if let Some(first_session) = row.get("session_id").exact()
        && !row.get("sessionId").is(&first_session)
    {
        entries.push(Entry::OfOtherProcess);
    }
    let message = row.get("message").object();
    let usage = message.get("usage").object();
    let counts = parse_usage(&usage);
    let id = message
        .get("id")
        .exact()
        .map(|id| reply_id(&id, counts.tokens));
    // `/branch` marks its copies, and starts its total anew.
    let is_copy = !row.get("forkedFrom").is_null();
    let reply = Request {
        id,
        time,
        is_fast: usage.get("speed").is("fast"),
        is_copy,
        counts_in: if is_copy {
            CountsIn::Usage
        } else {
            CountsIn::Both
        },
        ..counts.with_model(message.get("model").text())
    };
    for (index, step) in usage.get("iterations").objects().enumerate() {
        if STEPS_COUNTED_APART
            .iter()
            .any(|kind| step.get("type").is(kind))
        {
            let model = step.get("model").text().or(message.get("model").text());
            let request = Request {
                id: id.map(|id| RequestId::of((id, index))),
                time: reply.time,
                counts_in: reply.counts_in,
                ..parse_usage(&step).with_model(model)
            };
            entries.push(request.into());
        }
    }
    entries.push(reply.into());
}

/// A local server may give all its replies one short id. The size of the prompt then tells them apart.
fn reply_id(id: &str, tokens: Tokens) -> RequestId {
    if id.len() < SHORTEST_UNIQUE_ID {
        RequestId::of((id, tokens.prompt()))
    } else {
        RequestId::of(id)
    }
}

pub fn parse_tokens(usage: &Object<'_>) -> Tokens {
    Tokens {
        input: usage.count_or_zero("input_tokens"),
        cache_write: usage.count_or_zero("cache_creation_input_tokens"),
        cache_read: usage.count_or_zero("cache_read_input_tokens"),
        output: usage.count_or_zero("output_tokens"),
    }
}

fn parse_usage(usage: &Object<'_>) -> Request {
    let tokens = parse_tokens(usage);
    let by_lifetime = usage.get("cache_creation").object();
    let for_an_hour = by_lifetime.count_or_zero("ephemeral_1h_input_tokens");
    Request {
        tokens,
        long_cache_write: for_an_hour.min(tokens.cache_write),
        ..Request::default()
    }
}

/// Claude writes its total as a session ends. Only that has the requests for titles and summaries.
fn parse_total(row: &Object<'_>) -> RunningTotal {
    let mut sums = Vec::new();
    for (model, usage) in row.get("modelUsage").object().fields() {
        sums.push(parse_sum(model, &usage.object()));
    }
    if sums.is_empty() {
        sums.push(Request::default());
    }
    if let [only] = &mut sums[..] {
        only.cost = row.get("totalCostUSD").number();
    }
    if row.get("hasUnknownModelCost").is_true() {
        for sum in &mut sums {
            sum.cost = None;
        }
    }
    RunningTotal {
        began: Some(row.get("startTime").time().unwrap_or(Timestamp::UNIX_EPOCH)),
        sums,
    }
}

fn parse_sum(model: &str, usage: &Object<'_>) -> Request {
    let sum = Request {
        tokens: Tokens {
            input: usage.count_or_zero("inputTokens"),
            cache_write: usage.count_or_zero("cacheCreationInputTokens"),
            cache_read: usage.count_or_zero("cacheReadInputTokens"),
            output: usage.count_or_zero("outputTokens"),
        },
        count: RequestCount::Unknown,
        cost: usage.get("costUSD").number(),
        ..Request::default()
    };
    // Replies name the model without the size of its context, such as `[1m]`.
    let name = model.split('[').next().unwrap_or(model);
    sum.with_model(text::clean(name))
}
