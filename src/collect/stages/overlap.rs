//! Deals with reports that share a key or an id.

use std::cmp::Reverse;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use crate::discover::SessionReport;
use crate::os::Pid;

/// Keeps the newest of the reports that share a key. A copied profile or a repeated entry is still
/// one session.
pub fn drop_copies(reports: &mut Vec<SessionReport>) {
    let mut keys = HashSet::with_capacity(reports.len());
    let are_distinct = reports.iter().all(|report| keys.insert(report.key));
    if !are_distinct {
        reports.sort_by_key(|report| (report.key, Reverse(report.updated_at)));
        reports.dedup_by_key(|report| report.key);
    }
}

/// Adds a note where two running sessions share an id, and where a dead session has been resumed.
pub fn note_shared_ids(reports: &mut [SessionReport]) {
    for (index, other_pid) in find_shared_ids(reports) {
        let other = match other_pid {
            Some(pid) => format!("pid {pid}"),
            None => "another session".to_owned(),
        };
        let report = &mut reports[index];
        if report.is_running() {
            report.add_note(format!("its id is shared with {other}"));
        } else {
            report.add_note(format!("it was resumed as {other}"));
        }
    }
}

/// Maps the index of each report whose id another running session has to that session's pid.
fn find_shared_ids(reports: &[SessionReport]) -> HashMap<usize, Option<Pid>> {
    let mut first_running = HashMap::with_capacity(reports.len());
    let mut other_pids = HashMap::new();
    for (index, report) in reports.iter().enumerate() {
        if report.is_running()
            && let Some(id) = &report.id
        {
            let first = *first_running.entry((&report.agent, id)).or_insert(index);
            if first != index {
                other_pids.entry(first).or_insert(report.pid);
                other_pids.insert(index, reports[first].pid);
            }
        }
    }
    for (index, report) in reports.iter().enumerate() {
        if !report.is_running()
            && let Some(id) = &report.id
            && let Some(&resumed) = first_running.get(&(&report.agent, id))
        {
            other_pids.insert(index, reports[resumed].pid);
        }
    }
    other_pids
}
