//! The default table of `usage`: short numbers, a bar on each row, and a total.

use std::iter;

use jiff::civil::DateTime;

use super::Style;
use super::grid::{Grid, GridCell, GridColumn};
use super::layout::WhenToOmit;
use super::overview::ShortIds;
use super::paint::{BOLD, DIM, GREEN, PLAIN, push_painted};
use super::{table, width};
use crate::session::column::{Column, Fit, Value};
use crate::usage::keys::By;
use crate::usage::row::{self, UsageRow};

/// A first prompt can be far longer than this, and would push the numbers off the screen.
const MAX_TEXT_WIDTH: usize = 48;
const MIN_TEXT_WIDTH: usize = 12;
/// The longest bar has this many cells.
const BAR_WIDTH: usize = 16;
/// The last cell of a bar, by the eighths that are filled.
const BAR_ENDS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

/// The counts, with their titles and when they give way on a narrow terminal.
static COUNTS: [(&Column<UsageRow>, &str, WhenToOmit); 6] = [
    (row::INPUT_TOKENS, "INPUT", WhenToOmit::Early(2)),
    (row::CACHE_WRITE_TOKENS, "CACHE WRITE", WhenToOmit::Early(4)),
    (row::CACHE_READ_TOKENS, "CACHE READ", WhenToOmit::Early(3)),
    (row::OUTPUT_TOKENS, "OUTPUT", WhenToOmit::Early(1)),
    (row::TOTAL_TOKENS, "TOTAL", WhenToOmit::Never),
    (row::REQUESTS, "REQUESTS", WhenToOmit::Early(5)),
];

/// What the table says of its rows, beside their values.
pub struct UsageTable {
    pub by: Vec<By>,
    /// The start of the period, on the local clock.
    pub since: DateTime,
    pub has_prices: bool,
}

pub fn render(rows: &[UsageRow], table: &UsageTable, style: &Style) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let mut total = UsageRow::default();
    for row in rows {
        total.add(row);
    }
    let mut columns = key_columns(rows, &table.by);
    for (column, title, when_to_omit) in COUNTS {
        let mut counts = number_column(title, rows, &total, |row| show_count(column, row));
        counts.when_to_omit = when_to_omit;
        columns.push(counts);
    }
    if total.cost.is_some() {
        columns.push(number_column("COST", rows, &total, show_cost));
    }
    columns.push(bar_column(rows));
    let mut out = render_grid(columns, style);
    let since = format!("Since {}.", table.since.strftime("%Y-%m-%d %H:%M"));
    for remark in iter::once(since.as_str()).chain(explain_costs(rows, table.has_prices)) {
        push_painted(&mut out, remark, DIM, style);
        out.push('\n');
    }
    out
}

/// A row that is too wide is better than a number that is cut.
fn render_grid(mut columns: Vec<GridColumn>, style: &Style) -> String {
    let grid = Grid::new(&columns, style);
    if grid.is_legible {
        return grid.render();
    }
    let whole_width = Style {
        width: None,
        ..style.clone()
    };
    columns.retain(|column| column.when_to_omit == WhenToOmit::Never);
    Grid::new(&columns, &whole_width).render()
}

/// What the signs beside the costs mean, or why there are no costs.
fn explain_costs(rows: &[UsageRow], has_prices: bool) -> Vec<&'static str> {
    let mut remarks = Vec::new();
    if rows.iter().any(|row| row.is_cost_inferred) {
        remarks.push("~ marks an estimate.");
    }
    if rows.iter().any(|row| row.cost.is_some()) && rows.iter().any(lacks_a_cost) {
        remarks.push("+ marks a cost that leaves out some requests.");
    }
    if !has_prices && rows.iter().any(lacks_a_cost) {
        remarks.push("--prices FILE fills in the costs that the agents don't log.");
    }
    remarks
}

fn key_columns(rows: &[UsageRow], by: &[By]) -> Vec<GridColumn> {
    let mut columns = Vec::new();
    for key in by {
        if *key == By::Session {
            columns.push(short_id_column(rows));
            columns.push(text_column(row::NAME, rows));
        } else {
            columns.push(text_column(row::column_of(*key), rows));
        }
    }
    for (index, column) in columns.iter_mut().enumerate() {
        let label = if index == 0 { "total" } else { "" };
        column.cells.push(GridCell::new(label, BOLD));
    }
    columns
}

fn text_column(column: &Column<UsageRow>, rows: &[UsageRow]) -> GridColumn {
    let cell = |row| match (column.get)(row) {
        Value::Null => GridCell::new("-", DIM),
        value => GridCell::plain(width::cut_end(&table::show_value(&value), MAX_TEXT_WIDTH)),
    };
    let mut laid_out = GridColumn::new(&column.heading, rows.iter().map(cell).collect());
    if laid_out.fit != Fit::Whole {
        laid_out.fit = Fit::Cut(MIN_TEXT_WIDTH);
    }
    laid_out
}

fn short_id_column(rows: &[UsageRow]) -> GridColumn {
    let ids: Vec<_> = rows
        .iter()
        .map(|row| row.keys.session.as_deref().unwrap_or("-"))
        .collect();
    let short_ids = ShortIds::of(ids.clone());
    let cells = ids.iter().map(|id| GridCell::plain(short_ids.shorten(id)));
    GridColumn {
        fit: Fit::Whole,
        ..GridColumn::new(&row::SESSION.heading, cells.collect())
    }
}

fn number_column(
    title: &str,
    rows: &[UsageRow],
    total: &UsageRow,
    show: impl Fn(&UsageRow) -> String,
) -> GridColumn {
    let mut column = GridColumn::untitled(Fit::Number, PLAIN, rows.iter().map(&show));
    column.title = title.to_owned();
    column.cells.push(GridCell::new(show(total), BOLD));
    column
}

fn show_count(column: &Column<UsageRow>, row: &UsageRow) -> String {
    match (column.get)(row) {
        Value::Int(count) if column != row::REQUESTS => table::token_count(count),
        value => table::show_value(&value),
    }
}

fn lacks_a_cost(row: &UsageRow) -> bool {
    row.requests_without_cost > 0
}

/// The space after a whole cost keeps the digits in line with those of a partial one.
fn show_cost(row: &UsageRow) -> String {
    let Some(cost) = row.cost else {
        return "- ".to_owned();
    };
    let before = if row.is_cost_inferred { "~" } else { "" };
    let decimals = if cost > 0.0 && cost < 0.005 { 4 } else { 2 };
    let after = if lacks_a_cost(row) { '+' } else { ' ' };
    format!("{before}${cost:.decimals$}{after}")
}

fn bar_column(rows: &[UsageRow]) -> GridColumn {
    let totals = rows.iter().map(|row| row.tokens.total());
    let largest = totals.clone().max().unwrap_or(0).max(1);
    let bars = totals.map(|total| bar(total as f64 / largest as f64));
    let mut column = GridColumn::untitled(Fit::Whole, GREEN, bars);
    column.cells.push(GridCell::default());
    column.when_to_omit = WhenToOmit::Late(1);
    column
}

/// Even the smallest share has a sliver.
fn bar(share: f64) -> String {
    let eighths = ((share * (8 * BAR_WIDTH) as f64).round() as usize).max(1);
    "█".repeat(eighths / 8) + BAR_ENDS[eighths % 8]
}
