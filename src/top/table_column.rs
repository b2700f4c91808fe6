//! The columns of the table: what each shows, and when it gives way.

use std::path::Path;

use ratatui_core::style::Style;
use ratatui_core::text::Span;

use super::activity::{doing, is_ailing};
use super::urgency::Urgency;
use crate::base::time;
use crate::output::{overview, table};
use crate::session::column::{self, Column, Fit, Value};
use crate::session::{Inferred, Selection, Session};

/// The usual columns, each with the room that must be left for what the sessions are doing.
static USUAL: &[(&Column<Session>, usize)] = &[
    (column::NAME, 0),
    (column::STATUS, 0),
    (column::AGENT, 28),
    (column::PROJECT, 12),
    (column::BRANCH, 44),
    (column::CPU_TIME, 32),
    (column::MEMORY, 32),
    (column::MODEL, 80),
    (column::CONTEXT_TOKENS, 64),
    (column::PID, 90),
];

#[derive(Clone, Copy)]
pub struct Field {
    /// `None` stands for [`doing`], which takes the room that the others leave.
    pub column: Option<&'static Column<Session>>,
    /// The column is left out unless this much room remains.
    pub spare: usize,
    /// A column that was asked for is shown even if it is empty.
    pub is_named: bool,
}

/// The usual columns and those that `-o +LIST` adds, or exactly those of `-o LIST`.
pub fn choose(selection: &Selection<Session>) -> Vec<Field> {
    let named = |column: &&'static Column<Session>| Field {
        column: Some(column),
        spare: 0,
        is_named: true,
    };
    let Some(added) = &selection.added else {
        return selection.columns.iter().map(named).collect();
    };
    let usual = USUAL.iter().map(|&(column, spare)| Field {
        column: Some(column),
        spare,
        is_named: false,
    });
    let mut fields: Vec<_> = usual.collect();
    for field in added.iter().map(named) {
        match fields.iter_mut().find(|usual| usual.column == field.column) {
            Some(usual) => *usual = field,
            None => fields.push(field),
        }
    }
    fields.push(Field {
        column: None,
        spare: 0,
        is_named: true,
    });
    fields
}

impl Field {
    pub fn title(&self) -> String {
        match self.column {
            None => "DOING".to_owned(),
            Some(column) if column == column::CONTEXT_TOKENS => "CONTEXT".to_owned(),
            // Wide enough for any value, so that the columns keep still.
            Some(column) if column == column::CPU_TIME && !self.is_named => " CPU".to_owned(),
            // Over the word, not the mark.
            Some(column) if column == column::STATUS => "  STATUS".to_owned(),
            Some(column) => column.heading.name.to_uppercase(),
        }
    }

    pub fn fit(&self) -> Fit {
        match self.column {
            Some(column) if column == column::STATUS => Fit::Whole,
            Some(column) => column.heading.fit,
            None => Fit::Prose(""),
        }
    }

    pub fn cell(&self, session: &Session, home: Option<&Path>) -> Span<'static> {
        let urgency = Urgency::of(session);
        let Some(column) = self.column else {
            let style = match urgency {
                Urgency::Waiting => Style::new().bold(),
                Urgency::Failed => Style::new().red(),
                _ if is_ailing(session) => Style::new().magenta(),
                Urgency::Busy => Style::new(),
                _ => Style::new().dim(),
            };
            return Span::styled(doing(session).unwrap_or_default(), style);
        };
        match (column.get)(session) {
            _ if column == column::NAME && urgency == Urgency::Waiting => {
                Span::styled(session.label().into_owned(), Style::new().bold())
            }
            _ if column == column::NAME => Span::raw(session.label().into_owned()),
            _ if column == column::STATUS => Span::styled(status(session), urgency.style()),
            Value::Null => Span::default(),
            // Among the usual columns it stands for its rate, which takes two listings.
            _ if column == column::CPU_TIME && !self.is_named => {
                let percent = session.usage.as_ref().and_then(|usage| usage.cpu_percent);
                let percent = percent.map(|percent| format!("{percent:.0}%"));
                Span::styled(percent.unwrap_or_else(|| "-".to_owned()), self.style())
            }
            _ if column == column::PROJECT && !self.is_named => Span::raw(overview::place(session)),
            Value::Int(count) if column == column::CONTEXT_TOKENS => {
                Span::styled(tokens(count), self.style())
            }
            Value::Text(path) if matches!(self.fit(), Fit::Path(_)) => {
                Span::styled(table::under_home(Path::new(&*path), home), self.style())
            }
            value => Span::styled(table::plain(&value), self.style()),
        }
    }

    /// What gives way early also stays in the background.
    fn style(&self) -> Style {
        if self.spare > 20 {
            Style::new().dim()
        } else {
            Style::new()
        }
    }
}

/// The status has one width for all the common cases, so that the columns after it keep still.
fn status(session: &Session) -> String {
    let urgency = Urgency::of(session);
    let doubt = if session.inferred.contains(Inferred::STATUS) {
        "?"
    } else {
        ""
    };
    let age = session
        .status_age
        .map(|age| time::brief(age.0))
        .unwrap_or_default();
    format!(
        "{} {:9}{age:>3}",
        urgency.mark(),
        format!("{}{doubt}", urgency.word())
    )
}

pub fn tokens(count: i64) -> String {
    match count {
        ..1000 => count.to_string(),
        1000..1_000_000 => format!("{}k", count / 1000),
        _ => format!("{:.1}M", count as f64 / 1e6),
    }
}
