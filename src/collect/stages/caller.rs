//! Finds the session that the caller, or another process, runs in.

use super::whoami::{self, Caller};
use crate::discover::{Findings, Request, Scan};
use crate::os::{Lookup, Pid};
use crate::session::{Hosting, Lookups, Note, Scope};
use crate::supervisors::wolfpack;

/// Marks the caller's session, and keeps only those sessions that a scope of processes means.
/// Says what was tried for a process that is in none.
pub fn mark(
    scan: &Scan,
    scope: &Scope,
    request: &Request,
    findings: &mut Findings,
) -> Option<String> {
    let mut tried = request
        .lookups
        .contains(Lookups::CALLER)
        .then(|| mark_own(scan, scope, findings).err())
        .flatten();
    let is_only_caller = matches!(scope, Scope::Caller) && tried.is_none();
    findings.reports.retain(|report| {
        if is_only_caller {
            report.is_self
        } else {
            report.local.hosting != Hosting::Unlisted
        }
    });
    if let Scope::Above(pids) = scope {
        tried = Some(keep_above(scan, pids, findings));
    }
    tried
}

fn mark_own(scan: &Scan, scope: &Scope, findings: &mut Findings) -> Result<(), String> {
    let lineage: Vec<_> = scan.caller_lineage().collect();
    let sets: Vec<_> = scan
        .specs
        .iter()
        .map(|spec| spec.variable_set())
        .chain([wolfpack::VARIABLES])
        .collect();
    let caller = Caller {
        context: scan.context,
        lineage: &lineage,
        daemons: &findings.daemons,
        sets: &sets,
    };
    let identity = whoami::identify(&findings.reports, &caller)?;
    for report in findings
        .reports
        .iter_mut()
        .filter(|report| report.key == identity.key)
    {
        report.is_self = true;
        report.via = Some(identity.via.into());
        if matches!(scope, Scope::Caller) {
            report.note.0.extend(identity.notes.iter().map(Note::from));
        }
    }
    Ok(())
}

/// Keeps only the sessions that these processes run under, by ancestry alone. Says why the others have none.
fn keep_above(scan: &Scan, pids: &[Pid], findings: &mut Findings) -> String {
    let (mut keys, mut failures) = (Vec::new(), Vec::new());
    for &pid in pids {
        let lineage: Vec<_> = scan.table.lineage(Some(pid)).collect();
        let process = Caller {
            context: scan.context,
            lineage: &lineage,
            daemons: &findings.daemons,
            sets: &[],
        };
        match whoami::identify(&findings.reports, &process) {
            Ok(identity) => keys.push(identity.key),
            Err(_) if scan.table.process(pid) == Lookup::Gone => {
                failures.push(format!("no process has pid {pid}"))
            }
            Err(tried) => failures.push(format!("pid {pid} is {tried}")),
        }
    }
    findings.reports.retain(|report| keys.contains(&report.key));
    failures.join("; ")
}
