//! The rows of `usage`, and their columns.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::keys::{self, By, Keys};
use crate::base::vocabulary::Vocabulary;
use crate::input::json::Object;
use crate::session::column::{self, Column, Group, Value, columns, computed, field};
use crate::transcript::request::{self, Tokens};

/// The sum of some requests.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UsageRow {
    pub keys: Keys,
    pub tokens: Tokens,
    pub requests: i64,
    /// The cost of those requests that have one.
    pub cost: Option<f64>,
    pub requests_without_cost: i64,
    pub is_cost_inferred: bool,
    /// Set in a part that has no cost yet.
    pub rate: Rate,
    /// The part of `tokens.cache_write` that is kept for an hour.
    pub long_cache_write: i64,
}

/// What decides which prices apply to a request.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rate {
    pub model: Option<String>,
    /// The highest of the price file's limits that the prompt is larger than.
    pub prompt_above: i64,
    pub is_fast: bool,
}

impl UsageRow {
    pub fn add(&mut self, other: &Self) {
        self.tokens += other.tokens;
        self.requests = self.requests.saturating_add(other.requests);
        if let Some(cost) = other.cost {
            *self.cost.get_or_insert(0.0) += cost;
        }
        self.requests_without_cost = self
            .requests_without_cost
            .saturating_add(other.requests_without_cost);
        self.is_cost_inferred |= other.is_cost_inferred;
        self.long_cache_write = self.long_cache_write.saturating_add(other.long_cache_write);
    }
}

/// Adds up the parts that have the same keys and are priced alike.
#[derive(Default)]
pub struct PartSums(BTreeMap<(Keys, Rate, bool), UsageRow>);

impl PartSums {
    pub fn add(&mut self, part: UsageRow) {
        let kind = (part.keys.clone(), part.rate.clone(), part.cost.is_some());
        match self.0.get_mut(&kind) {
            Some(sum) => sum.add(&part),
            None => _ = self.0.insert(kind, part),
        }
    }

    pub fn into_parts(self) -> Vec<UsageRow> {
        self.0.into_values().collect()
    }
}

/// Adds up the parts that agree in the keys `by`. The oldest rows come first, and then the largest.
pub fn merge(parts: Vec<UsageRow>, by: &[By]) -> Vec<UsageRow> {
    let mut sums: BTreeMap<Keys, UsageRow> = BTreeMap::new();
    for part in parts {
        let keys = part.keys.clone().only(by);
        sums.entry(keys).or_default().add(&part);
    }
    let mut rows = Vec::new();
    for (keys, sum) in sums {
        let cost = sum.cost.and_then(request::round_cost);
        rows.push(UsageRow { keys, cost, ..sum });
    }
    let size = |row: &UsageRow| Reverse(row.tokens.total());
    rows.sort_by(|a, b| (a.keys.period(), size(a)).cmp(&(b.keys.period(), size(b))));
    rows
}

columns! {
    pub static USAGE_COLUMNS for UsageRow;

    DAY = field!(day = keys.day, "with --by day, the local date, such as 2026-12-31")
        .group(Group::OnRequest).periods(keys::day_of),
    WEEK = field!(week = keys.week, "with --by week, the date of its Monday")
        .group(Group::OnRequest).periods(keys::week_of),
    MONTH = field!(month = keys.month, "with --by month, the month, such as 2026-12")
        .group(Group::OnRequest).periods(keys::month_of),
    AGENT = field!(agent = keys.agent, "with --by agent, the agent").group(Group::OnRequest),
    MODEL = field!(model = keys.model, "with --by model, the model").group(Group::OnRequest),
    PROJECT = field!(project = keys.project, "with --by project, the project")
        .group(Group::OnRequest),
    SESSION = field!(session = keys.session, "with --by session, the session's id")
        .group(Group::OnRequest),
    HOST = field!(host = keys.host, "with --by host, the machine").group(Group::OnRequest),
    INPUT_TOKENS = field!(input_tokens = tokens.input, "the tokens sent, without the cached ones"),
    CACHE_WRITE_TOKENS = field!(cache_write_tokens = tokens.cache_write,
        "the tokens sent that were written to the cache"),
    CACHE_READ_TOKENS = field!(cache_read_tokens = tokens.cache_read,
        "the tokens that were read from the cache"),
    OUTPUT_TOKENS = field!(output_tokens = tokens.output, "the tokens received, with the thinking"),
    TOTAL_TOKENS = computed!(total_tokens: Int, "the sum of those four",
        |row| Value::Int(row.tokens.total())),
    REQUESTS = field!(requests, "the number of requests to the model"),
    COST = field!(cost, "their cost in US dollars, as far as it is known"),
    REQUESTS_WITHOUT_COST = field!(requests_without_cost, "how many of them that cost leaves out"),
    INFERRED = computed!(inferred: List, "cost, if that is not the agent's own figure",
        |row| Value::list(row.is_cost_inferred.then_some("cost"))),
    NAME = field!(name = keys.session_name, "with --by session, its name, or else its first prompt")
        .group(Group::OnRequest),
}

columns! {
    static RATE_COLUMNS for UsageRow;

    IS_COST_INFERRED = field!(is_cost_inferred, ""),
    RATE_MODEL = field!(rate_model = rate.model, ""),
    PROMPT_ABOVE = field!(prompt_above = rate.prompt_above, ""),
    IS_FAST = field!(is_fast = rate.is_fast, ""),
    LONG_CACHE_WRITE = field!(long_cache_write, ""),
}

/// The columns in which a host sends its parts.
pub fn part_columns() -> Vec<&'static Column<UsageRow>> {
    [USAGE_COLUMNS, RATE_COLUMNS].concat()
}

/// Reads an untrusted part from another host.
pub fn parse_part(json: &Object<'_>) -> UsageRow {
    let mut part = column::parse_row(&part_columns(), json);
    part.cost = part.cost.filter(|cost| *cost > 0.0);
    part.long_cache_write = part.long_cache_write.min(part.tokens.cache_write);
    part
}

/// The key that a column shows, if it shows one.
pub fn key_of(column: &Column<UsageRow>) -> Option<By> {
    if column == NAME {
        return Some(By::Session);
    }
    By::parse(column.heading.name).ok()
}

pub fn column_of(by: By) -> &'static Column<UsageRow> {
    match by {
        By::Day => DAY,
        By::Week => WEEK,
        By::Month => MONTH,
        By::Agent => AGENT,
        By::Model => MODEL,
        By::Project => PROJECT,
        By::Session => SESSION,
        By::Host => HOST,
    }
}
