//! The one way from a command's rows to its answer.
//!
//! [`RowFlags::plan`] chooses the columns, the order and the format. [`RowPlan::gather`] adds the
//! other hosts' rows. [`RowPlan::answer`] filters, counts, sorts and renders them.

use std::mem;

use super::answer::CommandAnswer;
use super::flags::{
    CountFlags, FilterFlags, HostFlags, OutputFlags, SessionRowFlags, SortFlags,
    StandaloneRowFlags, WhereFlags,
};
use super::invocation::Invocation;
use crate::base::error::Error;
use crate::collect::remote::rows::{self, RemoteRow};
use crate::os::context::Context;
use crate::output::{OutputFormat, Printout, Style};
use crate::session::column::{Column, Group, RowTable};
use crate::session::condition::Condition;
use crate::session::{Filter, Hosts, LOCAL, Query, Selection, Session};

/// The flags that say which of a command's rows are printed, and how. A command may lack some.
pub struct RowFlags<'a> {
    /// `None` also where `--where` tests sessions, since the collector applies it then.
    pub conditions: Option<&'a WhereFlags>,
    pub hosts: Option<&'a HostFlags>,
    pub output: &'a OutputFlags,
    pub sort: Option<&'a SortFlags>,
    pub count: Option<&'a CountFlags>,
    /// The columns up to this group are printed by default.
    pub default_columns: Group,
}

impl<'a> RowFlags<'a> {
    pub fn new(output: &'a OutputFlags) -> Self {
        Self {
            conditions: None,
            hosts: None,
            output,
            sort: None,
            count: None,
            default_columns: Group::Standard,
        }
    }

    /// Checks the flags against the command's `columns`, before any row is read.
    pub fn plan<T>(
        &self,
        columns: &[&'static Column<T>],
        invocation: &Invocation<'_>,
    ) -> Result<RowPlan<T>, Error> {
        let style = self.output.style(invocation)?;
        let mut selection = self
            .output
            .select(columns, self.default_columns, self.sort, &[])?;
        let view = match &selection.added {
            _ if style.format != OutputFormat::Table || self.output.long => View::Columns,
            None => View::Columns,
            Some(added) if added.is_empty() => View::Layout,
            Some(_) => View::LayoutWithAdded,
        };
        let mut hosts = None;
        if let Some(flags) = self.hosts {
            hosts = flags.hosts(invocation.context)?;
            flags.add_host_column(&mut selection, columns);
        }
        let conditions = match self.conditions {
            Some(flags) => flags.parse(columns, invocation.context)?,
            None => Vec::new(),
        };
        Ok(RowPlan {
            style,
            selection,
            view,
            conditions,
            hosts,
            count: self.count.copied().unwrap_or_default(),
            layout: None,
            remark_if_empty: None,
            has_rendered_rows: false,
        })
    }
}

impl StandaloneRowFlags {
    pub fn plan<T>(
        &self,
        columns: &[&'static Column<T>],
        invocation: &Invocation<'_>,
    ) -> Result<RowPlan<T>, Error> {
        let flags = RowFlags {
            conditions: Some(&self.conditions),
            sort: Some(&self.sort),
            count: Some(&self.count),
            ..RowFlags::new(&self.output)
        };
        flags.plan(columns, invocation)
    }
}

impl SessionRowFlags {
    pub fn plan<T>(
        &self,
        columns: &[&'static Column<T>],
        invocation: &Invocation<'_>,
    ) -> Result<RowPlan<T>, Error> {
        let flags = RowFlags {
            conditions: Some(&self.filters.conditions),
            hosts: Some(&self.hosts),
            sort: Some(&self.sort),
            count: Some(&self.count),
            ..RowFlags::new(&self.output)
        };
        flags.plan(columns, invocation)
    }
}

/// Whether the flags let a command use its layout for people.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum View {
    /// A table, with no column named: the layout decides.
    Layout,
    /// A table with `-o +LIST`: the layout applies only if it can show those columns too.
    LayoutWithAdded,
    /// Another format, `--long` or `-o LIST`: exactly the chosen columns are printed.
    Columns,
}

/// Renders rows for people. A command that prints its rows in pieces may keep state in it.
type PeopleLayout<T> = Box<dyn FnMut(&[T], &Style) -> String>;

/// How the rows of one run are gathered and printed.
pub struct RowPlan<T: 'static> {
    pub style: Style,
    pub selection: Selection<T>,
    pub view: View,
    pub conditions: Vec<Condition<T>>,
    /// `None` without `--host`.
    pub hosts: Option<Hosts>,
    pub count: CountFlags,
    layout: Option<PeopleLayout<T>>,
    remark_if_empty: Option<String>,
    has_rendered_rows: bool,
}

impl<T> RowPlan<T> {
    /// Whether the answer is a table, beside which a remark on standard error is welcome.
    pub fn prints_table(&self) -> bool {
        self.style.format == OutputFormat::Table && !self.count.is_asked()
    }

    /// Whether the answer prints a column, or tests or sorts by it.
    pub fn uses(&self, column: &Column<T>) -> bool {
        let printed = self
            .selection
            .columns
            .iter()
            .copied()
            .filter(|_| !self.count.is_asked());
        let tested = self.conditions.iter().map(|condition| condition.column);
        printed
            .chain(tested)
            .chain(self.selection.order.columns())
            .any(|used| used.heading.name == column.heading.name)
    }

    /// The columns that `-o +LIST` and `--host` add to the defaults.
    pub fn added_columns(&self) -> &[&'static Column<T>] {
        self.selection.added.as_deref().unwrap_or_default()
    }

    /// A query for the sessions on the chosen hosts that pass the filters.
    pub fn query_sessions(&self, filters: &FilterFlags, context: &Context) -> Result<Query, Error> {
        Ok(Query {
            hosts: self.hosts.clone(),
            ..filters.query(context)?
        })
    }

    /// Sets the layout that takes the place of the plain table, unless columns were named.
    pub fn set_layout(&mut self, layout: impl FnMut(&[T], &Style) -> String + 'static) {
        if self.view == View::Layout {
            self.layout = Some(Box::new(layout));
        }
    }

    /// Like [`Self::set_layout`], for a layout that also shows the [`Self::added_columns`].
    pub fn set_layout_with_added(&mut self, layout: impl FnMut(&[T], &Style) -> String + 'static) {
        if self.view != View::Columns {
            self.layout = Some(Box::new(layout));
        }
    }

    /// Sets the text that takes the place of the rows, whatever the format.
    pub fn set_document(&mut self, render: impl FnMut(&[T], &Style) -> String + 'static) {
        self.layout = Some(Box::new(render));
    }

    /// Sets what a person is told in place of an empty table.
    pub fn set_remark_if_empty(&mut self, remark: impl Into<String>) {
        self.remark_if_empty = Some(remark.into());
    }

    /// Whether a row passes `--where`.
    pub fn accepts(&self, row: &T) -> bool {
        self.conditions.iter().all(|condition| condition.holds(row))
    }

    /// Filters, counts, sorts and renders the rows. They keep their order unless `--sort` is given.
    pub fn answer(mut self, mut rows: Vec<T>, invocation: &mut Invocation<'_>) -> CommandAnswer {
        rows.retain(|row| self.accepts(row));
        if let Some(answer) = self.count.answer(rows.len()) {
            return answer;
        }
        let is_empty = rows.is_empty() && !self.has_rendered_rows;
        if is_empty
            && self.prints_table()
            && let Some(remark) = &self.remark_if_empty
        {
            invocation.tell(remark);
        }
        self.selection.order.sort(&mut rows);
        self.render(rows)
    }

    /// Renders the only row of a command that has exactly one.
    pub fn answer_one(self, row: T) -> CommandAnswer {
        let table = RowTable::new(vec![row], self.selection.columns);
        CommandAnswer::new(Printout::Row(table), self.style)
    }

    /// Whether [`Self::render`] may be given a few rows at a time. A JSON array, an aligned table,
    /// an order and a count all need every row first.
    pub fn can_render_in_pieces(&self) -> bool {
        let is_line_by_line = self.layout.is_some()
            || !matches!(self.style.format, OutputFormat::Json | OutputFormat::Table);
        is_line_by_line && self.selection.order.is_empty() && !self.count.is_asked()
    }

    /// Renders rows as they are. Only the first call gives a header.
    pub fn render(&mut self, rows: Vec<T>) -> CommandAnswer {
        self.has_rendered_rows |= !rows.is_empty();
        let answer = match &mut self.layout {
            Some(layout) => CommandAnswer::text(layout(&rows, &self.style)),
            None => {
                let table = RowTable::new(rows, self.selection.columns.clone());
                CommandAnswer::new(Printout::Rows(table), self.style.clone())
            }
        };
        self.style.header = false;
        answer
    }

    /// The rows of all chosen hosts. `find_local` gives this machine's. The other hosts run the
    /// same command with the sessions' `filter` and these further `arguments`.
    pub fn gather<R: RemoteRow>(
        &self,
        filter: &Filter,
        arguments: &[String],
        invocation: &mut Invocation<'_>,
        find_local: impl FnOnce(&mut Invocation<'_>) -> Result<Vec<R>, Error>,
    ) -> Result<Vec<R>, Error> {
        let Some(hosts) = &self.hosts else {
            return find_local(invocation);
        };
        let mut rows = Vec::new();
        if hosts.has_local() {
            rows = find_local(invocation)?;
            for row in &mut rows {
                row.set_host(LOCAL);
            }
        }
        let remote = rows::ask(invocation.context, hosts, filter, arguments);
        rows.extend(invocation.accept_remote(remote));
        Ok(rows)
    }
}

impl RowPlan<Session> {
    /// Has the collector read these `columns` and do the sorting, in which it also breaks ties.
    /// A count needs neither.
    pub fn hand_to_collector(&mut self, query: &mut Query, columns: Vec<&'static Column<Session>>) {
        if !self.count.is_asked() {
            query.columns = columns;
            query.order = Some(mem::take(&mut self.selection.order));
        }
    }
}
