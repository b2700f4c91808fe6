//! The events of `watch`, a line each.

use std::io::{self, Write};

use jiff::tz::TimeZone;

use super::grid::{BOLD, DIM, push_painted};
use super::json::{push_key, push_object};
use super::{Format, Style, delimited, overview, table, width};
use crate::base::time;
use crate::session::Session;
use crate::session::column::{Column, Value};
use crate::session::event::Event;

/// The fields that are an event's own in CSV and TSV, before the session's columns.
const LEADING: [&str; 3] = ["type", "timestamp", "detail"];

/// The columns that a line for people has anyway.
const IN_SENTENCE: [&str; 4] = ["name", "agent", "status", "waiting_for"];

pub struct EventWriter<'a> {
    pub columns: &'a [&'static Column<Session>],
    /// The columns that a person asked to see on every line.
    pub shown: &'a [&'static Column<Session>],
    pub style: &'a Style,
    pub zone: TimeZone,
}

impl EventWriter<'_> {
    pub fn begin(&self, out: &mut dyn Write) -> io::Result<()> {
        if matches!(self.style.format, Format::Csv | Format::Tsv) && self.style.header {
            let names = LEADING.into_iter().chain(self.columns.iter().map(|column| column.heading.name));
            delimited::write(out, Some(names.collect()), std::iter::empty::<[Value<'_>; 0]>(), self.style)?;
        }
        out.flush()
    }

    pub fn write(&self, out: &mut dyn Write, event: &Event<'_>, millis: i64) -> io::Result<()> {
        match self.style.format {
            Format::Table => out.write_all(self.sentence(event, millis).as_bytes())?,
            Format::Json | Format::Jsonl => out.write_all(self.json(event, millis).as_bytes())?,
            Format::Csv | Format::Tsv => {
                let own = [
                    Value::Text(event.name().into()),
                    Value::Time(millis),
                    Value::Text(detail(event).into()),
                ];
                let peer = self.columns.iter().map(|column| event.peer().map_or(Value::Null, column.get));
                delimited::write(out, None, [own.into_iter().chain(peer)].into_iter(), self.style)?;
            }
        }
        out.flush()
    }

    fn json(&self, event: &Event<'_>, millis: i64) -> String {
        let text = |text: &str| Value::Text(text.to_owned().into());
        let (extras, previous) = match event {
            Event::Joined { reason, .. } | Event::Left { reason, .. } => {
                (vec![("reason", text(reason))], None)
            }
            Event::Updated { previous, changed, .. } => (
                vec![("changed", Value::List(changed.iter().map(|name| (*name).into()).collect()))],
                Some(*previous),
            ),
            Event::Error(failure) => (
                vec![
                    ("message", text(&failure.to_string())),
                    ("path", Value::path(Some(&failure.path))),
                    ("recoverable", Value::Bool(true)),
                ],
                None,
            ),
            Event::Drift { previous, current } => {
                (vec![("previous", Value::text(*previous)), ("current", text(current))], None)
            }
        };
        let mut out = String::new();
        push_object(
            &mut out,
            [("type", text(event.name())), ("timestamp", Value::Time(millis))].into_iter().chain(extras),
        );
        // Reopens the object for the nested ones.
        out.pop();
        for (name, session) in [("peer", event.peer()), ("previous", previous)] {
            if let Some(session) = session {
                push_key(&mut out, name, false);
                push_object(
                    &mut out,
                    self.columns.iter().map(|column| (column.heading.name, (column.get)(session))),
                );
            }
        }
        out + "}\n"
    }

    fn sentence(&self, event: &Event<'_>, millis: i64) -> String {
        let clock = time::local(millis, &self.zone);
        let verb = event.name().rsplit('_').next().unwrap_or_default();
        let mut parts = vec![
            (clock.rsplit(' ').next().unwrap_or_default().to_owned(), DIM),
            (format!("{verb:7}"), anstyle::Style::new()),
        ];
        let field = |column: &&Column<Session>, peer| {
            format!("{}: {}", column.heading.name, table::plain(&(column.get)(peer)))
        };
        let mut details = Vec::new();
        if let Some(peer) = event.peer() {
            parts.push((format!("{} ({})", peer.label(), peer.agent), BOLD));
            if !matches!(event, Event::Left { .. }) {
                let status = overview::status(peer, false);
                parts.push((status.text, status.paint));
                details.extend(peer.waiting_for.clone());
            }
            let changed = if let Event::Updated { changed, .. } = event { &changed[..] } else { &[] };
            let is_worth_showing = |name: &'static str| {
                let is_asked = self.shown.iter().any(|column| column.heading.name == name);
                let is_news = changed.contains(&name) && name != "reported_status";
                (is_asked || is_news) && !IN_SENTENCE.contains(&name)
            };
            let fields = self.columns.iter().filter(|column| is_worth_showing(column.heading.name));
            details.extend(fields.map(|column| field(column, peer)));
        }
        if !matches!(event, Event::Updated { .. }) {
            details.push(detail(event));
        }
        parts.push((details.join("; "), anstyle::Style::new()));

        let (mut out, mut room) = (String::new(), self.style.width.unwrap_or(usize::MAX));
        for (text, paint) in parts.iter().filter(|(text, _)| !text.is_empty()) {
            if room > 0 {
                out.push_str(if out.is_empty() { "" } else { "  " });
                push_painted(&mut out, &width::cut_end(text, room), *paint, self.style);
                room = room.saturating_sub(width::of(text) + 2);
            }
        }
        out + "\n"
    }
}

fn detail(event: &Event<'_>) -> String {
    match event {
        Event::Joined { reason, .. } | Event::Left { reason, .. } => (*reason).to_owned(),
        Event::Updated { changed, .. } => changed.join("; "),
        Event::Error(failure) => failure.to_string(),
        Event::Drift { previous, current } => {
            format!("HEAD moved from {:.12} to {current:.12}", previous.unwrap_or("no commit"))
        }
    }
}
