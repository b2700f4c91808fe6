//! The rows of a Qwen chat that say what its requests have used.

use crate::agents::gemini::tokens;
use crate::input::json::{self, Object};
use crate::transcript::request::{Request, RequestId};
use crate::transcript::{Entry, Line, has};

/// Parses a row for the session's account alone.
pub fn parse(line: &[u8]) -> Option<Line> {
    if !has!(line, r#""total_token_count""#) && !has!(line, r#""usageMetadata""#) {
        return None;
    }
    json::with_line(line, |row| Line {
        time: row.get("timestamp").time(),
        entries: Vec::from_iter(parse_row(row)),
    })
}

/// The telemetry in a chat has every request, also for sub-agents, summaries and memories. A reply
/// repeats only its own.
fn parse_row(row: &Object<'_>) -> Option<Entry> {
    let event = row.get("systemPayload").object().get("uiEvent").object();
    if event.get("event.name").is("qwen-code.api_response") {
        let tokens = tokens::split(
            event.get("input_token_count").count(),
            event.count_or_zero("cached_content_token_count"),
            event.count_or_zero("total_token_count"),
        );
        let request = Request {
            id: row.get("uuid").exact().map(RequestId::of),
            tokens,
            is_copy: !row.get("forkedFrom").is_null(),
            ..Request::default()
        };
        return Some(request.with_model(event.get("model").text()).into());
    }
    let usage = row.get("usageMetadata").object();
    let tokens = tokens::split(
        usage.get("promptTokenCount").count(),
        usage.count_or_zero("cachedContentTokenCount"),
        usage.get("totalTokenCount").count()?,
    );
    let request = Request {
        tokens,
        ..Request::default()
    };
    let request = request.with_model(row.get("model").text());
    Some(Entry::RequestRepeated(Box::new(request)))
}
