//! Sessions that share a key or an id.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use crate::discover::SessionReport;

/// A copied profile or a repeated entry is still one session: the copy that was updated last.
pub fn drop_copies(reports: &mut Vec<SessionReport>) {
    let mut keys = HashSet::with_capacity(reports.len());
    if !reports.iter().all(|report| keys.insert(report.key)) {
        reports.sort_by_key(|report| (report.key, std::cmp::Reverse(report.updated_at)));
        reports.dedup_by_key(|report| report.key);
    }
}

/// Notes where two running sessions have one id, and where a dead one's has been taken up again.
pub fn note_shared_ids(reports: &mut [SessionReport]) {
    let mut first_with = HashMap::with_capacity(reports.len());
    let mut others = HashMap::new();
    for (index, report) in reports
        .iter()
        .enumerate()
        .filter(|(_, report)| report.is_running())
    {
        let Some(id) = &report.id else { continue };
        let first = *first_with.entry((&report.agent, id)).or_insert(index);
        if first != index {
            others.entry(first).or_insert(report.pid);
            others.insert(index, reports[first].pid);
        }
    }
    for (index, report) in reports
        .iter()
        .enumerate()
        .filter(|(_, report)| !report.is_running())
    {
        if let Some(heir) = report
            .id
            .as_ref()
            .and_then(|id| first_with.get(&(&report.agent, id)))
        {
            others.insert(index, reports[*heir].pid);
        }
    }
    for (index, other) in others {
        let other = other.map_or("another session".to_owned(), |pid| format!("pid {pid}"));
        let relation = if reports[index].is_running() {
            "its id is shared with"
        } else {
            "it was resumed as"
        };
        reports[index].add_note(format!("{relation} {other}"));
    }
}
