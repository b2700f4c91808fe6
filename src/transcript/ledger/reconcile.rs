//! Compares what a total has grown by with the requests that were logged meanwhile.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::transcript::request::{Request, RequestCount, RequestId, Tokens};

/// A difference of two costs below this comes from rounding.
const ROUNDING_ERROR: f64 = 1e-9;

/// What each model's sum has gained since the `earlier` sums. A model may have several, as for two
/// sizes of its context.
pub fn growth(sums: &[Request], earlier: &[Request]) -> Vec<Request> {
    let mut by_model: BTreeMap<_, Vec<Request>> = BTreeMap::new();
    for sum in sums {
        by_model.entry(&sum.model).or_default().push(sum.clone());
    }
    let mut grown = Vec::new();
    for sum in by_model.into_values().filter_map(merge) {
        let before = earlier.iter().filter(|before| before.model == sum.model);
        grown.push(subtract(&sum, before));
    }
    grown
}

/// Returns what each of the `sums` has beyond the `logged` requests, as a request at `time`. Logged
/// requests without a cost get a share of their sum's.
pub fn square(
    mut sums: Vec<Request>,
    mut logged: Vec<&mut Request>,
    time: Option<Timestamp>,
) -> Vec<Request> {
    // A proxy may answer under another name than the one that the agent counts by.
    let has_sum = |request: &&mut Request| sums.iter().any(|sum| sum.model == request.model);
    let is_by_model = logged.iter().all(has_sum);
    if !is_by_model {
        sums = Vec::from_iter(merge(sums));
    }
    let mut rests = Vec::new();
    for sum in sums {
        let is_in_sum = |request: &mut &mut Request| !is_by_model || request.model == sum.model;
        let own: Vec<_> = logged.extract_if(.., is_in_sum).collect();
        let mut rest = subtract(&sum, own.iter().map(|request| &**request));
        rest.time = time;
        // The rest takes the name under which the requests were logged, unless its sum has none.
        if rest.model.is_some()
            && let Some(last) = own.last()
        {
            rest.model.clone_from(&last.model);
        }
        if own.iter().all(|request| request.cost.is_none()) {
            share_cost(&sum, own, &mut rest);
        }
        rests.push(rest);
    }
    rests
}

fn subtract<'a>(sum: &Request, parts: impl Iterator<Item = &'a Request>) -> Request {
    let mut tokens = Tokens::default();
    let mut cost = 0.0;
    let mut count: i64 = 0;
    for part in parts {
        tokens += part.tokens;
        cost += part.cost.unwrap_or(0.0);
        count = count.saturating_add(part.count.at_least());
    }
    let without_error = |dollars: f64| {
        if dollars < ROUNDING_ERROR {
            0.0
        } else {
            dollars
        }
    };
    Request {
        model: sum.model.clone(),
        tokens: sum.tokens.beyond(tokens),
        cost: sum.cost.map(|whole| without_error(whole - cost)),
        count: match sum.count {
            RequestCount::Exactly(whole) if whole > count => RequestCount::Exactly(whole - count),
            _ => RequestCount::Unknown,
        },
        ..Request::default()
    }
}

/// Adds all sums to the largest one.
fn merge(mut sums: Vec<Request>) -> Option<Request> {
    sums.sort_by_key(|sum| sum.tokens.total());
    let mut merged = sums.pop()?;
    for sum in sums {
        merged.tokens += sum.tokens;
        merged.cost = merged.cost.zip(sum.cost).map(|(a, b)| a + b);
        merged.count = RequestCount::Unknown;
    }
    Some(merged)
}

/// Divides the sum's cost among its requests by their tokens. If more were logged than the sum has,
/// the oldest are left out: those are of a process that was killed before it wrote its total.
fn share_cost(sum: &Request, mut logged: Vec<&mut Request>, rest: &mut Request) {
    let Some(cost) = sum.cost else { return };
    let id = RequestId::of((rest.time, &sum.model, sum.tokens));
    logged.sort_by_key(|request| request.time);
    let mut tokens = rest.tokens.total();
    let mut sharers = vec![rest];
    while let Some(request) = logged.pop() {
        let with_request = tokens.saturating_add(request.tokens.total());
        if with_request > sum.tokens.total() && tokens > 0 {
            break;
        }
        tokens = with_request;
        sharers.push(request);
    }
    if tokens == 0 {
        return;
    }
    for request in sharers {
        request.cost = Some(cost * request.tokens.total() as f64 / tokens as f64);
        request.share_of = Some(id);
    }
}
