//! The default tables of `changes` and `worktrees`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anstyle::Style as Paint;
use jiff::Timestamp;

use super::grid::{self, BOLD, Cell, DIM, Grid};
use super::layout::Yield;
use super::{Style, table};
use crate::base::vocabulary::Vocabulary;
use crate::base::{text, time};
use crate::session::column::{Fit, Value};
use crate::work::changes::Change;
use crate::work::worktrees::{TREE_COLUMNS, Tree, TreeState};

/// A longer list of files would bury the table.
const MAX_PATHS: usize = 5;

/// The files under their sessions: running ones first, and nobody's files last.
pub fn changes(rows: &[Change], now: Timestamp, names_trees: bool, style: &Style) -> String {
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
                .map(|time| age(time, now))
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

pub fn worktrees(trees: &[Tree], now: Timestamp, style: &Style) -> String {
    let mut columns = Vec::new();
    for column in TREE_COLUMNS {
        let is_advice = matches!(column.heading.name, "reason" | "resume_command");
        let cell = |tree: &Tree| match (column.get)(tree) {
            Value::Time(_) => Cell::new(age(tree.updated_at().unwrap_or(now), now), Paint::new()),
            Value::List(items) if items.len() > MAX_PATHS => {
                let shown = table::plain(&Value::List(items[..MAX_PATHS].to_vec()));
                Cell::new(
                    format!("{shown} and {} more", items.len() - MAX_PATHS),
                    Paint::new(),
                )
            }
            // Only abandoned work is worth explaining and resuming.
            _ if is_advice && tree.state() != TreeState::Unfinished => Cell::default(),
            value => table::cell(&value, column.heading.fit, style),
        };
        let mut laid_out = table::column(&column.heading, trees.iter().map(cell).collect());
        laid_out.title = laid_out.title.replace("_AT", "");
        laid_out.yields = match column.heading.name {
            "behind" => Yield::Early(1),
            "branch" | "updated_at" => Yield::Late(1),
            _ => Yield::Never,
        };
        columns.extend(
            laid_out
                .cells
                .iter()
                .any(|cell| !cell.text.is_empty())
                .then_some(laid_out),
        );
    }
    if trees.is_empty() {
        String::new()
    } else {
        Grid::new(&columns, style).render()
    }
}

fn age(then: Timestamp, now: Timestamp) -> String {
    format!(
        "{} ago",
        time::brief(now.duration_since(then).as_secs().max(0))
    )
}
