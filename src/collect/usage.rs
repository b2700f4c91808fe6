//! Adds up what each session's processes hold: its own and all below it, less other sessions.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::claim::Claim;
use super::gather;
use super::reading::Reading;
use super::survey::Survey;
use crate::base::parallel;
use crate::os::Pid;
use crate::os::usage::{Census, Ports, Sample};
use crate::session::{Bytes, Hosting, Needs, Query, Scope, Seconds, Session, Usage};

/// Looks in quick succession share a measurement. Over less, the clock's ticks would blur a percentage too.
const LIFETIME: Duration = Duration::from_millis(1500);

/// The processes of all sessions, at which a tree ends. `gathered` are the claims that the query has led to.
pub fn hosts(survey: &mut Survey, query: &Query, gathered: &[Claim]) -> HashSet<Pid> {
    let processes = |claims: &[Claim]| {
        let agents = claims.iter().filter(|claim| claim.is_verified() && claim.hosting != Hosting::Terminal);
        agents.filter_map(|claim| claim.pid).collect()
    };
    if !survey.needs.contains(Needs::USAGE) || gathered.iter().all(|claim| !claim.is_verified()) {
        return HashSet::new();
    }
    if !matches!(query.scope, Scope::Caller) && survey.drivers().all(|driver| query.admits(driver.name())) {
        return processes(gathered);
    }
    let needs = std::mem::take(&mut survey.needs);
    let everyone = gather::all(survey, &Query::default(), Reading::default(), None);
    survey.needs = needs;
    processes(&everyone.reading.claims)
}

#[derive(Default)]
pub struct Meter {
    census: Census,
    ports: Ports,
    /// The last measurement of each tree, by its root.
    trees: HashMap<Pid, Measurement>,
    needs: Needs,
}

struct Measurement {
    taken: Instant,
    cpu: Duration,
    usage: Arc<Usage>,
}

impl Meter {
    pub fn measure<'a>(
        &mut self,
        needs: Needs,
        sessions: impl Iterator<Item = &'a mut Session>,
        hosts: &HashSet<Pid>,
    ) {
        if std::mem::replace(&mut self.needs, needs) != needs {
            self.trees.clear();
        }
        let sessions: Vec<_> = sessions.filter(|session| session.is_verified()).collect();
        let roots: HashSet<_> = sessions.iter().filter_map(|session| session.pid).collect();
        self.trees.retain(|root, _| roots.contains(root));
        let is_due = |root: &Pid| self.trees.get(root).is_none_or(|last| last.taken.elapsed() > LIFETIME);
        let due: Vec<_> = roots.into_iter().filter(is_due).collect();
        if !due.is_empty() {
            self.census.refresh();
            if needs.contains(Needs::PORTS) {
                self.ports.refresh();
            }
        }
        let tree_of =
            |root: &Pid| Some((Instant::now(), self.census.tree(*root, |pid| hosts.contains(&pid))));
        for (&root, (taken, tree)) in due.iter().zip(parallel::filter_map(&due, 4, tree_of)) {
            let last = self.trees.remove(&root);
            if let Some(measurement) = self.add_up(&tree, taken, last) {
                self.trees.insert(root, measurement);
            }
        }
        for session in sessions {
            session.usage = session.pid.and_then(|pid| Some(Arc::clone(&self.trees.get(&pid)?.usage)));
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
        let mut ports = self.needs.contains(Needs::PORTS).then(|| self.ports.of(root)).flatten();
        if let Some(ports) = &mut ports {
            ports.extend(below.iter().filter_map(|(pid, _)| self.ports.of(*pid)).flatten());
            ports.sort_unstable();
            ports.dedup();
        }
        let resident_bytes: u64 = tree.iter().map(|(_, sample)| sample.resident_bytes).sum();
        let usage = Usage {
            memory: resident_bytes.try_into().ok().map(Bytes),
            cpu_time: cpu.as_secs().try_into().ok().map(Seconds),
            // A process that leaves the tree takes its time along.
            cpu_percent: last
                .map(|last| 100.0 * cpu.saturating_sub(last.cpu).div_duration_f64(taken - last.taken)),
            ports,
        };
        Some(Measurement { taken, cpu, usage: Arc::new(usage) })
    }
}
