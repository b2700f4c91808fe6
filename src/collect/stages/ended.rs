//! Tells the sessions that have ended from those that still run.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use crate::agents::Agent;
use crate::base::time;
use crate::discover::{Findings, Request, Scan, SessionReport};
use crate::session::{Lookups, Query, Scope};

/// The sessions that were active within the query's period, running or not. `None` if no ended one is wanted.
pub fn logged(
    scan: &Scan,
    agents: &[Box<dyn Agent>],
    query: &Query,
    request: &Request,
) -> Option<Findings> {
    let Scope::Ended(period) = query.scope else {
        return None;
    };
    let since = time::before(scan.now, period);
    let mut logged = Findings::default();
    for agent in agents
        .iter()
        .filter(|agent| query.admits(agent.spec().name))
    {
        logged.append(agent.ended(scan, request, since));
    }
    logged
        .reports
        .retain(|report| report.updated_at >= Some(since));
    Some(logged)
}

/// Of the present, only the ids that run and the configured projects matter.
pub fn request_of_running(request: &Request) -> Request {
    Request {
        lookups: request.lookups & (Lookups::CREWS | Lookups::STRAYS),
        ..Request::default()
    }
}

/// Replaces the running sessions in the `findings` with those of the `logged` ones that run no more.
pub fn replace_running(mut logged: Findings, findings: &mut Findings) {
    findings.reports.retain(|report| report.is_running());
    findings.reports = without(logged.reports, &findings.reports);
    findings.warnings.append(&mut logged.warnings);
    findings.unrecognised.append(&mut logged.unrecognised);
}

fn without(mut logged: Vec<SessionReport>, running: &[SessionReport]) -> Vec<SessionReport> {
    // A session has several logs after a rewind, or in a profile that was copied.
    logged.sort_by_cached_key(|report| Reverse((report.updated_at, report.record.clone())));
    let mut seen: HashSet<_> = running
        .iter()
        .map(|report| (report.agent.clone(), report.id.clone()))
        .collect();
    let mut unidentified: Vec<_> = running
        .iter()
        .filter(|report| report.id.is_none())
        .collect();
    unidentified.sort_by_key(|report| Reverse(report.started_at));
    let earliest: HashMap<_, _> = unidentified
        .into_iter()
        .map(|report| ((report.agent.clone(), report.cwd.clone()), report))
        .collect();
    logged.retain_mut(|report| {
        if !seen.insert((report.agent.clone(), report.id.clone())) {
            return false;
        }
        // A process whose session is not known may have any of those in its directory.
        if let Some(other) = earliest.get(&(report.agent.clone(), report.cwd.clone())) {
            if other.started_at <= report.updated_at {
                return false;
            }
            report.note.0.extend(
                other
                    .pid
                    .map(|pid| format!("pid {pid} has no id yet, and may have resumed it").into()),
            );
        }
        true
    });
    logged
}
