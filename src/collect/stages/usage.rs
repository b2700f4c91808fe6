//! Adds up what each session's processes hold: its own and all below it, less other sessions.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{find, verify};
use crate::agents::Agent;
use crate::base::parallel;
use crate::discover::{Request, Scan, SessionReport};
use crate::os::Pid;
use crate::os::usage::{Census, Ports, Sample};
use crate::session::{Bytes, Hosting, Lookups, Query, Scope, Seconds, Usage};

/// Listings in quick succession share a measurement. Over less, the clock's ticks would blur a percentage too.
const LIFETIME: Duration = Duration::from_millis(1500);

/// The processes of all sessions, at which a process tree ends. `found` are the reports that the query has led to.
pub fn boundaries(
    scan: &Scan,
    agents: &[Box<dyn Agent>],
    query: &Query,
    request: &Request,
    found: &[SessionReport],
) -> HashSet<Pid> {
    let processes = |reports: &[SessionReport]| {
        let agents = reports
            .iter()
            .filter(|report| report.is_verified() && report.local.hosting != Hosting::Terminal);
        agents
            .filter(|report| report.local.hosting != Hosting::Unlisted)
            .filter_map(|report| report.pid)
            .collect()
    };
    if !request.lookups.contains(Lookups::USAGE) || found.iter().all(|report| !report.is_verified())
    {
        return HashSet::new();
    }
    if !matches!(query.scope, Scope::Caller)
        && scan.specs.iter().all(|spec| query.admits(spec.name))
    {
        return processes(found);
    }
    let (query, request) = (Query::default(), Request::default());
    let mut everyone = find::sessions(scan, agents, &query, &request, false).reports;
    verify::check_all(scan, &request, query.stale_after, &mut everyone);
    processes(&everyone)
}

#[derive(Default)]
pub struct UsageMeter {
    census: Census,
    ports: Ports,
    /// The last measurement of each tree, by its root.
    trees: HashMap<Pid, Measurement>,
    lookups: Lookups,
}

struct Measurement {
    taken: Instant,
    cpu: Duration,
    usage: Arc<Usage>,
}

impl UsageMeter {
    pub fn measure(
        &mut self,
        lookups: Lookups,
        reports: &mut [&mut SessionReport],
        boundaries: &HashSet<Pid>,
    ) {
        if !lookups.contains(Lookups::USAGE) {
            return;
        }
        if std::mem::replace(&mut self.lookups, lookups) != lookups {
            self.trees.clear();
        }
        let sessions: Vec<_> = reports
            .iter_mut()
            .filter(|report| report.is_verified())
            .collect();
        let roots: HashSet<_> = sessions.iter().filter_map(|session| session.pid).collect();
        self.trees.retain(|root, _| roots.contains(root));
        let is_due = |root: &Pid| {
            self.trees
                .get(root)
                .is_none_or(|last| last.taken.elapsed() > LIFETIME)
        };
        let due: Vec<_> = roots.into_iter().filter(is_due).collect();
        if !due.is_empty() {
            self.census.refresh();
            if lookups.contains(Lookups::PORTS) {
                self.ports.refresh();
            }
        }
        let tree_of = |root: &Pid| {
            Some((
                Instant::now(),
                self.census.tree(*root, |pid| boundaries.contains(&pid)),
            ))
        };
        for (&root, (taken, tree)) in due.iter().zip(parallel::filter_map(&due, 4, tree_of)) {
            let last = self.trees.remove(&root);
            if let Some(measurement) = self.add_up(&tree, taken, last) {
                self.trees.insert(root, measurement);
            }
        }
        for session in sessions {
            session.usage = session
                .pid
                .and_then(|pid| Some(Arc::clone(&self.trees.get(&pid)?.usage)));
        }
    }

    fn add_up(
        &mut self,
        tree: &[(Pid, Sample)],
        taken: Instant,
        last: Option<Measurement>,
    ) -> Option<Measurement> {
        let (&(root, _), below) = tree.split_first()?;
        let cpu: Duration = tree.iter().map(|(_, sample)| sample.cpu).sum();
        let mut ports = self
            .lookups
            .contains(Lookups::PORTS)
            .then(|| self.ports.of(root))
            .flatten();
        if let Some(ports) = &mut ports {
            ports.extend(
                below
                    .iter()
                    .filter_map(|(pid, _)| self.ports.of(*pid))
                    .flatten(),
            );
            ports.sort_unstable();
            ports.dedup();
        }
        let resident_bytes: u64 = tree.iter().map(|(_, sample)| sample.resident_bytes).sum();
        let usage = Usage {
            memory: resident_bytes.try_into().ok().map(Bytes),
            cpu_time: cpu.as_secs().try_into().ok().map(Seconds),
            // A process that leaves the tree takes its time along.
            cpu_percent: last.map(|last| {
                100.0
                    * cpu
                        .saturating_sub(last.cpu)
                        .div_duration_f64(taken - last.taken)
            }),
            ports,
        };
        Some(Measurement {
            taken,
            cpu,
            usage: Arc::new(usage),
        })
    }
}
