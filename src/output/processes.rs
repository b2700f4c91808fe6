//! The default table of `processes`: the sessions that use the most memory first, and under each a
//! line for each family of processes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::grid::{self, GridColumn};
use super::layout::WhenToOmit;
use super::paint::{BOLD, DIM, PLAIN, push_painted};
use super::{Style, table};
use crate::collect::processes::ProcessRow;
use crate::os::Pid;
use crate::session::column::Fit;

pub fn render(rows: &[ProcessRow], style: &Style) -> String {
    let mut out = String::new();
    for group in group_by_session(rows) {
        if !out.is_empty() {
            out.push('\n');
        }
        push_heading(&mut out, &group, style);
        out += &render_families(&group_into_families(&group), style);
    }
    out
}

fn group_by_session(rows: &[ProcessRow]) -> Vec<Vec<&ProcessRow>> {
    let mut groups: BTreeMap<_, Vec<&ProcessRow>> = BTreeMap::new();
    for row in rows {
        let session = &row.session;
        let key = (&row.host, &session.agent, &session.id, session.key);
        groups.entry(key).or_default().push(row);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| Reverse(total_memory(group)));
    groups
}

/// Names the session that started these processes.
fn push_heading(out: &mut String, rows: &[&ProcessRow], style: &Style) {
    let first = rows[0];
    let session = &first.session;
    let name = session.name.as_deref().or(session.id.as_deref());
    push_painted(out, name.unwrap_or("an unknown session"), BOLD, style);

    let mut facts = vec![session.agent.to_string()];
    if let Some(host) = &first.host {
        facts.push(format!("on {host}"));
    }
    // Only a process whose session has ended has a note.
    if first.is_orphaned || first.note.is_some() {
        facts.push("ended".to_owned());
    }
    facts.push(table::size(total_memory(rows)));
    push_painted(out, &format!("  {}", facts.join(", ")), DIM, style);
    out.push('\n');
}

/// A process that has no parent among the rows, with all the processes below it.
struct ProcessFamily<'a> {
    /// The topmost process is the first.
    members: Vec<&'a ProcessRow>,
}

fn group_into_families<'a>(rows: &[&'a ProcessRow]) -> Vec<ProcessFamily<'a>> {
    let by_pid: HashMap<_, _> = rows.iter().map(|row| (row.pid, *row)).collect();
    let mut families = BTreeMap::new();
    for &row in rows {
        let top = topmost_ancestor(row, &by_pid, rows.len());
        let family = families
            .entry(top.pid)
            .or_insert_with(|| ProcessFamily { members: vec![top] });
        if row.pid != top.pid {
            family.members.push(row);
        }
    }
    let mut families: Vec<_> = families.into_values().collect();
    families.sort_by_key(|family| Reverse(total_memory(&family.members)));
    families
}

/// Climbs through at most `row_count` rows, since another host's rows may form a circle.
fn topmost_ancestor<'a>(
    mut row: &'a ProcessRow,
    by_pid: &HashMap<Pid, &'a ProcessRow>,
    row_count: usize,
) -> &'a ProcessRow {
    for _ in 1..row_count {
        match row.parent.and_then(|parent| by_pid.get(&parent)) {
            Some(parent) => row = parent,
            None => break,
        }
    }
    row
}

fn render_families(families: &[ProcessFamily<'_>], style: &Style) -> String {
    let tops = || families.iter().map(|family| family.members[0]);
    let pids = tops().map(|top| format!("{:9}", top.pid.get()));
    let programs = families.iter().map(ProcessFamily::programs);
    let sizes = families.iter().map(ProcessFamily::size);
    let ports = families.iter().map(ProcessFamily::ports);
    let directories = tops().map(|top| match &top.cwd {
        Some(cwd) => table::under_home(cwd, style.home.as_deref()),
        None => String::new(),
    });
    let notes = tops().map(|top| top.note.clone().unwrap_or_default());
    let columns = [
        GridColumn::untitled(Fit::Number, PLAIN, pids),
        GridColumn::untitled(Fit::Cut(12), PLAIN, programs),
        GridColumn::untitled(Fit::Number, PLAIN, sizes),
        GridColumn::untitled(Fit::Cut(6), BOLD, ports),
        GridColumn {
            when_to_omit: WhenToOmit::Late(0),
            ..GridColumn::untitled(Fit::PATH, DIM, directories)
        },
        GridColumn::untitled(Fit::Prose("no orphan: "), DIM, notes),
    ];
    grid::render_without_header(&columns, style)
}

impl ProcessFamily<'_> {
    /// Such as `sh, node ×31`.
    fn programs(&self) -> String {
        let mut counts: Vec<(&str, usize)> = Vec::new();
        for row in &self.members {
            let name = row.program.as_deref().unwrap_or("?");
            match counts.iter_mut().find(|(known, _)| *known == name) {
                Some((_, count)) => *count += 1,
                None => counts.push((name, 1)),
            }
        }
        let mut parts = Vec::new();
        for (name, count) in counts {
            parts.push(match count {
                1 => name.to_owned(),
                _ => format!("{name} ×{count}"),
            });
        }
        parts.join(", ")
    }

    fn size(&self) -> String {
        table::size(total_memory(&self.members))
    }

    /// Such as `:80 :3000`.
    fn ports(&self) -> String {
        let mut ports = BTreeSet::new();
        for row in &self.members {
            ports.extend(row.ports.iter().flatten().copied());
        }
        let shown: Vec<_> = ports.iter().map(|port| format!(":{port}")).collect();
        shown.join(" ")
    }
}

fn total_memory(rows: &[&ProcessRow]) -> i64 {
    rows.iter()
        .filter_map(|row| row.memory)
        .fold(0, i64::saturating_add)
}
