//! The settings that the command line gives to the view.

use std::path::PathBuf;

use super::table_column::{self, TableColumn};
use crate::session::column::{self, Column, Fit};
use crate::session::{Order, Selection, Session};

/// The columns that the table reads whichever columns it shows, to sort, filter and describe rows.
static ALWAYS_READ: &[&Column<Session>] = &[
    column::PROJECT,
    column::REPO,
    column::WORKTREE,
    column::HEALTH,
    column::STATUS_AGE,
];
/// The columns that `s` sorts by, unless `-o` replaces the default columns.
static DEFAULT_SORT_COLUMNS: &[&Column<Session>] = &[
    column::NAME,
    column::PROJECT,
    column::AGENT,
    column::STATUS_AGE,
    column::MEMORY,
];

#[derive(Default)]
pub struct ViewSettings {
    pub table_columns: Vec<TableColumn>,
    /// The orders that `s` cycles through. An order without columns sorts by urgency.
    pub orders: Vec<Order<Session>>,
    pub rings_bell: bool,
    pub quits_on_jump: bool,
    pub has_color: bool,
    pub home: Option<PathBuf>,
    /// Whether flags leave some sessions out.
    pub has_filter_flags: bool,
}

impl ViewSettings {
    pub fn new(selection: &Selection<Session>) -> Self {
        Self {
            table_columns: table_column::from_selection(selection),
            orders: sort_orders(selection),
            ..Self::default()
        }
    }

    /// Returns the columns that the table shows, searches or sorts by.
    pub fn table_inputs(&self) -> Vec<&'static Column<Session>> {
        let mut columns = ALWAYS_READ.to_vec();
        columns.extend(self.table_columns.iter().filter_map(TableColumn::source));
        for order in &self.orders {
            columns.extend(order.0.iter().map(|(column, _)| *column));
        }
        columns
    }
}

/// Returns the order of `--sort`, then the order by urgency, then an order for each column.
fn sort_orders(selection: &Selection<Session>) -> Vec<Order<Session>> {
    let mut orders = Vec::new();
    if !selection.order.0.is_empty() {
        orders.push(selection.order.clone());
    }
    orders.push(Order::default());
    let columns = match &selection.added {
        Some(added) => [DEFAULT_SORT_COLUMNS, added].concat(),
        None => selection.columns.clone(),
    };
    for column in columns {
        let is_descending = column.heading.fit == Fit::Number;
        orders.push(Order(vec![(column, is_descending)]));
    }
    orders
}
