//! Reads the logs, and turns their requests into parts.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::keys::{By, Keys};
use super::logs::SessionLog;
use super::row::{PartSums, Rate, UsageRow};
use crate::base::error::Warning;
use crate::base::parallel;
use crate::base::progress::SearchProgress;
use crate::transcript::account::Account;
use crate::transcript::ledger::ParentTotals;
use crate::transcript::request::{CountsIn, Request, RequestCount, RequestId};

/// Logs are read this many at a time. Afterwards only a fingerprint of each request is kept.
const LOGS_PER_BATCH: usize = 128;

/// Which requests are wanted, and how they are divided.
pub struct Division {
    pub since: Timestamp,
    pub zone: TimeZone,
    pub by: Vec<By>,
    /// The sizes of a prompt above which some price changes, in ascending order.
    pub prompt_limits: Vec<i64>,
}

/// Reads the `logs` on all cores, and counts their requests in the logs' order.
pub fn read_parts(logs: &[SessionLog<'_>], division: &Division) -> (Vec<UsageRow>, Vec<Warning>) {
    let progress = SearchProgress::new(logs.len());
    let mut tally = Tally::new(division);
    let mut parents = ParentTotals::default();
    let mut warnings = Vec::new();
    // Once logs have been copied, the times of their files no longer put a fork after its parent.
    let mut early_forks = Vec::new();
    for batch in logs.chunks(LOGS_PER_BATCH) {
        let accounts = parallel::filter_map(batch, 1, |log| {
            let account = Account::read(log.transcript, division.since);
            progress.advance();
            Some(account)
        });
        for (log, account) in batch.iter().zip(accounts) {
            for (path, fault) in account.faults {
                warnings.extend(fault.warning(&path));
            }
            let mut requests = account.ledger.settle(&mut parents);
            for request in &mut requests {
                request.time = request.time.or(log.session.updated_at);
            }
            if tally.lacks_an_original(log, &requests) {
                early_forks.push((log, requests));
            } else {
                tally.add_log(log, &requests);
            }
        }
    }
    for (log, requests) in early_forks {
        tally.add_log(log, &requests);
    }
    (tally.parts.into_parts(), warnings)
}

struct Tally<'a> {
    division: &'a Division,
    /// The fingerprints of the requests in the logs so far.
    counted: HashSet<RequestId>,
    parts: PartSums,
}

/// What tells the parts of one log apart.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PartKind {
    date: Date,
    model: Option<Arc<str>>,
    prompt_above: i64,
    is_fast: bool,
    has_cost: bool,
    share_of: Option<RequestId>,
}

impl<'a> Tally<'a> {
    fn new(division: &'a Division) -> Self {
        Self {
            division,
            counted: HashSet::default(),
            parts: PartSums::default(),
        }
    }

    fn lacks_an_original(&self, log: &SessionLog<'_>, requests: &[Request]) -> bool {
        let mut copies = requests.iter().filter(|request| request.is_copy);
        copies.any(|copy| !self.counted.contains(&fingerprint(log, copy)))
    }

    fn add_log(&mut self, log: &SessionLog<'_>, requests: &[Request]) {
        let mut sums: BTreeMap<PartKind, UsageRow> = BTreeMap::new();
        let mut shares = Shares::default();
        let mut fingerprints = Vec::new();
        for request in requests {
            let fingerprint = fingerprint(log, request);
            let is_new =
                request.counts_in != CountsIn::Session && !self.counted.contains(&fingerprint);
            match request.time {
                Some(time) if is_new && time >= self.division.since => {
                    let sum = sums.entry(self.kind_of(request, time)).or_default();
                    sum.add(&row_of(request));
                    fingerprints.push(fingerprint);
                }
                _ => shares.split.extend(request.share_of),
            }
        }
        // Within one log, two requests may be alike.
        self.counted.extend(fingerprints);

        for (kind, part) in &mut sums {
            self.label(part, kind, log);
            shares.note(kind.share_of, &part.keys);
        }
        for (kind, mut part) in sums {
            part.is_cost_inferred = kind.share_of.is_some_and(|id| shares.split.contains(&id));
            self.parts.add(part);
        }
    }

    fn kind_of(&self, request: &Request, time: Timestamp) -> PartKind {
        let prompt = match request.count {
            RequestCount::Unknown => 0,
            count => request.tokens.prompt() / count.at_least().max(1),
        };
        let mut limits = self.division.prompt_limits.iter().copied();
        PartKind {
            date: self.division.zone.to_datetime(time).date(),
            model: request.model.clone(),
            prompt_above: limits.rfind(|limit| prompt > *limit).unwrap_or(0),
            is_fast: request.is_fast,
            has_cost: own_cost(request).is_some(),
            share_of: request.share_of,
        }
    }

    fn label(&self, part: &mut UsageRow, kind: &PartKind, log: &SessionLog<'_>) {
        let session = log.session;
        let model = kind.model.as_deref().map(str::to_owned);
        let mut keys = Keys {
            agent: Some(session.agent.to_string()),
            model: model.clone(),
            project: session.project.clone(),
            session: log.id().map(str::to_owned),
            session_name: log.name().map(str::to_owned),
            host: session.host.clone(),
            ..Keys::default()
        };
        keys.set_date(kind.date);
        part.keys = keys.only(&self.division.by);
        if !kind.has_cost {
            part.rate = Rate {
                model,
                prompt_above: kind.prompt_above,
                is_fast: kind.is_fast,
            };
        }
    }
}

/// A share of a cost is a guess. All the shares together, in one row, are the agent's own figure.
#[derive(Default)]
struct Shares {
    first_row: HashMap<RequestId, Keys>,
    /// The costs whose shares are in several rows, or have been left out.
    split: HashSet<RequestId>,
}

impl Shares {
    fn note(&mut self, share_of: Option<RequestId>, row: &Keys) {
        if let Some(id) = share_of
            && self.first_row.entry(id).or_insert_with(|| row.clone()) != row
        {
            self.split.insert(id);
        }
    }
}

fn fingerprint(log: &SessionLog<'_>, request: &Request) -> RequestId {
    RequestId::of((&log.session.agent, request.fingerprint()))
}

/// An agent that knows no price for a model reports a cost of 0.
fn own_cost(request: &Request) -> Option<f64> {
    request.cost.filter(|cost| *cost > 0.0)
}

fn row_of(request: &Request) -> UsageRow {
    let cost = own_cost(request);
    let requests = request.count.at_least();
    UsageRow {
        tokens: request.tokens,
        long_cache_write: request.long_cache_write,
        requests,
        cost,
        requests_without_cost: if cost.is_some() { 0 } else { requests },
        ..UsageRow::default()
    }
}
