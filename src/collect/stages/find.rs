//! Asks the sources that a query needs, and as few others as it can.

use std::collections::HashSet;
use std::path::Path;

use super::containers;
use crate::agents::Agent;
use crate::base::error::Warning;
use crate::discover::{Findings, Request, Scan, SessionReport};
use crate::os::Pid;
use crate::os::container;
use crate::session::{Lookups, Query, Scope};
use crate::supervisors::wolfpack::{self, Wolfpack};

/// Wolfpack's terminals. They matter to no ended session, and to the caller's only if it may be in one.
pub fn terminals(scan: &Scan, query: &Query, wolfpack: &mut Wolfpack) -> Findings {
    if matches!(query.scope, Scope::Ended(_)) {
        return Findings::default();
    }
    let mut terminals = wolfpack.read(scan);
    let may_hold_caller = |terminal: &SessionReport| {
        scan.caller_lineage().any(|pid| terminal.pid == Some(pid))
            || wolfpack::VARIABLES.may_name(scan.context, terminal)
    };
    if matches!(query.scope, Scope::Caller) && !terminals.reports.iter().any(may_hold_caller) {
        terminals.reports.clear();
    }
    terminals
}

/// The agents' sessions. With a supervisor's terminals every agent is read, since any may run in one.
pub fn sessions(
    scan: &Scan,
    agents: &[Box<dyn Agent>],
    query: &Query,
    request: &Request,
    has_terminals: bool,
) -> Findings {
    let agents: Vec<_> = agents.iter().map(Box::as_ref).collect();
    if matches!(query.scope, Scope::Caller) && !has_terminals {
        return of_caller(scan, &agents, request);
    }
    let (wanted, others): (Vec<_>, Vec<_>) = agents
        .iter()
        .partition(|agent| has_terminals || query.admits(agent.spec().name));
    let mut findings = read(scan, &wanted, request);
    if !others.is_empty()
        && request
            .lookups
            .intersects(Lookups::CALLER | Lookups::PARENTS)
    {
        // The other agents matter only as the caller's session, or as somebody's parent.
        let mut focus: HashSet<Pid> = scan.caller_lineage().collect();
        if request.lookups.contains(Lookups::PARENTS) {
            focus.extend(
                findings
                    .reports
                    .iter()
                    .flat_map(|report| scan.table.lineage(report.pid).skip(1)),
            );
        }
        findings.append(read_in_focus(scan, &others, request, focus));
    }
    findings
}

/// Adds the sessions that have no record where it was looked for. That takes a search of the process table, which a
/// plain listing makes only if it has anyway, or if this machine runs containers.
pub fn strays(
    scan: &Scan,
    agents: &[Box<dyn Agent>],
    query: &Query,
    request: &Request,
    findings: &mut Findings,
) {
    let is_wanted = request.lookups.contains(Lookups::STRAYS)
        || matches!(query.scope, Scope::Peers(..) | Scope::Above(_));
    if matches!(query.scope, Scope::Caller)
        || !(is_wanted
            || scan.has_searched()
            || container::has_runtime(scan.context.path_var("XDG_RUNTIME_DIR")))
    {
        return;
    }
    for agent in agents
        .iter()
        .filter(|agent| query.admits(agent.spec().name))
    {
        let mut strays = agent.strays(scan, request, &findings.reports);
        containers::translate_all(scan, &mut strays.reports);
        findings.append(strays);
    }
}

fn of_caller(scan: &Scan, agents: &[&dyn Agent], request: &Request) -> Findings {
    let mut focus: HashSet<_> = scan.caller_lineage().collect();
    let nearby = read_in_focus(scan, agents, request, focus.clone());
    // A variable may lead elsewhere, and that session's parent is among its own ancestors.
    let elsewhere: Vec<_> = nearby
        .reports
        .iter()
        .filter_map(|report| report.pid)
        .filter(|pid| !focus.contains(pid))
        .collect();
    if elsewhere.is_empty() || !request.lookups.contains(Lookups::PARENTS) {
        return nearby;
    }
    focus.extend(
        elsewhere
            .into_iter()
            .flat_map(|pid| scan.table.lineage(Some(pid))),
    );
    read_in_focus(scan, agents, request, focus)
}

fn read(scan: &Scan, agents: &[&dyn Agent], request: &Request) -> Findings {
    let mut findings = Findings::default();
    for agent in agents {
        findings.append(agent.running(scan, request));
    }
    findings
}

/// Only the sessions in these processes, and those that the caller's variables name.
fn read_in_focus(
    scan: &Scan,
    agents: &[&dyn Agent],
    request: &Request,
    focus: HashSet<Pid>,
) -> Findings {
    let mut findings = read(
        scan,
        agents,
        &Request {
            focus: Some(focus.iter().copied().collect()),
            ..request.clone()
        },
    );
    let is_named = |report: &SessionReport| {
        scan.spec(&report.agent)
            .is_some_and(|spec| spec.variable_set().may_name(scan.context, report))
    };
    findings
        .reports
        .retain(|report| report.pid.is_none_or(|pid| focus.contains(&pid)) || is_named(report));
    findings
}

/// Takes a session whose record can't be read just now to be as it was among the `last` reports, and updates those.
pub fn keep_unreadable(findings: &mut Findings, last: &mut Vec<SessionReport>) {
    let failures = findings
        .warnings
        .iter()
        .filter(|warning| !warning.is_partial);
    let failures: HashSet<_> = failures.map(|warning| &*warning.path).collect();
    if !failures.is_empty() {
        let found: HashSet<_> = findings.reports.iter().map(|report| report.key).collect();
        let is_unreadable = |record: &Path| record.ancestors().any(|path| failures.contains(path));
        findings.reports.extend(last.drain(..).filter(|report| {
            report.record.as_deref().is_some_and(is_unreadable)
                && report.seen().is_none()
                && !found.contains(&report.key)
        }));
    }
    last.clone_from(&findings.reports);
}

/// Where there are rows, their notes say this. It matters most where the answer is who is not here.
pub fn warn_of_sandbox(scan: &Scan, scope: &Scope, findings: &mut Findings) {
    if (matches!(scope, Scope::Peers(..) | Scope::Ended(_)) || findings.reports.is_empty())
        && let Some(reason) = scan.sandbox()
    {
        let cause = format!("{reason}, so sessions that keep no record are missing");
        findings
            .warnings
            .push(Warning::new(Path::new("the process table"), cause));
    }
}
