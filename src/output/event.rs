//! The events of `watch`, a line each.

use std::io::{self, Write};

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::json::{self, Cell, Object};
use super::sentence::LineWriter;
use super::style::Format;
use super::{Style, delimited, fill};
use crate::base::vocabulary::Vocabulary;
use crate::session::Session;
use crate::session::column::{self, Column, Value};
use crate::session::event::{Event, TimedEvent, Transition};

/// The fields that are an event's own in CSV, TSV and a template, before the session's columns.
pub const LEADING: [&str; 3] = ["type", "timestamp", "detail"];
/// The one that comes after them.
pub const TRANSITION: &str = "transition";

pub struct EventWriter<'a> {
    pub columns: &'a [&'static Column<Session>],
    pub style: &'a Style,
    /// Whether CSV and TSV have the transition.
    pub has_transitions: bool,
    pub line_writer: LineWriter<'a>,
}

impl EventWriter<'_> {
    pub fn begin(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.style.template.is_none()
            && matches!(self.style.format, Format::Csv | Format::Tsv)
            && self.style.header
        {
            let mut names = LEADING.to_vec();
            names.extend(self.columns.iter().map(|column| column.heading.name));
            if self.has_transitions {
                names.push(TRANSITION);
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

    pub fn write(&mut self, out: &mut dyn Write, report: &TimedEvent<'_>) -> io::Result<()> {
        match (&self.style.template, self.style.format) {
            (Some(template), _) => fill::write(template, out, &self.fields(report), self.style)?,
            (None, Format::Table) => out.write_all(self.line_writer.line(report).as_bytes())?,
            (None, Format::Json | Format::Jsonl) => {
                writeln!(
                    out,
                    "{}",
                    json::to_string(&InJson {
                        report,
                        columns: self.columns
                    })
                )?;
            }
            (None, Format::Csv | Format::Tsv) => {
                let fields = self.fields(report).into_iter();
                let kept = fields.filter(|(name, _)| self.has_transitions || *name != TRANSITION);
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
        let mut fields: Vec<_> = LEADING.into_iter().zip(own).collect();
        for column in self.columns {
            fields.push((
                column.heading.name,
                event.peer().map_or(Value::Null, column.get),
            ));
        }
        fields.push((
            TRANSITION,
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
        map.serialize_entry(TRANSITION, &transition.map(Transition::word))?;
        map.end()
    }
}
