//! The events in which Copilot says what its requests have used.

use crate::base::text;
use crate::input::json::{self, Object};
use crate::transcript::request::{Request, RequestCount, RequestId, RunningTotal, Tokens};
use crate::transcript::{Entry, Line, has};

/// Parses an event for the session's account alone.
pub fn parse(line: &[u8]) -> Option<Line> {
    if !has!(line, r#""inputTokens""#) {
        return None;
    }
    json::with_line(line, |row| Line {
        time: row.get("timestamp").time(),
        entries: Vec::from_iter(parse_event(row)),
    })
}

fn parse_event(row: &Object<'_>) -> Option<Entry> {
    let data = row.get("data").object();
    let (usage, is_outside_total) = match &*row.get("type").exact()? {
        "session.usage_record" => (data.get("usage").object(), false),
        "session.compaction_complete" => (data.get("compactionTokensUsed").object(), true),
        "session.shutdown" => return Some(Entry::Total(parse_total(&data))),
        _ => return None,
    };
    let request = Request {
        id: row.get("id").exact().map(RequestId::of),
        tokens: parse_tokens(&usage),
        is_outside_total,
        ..Request::default()
    };
    Some(request.with_model(usage.get("model").text()).into())
}

/// Old versions count tokens only as they exit. After a resume some go on counting and some start
/// anew, and `sessionStartTime` tells which.
fn parse_total(data: &Object<'_>) -> RunningTotal {
    let mut sums = Vec::new();
    for (model, metrics) in data.get("modelMetrics").object().fields() {
        let metrics = metrics.object();
        let sum = Request {
            tokens: parse_tokens(&metrics.get("usage").object()),
            count: RequestCount::new(metrics.get("requests").object().get("count").count()),
            ..Request::default()
        };
        sums.push(sum.with_model(text::clean(model)));
    }
    RunningTotal {
        began: data.get("sessionStartTime").time(),
        sums,
    }
}

fn parse_tokens(usage: &Object<'_>) -> Tokens {
    let tokens = Tokens {
        input: usage.count_or_zero("inputTokens"),
        cache_write: usage.count_or_zero("cacheWriteTokens"),
        cache_read: usage.count_or_zero("cacheReadTokens"),
        output: usage.count_or_zero("outputTokens"),
    };
    tokens.without_cache_in_input()
}
