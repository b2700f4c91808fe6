//! The default table of `changes`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anstyle::Style as Paint;
use jiff::Timestamp;

use super::grid::{self, BOLD, Cell, DIM, Grid};
use super::layout::Yield;
use super::{Style, table};
use crate::base::text;
use crate::base::vocabulary::Vocabulary;
use crate::session::column::Fit;
use crate::work::changes::Change;

/// The files under their sessions: running ones first, and nobody's files last.
pub fn render(rows: &[Change], now: Timestamp, names_trees: bool, style: &Style) -> String {
    let mut groups: BTreeMap<_, Vec<&Change>> = BTreeMap::new();
    for row in rows {
        let session = row.session.as_ref().map(|session| {
            (
                session.is_running(),
                Reverse((session.label(), session.key)),
            )
        });
        groups
            .entry((&row.tree, Reverse(session)))
            .or_default()
            .push(row);
    }
    let mut out = String::new();
    for rows in groups.values() {
        let (name, about) = match &rows[0].session {
            Some(session) => {
                let state = if session.is_running() {
                    session.status.word()
                } else {
                    "ended"
                };
                let own = if session.is_self {
                    ", this session"
                } else {
                    ""
                };
                (
                    session.label().into_owned(),
                    format!("  {}, {state}{own}", session.agent),
                )
            }
            None => ("no known session".to_owned(), String::new()),
        };
        out.push_str(if out.is_empty() { "" } else { "\n" });
        grid::push_painted(&mut out, &name, BOLD, style);
        grid::push_painted(&mut out, &about, DIM, style);
        if names_trees {
            grid::push_painted(
                &mut out,
                &format!(
                    "  in {}",
                    table::under_home(&rows[0].tree, style.home.as_deref())
                ),
                DIM,
                style,
            );
        }
        out.push('\n');
        out += &files(rows, now, style);
    }
    out
}

fn files(rows: &[&Change], now: Timestamp, style: &Style) -> String {
    let column = |fit, paint, text: &dyn Fn(&Change) -> String| grid::Column {
        title: String::new(),
        fit,
        yields: Yield::Never,
        cells: rows.iter().map(|row| Cell::new(text(row), paint)).collect(),
    };
    let remarks = |row: &Change| {
        let marks = [
            (row.status.is_staged, "staged"),
            (row.status.is_ignored, "ignored"),
            (row.is_shared, "shared"),
            (row.is_inferred, "inferred"),
        ];
        marks
            .iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, word)| *word)
            .collect::<Vec<_>>()
            .join(", ")
    };
    let columns = [
        column(Fit::Whole, Paint::new(), &|row| {
            format!("  {:10}", row.status.state.word())
        }),
        column(Fit::PATH, Paint::new(), &|row| {
            text::show_path(&row.status.path)
        }),
        column(Fit::Number, DIM, &|row| {
            row.written_at
                .map(|time| table::ago(time, now))
                .unwrap_or_default()
        }),
        column(Fit::Whole, Paint::new(), &remarks),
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
