//! Which columns to print, and which to sort by.

use super::Order;
use crate::base::error::Error;
use crate::base::text;
use crate::session::column::{Column, Group};

pub struct Selection<T: 'static> {
    pub columns: Vec<&'static Column<T>>,
    /// The columns named beside the defaults. `None` if the defaults were not wanted.
    pub added: Option<Vec<&'static Column<T>>>,
    pub order: Order<T>,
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
            order: Order(sort.iter().map(sort_key).collect::<Result<_, Error>>()?),
        })
    }
}
