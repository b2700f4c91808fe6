//! Finds the session that a launcher has started, since a shell's `$!` is often not the agent.

use std::collections::HashSet;

use crate::discover::SessionReport;
use crate::os::{Pid, ProcessTable};
use crate::session::{Hosting, Scope};

/// Gives each session the pids among the selectors of `wait` that are above its process, with no
/// other session in between.
pub fn add_launchers(table: &ProcessTable, scope: &Scope, reports: &mut [SessionReport]) {
    let Scope::Awaited { selectors, .. } = scope else {
        return;
    };
    let session_pids: HashSet<Pid> = reports
        .iter()
        .filter(|report| report.is_running())
        .filter_map(|report| report.pid)
        .collect();
    let launchers: HashSet<Pid> = selectors
        .iter()
        .filter_map(|selector| Pid::parse(selector))
        .filter(|pid| *pid != Pid::INIT && !session_pids.contains(pid))
        .collect();
    if launchers.is_empty() {
        return;
    }

    for report in reports {
        if !report.is_verified() || report.local.hosting != Hosting::OwnProcess {
            continue;
        }
        let ancestors = table.ancestry(report.pid).skip(1);
        report.local.launchers = ancestors
            .take_while(|pid| !session_pids.contains(pid))
            .filter(|pid| launchers.contains(pid))
            .collect();
    }
}
