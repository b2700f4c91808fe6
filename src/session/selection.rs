//! Chooses the columns to print and to sort by, from their names.

use super::Order;
use super::column::{Column, Group};
use crate::base::error::Error;
use crate::base::text;

/// A shorter name is too similar to everything for a suggestion to help.
const MIN_LENGTH_FOR_SUGGESTIONS: usize = 3;
const MAX_SUGGESTIONS: usize = 3;

/// The columns to print, and the order of the rows.
pub struct Selection<T: 'static> {
    pub columns: Vec<&'static Column<T>>,
    /// The columns that `-o +LIST` adds to the defaults. `None` if exact columns were chosen, with
    /// `-o LIST`.
    pub added: Option<Vec<&'static Column<T>>>,
    pub order: Order<T>,
}

impl<T> Selection<T> {
    /// Parses the values of `--columns` (`a,b`, or `+a,b` to keep the defaults) and of `--sort`
    /// (`a,-b`). The defaults are the columns of `last_default_group` and the groups before it.
    pub fn new(
        available: &[&'static Column<T>],
        last_default_group: Group,
        names: &[String],
        sort: &[String],
    ) -> Result<Self, Error> {
        let names: Vec<_> = names
            .iter()
            .flat_map(|list| text::split_list_words(list))
            .collect();
        let keeps_defaults = names.first().is_none_or(|first| first.starts_with('+'));
        let bare_names: Vec<_> = names
            .iter()
            .map(|name| name.strip_prefix('+').unwrap_or(name))
            .collect();
        let named = Self::exactly(available, &bare_names, "columns", sort)?;
        if !keeps_defaults {
            return Ok(named);
        }

        let is_default = |column: &Column<T>| column.heading.group <= last_default_group;
        let mut columns = available.to_vec();
        columns.retain(|column| is_default(column));
        columns.extend(named.columns.iter().filter(|column| !is_default(column)));
        Ok(Self {
            columns,
            added: Some(named.columns),
            order: named.order,
        })
    }

    /// Selects only the columns of these `names`. An unknown name is blamed on `flag`.
    pub fn exactly(
        available: &[&'static Column<T>],
        names: &[&str],
        flag: &str,
        sort: &[String],
    ) -> Result<Self, Error> {
        let mut columns = Vec::new();
        for name in names {
            let column = find(available, name, flag)?;
            if !columns.contains(&column) {
                columns.push(column);
            }
        }
        Ok(Self {
            columns,
            added: None,
            order: parse_order(available, sort)?,
        })
    }

    /// Puts these columns right after the standard ones, unless exact columns were chosen.
    pub fn add_defaults(&mut self, defaults: &[&'static Column<T>]) {
        if self.added.is_none() {
            return;
        }
        self.columns.retain(|column| !defaults.contains(column));
        let end = self
            .columns
            .partition_point(|column| column.heading.group == Group::Standard);
        self.columns.splice(end..end, defaults.iter().copied());
    }

    /// Adds a column as `-o +NAME` would, unless exact columns were chosen.
    pub fn add(&mut self, column: &'static Column<T>) {
        let Some(added) = &mut self.added else { return };
        if !self.columns.contains(&column) {
            self.columns.push(column);
            added.push(column);
        }
    }
}

fn parse_order<T>(available: &[&'static Column<T>], sort: &[String]) -> Result<Order<T>, Error> {
    let mut order = Order::default();
    for item in sort.iter().flat_map(|list| text::split_list_words(list)) {
        let is_descending = item.starts_with('-');
        let name = item.strip_prefix(['-', '+']).unwrap_or(item);
        let column = find(available, name, "sort")?;
        order.0.push((column, is_descending));
    }
    Ok(order)
}

/// The column of this name, in any letter case. An unknown name is blamed on `flag`.
pub fn find<T>(
    available: &[&'static Column<T>],
    name: &str,
    flag: &str,
) -> Result<&'static Column<T>, Error> {
    for &column in available {
        if column.heading.name.eq_ignore_ascii_case(name.trim()) {
            return Ok(column);
        }
    }

    let valid: Vec<_> = available.iter().map(|column| column.heading.name).collect();
    let similar = similar_names(&name.to_lowercase(), &valid);
    let help = if similar.is_empty() {
        format!("valid columns: {}", valid.join(", "))
    } else {
        format!("did you mean {}?", similar.join(" or "))
    };
    let message = format!("unknown column '{}'; {help}", text::escape(name));
    Err(Error::failure(message).with_argument(flag))
}

/// The names of which `typed` is most likely a typo, and those that contain it, nearest first.
fn similar_names<'a>(typed: &str, names: &[&'a str]) -> Vec<&'a str> {
    if typed.len() < MIN_LENGTH_FOR_SUGGESTIONS {
        return Vec::new();
    }
    let distance = |name: &str| strsim::damerau_levenshtein(typed, name);
    let Some(least_distance) = names.iter().map(|name| distance(name)).min() else {
        return Vec::new();
    };
    let may_be_typo = least_distance <= typed.len() / 4 + 1;

    let mut similar = Vec::new();
    for &name in names {
        if (may_be_typo && distance(name) == least_distance) || name.contains(typed) {
            similar.push(name);
        }
    }
    similar.sort_by_key(|name| distance(name));
    similar.truncate(MAX_SUGGESTIONS);
    similar
}
