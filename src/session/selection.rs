//! Which columns to print, and which to sort by.

use std::cmp::Ordering;

use crate::base::error::Error;
use crate::base::text;
use crate::session::column::{Column, Group, Value};
use crate::session::{Needs, Session};

pub struct Selection<T: 'static> {
    pub columns: Vec<&'static Column<T>>,
    /// The columns named beside the defaults. `None` if the defaults were not wanted.
    pub added: Option<Vec<&'static Column<T>>>,
    /// Each with whether it is descending.
    sort: Vec<(&'static Column<T>, bool)>,
}

impl<T> Selection<T> {
    /// Reads `names` (`a,b`, or `+a,b` to keep the defaults, which go up to `group`) and `sort` (`a,-b`).
    pub fn new(
        available: &[&'static Column<T>],
        group: Group,
        names: &[String],
        sort: &[String],
    ) -> Result<Self, Error> {
        let find = |name: &str, flag: &str| {
            let found = available.iter().find(|column| column.heading.name.eq_ignore_ascii_case(name.trim()));
            found.copied().ok_or_else(|| {
                let valid: Vec<_> = available.iter().map(|column| column.heading.name).collect();
                Error::failure(format!(
                    "unknown column '{}'; valid columns: {}",
                    text::escape(name),
                    valid.join(", ")
                ))
                .blame(flag)
            })
        };
        let named = names
            .iter()
            .map(|name| find(name.strip_prefix('+').unwrap_or(name), "columns"))
            .collect::<Result<Vec<_>, _>>()?;
        let keeps_defaults = names.first().is_none_or(|first| first.starts_with('+'));
        let defaults =
            available.iter().copied().filter(|column| keeps_defaults && column.heading.group <= group);
        let mut columns: Vec<&Column<T>> = defaults.collect();
        for column in &named {
            if !columns.iter().any(|chosen| std::ptr::eq(*chosen, *column)) {
                columns.push(column);
            }
        }
        let sort_key = |name: &String| {
            Ok((find(name.strip_prefix(['-', '+']).unwrap_or(name), "sort")?, name.starts_with('-')))
        };
        Ok(Self {
            columns,
            added: keeps_defaults.then_some(named),
            sort: sort.iter().map(sort_key).collect::<Result<_, Error>>()?,
        })
    }

    pub fn needs(&self) -> Needs {
        self.columns.iter().map(|column| column.heading.needs).chain([self.sort_needs()]).collect()
    }

    pub fn sort_needs(&self) -> Needs {
        self.sort.iter().map(|(column, _)| column.heading.needs).collect()
    }

    pub fn is_sorted(&self) -> bool {
        !self.sort.is_empty()
    }

    /// Sorts by the chosen columns, with nulls last in either direction, and then by `tie_break`.
    pub fn sort(&self, rows: &mut [T], tie_break: impl Fn(&T, &T) -> Ordering) {
        let compare = |a: &T, b: &T| {
            let mut orders = self
                .sort
                .iter()
                .map(|(column, descending)| nulls_last(&(column.get)(a), &(column.get)(b), *descending));
            orders.find(|order| order.is_ne()).unwrap_or_else(|| tie_break(a, b))
        };
        // Rows are large, so their indexes are sorted, and each row is then moved once.
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_by(|a, b| compare(&rows[*a], &rows[*b]));
        rearrange(rows, order);
    }
}

/// Puts the row at `order[i]` in place `i`, following each cycle of the permutation.
fn rearrange<T>(rows: &mut [T], mut order: Vec<usize>) {
    for start in 0..order.len() {
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut order[place], place);
            if source == start {
                break;
            }
            rows.swap(place, source);
            place = source;
        }
    }
}

fn nulls_last(a: &Value<'_>, b: &Value<'_>, descending: bool) -> Ordering {
    let by_value = || if descending { b.order(a) } else { a.order(b) };
    matches!(a, Value::Null).cmp(&matches!(b, Value::Null)).then_with(by_value)
}

/// Running before dead, then by project, start and pid.
pub fn default_order(a: &Session, b: &Session) -> Ordering {
    let rest =
        |session: &Session| (session.started_at.is_none(), session.started_at, session.pid, session.key);
    (b.is_running().cmp(&a.is_running()))
        .then_with(|| nulls_last(&Value::text(a.project()), &Value::text(b.project()), false))
        .then_with(|| rest(a).cmp(&rest(b)))
}
