//! The columns of the table: what each shows, and when it gives way.

use std::path::Path;

use ratatui_core::style::Style;
use ratatui_core::text::Span;

use super::standing::Standing;
use crate::base::time;
use crate::base::vocabulary::Vocabulary;
use crate::output::{overview, table};
use crate::session::column::{self, Column, Fit, Value};
use crate::session::{Activity, Health, Inferred, Selection, Session};

/// The usual columns, each with the room that must be left for what the sessions are doing.
const USUAL: &[(&str, usize)] = &[
    ("name", 0),
    ("status", 0),
    ("agent", 28),
    ("project", 12),
    ("branch", 44),
    ("cpu_time", 32),
    ("memory", 32),
    ("model", 80),
    ("context_tokens", 64),
    ("pid", 90),
];

#[derive(Clone, Copy)]
pub enum Source {
    Column(&'static Column<Session>),
    /// See [`doing`]. It takes the room that the others leave.
    Doing,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub source: Source,
    /// It is left out unless this much room remains.
    pub spare: usize,
    /// It was asked for, so it is shown even if it is empty.
    pub is_named: bool,
}

/// The usual columns and those that `-o +LIST` adds, or exactly those of `-o LIST`.
pub fn choose(selection: &Selection<Session>) -> Vec<Field> {
    let named = |column: &&'static Column<Session>| Field {
        source: Source::Column(column),
        spare: 0,
        is_named: true,
    };
    let Some(added) = &selection.added else { return selection.columns.iter().map(named).collect() };
    let mut fields = Vec::new();
    for &(name, spare) in USUAL {
        for column in column::named(&[name]) {
            fields.push(Field { source: Source::Column(column), spare, is_named: false });
        }
    }
    for field in added.iter().map(named) {
        match fields.iter_mut().find(|usual| usual.name() == field.name()) {
            Some(usual) => *usual = field,
            None => fields.push(field),
        }
    }
    fields.push(Field { source: Source::Doing, spare: 0, is_named: true });
    fields
}

impl Field {
    pub fn column(&self) -> Option<&'static Column<Session>> {
        match self.source {
            Source::Column(column) => Some(column),
            Source::Doing => None,
        }
    }

    pub fn name(&self) -> &'static str {
        self.column().map_or("doing", |column| column.heading.name)
    }

    pub fn title(&self) -> String {
        match self.name() {
            "context_tokens" => "CONTEXT".to_owned(),
            // Wide enough for any value, so that the columns keep still.
            "cpu_time" if !self.is_named => " CPU".to_owned(),
            // Over the word, not the mark.
            "status" => "  STATUS".to_owned(),
            name => name.to_uppercase(),
        }
    }

    pub fn fit(&self) -> Fit {
        match self.column() {
            Some(column) if column.heading.name == "status" => Fit::Whole,
            Some(column) => column.heading.fit,
            None => Fit::Prose(""),
        }
    }

    pub fn cell(&self, session: &Session, home: Option<&Path>) -> Span<'static> {
        let standing = Standing::of(session);
        let Source::Column(column) = self.source else {
            let style = match standing {
                Standing::Waiting => Style::new().bold(),
                Standing::Failed => Style::new().red(),
                _ if is_ailing(session) => Style::new().magenta(),
                Standing::Busy => Style::new(),
                _ => Style::new().dim(),
            };
            return Span::styled(doing(session).unwrap_or_default(), style);
        };
        match (column.heading.name, (column.get)(session)) {
            ("name", _) if standing == Standing::Waiting => {
                Span::styled(session.label().into_owned(), Style::new().bold())
            }
            ("name", _) => Span::raw(session.label().into_owned()),
            ("status", _) => Span::styled(status(session), standing.style()),
            (_, Value::Null) => Span::default(),
            // Among the usual columns it stands for its rate, which takes two looks.
            ("cpu_time", _) if !self.is_named => {
                let percent = session.usage.as_ref().and_then(|usage| usage.cpu_percent);
                let percent = percent.map(|percent| format!("{percent:.0}%"));
                Span::styled(percent.unwrap_or_else(|| "-".to_owned()), self.style())
            }
            ("project", _) if !self.is_named => Span::raw(overview::place(session)),
            ("context_tokens", Value::Int(count)) => Span::styled(tokens(count), self.style()),
            (_, Value::Text(path)) if matches!(self.fit(), Fit::Path(_)) => {
                Span::styled(table::under_home(Path::new(&*path), home), self.style())
            }
            (_, value) => Span::styled(table::plain(&value, self.fit()), self.style()),
        }
    }

    /// What gives way early also stays in the background.
    fn style(&self) -> Style {
        if self.spare > 20 { Style::new().dim() } else { Style::new() }
    }
}

/// It has one width for all the common cases, so that the columns after it keep still.
fn status(session: &Session) -> String {
    let standing = Standing::of(session);
    let doubt = if session.inferred.contains(Inferred::STATUS) { "?" } else { "" };
    let age = session.status_age.map(|age| time::brief(age.0)).unwrap_or_default();
    format!("{} {:9}{age:>3}", standing.mark(), format!("{}{doubt}", standing.word()))
}

pub fn tokens(count: i64) -> String {
    match count {
        ..1000 => count.to_string(),
        1000..1_000_000 => format!("{}k", count / 1000),
        _ => format!("{:.1}M", count as f64 / 1e6),
    }
}

/// The one thing to know about a session in its present standing.
pub fn doing(session: &Session) -> Option<String> {
    let now = session.activity.clone().unwrap_or_default();
    match Standing::of(session) {
        Standing::Waiting if !is_out_of_sight(session) => overview::concern(session),
        Standing::Failed if !is_out_of_sight(session) => now.error.clone(),
        _ if is_ailing(session) => Some(format!(
            "{}: {}",
            session.health.word(),
            session.note.as_deref().unwrap_or("no reason known")
        )),
        Standing::Busy => now.error.clone().or_else(|| call(&now)).or_else(|| now.instruction.clone()),
        Standing::Shell | Standing::Idle => {
            now.last_reply.as_deref().map(|reply| last_sentence(reply).to_owned())
        }
        _ => session.note.clone(),
    }
}

/// A reply's closing question is at its end. A short last sentence, such as "Anything else?", says too little.
fn last_sentence(reply: &str) -> &str {
    const ENOUGH: usize = 24;
    let mut starts = reply.rmatch_indices(['.', '?', '!']);
    starts
        .find_map(|(at, _)| reply[at + 1..].strip_prefix(' ').filter(|rest| rest.len() >= ENOUGH))
        .unwrap_or(reply)
}

/// Its status may no longer hold.
fn is_ailing(session: &Session) -> bool {
    matches!(session.health, Health::Stale | Health::Degraded) || is_out_of_sight(session)
}

/// Such as one on a host that has stopped answering.
fn is_out_of_sight(session: &Session) -> bool {
    session.health == Health::Unknown && session.note.is_some()
}

/// The tool that runs, with its command if it has one.
pub fn call(activity: &Activity) -> Option<String> {
    match (&activity.tool, &activity.command) {
        (Some(tool), Some(command)) => Some(format!("{tool}: {command}")),
        (tool, command) => tool.clone().or_else(|| command.clone()),
    }
}
