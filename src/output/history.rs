//! The default table of ended sessions: what was it, how long ago, and how do I get it back?

use super::grid::{Grid, GridCell, GridColumn};
use super::layout::WhenToOmit;
use super::{Style, overview, table};
use crate::session::Session;
use crate::session::column::{self, Column, Fit};

/// The usual columns before those that were asked for by name.
static LEADING: &[&Column<Session>] = &[
    column::NAME,
    column::AGENT,
    column::UPDATED_AT,
    column::PROJECT,
];
/// The usual columns after those.
static TRAILING: &[&Column<Session>] =
    &[column::FIRST_PROMPT, column::NOTE, column::RESUME_COMMAND];

/// The columns that the table reads.
pub fn columns() -> Vec<&'static Column<Session>> {
    let for_age_and_place = [column::OBSERVED_AT, column::REPO, column::WORKTREE];
    [LEADING, TRAILING, &for_age_and_place].concat()
}

/// `added` are the columns that were asked for by name, beside the usual ones.
pub fn render(sessions: &[Session], added: &[&'static Column<Session>], style: &Style) -> String {
    if sessions.is_empty() {
        return String::new();
    }
    let mut columns = usual_columns(LEADING, added, sessions, style);
    for &column in added {
        let laid_out = lay_out(column, sessions, style);
        if column == column::HOST {
            columns.insert(0, laid_out);
        } else {
            columns.push(laid_out);
        }
    }
    columns.extend(usual_columns(TRAILING, added, sessions, style));
    Grid::new(&columns, style).render()
}

/// Lays out those of the `usual` columns that have some text, and were not asked for by name.
fn usual_columns(
    usual: &[&Column<Session>],
    added: &[&Column<Session>],
    sessions: &[Session],
    style: &Style,
) -> Vec<GridColumn> {
    usual
        .iter()
        .filter(|column| !added.contains(column))
        .map(|column| lay_out_usual(column, sessions, style))
        .filter(GridColumn::has_text)
        .collect()
}

fn lay_out(column: &Column<Session>, sessions: &[Session], style: &Style) -> GridColumn {
    let cells = sessions
        .iter()
        .map(|session| table::cell(&(column.get)(session), column.heading.fit, style));
    GridColumn::new(&column.heading, cells.collect())
}

fn lay_out_usual(column: &Column<Session>, sessions: &[Session], style: &Style) -> GridColumn {
    let mut laid_out = lay_out(column, sessions, style);
    if column == column::UPDATED_AT {
        laid_out.title = "ACTIVE".to_owned();
        laid_out.fit = Fit::Number;
        laid_out.cells = sessions.iter().map(age).map(GridCell::plain).collect();
    } else if column == column::PROJECT {
        let places = sessions.iter().map(overview::project_label);
        laid_out.when_to_omit = WhenToOmit::Late(1);
        laid_out.cells = places.map(GridCell::plain).collect();
    } else if column == column::FIRST_PROMPT {
        laid_out.fit = Fit::Cut(24);
    }
    laid_out
}

/// How long ago the session was last active, by the clock of its own machine.
fn age(session: &Session) -> String {
    match (session.updated_at, session.observed_at) {
        (Some(then), Some(now)) => table::ago(then, now),
        _ => "-".to_owned(),
    }
}
