//! The events of `watch`, a line each.

use std::io::{self, Write};

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::json::{self, Cell, Object};
use super::sentence::SentenceLayout;
use super::style::OutputFormat;
use super::{Style, delimited, fill};
use crate::base::vocabulary::Vocabulary;
use crate::session::Session;
use crate::session::column::{self, Column, Value};
use crate::session::event::{Event, TimedEvent, Transition};

/// The fields that are an event's own in CSV, TSV and a template, before the session's columns.
pub const LEADING_FIELDS: [&str; 3] = ["type", "timestamp", "detail"];
/// The one that comes after them.
pub const TRANSITION_FIELD: &str = "transition";

pub struct EventWriter<'a> {
    pub columns: &'a [&'static Column<Session>],
    pub style: &'a Style,
    /// Whether CSV and TSV have the transition.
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

    pub fn write_header(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.style.template.is_none()
            && matches!(self.style.format, OutputFormat::Csv | OutputFormat::Tsv)
            && self.style.header
        {
            let mut names = LEADING_FIELDS.to_vec();
            names.extend(self.columns.iter().map(|column| column.heading.name));
            if self.has_transitions {
                names.push(TRANSITION_FIELD);
            }
            delimited::write(
                out,
                Some(names),
                std::iter::empty::<[Value<'_>; 0]>(),
                self.style,
            )?;
        }
        out.flush()
    }

    pub fn write(&self, out: &mut dyn Write, report: &TimedEvent<'_>) -> io::Result<()> {
        match (&self.style.template, self.style.format) {
            (Some(template), _) => fill::write(template, out, &self.fields(report), self.style)?,
            (None, OutputFormat::Table) => out.write_all(self.sentences.line(report).as_bytes())?,
            (None, OutputFormat::Json | OutputFormat::Jsonl) => {
                writeln!(
                    out,
                    "{}",
                    json::to_string(&InJson {
                        report,
                        columns: self.columns
                    })
                )?;
            }
            (None, OutputFormat::Csv | OutputFormat::Tsv) => {
                let fields = self.fields(report).into_iter();
                let kept =
                    fields.filter(|(name, _)| self.has_transitions || *name != TRANSITION_FIELD);
                delimited::write(
                    out,
                    None,
                    [kept.map(|(_, value)| value)].into_iter(),
                    self.style,
                )?;
            }
        }
        out.flush()
    }

    fn fields<'a>(&self, report: &TimedEvent<'a>) -> Vec<(&'static str, Value<'a>)> {
        let event = &report.event;
        let own = [
            Value::Text(event.name().into()),
            Value::Time(report.millis),
            Value::Text(event.detail().into()),
        ];
        let mut fields: Vec<_> = LEADING_FIELDS.into_iter().zip(own).collect();
        for column in self.columns {
            fields.push((
                column.heading.name,
                event.peer().map_or(Value::Null, column.get),
            ));
        }
        fields.push((
            TRANSITION_FIELD,
            report.transition.map_or(Value::Null, Value::word),
        ));
        fields
    }
}

struct InJson<'a> {
    report: &'a TimedEvent<'a>,
    columns: &'a [&'static Column<Session>],
}

impl Serialize for InJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let TimedEvent {
            event,
            millis,
            transition,
        } = self.report;
        let row = |session| {
            Object(
                self.columns
                    .iter()
                    .map(|column| (column.heading.name, (column.get)(session)))
                    .collect(),
            )
        };
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("type", event.name())?;
        map.serialize_entry("timestamp", &Cell(Value::Time(*millis)))?;
        match event {
            Event::Joined { peer, reason, .. } | Event::Left { peer, reason, .. } => {
                map.serialize_entry("reason", reason.word())?;
                map.serialize_entry("peer", &row(peer))?;
            }
            Event::Updated {
                peer,
                previous,
                changed,
            } => {
                map.serialize_entry("changed", &column::names(changed))?;
                map.serialize_entry("peer", &row(peer))?;
                map.serialize_entry("previous", &row(previous))?;
            }
            Event::Error(failure) => {
                map.serialize_entry("message", &failure.to_string())?;
                map.serialize_entry("path", &failure.path.to_string_lossy())?;
                map.serialize_entry("recoverable", &true)?;
            }
            Event::Drift { previous, current } => {
                map.serialize_entry("previous", previous)?;
                map.serialize_entry("current", current)?;
            }
        }
        map.serialize_entry(TRANSITION_FIELD, &transition.map(Transition::word))?;
        map.end()
    }
}
