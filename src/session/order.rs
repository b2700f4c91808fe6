//! The order of rows.

use std::cmp::Ordering;

use super::Session;
use super::column::{Column, Value};

/// The columns to sort by. Each has `true` beside it if it is sorted in descending order.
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
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn columns(&self) -> impl Iterator<Item = &'static Column<T>> {
        self.0.iter().map(|(column, _)| *column)
    }

    /// Adds a column that decides between rows that are equal so far, the highest value first.
    pub fn then_descending(&mut self, column: &'static Column<T>) {
        self.0.push((column, true));
    }

    /// Nulls are last in either direction.
    pub fn compare(&self, a: &T, b: &T) -> Ordering {
        for &(column, is_descending) in &self.0 {
            let value_a = (column.get)(a);
            let value_b = (column.get)(b);
            let by_value = if is_descending {
                value_b.compare(&value_a)
            } else {
                value_a.compare(&value_b)
            };
            let order = nulls_last(&value_a, &value_b).then(by_value);
            if order.is_ne() {
                return order;
            }
        }
        Ordering::Equal
    }

    /// Rows that are equal keep their order.
    pub fn sort(&self, rows: &mut [T]) {
        rows.sort_by(|a, b| self.compare(a, b));
    }
}

fn nulls_last(a: &Value<'_>, b: &Value<'_>) -> Ordering {
    matches!(a, Value::Null).cmp(&matches!(b, Value::Null))
}

/// Puts running sessions before dead ones, and then goes by project, start and pid.
pub fn default_order(a: &Session, b: &Session) -> Ordering {
    let running_first = b.is_running().cmp(&a.is_running());
    running_first
        .then_with(|| by_project(a, b))
        .then_with(|| by_start(a, b))
        .then_with(|| (a.pid, a.key).cmp(&(b.pid, b.key)))
}

fn by_project(a: &Session, b: &Session) -> Ordering {
    let project_a = Value::text(a.project.as_ref());
    let project_b = Value::text(b.project.as_ref());
    nulls_last(&project_a, &project_b).then_with(|| project_a.compare(&project_b))
}

fn by_start(a: &Session, b: &Session) -> Ordering {
    let unknown_last = a.started_at.is_none().cmp(&b.started_at.is_none());
    unknown_last.then(a.started_at.cmp(&b.started_at))
}

/// Puts first the session that has had its status longest. Ages are whole seconds, so alone they
/// would let two rows swap back and forth.
pub fn longest_first(a: &Session, b: &Session) -> Ordering {
    b.status_age
        .cmp(&a.status_age)
        .then(a.status_updated_at.cmp(&b.status_updated_at))
}
