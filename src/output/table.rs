//! Shows any rows to people: as a table, or with a line for each field.

use std::path::{MAIN_SEPARATOR, Path};

use jiff::Timestamp;

use super::grid::{Grid, GridCell, GridColumn};
use super::layout::GAP;
use super::paint::{BOLD, DIM, PLAIN, push_painted};
use super::{Style, width};
use crate::base::{text, time};
use crate::session::column::{Fit, Heading, RowTable, Value};

/// Deeper rows are indented no further, so that their names stay in view.
const MAX_INDENT: usize = 8;

/// Renders a table, or a line for each field if the terminal is too narrow for the columns.
pub fn render(table: &RowTable, style: &Style) -> String {
    if table.is_empty() {
        return String::new();
    }
    let mut columns: Vec<_> = table
        .headings
        .iter()
        .map(|heading| GridColumn::new(heading, Vec::new()))
        .collect();
    for row in table.rows() {
        for (column, (_, value)) in columns.iter_mut().zip(row) {
            column.cells.push(cell(&value, column.fit, style));
        }
    }
    // A tree shows in the names, or else in the first column.
    let name_index = table
        .headings
        .iter()
        .position(|heading| heading.name == "name");
    if let Some(column) = columns.get_mut(name_index.unwrap_or(0)) {
        indent_as_tree(&mut column.cells, &table.depths);
    }
    let grid = Grid::new(&columns, style);
    if grid.is_legible {
        grid.render()
    } else {
        render_fields(table, style, style.width)
    }
}

/// Renders a single row with a line for each field. Nothing is wrapped, since people copy these.
pub fn render_one(table: &RowTable, style: &Style) -> String {
    render_fields(table, style, None)
}

fn render_fields(table: &RowTable, style: &Style, wrap_at: Option<usize>) -> String {
    let mut margin = 0;
    if style.header {
        let label_widths = table
            .headings
            .iter()
            .map(|heading| width::measure(heading.name));
        margin = label_widths.max().unwrap_or(0) + GAP;
    }
    let mut out = String::new();
    for (index, row) in table.rows().enumerate() {
        if index > 0 {
            out.push('\n');
        }
        for (heading, value) in row {
            let is_null = value == Value::Null;
            if style.header {
                let label = format!("{:margin$}", heading.name);
                push_painted(&mut out, &label, if is_null { DIM } else { BOLD }, style);
            }
            let text = field_text(heading, &value, margin, wrap_at);
            push_painted(&mut out, &text, if is_null { DIM } else { PLAIN }, style);
            out.push('\n');
        }
    }
    out
}

/// The value, with each further line indented by `margin`.
fn field_text(
    heading: &Heading,
    value: &Value<'_>,
    margin: usize,
    wrap_at: Option<usize>,
) -> String {
    let text = show_value(value);
    match wrap_at {
        Some(limit) if limit > margin && heading.fit != Fit::Line => {
            let line_break = format!("\n{:margin$}", "");
            width::wrap(&text, limit - margin).join(&line_break)
        }
        _ => text,
    }
}

/// Puts each cell under its parent's. `depths` is empty if the rows form no tree.
pub fn indent_as_tree(cells: &mut [GridCell], depths: &[usize]) {
    for (cell, &depth) in cells.iter_mut().zip(depths) {
        if depth > 0 {
            let margin = "   ".repeat(MAX_INDENT.min(depth - 1));
            cell.text = format!("{margin}└─ {}", cell.text);
        }
    }
}

pub fn cell(value: &Value<'_>, fit: Fit, style: &Style) -> GridCell {
    match (value, fit) {
        (Value::Null, Fit::Prose(_) | Fit::Line) => GridCell::default(),
        (Value::Null, _) => GridCell::new("-", DIM),
        (Value::Text(path), Fit::Path(_)) => {
            GridCell::plain(under_home(Path::new(&**path), style.home.as_deref()))
        }
        _ => GridCell::plain(show_value(value)),
    }
}

/// Shows a path with `~` for the home, unless the home is `/`.
pub fn under_home(path: &Path, home: Option<&Path>) -> String {
    if let Some(home) = home
        && home.parent().is_some()
        && let Ok(rest) = path.strip_prefix(home)
    {
        if rest.as_os_str().is_empty() {
            return "~".to_owned();
        }
        return format!("~{MAIN_SEPARATOR}{}", text::escape(&rest.to_string_lossy()));
    }
    text::show_path(path)
}

/// A value as a person reads it.
pub fn show_value(value: &Value<'_>) -> String {
    match value {
        Value::Null => "-".to_owned(),
        Value::Text(raw) => text::escape(raw).into_owned(),
        Value::List(items) => text::escape(&items.join(", ")).into_owned(),
        Value::Size(bytes) => size(*bytes),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        Value::Bool(truth) => truth.to_string(),
        Value::Duration(seconds) => time::format_brief(*seconds),
        Value::Time(millis) => {
            let whole_second = Timestamp::from_second(millis / 1000);
            whole_second.unwrap_or_default().to_string()
        }
    }
}

/// Such as `5m ago`.
pub fn ago(then: Timestamp, now: Timestamp) -> String {
    let seconds = now.duration_since(then).as_secs().max(0);
    format!("{} ago", time::format_brief(seconds))
}

/// Shows a count of tokens as `950`, `12k`, `1.2M` or `1.23B`.
pub fn token_count(count: i64) -> String {
    match count {
        ..1000 => count.to_string(),
        1000..1_000_000 => format!("{}k", count / 1000),
        1_000_000..999_950_000 => format!("{:.1}M", count as f64 / 1e6),
        _ => format!("{:.2}B", count as f64 / 1e9),
    }
}

/// Shows a size in KiB or a larger unit, with three digits at the most. An amount below ten gets a
/// decimal.
pub fn size(bytes: i64) -> String {
    let mut amount = bytes as f64 / 1024.0;
    for unit in ["KiB", "MiB", "GiB"] {
        // The limits are the amounts that would be rounded up to 10.0 and to 1000.
        if amount < 9.95 {
            return format!("{amount:.1} {unit}");
        }
        if amount < 999.5 {
            return format!("{amount:.0} {unit}");
        }
        amount /= 1024.0;
    }
    format!("{amount:.1} TiB")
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
