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
        let names: Vec<_> = names.iter().flat_map(|piece| text::items(piece)).collect();
        let bare: Vec<_> = names
            .iter()
            .map(|name| name.strip_prefix('+').unwrap_or(name))
            .collect();
        let named = Self::exactly(available, &bare, "columns", sort)?;
        if names.first().is_some_and(|first| !first.starts_with('+')) {
            return Ok(named);
        }
        let mut columns: Vec<_> = available
            .iter()
            .copied()
            .filter(|column| column.heading.group <= group)
            .collect();
        columns.extend(
            named
                .columns
                .iter()
                .filter(|column| column.heading.group > group),
        );
        Ok(Self {
            columns,
            added: Some(named.columns),
            ..named
        })
    }

    /// If the defaults were wanted, makes these columns the last of them.
    pub fn add_defaults(&mut self, more: &[&'static Column<T>]) {
        if self.added.is_some() {
            self.columns.retain(|column| !more.contains(column));
            let end = self
                .columns
                .partition_point(|column| column.heading.group == Group::Standard);
            self.columns.splice(end..end, more.iter().copied());
        }
    }

    /// Adds a column as `-o +NAME` would, unless exact columns were chosen.
    pub fn add(&mut self, column: &'static Column<T>) {
        let Some(added) = &mut self.added else { return };
        if !self.columns.contains(&column) {
            self.columns.push(column);
            added.push(column);
        }
    }

    /// Just the columns of these `names`, which came with `flag`.
    pub fn exactly(
        available: &[&'static Column<T>],
        names: &[&str],
        flag: &str,
        sort: &[String],
    ) -> Result<Self, Error> {
        let mut columns: Vec<&Column<T>> = Vec::new();
        for name in names {
            let column = find(available, name, flag)?;
            if !columns.contains(&column) {
                columns.push(column);
            }
        }
        let mut order = Order::default();
        for name in sort.iter().flat_map(|piece| text::items(piece)) {
            let column = find(
                available,
                name.strip_prefix(['-', '+']).unwrap_or(name),
                "sort",
            )?;
            order.0.push((column, name.starts_with('-')));
        }
        Ok(Self {
            columns,
            added: None,
            order,
        })
    }
}

pub fn find<T>(
    available: &[&'static Column<T>],
    name: &str,
    flag: &str,
) -> Result<&'static Column<T>, Error> {
    let found = available
        .iter()
        .find(|column| column.heading.name.eq_ignore_ascii_case(name.trim()));
    found.copied().ok_or_else(|| {
        let valid: Vec<_> = available.iter().map(|column| column.heading.name).collect();
        let help = match nearest(&name.to_lowercase(), &valid)[..] {
            [] => format!("valid columns: {}", valid.join(", ")),
            ref near => format!("did you mean {}?", near.join(" or ")),
        };
        Error::failure(format!("unknown column '{}'; {help}", text::escape(name))).blame(flag)
    })
}

/// Up to three names that are a slip of the finger away from what was typed, or else have it in them.
fn nearest<'a>(typed: &str, names: &[&'a str]) -> Vec<&'a str> {
    let distance = |name: &str| strsim::damerau_levenshtein(typed, name);
    let least = names
        .iter()
        .map(|name| distance(name))
        .min()
        .filter(|least| *least <= typed.len() / 4 + 1 && typed.len() > 2);
    let is_near =
        |name: &&str| Some(distance(name)) == least || typed.len() > 2 && name.contains(typed);
    let mut near: Vec<_> = names.iter().copied().filter(is_near).collect();
    near.sort_by_key(|name| distance(name));
    near.truncate(3);
    near
}
