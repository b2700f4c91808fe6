//! Gathers one session's requests, each once, and squares them with the agent's own totals.

mod reconcile;
#[cfg(test)]
mod tests;
mod total;

pub use total::ParentTotals;

use std::collections::hash_map;
use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;

use self::total::{DatedTotal, OwnTotals};
use super::entry::{Entry, Line};
use super::request::{Request, RequestId};

/// The requests and totals in one session's logs.
#[derive(Default)]
pub struct Ledger {
    /// The runs that a total has closed, oldest first.
    closed: Vec<(Run, DatedTotal)>,
    open: Run,
    /// The run of each request that has an id, and its place there.
    places: HashMap<RequestId, (usize, usize)>,
    repeated: Vec<Request>,
    model: Option<Arc<str>>,
    /// The time of the last line that had one.
    time: Option<Timestamp>,
    /// The time of the last line that may have come from the session that this one is a fork of.
    inherited_until: Option<Timestamp>,
}

/// The requests from one total to the next, which is usually from a start to an exit.
#[derive(Default)]
struct Run {
    requests: Vec<Request>,
    /// The time of the first request that is no sub-agent's.
    began: Option<Timestamp>,
}

impl Ledger {
    /// Takes the lines of a log, oldest first.
    pub fn take(&mut self, line: Line) {
        self.time = line.time.or(self.time);
        for entry in line.entries {
            match entry {
                Entry::Model(model) => self.model = Some(model.into()),
                Entry::Request(request) => {
                    let request = self.complete(*request);
                    self.open.began = self.open.began.or(request.time);
                    self.add(request, self.closed.len());
                }
                Entry::RequestRepeated(request) => {
                    let request = self.complete(*request);
                    self.repeated.push(request);
                }
                Entry::Total(total) => {
                    let time = self.time;
                    let run = std::mem::take(&mut self.open);
                    self.closed.push((run, DatedTotal { time, total }));
                }
                Entry::OfOtherProcess if self.closed.is_empty() => self.inherited_until = self.time,
                // Only a fork's log begins with a summary.
                Entry::Compacted(_) if self.is_empty() => self.inherited_until = self.time,
                _ => {}
            }
        }
    }

    fn is_empty(&self) -> bool {
        self.closed.is_empty() && self.open.requests.is_empty()
    }

    fn complete(&mut self, mut request: Request) -> Request {
        request.time = request.time.or(self.time);
        // Requests share one copy of their model's name.
        if request.model.is_some() && request.model != self.model {
            self.model = request.model;
        }
        request.model = self.model.clone();
        request
    }

    fn run_mut(&mut self, index: usize) -> &mut Run {
        match self.closed.get_mut(index) {
            Some((run, _)) => run,
            None => &mut self.open,
        }
    }

    fn add(&mut self, request: Request, run: usize) {
        if is_void(&request) {
            return;
        }
        if let Some(id) = request.id {
            let place = (run, self.run_mut(run).requests.len());
            match self.places.entry(id) {
                hash_map::Entry::Vacant(vacant) => _ = vacant.insert(place),
                hash_map::Entry::Occupied(earlier) => {
                    let (run, index) = *earlier.get();
                    return update(&mut self.run_mut(run).requests[index], request);
                }
            }
        }
        self.run_mut(run).requests.push(request);
    }

    /// Adds a sub-agent's requests, each to the run that was under way at its time.
    pub fn add_subagent(&mut self, mut subagent: Self) {
        self.repeated.append(&mut subagent.repeated);
        let has_own_total = !subagent.closed.is_empty();
        let runs = self.closed.iter().map(|(run, _)| run).chain([&self.open]);
        let starts: Vec<_> = runs
            .enumerate()
            .filter_map(|(index, run)| Some((run.began?, index)))
            .collect();
        for mut request in subagent.settle(&mut ParentTotals::default()) {
            request.is_outside_total |= has_own_total;
            let begun = starts.partition_point(|(began, _)| Some(*began) <= request.time);
            let run = starts[..begun].last().map_or(0, |(_, index)| *index);
            self.add(request, run);
        }
    }

    /// From when the sub-agents' requests are needed, to account for all that is from `since` on.
    /// A total of that period can only be squared with its whole run.
    pub fn needs_subagents_since(&self, since: Timestamp) -> Timestamp {
        let mut start = Timestamp::UNIX_EPOCH;
        for (_, total) in &self.closed {
            match total.time {
                Some(time) if time < since => start = time,
                _ => return start,
            }
        }
        since
    }

    /// Whether requests have followed the agent's last word on their cost.
    pub fn is_cost_behind(&self) -> bool {
        let is_unpriced = |request: &Request| request.cost.is_none();
        !self.closed.is_empty() && self.open.requests.iter().any(is_unpriced)
    }

    /// Returns the requests. Each total adds one for what it has beyond the logged ones.
    pub fn settle(self, parents: &mut ParentTotals) -> Vec<Request> {
        if self.is_empty() {
            return self.repeated;
        }
        let mut totals = OwnTotals::new(self.inherited_until);
        let mut requests = Vec::new();
        for (mut run, total) in self.closed {
            let mut rests = totals.settle_run(&mut run.requests, total, parents);
            rests.retain(|rest| !is_void(rest));
            append(&mut requests, run.requests);
            requests.extend(rests);
        }
        totals.hand_on(parents);
        append(&mut requests, self.open.requests);
        requests
    }
}

/// Most sessions have one run, whose requests need not be copied.
fn append(requests: &mut Vec<Request>, more: Vec<Request>) {
    if requests.is_empty() {
        *requests = more;
    } else {
        requests.extend(more);
    }
}

/// A request that failed, or whose copy a fork has emptied.
fn is_void(request: &Request) -> bool {
    request.tokens.total() == 0 && request.cost.is_none_or(|cost| cost <= 0.0)
}

/// A reply is logged again as it grows. A mere copy changes nothing, not even the time.
fn update(earlier: &mut Request, later: Request) {
    if later.tokens.total() > earlier.tokens.total() {
        *earlier = later;
    }
}
