//! Finds where each of a session's totals goes on from, and which requests it covers.

use foldhash::HashMap;
use jiff::Timestamp;

use super::reconcile;
use crate::transcript::request::{CountsIn, Request, RunningTotal};

pub struct DatedTotal {
    pub time: Option<Timestamp>,
    pub total: RunningTotal,
}

impl DatedTotal {
    fn tokens(&self) -> i64 {
        let sums = self.total.sums.iter();
        sums.fold(0, |tokens, sum| tokens.saturating_add(sum.tokens.total()))
    }
}

/// Totals by when their count began.
type TotalsByCount = HashMap<Timestamp, Vec<DatedTotal>>;

/// The totals of the sessions that have been settled, from which a fork's total may go on.
#[derive(Default)]
pub struct ParentTotals(TotalsByCount);

impl ParentTotals {
    fn last_until(&self, began: Timestamp, until: Timestamp) -> Option<&DatedTotal> {
        let totals = self.0.get(&began)?.iter();
        let earlier = totals.filter(|dated| dated.time <= Some(until));
        earlier.max_by_key(|dated| dated.time)
    }
}

/// One session's totals so far. One that is lower than the last of its count is left out.
pub struct OwnTotals {
    rising: TotalsByCount,
    /// The time of the last line that may have come from a parent.
    inherited_until: Option<Timestamp>,
}

/// Where a total stood as its run began.
#[derive(Clone, Copy)]
enum Start<'a> {
    Zero,
    Own(&'a DatedTotal),
    /// The run is a fork's first, and has copies of the requests up to this total.
    Parent(&'a DatedTotal),
    /// The run is a fork's first, and the parent's log has not been read.
    Unknown,
}

impl OwnTotals {
    pub fn new(inherited_until: Option<Timestamp>) -> Self {
        Self {
            rising: TotalsByCount::default(),
            inherited_until,
        }
    }

    /// Prices a run's requests by its total, and returns what the total has beyond them.
    pub fn settle_run(
        &mut self,
        run: &mut [Request],
        dated: DatedTotal,
        parents: &ParentTotals,
    ) -> Vec<Request> {
        let start = self.find_start(run, dated.total.began, parents);
        let rests = square_run(run, &dated, start);
        if let Some(began) = dated.total.began {
            let totals = self.rising.entry(began).or_default();
            if totals
                .last()
                .is_none_or(|last| last.tokens() <= dated.tokens())
            {
                totals.push(dated);
            }
        }
        rests
    }

    /// Leaves the totals to the forks that are settled later.
    pub fn hand_on(self, parents: &mut ParentTotals) {
        for (began, totals) in self.rising {
            parents.0.entry(began).or_default().extend(totals);
        }
    }

    fn find_start<'a>(
        &'a self,
        run: &[Request],
        began: Option<Timestamp>,
        parents: &'a ParentTotals,
    ) -> Start<'a> {
        let Some(began) = began else {
            return Start::Zero;
        };
        if let Some(last) = self.rising.get(&began).and_then(|totals| totals.last()) {
            return Start::Own(last);
        }
        let Some(until) = self.inherited_until.filter(|until| *until >= began) else {
            return Start::Zero;
        };
        if let Some(parent) = parents.last_until(began, until) {
            return Start::Parent(parent);
        }
        // With no request of its own process, a session is a later one in the same terminal.
        if run.iter().any(|request| request.time > Some(until)) {
            Start::Unknown
        } else {
            Start::Zero
        }
    }
}

/// Compares a run with what its total has gained since the `start`.
fn square_run(run: &mut [Request], dated: &DatedTotal, start: Start<'_>) -> Vec<Request> {
    let (earlier_sums, counted_until) = match start {
        Start::Zero | Start::Unknown => (&[][..], None),
        Start::Own(earlier) => (&earlier.total.sums[..], None),
        Start::Parent(earlier) => (&earlier.total.sums[..], earlier.time),
    };
    let mut covered = Vec::new();
    for request in run {
        let is_before_count = request.time.is_some() && request.time < dated.total.began;
        let is_parents = request.time.is_some() && request.time <= counted_until;
        if !request.is_outside_total && !is_before_count && !is_parents {
            covered.push(request);
        }
    }
    let growth = reconcile::growth(&dated.total.sums, earlier_sums);
    let mut rests = reconcile::square(growth, covered, dated.time);
    if matches!(start, Start::Unknown) {
        for rest in &mut rests {
            rest.counts_in = CountsIn::Session;
        }
    }
    rests
}
