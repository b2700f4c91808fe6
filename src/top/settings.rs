//! What the command line has settled.

use std::path::PathBuf;

use super::table_column::{self, Field};
use crate::session::column::{self, Column, Fit};
use crate::session::{Order, Selection, Session};

#[derive(Default)]
pub struct Settings {
    pub fields: Vec<Field>,
    /// The orders that `s` goes through. The empty one is by need.
    pub orders: Vec<Order<Session>>,
    pub rings_bell: bool,
    pub quits_on_jump: bool,
    pub has_color: bool,
    pub home: Option<PathBuf>,
    /// Whether flags leave some sessions out.
    pub is_narrowed: bool,
}

impl Settings {
    pub fn new(selection: &Selection<Session>) -> Self {
        Self {
            fields: table_column::choose(selection),
            orders: orders(selection),
            ..Self::default()
        }
    }

    /// The columns that are shown, searched or sorted by, beside those of the details.
    pub fn columns(&self) -> Vec<&'static Column<Session>> {
        let mut columns = vec![
            column::PROJECT,
            column::REPO,
            column::WORKTREE,
            column::HEALTH,
            column::STATUS_AGE,
        ];
        columns.extend(self.fields.iter().filter_map(|field| field.column));
        columns.extend(
            self.orders
                .iter()
                .flat_map(|order| &order.0)
                .map(|(column, _)| *column),
        );
        columns
    }
}

/// What `s` goes through: `--sort`, then by need, then the main columns or those that were named.
fn orders(selection: &Selection<Session>) -> Vec<Order<Session>> {
    let mut orders = vec![Order::default()];
    if !selection.order.0.is_empty() {
        orders.insert(0, selection.order.clone());
    }
    let columns = match &selection.added {
        Some(added) => [
            vec![
                column::NAME,
                column::PROJECT,
                column::AGENT,
                column::STATUS_AGE,
                column::MEMORY,
            ],
            added.clone(),
        ]
        .concat(),
        None => selection.columns.clone(),
    };
    // Numbers go largest first.
    orders.extend(
        columns
            .into_iter()
            .map(|column| Order(vec![(column, matches!(column.heading.fit, Fit::Number))])),
    );
    orders
}
