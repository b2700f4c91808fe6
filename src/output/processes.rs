//! The default table of `processes`: by session, the heaviest first, and a line for each family of processes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use anstyle::Style as Paint;

use super::grid::{self, BOLD, Cell, DIM, Grid};
use super::layout::Yield;
use super::{Style, table};
use crate::collect::processes::ProcessRow;
use crate::session::column::{Fit, Value};

pub fn render(rows: &[ProcessRow], style: &Style) -> String {
    let mut sessions: BTreeMap<_, Vec<&ProcessRow>> = BTreeMap::new();
    rows.iter().for_each(|row| {
        sessions
            .entry((
                &row.host,
                &row.session.agent,
                &row.session.id,
                row.session.key,
            ))
            .or_default()
            .push(row)
    });
    let mut sessions: Vec<_> = sessions.into_values().collect();
    sessions.sort_by_key(|rows| Reverse(memory(rows)));
    let mut out = String::new();
    for rows in sessions {
        let ProcessRow {
            session,
            is_orphaned,
            host,
            note,
            ..
        } = rows[0];
        let facts = [
            Some(session.agent.to_string()),
            host.as_ref().map(|host| format!("on {host}")),
            (*is_orphaned || note.is_some()).then(|| "ended".to_owned()),
            Some(size(&rows)),
        ];
        out.push_str(if out.is_empty() { "" } else { "\n" });
        grid::push_painted(
            &mut out,
            session
                .name
                .as_deref()
                .or(session.id.as_deref())
                .unwrap_or("an unknown session"),
            BOLD,
            style,
        );
        grid::push_painted(
            &mut out,
            &format!(
                "  {}",
                facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
            ),
            DIM,
            style,
        );
        out += "\n";
        out += &lines(&families(&rows), style);
    }
    out
}

/// Each process that has no parent among the rows, followed by all below it.
fn families<'a>(rows: &[&'a ProcessRow]) -> Vec<Vec<&'a ProcessRow>> {
    let by_pid: HashMap<_, _> = rows.iter().map(|row| (row.pid, *row)).collect();
    let mut families: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for row in rows {
        let top = std::iter::successors(Some(*row), |row| by_pid.get(&row.parent?).copied())
            .take(rows.len())
            .last()
            .unwrap_or(row);
        families
            .entry(top.pid)
            .or_insert_with(|| vec![top])
            .extend((top.pid != row.pid).then_some(*row));
    }
    let mut families: Vec<_> = families.into_values().collect();
    families.sort_by_key(|family| Reverse(memory(family)));
    families
}

fn lines(families: &[Vec<&ProcessRow>], style: &Style) -> String {
    let column = |fit, paint, text: &dyn Fn(&[&ProcessRow]) -> String| grid::Column {
        title: String::new(),
        fit,
        yields: Yield::Never,
        cells: families
            .iter()
            .map(|family| Cell::new(text(family), paint))
            .collect(),
    };
    let ports = |family: &[&ProcessRow]| {
        let ports: BTreeSet<_> = family
            .iter()
            .flat_map(|row| row.ports.iter().flatten())
            .collect();
        ports
            .iter()
            .map(|port| format!(":{port}"))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let directory = |family: &[&ProcessRow]| {
        table::under_home(
            family[0].cwd.as_deref().unwrap_or(Path::new("")),
            style.home.as_deref(),
        )
    };
    let columns = [
        column(Fit::Number, Paint::new(), &|family| {
            format!("{:9}", family[0].pid.get())
        }),
        column(Fit::Cut(12), Paint::new(), &programs),
        column(Fit::Number, Paint::new(), &size),
        column(Fit::Cut(6), BOLD, &ports),
        grid::Column {
            yields: Yield::Late(0),
            ..column(Fit::PATH, DIM, &directory)
        },
        column(Fit::Prose("no orphan: "), DIM, &|family| {
            family[0].note.clone().unwrap_or_default()
        }),
    ];
    Grid::new(
        &columns,
        &Style {
            header: false,
            ..style.clone()
        },
    )
    .render()
}

/// Such as `sh, node ×31`.
fn programs(family: &[&ProcessRow]) -> String {
    let mut counts: Vec<(&str, usize)> = Vec::new();
    for name in family
        .iter()
        .map(|row| row.program.as_deref().unwrap_or("?"))
    {
        match counts.iter_mut().find(|(known, _)| *known == name) {
            Some((_, count)) => *count += 1,
            None => counts.push((name, 1)),
        }
    }
    counts
        .iter()
        .map(|(name, count)| {
            if *count > 1 {
                format!("{name} ×{count}")
            } else {
                (*name).to_owned()
            }
        })
        .collect::<Vec<_>>()
        .join(", ")
}

fn memory(rows: &[&ProcessRow]) -> i64 {
    rows.iter()
        .filter_map(|row| row.memory)
        .fold(0, i64::saturating_add)
}

fn size(rows: &[&ProcessRow]) -> String {
    table::plain(&Value::Size(memory(rows)))
}
