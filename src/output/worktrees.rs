//! The default table of `worktrees`.

use anstyle::Style as Paint;
use jiff::Timestamp;

use super::grid::{Cell, Grid};
use super::layout::Yield;
use super::table::ago;
use super::{Style, table};
use crate::session::column::Value;
use crate::work::worktrees::{TREE_COLUMNS, Tree, TreeState};

/// A longer list of files would bury the table.
const MAX_PATHS: usize = 5;

pub fn render(trees: &[Tree], now: Timestamp, style: &Style) -> String {
    let mut columns = Vec::new();
    for column in TREE_COLUMNS {
        let is_advice = matches!(column.heading.name, "reason" | "resume_command");
        let cell = |tree: &Tree| match (column.get)(tree) {
            Value::Time(_) => Cell::new(ago(tree.updated_at().unwrap_or(now), now), Paint::new()),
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
