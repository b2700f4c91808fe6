//! The default table of ended sessions: what was it, how long ago, and how do I get it back?

use anstyle::Style as Paint;

use super::grid::{self, Cell, Grid};
use super::layout::Yield;
use super::{Style, overview, table};
use crate::base::time;
use crate::session::Session;
use crate::session::column::{self, Column, Fit};

static FIRST: &[&Column<Session>] = &[
    column::NAME,
    column::AGENT,
    column::UPDATED_AT,
    column::PROJECT,
];
static LAST: &[&Column<Session>] = &[column::FIRST_PROMPT, column::NOTE, column::RESUME_COMMAND];

/// The columns that it reads.
pub fn columns() -> Vec<&'static Column<Session>> {
    [
        FIRST,
        LAST,
        &[column::OBSERVED_AT, column::REPO, column::WORKTREE],
    ]
    .concat()
}

/// `added` are the columns that were asked for by name, beside the usual ones.
pub fn render(sessions: &[Session], added: &[&'static Column<Session>], style: &Style) -> String {
    if sessions.is_empty() {
        return String::new();
    }
    let usual = |columns: &[&Column<Session>]| {
        let columns = columns.iter().filter(|column| !added.contains(column));
        let laid_out = columns.map(|column| lay_out_usual(column, sessions, style));
        laid_out
            .filter(|column| column.cells.iter().any(|cell| !cell.text.is_empty()))
            .collect::<Vec<_>>()
    };
    let mut columns = usual(FIRST);
    for &column in added {
        let position = if column == column::HOST {
            0
        } else {
            columns.len()
        };
        columns.insert(position, lay_out(column, sessions, style));
    }
    columns.extend(usual(LAST));
    Grid::new(&columns, style).render()
}

fn lay_out(column: &Column<Session>, sessions: &[Session], style: &Style) -> grid::Column {
    let cell = |session| table::cell(&(column.get)(session), column.heading.fit, style);
    table::column(&column.heading, sessions.iter().map(cell).collect())
}

fn lay_out_usual(column: &Column<Session>, sessions: &[Session], style: &Style) -> grid::Column {
    let cells = |text: fn(&Session) -> String| {
        sessions
            .iter()
            .map(|session| Cell::new(text(session), Paint::new()))
            .collect()
    };
    let plain = lay_out(column, sessions, style);
    match column {
        _ if column == column::UPDATED_AT => grid::Column {
            title: "ACTIVE".to_owned(),
            fit: Fit::Number,
            cells: cells(age),
            ..plain
        },
        _ if column == column::PROJECT => grid::Column {
            yields: Yield::Late(1),
            cells: cells(overview::place),
            ..plain
        },
        _ if column == column::FIRST_PROMPT => grid::Column {
            fit: Fit::Cut(24),
            ..plain
        },
        _ => plain,
    }
}

/// By the clock of the session's own machine.
fn age(session: &Session) -> String {
    let Some((then, now)) = session.updated_at.zip(session.observed_at) else {
        return "-".to_owned();
    };
    format!(
        "{} ago",
        time::brief(now.duration_since(then).as_secs().max(0))
    )
}
