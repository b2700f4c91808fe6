//! Adds up the memory, CPU time and ports of each session's process tree.
//!
//! A session's tree is its process and all below it, apart from the trees of other sessions,
//! and from this program.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{find, verify};
use crate::agents::Agent;
use crate::base::parallel;
use crate::discover::{ReadRequest, Scan, SessionReport};
use crate::os::Pid;
use crate::os::usage::{Ports, ProcessTrees, UsageSample};
use crate::session::{Bytes, Hosting, Lookups, Query, Resources, Scope, Seconds};

/// Listings in quick succession share a measurement. Over a shorter time, the clock's ticks would
/// also blur the CPU percentage.
const MEASUREMENT_LIFETIME: Duration = Duration::from_millis(1500);

/// The processes at which a session's tree ends: those of all sessions, and this one, whose own
/// size depends on the query. Empty if there is nothing to measure. The `reports` are those that
/// were read for the query.
pub fn tree_ends(
    scan: &Scan,
    agents: &[Box<dyn Agent>],
    query: &Query,
    request: &ReadRequest,
    reports: &[SessionReport],
) -> HashSet<Pid> {
    if !request.lookups.contains(Lookups::RESOURCES)
        || !reports.iter().any(|report| report.is_verified())
    {
        return HashSet::new();
    }
    let has_read_all = !matches!(query.scope, Scope::Caller)
        && scan.specs.iter().all(|spec| query.admits_agent(spec.name));
    let mut ends = if has_read_all {
        agent_pids(reports)
    } else {
        agent_pids(&read_all_sessions(scan, agents))
    };
    ends.extend(scan.context.pid);
    ends
}

fn read_all_sessions(scan: &Scan, agents: &[Box<dyn Agent>]) -> Vec<SessionReport> {
    let query = Query::default();
    let request = ReadRequest::default();
    let mut reports = find::sessions(scan, agents, &query, &request, &[]).reports;
    verify::check_all(scan, &request, query.stale_after, &mut reports);
    reports
}

fn agent_pids(reports: &[SessionReport]) -> HashSet<Pid> {
    reports
        .iter()
        .filter(|report| matches!(report.local.hosting, Hosting::OwnProcess | Hosting::Daemon))
        .filter_map(|report| report.verified_pid())
        .collect()
}

/// Measures process trees, and keeps the measurements for the next listing.
#[derive(Default)]
pub struct ResourceMeter {
    census: ProcessTrees,
    ports: Ports,
    /// The last measurement of each tree, by the tree's root.
    measurements: HashMap<Pid, Measurement>,
    /// The lookups for which those measurements were taken.
    lookups: Lookups,
}

struct Measurement {
    taken_at: Instant,
    cpu_time: Duration,
    resources: Arc<Resources>,
}

/// The samples of a tree's processes. The root comes first, unless it has exited and there is none.
struct SampledTree {
    taken_at: Instant,
    samples: Vec<(Pid, UsageSample)>,
}

impl ResourceMeter {
    pub fn add_resources(
        &mut self,
        lookups: Lookups,
        reports: &mut [&mut SessionReport],
        tree_ends: &HashSet<Pid>,
    ) {
        if !lookups.contains(Lookups::RESOURCES) {
            return;
        }
        if self.lookups != lookups {
            self.lookups = lookups;
            self.measurements.clear();
        }
        let mut roots = HashMap::with_capacity(reports.len());
        for report in reports.iter() {
            if let Some(pid) = report.verified_pid() {
                roots.insert(
                    pid,
                    report.verified_process.and_then(|process| process.usage),
                );
            }
        }
        self.measurements.retain(|root, _| roots.contains_key(root));
        let due: Vec<_> = roots
            .into_iter()
            .filter(|(pid, _)| self.is_due(*pid))
            .collect();
        if !due.is_empty() {
            self.measure(&due, tree_ends);
        }

        for report in reports {
            if let Some(root) = report.verified_pid() {
                let measurement = self.measurements.get(&root);
                report.resources =
                    measurement.map(|measurement| Arc::clone(&measurement.resources));
            }
        }
    }

    fn is_due(&self, root: Pid) -> bool {
        match self.measurements.get(&root) {
            Some(last) => last.taken_at.elapsed() > MEASUREMENT_LIFETIME,
            None => true,
        }
    }

    /// Each root comes with its own usage, if the check of its process has told that.
    fn measure(&mut self, roots: &[(Pid, Option<UsageSample>)], tree_ends: &HashSet<Pid>) {
        self.census.refresh();
        if self.lookups.contains(Lookups::PORTS) {
            self.ports.refresh();
        }
        let is_end = |pid| tree_ends.contains(&pid);
        let trees = parallel::filter_map(roots, 4, |&(root, usage)| {
            Some(SampledTree {
                taken_at: Instant::now(),
                samples: self.census.tree(root, usage, is_end),
            })
        });
        for (&(root, _), tree) in roots.iter().zip(trees) {
            let previous = self.measurements.remove(&root);
            if !tree.samples.is_empty() {
                let measurement = self.add_up(&tree, previous);
                self.measurements.insert(root, measurement);
            }
        }
    }

    fn add_up(&mut self, tree: &SampledTree, previous: Option<Measurement>) -> Measurement {
        let mut cpu_time = Duration::ZERO;
        let mut resident_bytes: u64 = 0;
        for (_, sample) in &tree.samples {
            cpu_time += sample.cpu;
            resident_bytes += sample.resident_bytes;
        }
        let resources = Resources {
            memory: resident_bytes.try_into().ok().map(Bytes),
            cpu_time: cpu_time.as_secs().try_into().ok().map(Seconds),
            cpu_percent: previous.map(|previous| cpu_percent(&previous, cpu_time, tree.taken_at)),
            ports: self.listening_ports(tree),
        };
        Measurement {
            taken_at: tree.taken_at,
            cpu_time,
            resources: Arc::new(resources),
        }
    }

    /// `None` if the ports are not wanted, or if those of the tree's root can't be seen.
    fn listening_ports(&mut self, tree: &SampledTree) -> Option<Vec<u16>> {
        if !self.lookups.contains(Lookups::PORTS) {
            return None;
        }
        let ((root, _), descendants) = tree.samples.split_first()?;
        let mut ports = self.ports.for_process(*root)?;
        for (pid, _) in descendants {
            ports.extend(self.ports.for_process(*pid).unwrap_or_default());
        }
        ports.sort_unstable();
        ports.dedup();
        Some(ports)
    }
}

fn cpu_percent(previous: &Measurement, cpu_time: Duration, now: Instant) -> f64 {
    // The total can shrink, since a process that leaves the tree takes its time along.
    let used = cpu_time.saturating_sub(previous.cpu_time);
    100.0 * used.div_duration_f64(now - previous.taken_at)
}
