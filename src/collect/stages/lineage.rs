//! Links each session to the session that started it, or to the terminal that it runs in.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use crate::base::parallel;
use crate::discover::{Findings, Request, Scan, SessionReport};
use crate::os::Pid;
use crate::session::{Hosting, Key, Lookups, Parent, Status};

/// What a walk up the process tree may end at.
#[derive(Clone, Copy)]
enum Anchor {
    Agent(Key),
    Terminal(usize),
    /// A process that hosts several sessions, or an unknown one: nothing can be said.
    Barrier,
}

pub fn link(scan: &Scan, request: &Request, findings: &mut Findings) {
    let has_terminals = findings
        .reports
        .iter()
        .any(|report| report.local.hosting == Hosting::Terminal);
    if !has_terminals && !request.lookups.contains(Lookups::PARENTS) {
        return;
    }
    let anchors = anchors(findings);
    let reports = &mut findings.reports;
    let terminals: HashMap<Pid, usize> = (reports.iter().enumerate())
        .filter(|(_, report)| report.local.hosting == Hosting::Terminal && report.is_verified())
        .filter_map(|(index, terminal)| Some((terminal.pid?, index)))
        .collect();
    let indexes: Vec<usize> = (0..reports.len())
        .filter(|index| has_ancestry(&reports[*index]))
        .collect();
    let found = parallel::filter_map(&indexes, 32, |&index| {
        let report = &reports[index];
        let terminal_at = |pid: Pid| terminals.get(&pid).copied().map(Anchor::Terminal);
        let mut above = scan.table.lineage(report.found?.parent);
        // A wrapper may have replaced itself with the agent.
        let anchor = terminal_at(report.pid?).or_else(|| {
            above.find_map(|pid| anchors.get(&pid).copied().or_else(|| terminal_at(pid)))
        })?;
        Some((index, anchor))
    });

    let mut occupied = HashSet::new();
    for (index, anchor) in found {
        match anchor {
            Anchor::Agent(key) => {
                reports[index].parent = Some(Arc::new(Parent {
                    key: Some(key),
                    ..Parent::default()
                }))
            }
            // The supervisor knows more of such a session than its process tells.
            Anchor::Terminal(terminal)
                if is_process_only(scan, &reports[index], &reports[terminal]) =>
            {
                occupied.insert(reports[index].key);
            }
            Anchor::Terminal(terminal) => {
                reports[index].supervision = reports[terminal].supervision.clone();
                reports[index].parent = reports[terminal].parent.clone();
                if reports[index].local.hosting != Hosting::Unlisted {
                    occupied.insert(reports[terminal].key);
                }
            }
            Anchor::Barrier => {}
        }
    }
    reports.retain(|report| !occupied.contains(&report.key));
    link_terminals(reports);
}

fn is_process_only(scan: &Scan, report: &SessionReport, terminal: &SessionReport) -> bool {
    report.agent == terminal.agent
        && scan
            .spec(&report.agent)
            .is_some_and(|spec| spec.statuses.is_empty())
}

fn has_ancestry(report: &SessionReport) -> bool {
    matches!(report.local.hosting, Hosting::Own | Hosting::Unlisted) && report.parent.is_none()
}

fn anchors(findings: &Findings) -> HashMap<Pid, Anchor> {
    let mut anchors = HashMap::with_capacity(findings.reports.len());
    anchors.extend(
        findings
            .daemons
            .iter()
            .map(|(pid, _)| (*pid, Anchor::Barrier)),
    );
    let is_agent = |report: &&SessionReport| {
        report.is_verified() && report.local.hosting != Hosting::Terminal && report.parent.is_none()
    };
    for report in findings.reports.iter().filter(is_agent) {
        let Some(pid) = report.pid else { continue };
        let anchor = if report.local.hosting == Hosting::Unlisted {
            Anchor::Barrier
        } else {
            Anchor::Agent(report.key)
        };
        anchors
            .entry(pid)
            .and_modify(|shared| *shared = Anchor::Barrier)
            .or_insert(anchor);
    }
    anchors
}

/// A supervisor names a parent by its own id for it, which may now be part of an agent's row.
fn link_terminals(reports: &mut [SessionReport]) {
    let listed = reports
        .iter()
        .filter(|report| report.local.hosting != Hosting::Unlisted);
    let rows: HashMap<String, Key> = listed
        .filter_map(|report| Some((report.supervision.as_ref()?.id.clone()?, report.key)))
        .collect();
    for report in reports
        .iter_mut()
        .filter(|report| report.supervision.is_some())
    {
        let Some(Parent {
            id: Some(id), key, ..
        }) = report.parent.as_mut().map(Arc::make_mut)
        else {
            continue;
        };
        *key = rows.get(id).copied();
        if key.is_none() {
            report.add_note("its parent has ended");
        }
    }
}

/// Copies each parent's id and name from its row. A parent without one stays as the source has it.
pub fn name_parents(reports: &mut [SessionReport]) {
    let wanted: HashSet<Key> = reports
        .iter()
        .filter_map(|report| report.parent_key())
        .collect();
    let parents: HashMap<_, _> = (reports.iter().filter(|report| wanted.contains(&report.key)))
        .map(|report| {
            (
                report.key,
                Parent {
                    id: report.id.clone(),
                    name: report.best_name(),
                    key: Some(report.key),
                },
            )
        })
        .collect();
    for report in reports {
        if let Some(parent) = report.parent_key().and_then(|key| parents.get(&key)) {
            report.parent = Some(Arc::new(parent.clone()));
        }
    }
}

/// A session is at work for as long as one of its sub-agents is, even if that is a row of its own.
pub fn follow_subagents(reports: &mut [SessionReport]) {
    let at_work = reports
        .iter()
        .filter(|report| matches!(report.status, Status::Busy | Status::Waiting));
    let parents: HashSet<_> = at_work
        .filter_map(|report| Some((report.parent_key()?, report.pid)))
        .collect();
    for report in reports
        .iter_mut()
        .filter(|report| parents.contains(&(report.key, report.pid)))
    {
        report.await_subagents();
    }
}
