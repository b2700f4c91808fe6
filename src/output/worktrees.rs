//! The default table of `worktrees`.

use jiff::Timestamp;

use super::grid::{Grid, GridCell, GridColumn};
use super::layout::WhenToOmit;
use super::{Style, table};
use crate::session::column::{Column, Value};
use crate::work::worktrees::{TREE_COLUMNS, Tree, TreeState};

/// A longer list would bury the table.
const MAX_LIST_ITEMS: usize = 5;

pub fn render(trees: &[Tree], now: Timestamp, style: &Style) -> String {
    if trees.is_empty() {
        return String::new();
    }
    let columns: Vec<_> = TREE_COLUMNS
        .iter()
        .map(|column| lay_out(column, trees, now, style))
        .filter(GridColumn::has_text)
        .collect();
    Grid::new(&columns, style).render()
}

fn lay_out(column: &Column<Tree>, trees: &[Tree], now: Timestamp, style: &Style) -> GridColumn {
    let cells = trees.iter().map(|tree| cell(column, tree, now, style));
    let mut laid_out = GridColumn::new(&column.heading, cells.collect());
    match column.heading.name {
        "behind" => laid_out.when_to_omit = WhenToOmit::Early(1),
        "branch" => laid_out.when_to_omit = WhenToOmit::Late(1),
        "updated_at" => {
            laid_out.title = "UPDATED".to_owned();
            laid_out.when_to_omit = WhenToOmit::Late(1);
        }
        _ => {}
    }
    laid_out
}

fn cell(column: &Column<Tree>, tree: &Tree, now: Timestamp, style: &Style) -> GridCell {
    // Only abandoned work is worth explaining and resuming.
    let is_advice = matches!(column.heading.name, "reason" | "resume_command");
    if is_advice && tree.state() != TreeState::Unfinished {
        return GridCell::default();
    }
    match (column.get)(tree) {
        Value::Time(_) => GridCell::plain(table::ago(tree.updated_at().unwrap_or(now), now)),
        Value::List(mut items) if items.len() > MAX_LIST_ITEMS => {
            let hidden = items.len() - MAX_LIST_ITEMS;
            items.truncate(MAX_LIST_ITEMS);
            let shown = table::show_value(&Value::List(items));
            GridCell::plain(format!("{shown} and {hidden} more"))
        }
        value => table::cell(&value, column.heading.fit, style),
    }
}
