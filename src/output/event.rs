//! Writes the events of `watch`, a line each, in any format.

use std::io::{self, Write};

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::json::{self, JsonValue};
use super::sentence::SentenceLayout;
use super::{OutputFormat, Style, delimited, fill, markdown};
use crate::base::path::spelled;
use crate::base::vocabulary::Vocabulary;
use crate::session::Session;
use crate::session::column::{self, Column, Value};
use crate::session::event::{TimedEvent, Transition, WatchEvent};

/// The event's own fields in CSV, TSV and a template. They come before the session's columns.
pub const LEADING_FIELDS: [&str; 3] = ["type", "timestamp", "detail"];
/// The event's field that comes after the session's columns.
pub const TRANSITION_FIELD: &str = "transition";

pub struct EventWriter<'a> {
    pub columns: &'a [&'static Column<Session>],
    pub style: &'a Style,
    /// Whether the formats with a header have the transition.
    pub has_transitions: bool,
    pub sentences: SentenceLayout<'a>,
}

impl EventWriter<'_> {
    /// Lets the lines for people align with those of these sessions.
    pub fn make_room_for(&mut self, sessions: &[Session]) {
        if self.style.format == OutputFormat::Table {
            self.sentences.make_room_for(sessions);
        }
    }

    /// Writes the header, in the formats that have one.
    pub fn write_header(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.style.template.is_none() && self.style.header {
            let mut names = LEADING_FIELDS.to_vec();
            names.extend(column::names(self.columns));
            if self.has_transitions {
                names.push(TRANSITION_FIELD);
            }
            match self.style.format {
                OutputFormat::Csv | OutputFormat::Tsv => {
                    delimited::write_header(out, &names, self.style)?;
                }
                OutputFormat::Markdown => out.write_all(markdown::header(&names).as_bytes())?,
                OutputFormat::Table | OutputFormat::Json | OutputFormat::Jsonl => {}
            }
        }
        out.flush()
    }

    pub fn write(&self, out: &mut dyn Write, timed: &TimedEvent<'_>) -> io::Result<()> {
        if let Some(template) = &self.style.template {
            fill::write_line(out, template, &self.fields(timed), self.style)?;
            return out.flush();
        }
        match self.style.format {
            OutputFormat::Table => {
                if let Some(line) = self.sentences.line(timed) {
                    writeln!(out, "{line}")?;
                }
            }
            OutputFormat::Json | OutputFormat::Jsonl => {
                let columns = self.columns;
                writeln!(out, "{}", json::to_string(&JsonEvent { timed, columns }))?;
            }
            OutputFormat::Csv | OutputFormat::Tsv => {
                delimited::write_row(out, self.cells(timed), self.style)?;
            }
            OutputFormat::Markdown => out.write_all(markdown::row(self.cells(timed)).as_bytes())?,
        }
        out.flush()
    }

    /// The values under the header.
    fn cells<'a>(&self, timed: &TimedEvent<'a>) -> impl Iterator<Item = Value<'a>> {
        let mut fields = self.fields(timed);
        if !self.has_transitions {
            fields.retain(|(name, _)| *name != TRANSITION_FIELD);
        }
        fields.into_iter().map(|(_, value)| value)
    }

    fn fields<'a>(&self, timed: &TimedEvent<'a>) -> Vec<(&'static str, Value<'a>)> {
        let event = &timed.event;
        let leading_values = [
            Value::Text(event.name().into()),
            Value::Time(timed.unix_millis),
            Value::Text(event.detail().into()),
        ];
        let mut fields: Vec<_> = LEADING_FIELDS.into_iter().zip(leading_values).collect();
        for column in self.columns {
            let value = event.peer().map_or(Value::Null, column.get);
            fields.push((column.heading.name, value));
        }
        let transition = timed.transition.map_or(Value::Null, Value::word);
        fields.push((TRANSITION_FIELD, transition));
        fields
    }
}

struct JsonEvent<'a> {
    timed: &'a TimedEvent<'a>,
    columns: &'a [&'static Column<Session>],
}

impl Serialize for JsonEvent<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let timed = self.timed;
        let row = |session| JsonSession {
            session,
            columns: self.columns,
        };
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("type", timed.event.name())?;
        map.serialize_entry("timestamp", &JsonValue(&Value::Time(timed.unix_millis)))?;
        match &timed.event {
            WatchEvent::Joined { peer, reason, .. } | WatchEvent::Left { peer, reason, .. } => {
                map.serialize_entry("reason", reason.word())?;
                map.serialize_entry("peer", &row(peer))?;
            }
            WatchEvent::Updated {
                peer,
                previous,
                changed,
            } => {
                map.serialize_entry("changed", &column::names(changed))?;
                map.serialize_entry("peer", &row(peer))?;
                map.serialize_entry("previous", &row(previous))?;
            }
            WatchEvent::Error(failure) => {
                map.serialize_entry("message", &failure.to_string())?;
                map.serialize_entry("path", &spelled(&failure.path).to_string_lossy())?;
                map.serialize_entry("recoverable", &true)?;
            }
            WatchEvent::Drift { previous, current } => {
                map.serialize_entry("previous", previous)?;
                map.serialize_entry("current", current)?;
            }
        }
        map.serialize_entry(TRANSITION_FIELD, &timed.transition.map(Transition::word))?;
        map.end()
    }
}

struct JsonSession<'a> {
    session: &'a Session,
    columns: &'a [&'static Column<Session>],
}

impl Serialize for JsonSession<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.columns.len()))?;
        for column in self.columns {
            let value = (column.get)(self.session);
            map.serialize_entry(column.heading.name, &JsonValue(&value))?;
        }
        map.end()
    }
}
