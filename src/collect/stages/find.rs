//! Reads the sources that a query needs, and as few others as possible.

use std::collections::HashSet;
use std::path::Path;

use super::containers;
use crate::agents::Agent;
use crate::base::error::Warning;
use crate::base::parallel;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport};
use crate::os::{Pid, container};
use crate::session::{Lookups, Query, Scope};
use crate::supervisors::wolfpack::{self, Wolfpack};

/// Wolfpack's terminals, if they matter to the query's scope.
pub fn terminals(scan: &Scan, query: &Query, wolfpack: &mut Wolfpack) -> Findings {
    if matches!(query.scope, Scope::Ended(_)) {
        return Findings::default();
    }
    let mut findings = wolfpack.read(scan);
    let terminals = &mut findings.reports;
    if matches!(query.scope, Scope::Caller)
        && !terminals.iter().any(|report| may_hold_caller(scan, report))
    {
        terminals.clear();
    }
    findings
}

fn may_hold_caller(scan: &Scan, terminal: &SessionReport) -> bool {
    scan.caller_lineage().any(|pid| terminal.pid == Some(pid))
        || wolfpack::VARIABLES.any_names_session(scan.context, terminal)
}

/// The agents' sessions. If there are `terminals`, every agent is read, since any may run in one.
pub fn sessions(
    scan: &Scan,
    agents: &[Box<dyn Agent>],
    query: &Query,
    request: &ReadRequest,
    terminals: &[SessionReport],
) -> Findings {
    let agents: Vec<&dyn Agent> = agents.iter().map(Box::as_ref).collect();
    if !terminals.is_empty() {
        return read(scan, &agents, request);
    }
    if matches!(query.scope, Scope::Caller) {
        return read_near_caller(scan, &agents, request);
    }

    let (wanted, others): (Vec<_>, Vec<_>) = agents
        .iter()
        .partition(|agent| query.admits_agent(agent.spec().name));
    let mut findings = read(scan, &wanted, request);

    // A session of another agent matters only if it is the caller's, or the parent of a wanted one.
    let wants_caller = request.lookups.contains(Lookups::CALLER);
    let wants_parents = request.lookups.contains(Lookups::PARENTS);
    if !others.is_empty() && (wants_caller || wants_parents) {
        let mut focus: HashSet<Pid> = scan.caller_lineage().collect();
        if wants_parents {
            for report in &findings.reports {
                focus.extend(scan.table.ancestry(report.pid).skip(1));
            }
        }
        findings.append(read_in_focus(scan, &others, request, &focus));
    }
    findings
}

/// Reading a registry and searching the process table each take all cores, so the agents take turns.
/// Once that search has shown that several of the rest have logs to read, those go side by side.
fn read(scan: &Scan, agents: &[&dyn Agent], request: &ReadRequest) -> Findings {
    let mut findings = Findings::default();
    let mut rest = agents;
    while !are_several_seen_running(scan, rest)
        && let Some(agent) = rest.split_off_first()
    {
        findings.append(agent.running(scan, request));
    }
    for more in parallel::filter_map(rest, 1, |agent| Some(agent.running(scan, request))) {
        findings.append(more);
    }
    findings
}

fn are_several_seen_running(scan: &Scan, agents: &[&dyn Agent]) -> bool {
    if !scan.has_searched_processes() {
        return false;
    }
    let has_process = |name| scan.candidates().iter().any(|found| found.agent() == name);
    let names = agents.iter().map(|agent| agent.spec().name);
    names.filter(|name| has_process(*name)).count() > 1
}

/// Reads only the sessions that may be the caller's, and their parents if those are wanted.
fn read_near_caller(scan: &Scan, agents: &[&dyn Agent], request: &ReadRequest) -> Findings {
    let mut focus: HashSet<Pid> = scan.caller_lineage().collect();
    let findings = read_in_focus(scan, agents, request, &focus);
    if !request.lookups.contains(Lookups::PARENTS) {
        return findings;
    }

    // A variable may name a session that is not above the caller. To find that session's parent,
    // its own ancestors must be read too.
    let pids_elsewhere: Vec<Pid> = findings
        .reports
        .iter()
        .filter_map(|report| report.pid)
        .filter(|pid| !focus.contains(pid))
        .collect();
    if pids_elsewhere.is_empty() {
        return findings;
    }
    for pid in pids_elsewhere {
        focus.extend(scan.table.ancestry(Some(pid)));
    }
    read_in_focus(scan, agents, request, &focus)
}

/// Reads only the sessions in these processes, and those that the caller's variables name.
fn read_in_focus(
    scan: &Scan,
    agents: &[&dyn Agent],
    request: &ReadRequest,
    focus: &HashSet<Pid>,
) -> Findings {
    let request = ReadRequest {
        focus: Some(focus.iter().copied().collect()),
        ..request.clone()
    };
    let mut findings = read(scan, agents, &request);
    findings.reports.retain(|report| match report.pid {
        Some(pid) => focus.contains(&pid) || is_named_by_caller(scan, report),
        None => true,
    });
    findings
}

fn is_named_by_caller(scan: &Scan, report: &SessionReport) -> bool {
    scan.spec(&report.agent)
        .is_some_and(|spec| spec.variable_set().any_names_session(scan.context, report))
}

/// Adds the strays: sessions that have no record where their agent's records were looked for.
pub fn add_strays(
    scan: &Scan,
    agents: &[Box<dyn Agent>],
    query: &Query,
    request: &ReadRequest,
    findings: &mut Findings,
) {
    if !should_search_for_strays(scan, &query.scope, request) {
        return;
    }
    for agent in agents {
        if query.admits_agent(agent.spec().name) {
            let mut strays = agent.strays(scan, request, &findings.reports);
            containers::translate_all(scan, &mut strays.reports);
            findings.append(strays);
        }
    }
}

/// Finding strays takes a search of the process table. A plain listing looks for them only if it
/// has made that search anyway, or if this machine runs containers.
fn should_search_for_strays(scan: &Scan, scope: &Scope, request: &ReadRequest) -> bool {
    match scope {
        Scope::Caller => false,
        Scope::Peers(..) | Scope::Above(_) => true,
        _ => {
            request.lookups.contains(Lookups::STRAYS)
                || scan.has_searched_processes()
                || container::has_runtime(scan.context.path_var("XDG_RUNTIME_DIR"))
        }
    }
}

/// For each session whose record can't be read just now, takes its report from the last listing.
pub fn restore_unreadable(findings: &mut Findings, last_reports: &mut Vec<SessionReport>) {
    let unreadable: HashSet<&Path> = findings
        .warnings
        .iter()
        .filter(|warning| !warning.is_partial)
        .map(|warning| warning.path.as_path())
        .collect();
    if unreadable.is_empty() {
        return;
    }

    let found: HashSet<_> = findings.reports.iter().map(|report| report.key).collect();
    for report in last_reports.drain(..) {
        let Some(record) = &report.record else {
            continue;
        };
        let is_unreadable = record.ancestors().any(|path| unreadable.contains(path));
        let depends_on_record = report.found_process().is_none();
        if is_unreadable && depends_on_record && !found.contains(&report.key) {
            findings.reports.push(report);
        }
    }
}

/// Warns that a sandbox hides sessions. The notes of any rows say so already, so the warning is
/// only for an empty answer, and for the scopes in which a missing session would mislead.
pub fn warn_of_sandbox(scan: &Scan, scope: &Scope, findings: &mut Findings) {
    let must_be_complete = matches!(scope, Scope::Peers(..) | Scope::Ended(_));
    if (must_be_complete || findings.reports.is_empty())
        && let Some(reason) = scan.sandbox()
    {
        let cause = format!("{reason}, so sessions that keep no record are missing");
        let warning = Warning::new(Path::new("the process table"), cause);
        findings.warnings.push(warning);
    }
}
