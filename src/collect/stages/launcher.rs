//! Finds the session that a launcher has started: the shell's `$!` is often not the agent's own pid.

use std::collections::HashSet;

use crate::discover::SessionReport;
use crate::os::{Pid, Table};
use crate::session::{Hosting, Scope};

/// Tells each session which of a wait's selectors are pids above it, with no other session in between.
pub fn mark(table: &Table, scope: &Scope, sessions: &mut [SessionReport]) {
    let Scope::Awaited { selectors, .. } = scope else {
        return;
    };
    let own: HashSet<Pid> = sessions
        .iter()
        .filter(|session| session.is_running())
        .filter_map(|session| session.pid)
        .collect();
    let mut launchers: HashSet<Pid> = selectors
        .iter()
        .filter_map(|text| Pid::parse(text))
        .collect();
    launchers.retain(|pid| *pid != Pid::INIT && !own.contains(pid));
    if launchers.is_empty() {
        return;
    }
    for session in sessions
        .iter_mut()
        .filter(|session| session.is_verified() && session.local.hosting == Hosting::Own)
    {
        let above = table
            .lineage(session.pid)
            .skip(1)
            .take_while(|pid| !own.contains(pid));
        session.local.launchers = above.filter(|pid| launchers.contains(pid)).collect();
    }
}
