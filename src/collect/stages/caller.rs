//! Finds the session that the caller, or another process, runs in.

use super::whoami::{self, ProcessOrigin};
use crate::discover::{Findings, ReadRequest, Scan};
use crate::os::{Pid, ProcessLookup};
use crate::session::{Hosting, Lookups, Note, Scope};
use crate::supervisors::wolfpack;

/// Marks the caller's session. If the scope is the caller or some processes, drops the sessions
/// that those are not in. The error says why a process is in no session.
pub fn apply_scope(
    scan: &Scan,
    scope: &Scope,
    request: &ReadRequest,
    findings: &mut Findings,
) -> Result<(), String> {
    let outcome = if request.lookups.contains(Lookups::CALLER) {
        mark_callers_session(scan, scope, findings)
    } else {
        Ok(())
    };

    let reports = &mut findings.reports;
    if matches!(scope, Scope::Caller) && outcome.is_ok() {
        reports.retain(|report| report.is_self);
    } else {
        reports.retain(|report| report.local.hosting != Hosting::Unlisted);
    }

    match scope {
        Scope::Above(pids) => keep_sessions_above(scan, pids, findings),
        _ => outcome,
    }
}

fn mark_callers_session(scan: &Scan, scope: &Scope, findings: &mut Findings) -> Result<(), String> {
    let lineage: Vec<Pid> = scan.caller_lineage().collect();
    let agents_variables = scan.specs.iter().map(|spec| spec.variable_set());
    let variable_sets: Vec<_> = agents_variables.chain([wolfpack::VARIABLES]).collect();
    let origin = ProcessOrigin {
        context: scan.context,
        lineage: &lineage,
        daemons: &findings.daemons,
        variable_sets: &variable_sets,
    };
    let chosen = whoami::choose_session(&findings.reports, &origin)?;

    for report in &mut findings.reports {
        if report.key != chosen.key {
            continue;
        }
        report.is_self = true;
        report.via = Some(chosen.via.into());
        if matches!(scope, Scope::Caller) {
            report
                .note
                .0
                .extend(chosen.conflicts.iter().map(Note::from));
        }
    }
    Ok(())
}

/// Keeps only the sessions that these processes run under, judging by their ancestors alone.
fn keep_sessions_above(scan: &Scan, pids: &[Pid], findings: &mut Findings) -> Result<(), String> {
    let mut keys = Vec::new();
    let mut failures = Vec::new();
    for &pid in pids {
        let lineage: Vec<Pid> = scan.table.ancestry(Some(pid)).collect();
        let origin = ProcessOrigin {
            context: scan.context,
            lineage: &lineage,
            daemons: &findings.daemons,
            variable_sets: &[],
        };
        match whoami::choose_session(&findings.reports, &origin) {
            Ok(chosen) => keys.push(chosen.key),
            Err(_) if scan.table.process(pid) == ProcessLookup::Gone => {
                failures.push(format!("no process has pid {pid}"));
            }
            Err(reason) => failures.push(format!("pid {pid} is {reason}")),
        }
    }
    findings.reports.retain(|report| keys.contains(&report.key));
    if failures.is_empty() {
        Ok(())
    } else {
        Err(failures.join("; "))
    }
}
