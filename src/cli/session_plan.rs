//! Adds to a [`RowPlan`] what only running sessions have: the overview, and `--tree`.

use super::answer::CommandAnswer;
use super::flags::TreeFlags;
use super::plan::{RowPlan, View};
use crate::base::error::Error;
use crate::output::overview::{self, Overview, ShortIds};
use crate::output::{OutputFormat, Printout};
use crate::session::column::{self, Column, Group};
use crate::session::{Session, arrange_as_tree};

pub struct SessionPlan {
    pub rows: RowPlan<Session>,
    shape: SessionShape,
    is_tree: bool,
}

enum SessionShape {
    /// The default table.
    Overview,
    /// The chosen columns of any number of sessions.
    Columns,
    /// The chosen columns of one session at the most.
    Single,
}

impl SessionPlan {
    pub fn for_list(rows: RowPlan<Session>, flags: &TreeFlags) -> Result<Self, Error> {
        if flags.tree && rows.style.format != OutputFormat::Table {
            return Err(tree_refused());
        }
        let shape = match rows.view {
            View::Layout | View::LayoutWithAdded => SessionShape::Overview,
            View::Columns => SessionShape::Columns,
        };
        Ok(Self {
            rows,
            shape,
            is_tree: flags.tree,
        })
    }

    pub fn for_single(rows: RowPlan<Session>, flags: &TreeFlags) -> Result<Self, Error> {
        if flags.tree {
            return Err(tree_refused());
        }
        Ok(Self {
            rows,
            shape: SessionShape::Single,
            is_tree: false,
        })
    }

    /// Every column that is printed, sorted by, or read for the overview or the tree.
    pub fn needed_columns(&self) -> Vec<&'static Column<Session>> {
        let mut columns = match self.shape {
            SessionShape::Overview => [
                self.rows.added_columns(),
                &self.optional_columns(),
                &overview::columns(),
            ]
            .concat(),
            SessionShape::Columns | SessionShape::Single => self.rows.selection.columns.clone(),
        };
        columns.extend(self.rows.selection.order.columns());
        if self.is_tree {
            columns.push(column::PARENT);
        }
        columns
    }

    /// Counts, sorts and renders the sessions. `others` are the sessions that are not printed. A
    /// shortened id must not match any of those either.
    pub fn answer(mut self, mut sessions: Vec<Session>, others: &[Session]) -> CommandAnswer {
        if let Some(answer) = self.rows.count.answer(sessions.len()) {
            return answer;
        }
        self.rows.selection.order.sort(&mut sessions);
        let depths = if self.is_tree {
            arrange_as_tree(&mut sessions)
        } else {
            Vec::new()
        };
        match self.shape {
            SessionShape::Overview => {
                let overview = Overview {
                    short_ids: ShortIds::among(sessions.iter().chain(others)),
                    added: self.rows.added_columns(),
                    optional: &self.optional_columns(),
                    style: &self.rows.style,
                };
                CommandAnswer::text(overview.render(&sessions, &depths))
            }
            SessionShape::Columns => {
                let mut answer = self.rows.render(sessions);
                if let Printout::Rows(table) = &mut answer.printout {
                    table.depths = depths;
                }
                answer
            }
            SessionShape::Single => match sessions.pop() {
                Some(session) => self.rows.answer_one(session),
                None => CommandAnswer::nothing(),
            },
        }
    }

    /// The chosen columns beyond the standard ones, such as the activity that `peers` has by
    /// default. The overview shows each only if some session has a value for it.
    fn optional_columns(&self) -> Vec<&'static Column<Session>> {
        let chosen = self.rows.selection.columns.iter().copied();
        chosen
            .filter(|column| column.heading.group != Group::Standard)
            .collect()
    }
}

fn tree_refused() -> Error {
    let message = "--tree applies only to a table of sessions; \
                   in other formats the column `parent` has the tree";
    Error::failure(message).with_argument("tree")
}
