//! Any rows as a table for people, and one row as a field a line.

use std::path::Path;

use anstyle::Style as Paint;

use super::grid::{self, BOLD, Cell, DIM, Grid};
use super::layout::Yield;
use super::{Style, width};
use crate::base::{text, time};
use crate::session::column::{Fit, Heading, RowTable, Value};

/// Deeper rows are indented no further, so that their names stay in view.
const MAX_INDENT: usize = 8;

/// Falls back on a field a line when the terminal is too narrow for the columns that were asked for.
pub fn rows(table: &RowTable, style: &Style) -> String {
    if table.is_empty() {
        return String::new();
    }
    let mut columns: Vec<_> = table
        .headings
        .iter()
        .map(|heading| column(heading, Vec::new()))
        .collect();
    for row in table.rows() {
        for (column, (_, value)) in columns.iter_mut().zip(row) {
            column.cells.push(cell(&value, column.fit, style));
        }
    }
    let named = table
        .headings
        .iter()
        .position(|heading| heading.name == "name");
    if let Some(column) = columns.get_mut(named.unwrap_or(0)) {
        indent(&mut column.cells, &table.depths);
    }
    let grid = Grid::new(&columns, style);
    if grid.is_legible {
        grid.render()
    } else {
        wrapped_fields(table, style, style.width)
    }
}

/// Puts each cell under its parent's, for the `depths` of a tree.
pub fn indent(cells: &mut [Cell], depths: &[usize]) {
    for (cell, depth) in cells.iter_mut().zip(depths) {
        if let Some(above) = depth.checked_sub(1) {
            cell.text = format!("{}└─ {}", "   ".repeat(above.min(MAX_INDENT)), cell.text);
        }
    }
}

pub fn column(heading: &Heading, cells: Vec<Cell>) -> grid::Column {
    grid::Column {
        title: heading.name.to_uppercase(),
        fit: heading.fit,
        yields: Yield::Never,
        cells,
    }
}

pub fn cell(value: &Value<'_>, fit: Fit, style: &Style) -> Cell {
    match (value, fit) {
        (Value::Null, Fit::Prose(_) | Fit::Line) => Cell::default(),
        (Value::Null, _) => Cell::new("-", DIM),
        (Value::Text(path), Fit::Path(_)) => Cell::new(
            under_home(Path::new(&**path), style.home.as_deref()),
            Paint::new(),
        ),
        _ => Cell::new(plain(value), Paint::new()),
    }
}

pub fn under_home(path: &Path, home: Option<&Path>) -> String {
    match home
        .filter(|home| home.parent().is_some())
        .and_then(|home| path.strip_prefix(home).ok())
    {
        Some(rest) if rest.as_os_str().is_empty() => "~".to_owned(),
        Some(rest) => format!("~/{}", text::show_path(rest)),
        None => text::show_path(path),
    }
}

/// A value as a person reads it.
pub fn plain(value: &Value<'_>) -> String {
    match value {
        Value::Null => "-".to_owned(),
        Value::Text(raw) => text::escape(raw).into_owned(),
        Value::List(items) => text::escape(&items.join(", ")).into_owned(),
        Value::Size(bytes) => size(*bytes),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        Value::Bool(truth) => truth.to_string(),
        Value::Duration(seconds) => time::brief(*seconds),
        Value::Time(millis) => jiff::Timestamp::from_second(millis / 1000)
            .unwrap_or_default()
            .to_string(),
    }
}

/// Such as `5m ago`.
pub fn ago(then: jiff::Timestamp, now: jiff::Timestamp) -> String {
    format!(
        "{} ago",
        time::brief(now.duration_since(then).as_secs().max(0))
    )
}

/// Three digits at the most, and a tenth where there is only one.
fn size(bytes: i64) -> String {
    let mut amount = bytes as f64 / 1024.0;
    for unit in ["KiB", "MiB", "GiB"] {
        if amount < 999.5 {
            return format!("{amount:.*} {unit}", usize::from(amount < 9.95));
        }
        amount /= 1024.0;
    }
    format!("{amount:.1} TiB")
}

/// Nothing is cut here: these are the values that people copy.
pub fn fields(table: &RowTable, style: &Style) -> String {
    wrapped_fields(table, style, None)
}

fn wrapped_fields(table: &RowTable, style: &Style, limit: Option<usize>) -> String {
    let label_width = table
        .headings
        .iter()
        .map(|heading| width::of(heading.name))
        .max()
        .unwrap_or(0);
    let mut out = String::new();
    for (index, row) in table.rows().enumerate() {
        if index > 0 {
            out.push('\n');
        }
        for (heading, value) in row {
            let is_null = value == Value::Null;
            if style.header {
                grid::push_painted(
                    &mut out,
                    &format!("{:label_width$}  ", heading.name),
                    if is_null { DIM } else { BOLD },
                    style,
                );
            }
            let margin = if style.header { label_width + 2 } else { 0 };
            let text = match limit.filter(|limit| *limit > margin && heading.fit != Fit::Line) {
                Some(limit) => {
                    width::wrap(&plain(&value), limit - margin).join(&format!("\n{:margin$}", ""))
                }
                None => plain(&value),
            };
            grid::push_painted(
                &mut out,
                &text,
                if is_null { DIM } else { Paint::new() },
                style,
            );
            out.push('\n');
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_has_the_unit_that_suits_it() {
        for (kibibytes, shown) in [
            (999, "999 KiB"),
            (1000, "1.0 MiB"),
            (10_200, "10 MiB"),
            (3 << 19, "1.5 GiB"),
        ] {
            assert_eq!(size(kibibytes << 10), shown);
        }
    }
}
