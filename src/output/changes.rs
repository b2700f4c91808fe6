//! The default table of `changes`: the files under the sessions that changed them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;

use super::grid::{self, GridColumn};
use super::paint::{BOLD, DIM, GREEN, PLAIN, RED, push_painted};
use super::{Style, table};
use crate::base::text;
use crate::base::vocabulary::Vocabulary;
use crate::session::Session;
use crate::session::column::Fit;
use crate::work::changes::Change;

/// With `names_trees`, each heading also says which working tree the files are in.
pub fn render(rows: &[Change], now: Timestamp, names_trees: bool, style: &Style) -> String {
    let mut out = String::new();
    for group in group_by_tree_and_session(rows) {
        let first = group[0];
        if !out.is_empty() {
            out.push('\n');
        }
        match &first.session {
            Some(session) => {
                push_painted(&mut out, &session.label(), BOLD, style);
                push_painted(&mut out, &format!("  {}", describe(session)), DIM, style);
            }
            None => push_painted(&mut out, "no known session", BOLD, style),
        }
        if names_trees {
            let tree = table::under_home(&first.tree, style.home.as_deref());
            push_painted(&mut out, &format!("  in {tree}"), DIM, style);
        }
        out.push('\n');
        out += &render_files(&group, now, style);
    }
    out
}

/// In each tree, running sessions come first, then ended ones, and nobody's files last.
fn group_by_tree_and_session(rows: &[Change]) -> Vec<Vec<&Change>> {
    let mut groups: BTreeMap<_, Vec<&Change>> = BTreeMap::new();
    for row in rows {
        let session = row.session.as_deref();
        let is_nobodys = session.is_none();
        let place =
            session.map(|session| (Reverse(session.is_running()), session.label(), session.key));
        groups
            .entry((&row.tree, is_nobodys, place))
            .or_default()
            .push(row);
    }
    groups.into_values().collect()
}

/// The session's agent and state.
pub fn describe(session: &Session) -> String {
    let state = if session.is_running() {
        session.status.word()
    } else {
        "ended"
    };
    if session.is_self {
        format!("{}, {state}, this session", session.agent)
    } else {
        format!("{}, {state}", session.agent)
    }
}

fn render_files(rows: &[&Change], now: Timestamp, style: &Style) -> String {
    let states = rows
        .iter()
        .map(|row| format!("  {:10}", row.status.state.word()));
    let paths = rows.iter().map(|row| text::show_path(&row.status.path));
    let ages = rows.iter().map(|row| match row.written_at {
        Some(time) => table::ago(time, now),
        None => String::new(),
    });
    let columns = [
        GridColumn::untitled(Fit::Whole, PLAIN, states),
        GridColumn::untitled(Fit::PATH, PLAIN, paths),
        GridColumn::untitled(
            Fit::Number,
            GREEN,
            rows.iter()
                .map(|row| signed('+', row.lines.map(|lines| lines.added))),
        ),
        GridColumn::untitled(
            Fit::Number,
            RED,
            rows.iter()
                .map(|row| signed('-', row.lines.map(|lines| lines.removed))),
        ),
        GridColumn::untitled(Fit::Number, DIM, ages),
        GridColumn::untitled(Fit::Whole, PLAIN, rows.iter().map(|row| remarks(row))),
    ];
    grid::render_without_header(&columns, style)
}

fn signed(sign: char, lines: Option<usize>) -> String {
    match lines {
        None | Some(0) => String::new(),
        Some(lines) => format!("{sign}{lines}"),
    }
}

fn remarks(row: &Change) -> String {
    let mut words = Vec::new();
    if row.status.is_staged {
        words.push("staged");
    }
    if row.status.is_ignored {
        words.push("ignored");
    }
    if row.is_shared {
        words.push("shared");
    }
    if row.is_inferred {
        words.push("inferred");
    }
    words.join(", ")
}
