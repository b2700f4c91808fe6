//! The order of rows.

use std::cmp::Ordering;

use super::Session;
use super::column::{Column, Value};

/// The columns to sort by, each with whether it is descending.
pub struct Order<T: 'static>(pub Vec<(&'static Column<T>, bool)>);

impl<T> Default for Order<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Clone for Order<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Order<T> {
    /// Nulls are last in either direction.
    pub fn compare(&self, a: &T, b: &T) -> Ordering {
        let mut orders = self.0.iter().map(|(column, descending)| {
            nulls_last(&(column.get)(a), &(column.get)(b), *descending)
        });
        orders
            .find(|order| order.is_ne())
            .unwrap_or(Ordering::Equal)
    }

    /// Rows that are equal keep their order.
    pub fn sort(&self, rows: &mut [T]) {
        rows.sort_by(|a, b| self.compare(a, b));
    }
}

fn nulls_last(a: &Value<'_>, b: &Value<'_>, descending: bool) -> Ordering {
    let by_value = || if descending { b.order(a) } else { a.order(b) };
    matches!(a, Value::Null)
        .cmp(&matches!(b, Value::Null))
        .then_with(by_value)
}

/// Running before dead, then by project, start and pid.
pub fn default_order(a: &Session, b: &Session) -> Ordering {
    let rest = |session: &Session| {
        (
            session.started_at.is_none(),
            session.started_at,
            session.pid,
            session.key,
        )
    };
    (b.is_running().cmp(&a.is_running()))
        .then_with(|| {
            nulls_last(
                &Value::text(a.project.as_ref()),
                &Value::text(b.project.as_ref()),
                false,
            )
        })
        .then_with(|| rest(a).cmp(&rest(b)))
}

/// By the time in their status. Ages are whole seconds, so alone they would let two rows swap back and forth.
pub fn longest_first(a: &Session, b: &Session) -> Ordering {
    b.status_age
        .cmp(&a.status_age)
        .then(a.status_updated_at.cmp(&b.status_updated_at))
}
