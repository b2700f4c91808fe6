//! Turns the running totals in a rollout into requests.

use jiff::{SignedDuration, Timestamp};

use super::paths;
use crate::input::json::{self, Object};
use crate::transcript::request::{CountsIn, Request, RequestCount, RequestId, Tokens};
use crate::transcript::{Entry, Line, has};

/// A row names its type, and that of its payload, within this many bytes.
const ROW_START: usize = 200;
/// A fork's copies are written with no pause this long. No model answers so soon after them.
const MAX_PAUSE_IN_COPIES: SignedDuration = SignedDuration::from_secs(1);

/// Parses the rows of a rollout, oldest first.
#[derive(Default)]
pub struct RequestParser {
    /// The thread's total when it was last logged.
    last_total: Option<Tokens>,
    /// The highest total so far. Two processes that have resumed one thread log lower ones too.
    highest_total: Tokens,
    /// Set while the rows are copies of the parent's, with which a fork began in older versions.
    copying: Option<Copying>,
    /// The thread that the last header names.
    thread: Option<String>,
}

/// The copies have the time of the copying, so they can't be matched with the parent's rows.
struct Copying {
    forked_at: Timestamp,
    /// The time of the last copy.
    last_time: Timestamp,
    /// Whether the turn's id shows that it is older than the fork. The first versions have no ids.
    is_in_old_turn: bool,
}

impl RequestParser {
    pub fn parse(&mut self, line: &[u8]) -> Line {
        if !may_matter(line) {
            return Line::default();
        }
        json::with_line(line, |row| self.parse_row(row)).unwrap_or_default()
    }

    fn parse_row(&mut self, row: &Object<'_>) -> Line {
        let time = row.get("timestamp").time();
        let payload = row.get("payload").object();
        let kind = row.get("type").exact().unwrap_or_default();
        if kind == "session_meta" {
            self.take_header(&payload, time);
        }
        if let Some(copying) = &mut self.copying
            && !copying.goes_on(&payload, time)
        {
            self.copying = None;
        }

        let mut entries = Vec::from_iter(payload.get("model").text().map(Entry::Model));
        let info = payload.get("info").object();
        // Newer versions log each request in both forms. The first doesn't wait for a call to end.
        let (total, last) = match &*kind {
            "token_usage_record" => (payload.get("thread_token_usage"), payload.get("usage")),
            _ => (info.get("total_token_usage"), info.get("last_token_usage")),
        };
        if !total.is_null() {
            let total = parse_tokens(&total.object());
            for mut request in self.take_total(total, parse_tokens(&last.object())) {
                // Only a second file of the same thread can repeat a request.
                request.id = Some(RequestId::of((&self.thread, time, total, request.count)));
                entries.push(request.into());
            }
        }
        Line { time, entries }
    }

    /// The parent's header may be among the copies, so only the first one counts.
    fn take_header(&mut self, header: &Object<'_>, time: Option<Timestamp>) {
        let has_copies =
            !header.get("forked_from_id").is_null() && header.get("history_base").is_null();
        let id = header.get("id").string().unwrap_or_default();
        if has_copies && self.thread.is_none() {
            let forked_at = paths::creation_time(&id).or(time);
            self.copying = forked_at.map(|forked_at| Copying {
                forked_at,
                last_time: time.unwrap_or(forked_at),
                is_in_old_turn: false,
            });
        }
        self.thread = Some(id);
    }

    /// Returns the `last` request, and what else the total has gained.
    fn take_total(&mut self, total: Tokens, last: Tokens) -> Vec<Request> {
        let previous = self.last_total.replace(total);
        if previous == Some(total) {
            return Vec::new();
        }
        if total == last {
            // The count has started anew.
            self.highest_total = Tokens::default();
        }
        let unlogged = total.beyond(self.highest_total).beyond(last);
        if total.total() > self.highest_total.total() {
            self.highest_total = total;
        }
        let counts_in = match self.copying {
            Some(_) => CountsIn::Session,
            None => CountsIn::Both,
        };
        let mut requests = vec![Request {
            tokens: last,
            counts_in,
            ..Request::default()
        }];
        if unlogged.total() > 0 {
            // A rollout's first total goes on from that of an older rollout.
            let is_inherited = previous.is_none();
            requests.push(Request {
                tokens: unlogged,
                count: RequestCount::Unknown,
                counts_in: if is_inherited {
                    CountsIn::Session
                } else {
                    counts_in
                },
                ..Request::default()
            });
        }
        requests
    }
}

impl Copying {
    /// Whether the row with this payload is a copy too.
    fn goes_on(&mut self, payload: &Object<'_>, time: Option<Timestamp>) -> bool {
        let turn_id = payload.get("turn_id").exact().unwrap_or_default();
        if let Some(began) = paths::creation_time(&turn_id) {
            self.is_in_old_turn = began < self.forked_at;
            return self.is_in_old_turn;
        }
        let time = time.unwrap_or(self.last_time);
        let pause = time.duration_since(self.last_time);
        self.last_time = self.last_time.max(time);
        self.is_in_old_turn || pause < MAX_PAUSE_IN_COPIES
    }
}

fn may_matter(line: &[u8]) -> bool {
    let start = &line[..line.len().min(ROW_START)];
    // Codex writes the type first. A row with its keys in another order is searched to its end.
    let searched = if has!(start, r#"","payload":{"#) {
        start
    } else {
        line
    };
    has!(searched, r#""token_"#)
        || has!(searched, r#""turn_context""#)
        || has!(searched, r#""task_started""#)
        || has!(searched, r#""session_meta""#)
}

fn parse_tokens(usage: &Object<'_>) -> Tokens {
    let input = usage.get("input_tokens").count();
    let tokens = Tokens {
        input: input.unwrap_or_else(|| usage.count_or_zero("total_tokens")),
        cache_write: usage.count_or_zero("cache_write_input_tokens"),
        cache_read: usage.count_or_zero("cached_input_tokens"),
        output: usage.count_or_zero("output_tokens"),
    };
    tokens.without_cache_in_input()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Threads and turns have ids that begin with their time in milliseconds.
    fn id(millis: i64) -> String {
        format!("00000000-{millis:04x}-7000-8000-000000000000")
    }

    fn row(millis: i64, kind: &str, payload: Value) -> String {
        let time = Timestamp::from_millisecond(millis).unwrap().to_string();
        json!({"timestamp": time, "type": kind, "payload": payload}).to_string()
    }

    fn count(millis: i64, total: i64, last: i64) -> String {
        let info = json!({"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": last}});
        row(
            millis,
            "event_msg",
            json!({"type": "token_count", "info": info}),
        )
    }

    fn turn(millis: i64, began: i64) -> String {
        row(
            millis,
            "event_msg",
            json!({"type": "task_started", "turn_id": id(began)}),
        )
    }

    fn fork(millis: i64) -> String {
        row(
            millis,
            "session_meta",
            json!({"id": id(millis), "forked_from_id": id(0)}),
        )
    }

    /// The tokens of each request, below zero for one that counts only in the thread's own total.
    fn tokens(rows: &[String]) -> Vec<i64> {
        let mut parser = RequestParser::default();
        let mut found = Vec::new();
        for entry in rows
            .iter()
            .flat_map(|row| parser.parse(row.as_bytes()).entries)
        {
            if let Entry::Request(request) = entry {
                let sign = if request.counts_in == CountsIn::Both {
                    1
                } else {
                    -1
                };
                found.push(sign * request.tokens.total());
            }
        }
        found
    }

    #[test]
    fn each_rise_of_the_total_is_a_request() {
        for (totals, requests) in [
            // A count is logged again with a change of the rate limits.
            (&[(10, 10), (10, 10), (30, 20)][..], &[10, 20][..]),
            // A row is missing.
            (&[(10, 10), (60, 30)], &[10, 30, 20]),
            // The count starts anew.
            (&[(10, 10), (25, 25), (30, 5)], &[10, 25, 5]),
            // Two processes have the thread.
            (&[(10, 10), (90, 80), (15, 5), (97, 7)], &[10, 80, 5, 7]),
            // The rollout goes on from an older one.
            (&[(500, 20), (530, 30)], &[20, -480, 30]),
        ] {
            let rows: Vec<_> = totals
                .iter()
                .map(|(total, last)| count(0, *total, *last))
                .collect();
            assert_eq!(tokens(&rows), requests, "{totals:?}");
        }
    }

    #[test]
    fn a_forks_copies_end_with_its_first_own_turn_or_else_with_a_pause() {
        let by_turns = [
            fork(5000),
            turn(5001, 100),
            count(5001, 10, 10),
            count(9000, 30, 20),
            turn(9001, 9001),
            count(9002, 70, 40),
        ];
        assert_eq!(tokens(&by_turns), [-10, -20, 40]);
        let by_pause = [
            fork(5000),
            count(5600, 10, 10),
            count(6200, 30, 20),
            count(9000, 70, 40),
        ];
        assert_eq!(tokens(&by_pause), [-10, -20, 40]);
    }
}
