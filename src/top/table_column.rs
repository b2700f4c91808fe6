//! The columns of the table: what each shows, and when it is left out.

use std::path::Path;

use ratatui_core::style::Style;
use ratatui_core::text::Span;

use super::{activity, urgency};
use crate::base::time;
use crate::output::layout::WhenToOmit;
use crate::output::{overview, table};
use crate::session::column::{self, Column, Fit, Value};
use crate::session::urgency::Urgency;
use crate::session::{Inferred, Selection, Session};

/// The default columns. Most are left out unless a certain width remains for the DOING column.
static DEFAULT_COLUMNS: &[(&Column<Session>, WhenToOmit)] = &[
    (column::NAME, WhenToOmit::Never),
    (column::STATUS, WhenToOmit::Never),
    (column::AGENT, WhenToOmit::Spare(28)),
    (column::PROJECT, WhenToOmit::Spare(12)),
    (column::TASKS_DONE, WhenToOmit::Spare(20)),
    (column::BRANCH, WhenToOmit::Spare(44)),
    (column::CPU_TIME, WhenToOmit::Spare(32)),
    (column::MEMORY, WhenToOmit::Spare(32)),
    (column::MODEL, WhenToOmit::Spare(80)),
    (column::CONTEXT_TOKENS, WhenToOmit::Spare(64)),
    (column::PID, WhenToOmit::Spare(90)),
];
/// A column that needs more spare width than this is of little importance, and is dimmed.
const MAX_SPARE_FOR_UNDIMMED: usize = 20;

#[derive(Clone, Copy)]
pub enum TableColumn {
    /// A column that is shown without being asked for, if it has values and there is room.
    Default {
        column: &'static Column<Session>,
        when_to_omit: WhenToOmit,
    },
    /// A column that `-o` names, which is shown even if it is empty.
    Requested(&'static Column<Session>),
    /// What each session is doing. This column takes the width that the others leave.
    Doing,
}

/// Returns the default columns with those of `-o +LIST`, or exactly the columns of `-o LIST`.
pub fn from_selection(selection: &Selection<Session>) -> Vec<TableColumn> {
    let Some(added) = &selection.added else {
        let requested = selection.columns.iter().copied();
        return requested.map(TableColumn::Requested).collect();
    };
    let mut columns: Vec<_> = DEFAULT_COLUMNS
        .iter()
        .map(|&(column, when_to_omit)| TableColumn::Default {
            column,
            when_to_omit,
        })
        .collect();
    for &column in added {
        let requested = TableColumn::Requested(column);
        match columns
            .iter_mut()
            .find(|known| known.source() == Some(column))
        {
            Some(known) => *known = requested,
            None => columns.push(requested),
        }
    }
    columns.push(TableColumn::Doing);
    columns
}

impl TableColumn {
    /// Returns the session column that the values come from. The DOING column has none.
    pub fn source(&self) -> Option<&'static Column<Session>> {
        match *self {
            Self::Default { column, .. } | Self::Requested(column) => Some(column),
            Self::Doing => None,
        }
    }

    pub fn is_default(&self) -> bool {
        matches!(self, Self::Default { .. })
    }

    /// Returns when the column is left out for lack of room.
    pub fn when_to_omit(&self) -> WhenToOmit {
        match *self {
            Self::Default { when_to_omit, .. } => when_to_omit,
            Self::Requested(_) | Self::Doing => WhenToOmit::Never,
        }
    }

    pub fn title(&self) -> String {
        match self.source() {
            None => "DOING".to_owned(),
            Some(column) if column == column::CONTEXT_TOKENS => "CONTEXT".to_owned(),
            Some(column) if column == column::TASKS_DONE && self.is_default() => "TASKS".to_owned(),
            // The space makes the title as wide as `100%`, so that the columns don't move.
            Some(column) if column == column::CPU_TIME && self.is_default() => " CPU".to_owned(),
            // The spaces put the title above the word, not above the symbol.
            Some(column) if column == column::STATUS => "  STATUS".to_owned(),
            Some(column) => column.heading.name.to_uppercase(),
        }
    }

    pub fn fit(&self) -> Fit {
        match self.source() {
            Some(column) if column == column::STATUS => Fit::Whole,
            Some(column) => column.heading.fit,
            None => Fit::Prose(""),
        }
    }

    pub fn cell(&self, session: &Session, home: Option<&Path>) -> Span<'static> {
        match self.source() {
            None => doing_cell(session),
            Some(column) if column == column::NAME => name_cell(session),
            Some(column) if column == column::STATUS => status_cell(session),
            Some(column) => self.value_cell(column, session, home),
        }
    }

    fn value_cell(
        &self,
        column: &'static Column<Session>,
        session: &Session,
        home: Option<&Path>,
    ) -> Span<'static> {
        let text = match (column.get)(session) {
            Value::Null => return Span::default(),
            // By default, three columns show something more useful than their plain value.
            _ if self.is_default() && column == column::CPU_TIME => format_cpu_percent(session),
            _ if self.is_default() && column == column::PROJECT => overview::project_label(session),
            _ if self.is_default() && column == column::TASKS_DONE => {
                let progress = session
                    .activity
                    .as_deref()
                    .and_then(activity::describe_progress);
                progress.unwrap_or_default()
            }
            Value::Int(count) if column == column::CONTEXT_TOKENS => table::token_count(count),
            Value::Text(path) if matches!(self.fit(), Fit::Path(_)) => {
                table::under_home(Path::new(&*path), home)
            }
            value => table::show_value(&value),
        };
        Span::styled(text, self.style())
    }

    fn style(&self) -> Style {
        match self.when_to_omit() {
            WhenToOmit::Spare(width) if width > MAX_SPARE_FOR_UNDIMMED => Style::new().dim(),
            _ => Style::new(),
        }
    }
}

fn name_cell(session: &Session) -> Span<'static> {
    let style = match Urgency::from_session(session) {
        Urgency::Waiting | Urgency::Asked => Style::new().bold(),
        _ => Style::new(),
    };
    Span::styled(session.label().into_owned(), style)
}

/// Returns a cell such as `! waiting   2m`. The width is the same in all the common cases, so that
/// the columns after it don't move.
fn status_cell(session: &Session) -> Span<'static> {
    let urgency = Urgency::from_session(session);
    let mut word = urgency.word().to_owned();
    if session.inferred.contains(Inferred::STATUS) {
        word.push('?');
    }
    let age = match session.status_age {
        Some(age) => time::format_brief(age.0),
        None => String::new(),
    };
    let text = format!("{} {word:9}{age:>3}", urgency.symbol());
    Span::styled(text, urgency::style(urgency))
}

fn doing_cell(session: &Session) -> Span<'static> {
    let style = match Urgency::from_session(session) {
        Urgency::Waiting | Urgency::Asked => Style::new().bold(),
        Urgency::Failed => Style::new().red(),
        _ if activity::is_status_doubtful(session) => Style::new().magenta(),
        Urgency::Busy => Style::new(),
        _ => Style::new().dim(),
    };
    Span::styled(activity::describe(session).unwrap_or_default(), style)
}

/// The percentage is a rate, so it is unknown until the second listing.
fn format_cpu_percent(session: &Session) -> String {
    match session.resources.as_ref().and_then(|used| used.cpu_percent) {
        Some(percent) => format!("{percent:.0}%"),
        None => "-".to_owned(),
    }
}
