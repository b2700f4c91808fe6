//! How a command's sessions are printed, and the columns which that takes.

use crate::base::error::Error;
use crate::cli::flags::hosts::Machines;
use crate::cli::flags::output::{Arrangement, Output};
use crate::cli::{Answer, Run};
use crate::output::overview::{self, Overview, ShortIds};
use crate::output::{Format, Printout, Style};
use crate::session::column::{self, Column, Group};
use crate::session::{Order, Selection, Session, arrange_as_tree};

pub struct Presentation {
    style: Style,
    selection: Selection<Session>,
    shape: Shape,
    is_tree: bool,
}

#[derive(PartialEq, Eq)]
enum Shape {
    /// The default table.
    Overview,
    Rows,
    /// One session at the most.
    Single,
}

impl Presentation {
    /// The columns up to `group` are the default.
    pub fn new(
        output: &Output,
        arrangement: &Arrangement,
        machines: &Machines,
        group: Group,
        is_single: bool,
        run: &Run<'_>,
    ) -> Result<Self, Error> {
        let style = output.style(run)?;
        let mut selection = output.select_sessions(group, &arrangement.sorting)?;
        machines.add_column(&mut selection);
        let is_table = style.format == Format::Table;
        if arrangement.tree && (is_single || !is_table) {
            let message = "--tree applies only to a table of sessions; in other formats the column `parent` has the tree";
            return Err(Error::failure(message).blame("tree"));
        }
        let shape = if is_single {
            Shape::Single
        } else if is_table && selection.added.is_some() && !output.long {
            Shape::Overview
        } else {
            Shape::Rows
        };
        Ok(Self {
            style,
            selection,
            shape,
            is_tree: arrangement.tree,
        })
    }

    pub fn add(&mut self, column: &'static Column<Session>) {
        self.selection.add(column);
    }

    pub fn is_table(&self) -> bool {
        self.style.format == Format::Table
    }

    pub fn order(&self) -> &Order<Session> {
        &self.selection.order
    }

    /// Every column that it prints or reads.
    pub fn columns(&self) -> Vec<&'static Column<Session>> {
        let mut columns = match self.shape {
            Shape::Overview => [self.added(), &self.optional(), &overview::columns()].concat(),
            Shape::Rows | Shape::Single => self.selection.columns.clone(),
        };
        columns.extend(self.order().0.iter().map(|(column, _)| *column));
        if self.is_tree {
            columns.push(column::PARENT);
        }
        columns
    }

    /// A shortened id must tell its session from the `others` too.
    pub fn answer(self, mut sessions: Vec<Session>, others: &[Session]) -> Answer {
        let depths = if self.is_tree {
            arrange_as_tree(&mut sessions)
        } else {
            Vec::new()
        };
        match self.shape {
            Shape::Overview => {
                let short_ids = ShortIds::among(sessions.iter().chain(others));
                let overview = Overview {
                    short_ids,
                    added: self.added(),
                    optional: &self.optional(),
                    style: &self.style,
                };
                Answer::text(overview.render(&sessions, &depths))
            }
            Shape::Rows => {
                let mut answer = Answer::rows(sessions, self.selection.columns, self.style);
                if let Printout::Rows(table) = &mut answer.printout {
                    table.depths = depths;
                }
                answer
            }
            Shape::Single => match sessions.pop() {
                Some(session) => Answer::row(session, self.selection.columns, self.style),
                None => Answer::text(String::new()),
            },
        }
    }

    fn added(&self) -> &[&'static Column<Session>] {
        self.selection.added.as_deref().unwrap_or_default()
    }

    /// The command's own defaults beyond the standard ones.
    fn optional(&self) -> Vec<&'static Column<Session>> {
        self.selection
            .columns
            .iter()
            .copied()
            .filter(|column| column.heading.group != Group::Standard)
            .collect()
    }
}
