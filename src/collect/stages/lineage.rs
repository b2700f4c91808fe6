//! Links each session to the session that started it, or to the terminal that it runs in.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use crate::base::parallel;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport};
use crate::os::Pid;
use crate::session::{Hosting, Key, Lookups, Parent};

/// How many sessions a thread takes at a time.
const SESSION_BATCH: usize = 32;

/// A process at which the walk up from a session ends.
#[derive(Clone, Copy)]
enum Anchor {
    /// The process of this session, which is then the parent.
    Session(Key),
    /// A supervisor's terminal, by its index among the reports.
    Terminal(usize),
    /// A process with several sessions, or with one that has no row. The parent can't be told.
    Ambiguous,
}

/// Walks up from each session's process. An agent above it becomes its parent, and a supervisor's
/// terminal above it is merged with it into one row.
pub fn link_all(scan: &Scan, request: &ReadRequest, findings: &mut Findings) {
    let has_terminals = findings.reports.iter().any(is_terminal);
    if !has_terminals && !request.lookups.contains(Lookups::PARENTS) {
        return;
    }
    let anchors = Anchors::new(findings);
    let reports = &mut findings.reports;
    let unlinked: Vec<usize> = (0..reports.len())
        .filter(|&index| may_be_linked_by_ancestry(&reports[index]))
        .collect();
    let links = parallel::filter_map(&unlinked, SESSION_BATCH, |&index| {
        let anchor = anchors.nearest(scan, &reports[index])?;
        Some((index, anchor))
    });

    let mut redundant = HashSet::new();
    for (index, anchor) in links {
        match anchor {
            Anchor::Session(key) => {
                let parent = Parent {
                    key: Some(key),
                    ..Parent::default()
                };
                reports[index].parent = Some(Arc::new(parent));
            }
            Anchor::Terminal(terminal) => {
                // An agent and its terminal are one session, so only one of the two keeps its row.
                if knows_less_than_terminal(scan, &reports[index], &reports[terminal]) {
                    redundant.insert(reports[index].key);
                    continue;
                }
                reports[index].supervision = reports[terminal].supervision.clone();
                reports[index].parent = reports[terminal].parent.clone();
                // No listing shows an unlisted session, so its terminal's row must stay.
                if reports[index].local.hosting != Hosting::Unlisted {
                    redundant.insert(reports[terminal].key);
                }
            }
            Anchor::Ambiguous => {}
        }
    }
    reports.retain(|report| !redundant.contains(&report.key));
    link_supervised_parents(reports);
}

fn is_terminal(report: &SessionReport) -> bool {
    report.local.hosting == Hosting::Terminal
}

fn may_be_linked_by_ancestry(report: &SessionReport) -> bool {
    matches!(
        report.local.hosting,
        Hosting::OwnProcess | Hosting::Unlisted
    ) && report.parent.is_none()
}

/// Whether the terminal's row is the better one. For an agent whose reader can tell no status, the
/// supervisor knows more than the reader does.
fn knows_less_than_terminal(scan: &Scan, report: &SessionReport, terminal: &SessionReport) -> bool {
    report.agent == terminal.agent
        && scan
            .spec(&report.agent)
            .is_some_and(|spec| spec.statuses.is_empty())
}

/// All processes at which a walk ends.
struct Anchors {
    agents: HashMap<Pid, Anchor>,
    terminals: HashMap<Pid, Anchor>,
}

impl Anchors {
    fn new(findings: &Findings) -> Self {
        let mut anchors = Self {
            agents: HashMap::with_capacity(findings.reports.len()),
            terminals: HashMap::new(),
        };
        for &(pid, _) in &findings.daemons {
            anchors.agents.insert(pid, Anchor::Ambiguous);
        }
        for (index, report) in findings.reports.iter().enumerate() {
            let Some(pid) = report.verified_pid() else {
                continue;
            };
            if is_terminal(report) {
                anchors.terminals.insert(pid, Anchor::Terminal(index));
            } else if report.parent.is_none() {
                anchors.add_agent(pid, report);
            }
        }
        anchors
    }

    fn add_agent(&mut self, pid: Pid, report: &SessionReport) {
        let is_shared = self.agents.contains_key(&pid);
        let anchor = if is_shared || report.local.hosting == Hosting::Unlisted {
            Anchor::Ambiguous
        } else {
            Anchor::Session(report.key)
        };
        self.agents.insert(pid, anchor);
    }

    fn nearest(&self, scan: &Scan, report: &SessionReport) -> Option<Anchor> {
        let process = report.verified_process?;
        // A terminal's wrapper may have replaced itself with the agent.
        if let Some(&terminal) = self.terminals.get(&report.pid?) {
            return Some(terminal);
        }
        for pid in scan.table.ancestry(process.parent) {
            if let Some(&anchor) = self.agents.get(&pid).or_else(|| self.terminals.get(&pid)) {
                return Some(anchor);
            }
        }
        None
    }
}

/// A supervisor names a parent by its own id for that session. This finds the row with that id.
fn link_supervised_parents(reports: &mut [SessionReport]) {
    let mut keys_by_id: HashMap<String, Key> = HashMap::new();
    for report in reports.iter() {
        if report.local.hosting != Hosting::Unlisted
            && let Some(supervision) = &report.supervision
            && let Some(id) = &supervision.id
        {
            keys_by_id.insert(id.clone(), report.key);
        }
    }

    for report in reports {
        if report.supervision.is_none() {
            continue;
        }
        let Some(parent) = report.parent.as_mut().map(Arc::make_mut) else {
            continue;
        };
        let Some(id) = &parent.id else { continue };
        parent.key = keys_by_id.get(id).copied();
        if parent.key.is_none() {
            report.add_note("its parent has ended");
        }
    }
}

/// Copies each parent's id and name from its row. A parent without a row is left as it is.
pub fn name_parents(reports: &mut [SessionReport]) {
    let parent_keys: HashSet<Key> = reports
        .iter()
        .filter_map(|report| report.parent_key())
        .collect();
    let mut parents = HashMap::new();
    for report in reports.iter() {
        if parent_keys.contains(&report.key) {
            let parent = Parent {
                id: report.id.clone(),
                name: report.best_name(),
                key: Some(report.key),
            };
            parents.insert(report.key, parent);
        }
    }
    for report in reports {
        if let Some(parent) = report.parent_key().and_then(|key| parents.get(&key)) {
            report.parent = Some(Arc::new(parent.clone()));
        }
    }
}

/// Makes an idle session busy while one of its sub-agents works. A sub-agent with a row of its own
/// is a child session in the same process.
pub fn keep_parents_busy(reports: &mut [SessionReport]) {
    // Each parent's key is paired with its child's pid, so that only a parent in that process
    // matches.
    let mut parents_of_working = HashSet::new();
    for child in reports.iter() {
        if child.status.is_in_turn()
            && let Some(parent) = child.parent_key()
        {
            parents_of_working.insert((parent, child.pid));
        }
    }
    for report in reports {
        if parents_of_working.contains(&(report.key, report.pid)) {
            report.stay_busy_for_subagents();
        }
    }
}
