//! The rows of `log` as a conversation, for people.

use std::fmt::Write;

use anstyle::{AnsiColor, Style as Paint};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::grid::{DIM, push_painted};
use super::{Style, width};
use crate::base::time;
use crate::collect::log::LogRow;
use crate::transcript::conversation::Kind;

const PAUSE: SignedDuration = SignedDuration::from_mins(15);
/// Longer lines are hard to read.
const WIDEST: usize = 120;
const MARGIN: &str = "       ";
const RED: Paint = AnsiColor::Red.on_default();

/// Remembers what it has told, so that a conversation can be told as it goes on.
pub struct ConversationLayout {
    zone: TimeZone,
    names_sessions: bool,
    day: Date,
    time: Option<Timestamp>,
    /// The session and the speaker of the last row.
    speaker: Option<(String, bool)>,
}

impl ConversationLayout {
    pub fn new(zone: TimeZone, now: Timestamp, names_sessions: bool) -> Self {
        Self {
            day: zone.to_datetime(now).date(),
            zone,
            names_sessions,
            time: None,
            speaker: None,
        }
    }

    pub fn render(&mut self, rows: &[LogRow], style: &Style) -> String {
        let mut out = String::new();
        for row in rows {
            self.mark_pause(row.said.time, &mut out, style);
            self.name_speaker(row, &mut out, style);
            body(row, &mut out, style);
        }
        out
    }

    fn mark_pause(&mut self, time: Option<Timestamp>, out: &mut String, style: &Style) {
        let Some(time) = time else { return };
        let (day, pause) = (
            self.zone.to_datetime(time).date(),
            self.time
                .replace(time)
                .map(|last| time.duration_since(last)),
        );
        let mark = match pause {
            _ if day != std::mem::replace(&mut self.day, day) => {
                day.strftime("%A %-d %B %Y").to_string()
            }
            Some(pause) if pause >= PAUSE => format!("{} later", time::brief(pause.as_secs())),
            _ => return,
        };
        out.push_str(if self.speaker.take().is_some() {
            "\n"
        } else {
            ""
        });
        push_painted(out, &format!("── {mark} ──"), DIM, style);
        out.push_str("\n\n");
    }

    fn name_speaker(&mut self, LogRow { session, said }: &LogRow, out: &mut String, style: &Style) {
        let is_user = said.kind == Kind::Prompt;
        let last = self
            .speaker
            .replace((format!("{:?}{:?}", session.host, session.id), is_user));
        if last == self.speaker && !is_user {
            return;
        }
        out.push_str(if last.is_some() { "\n" } else { "" });
        let clock = said
            .time
            .map(|time| self.zone.to_datetime(time).strftime("%H:%M").to_string());
        push_painted(
            out,
            &format!("{:5}  ", clock.unwrap_or_default()),
            DIM,
            style,
        );
        let (name, color) = if is_user {
            ("you", AnsiColor::Cyan)
        } else {
            (&*session.agent, AnsiColor::Green)
        };
        push_painted(out, name, color.on_default().bold(), style);
        if self.names_sessions {
            let host = session
                .host
                .as_ref()
                .map(|host| format!(" on {host}"))
                .unwrap_or_default();
            push_painted(
                out,
                &format!("  {}{host}", width::cut_end(&session.label(), 50)),
                DIM,
                style,
            );
        }
        out.push('\n');
    }
}

fn body(LogRow { session, said }: &LogRow, out: &mut String, style: &Style) {
    let room = style.width.map_or(usize::MAX, |width| {
        width.min(WIDEST).saturating_sub(MARGIN.len()).max(10)
    });
    let (lines, paint) = match said.kind {
        Kind::Prompt => (
            width::wrap_lines(&said.text, room),
            AnsiColor::Cyan.on_default(),
        ),
        Kind::Reply => (width::wrap_lines(&said.text, room), Paint::new()),
        Kind::Error => (
            width::wrap_lines(&format!("error: {}", said.text), room),
            RED,
        ),
        Kind::Compaction => (vec!["(the conversation was compacted)".to_owned()], DIM),
        Kind::Call => {
            let mut end = String::from(if said.failed == Some(true) {
                "  failed"
            } else {
                ""
            });
            if let Some(seconds) = said
                .duration
                .map(|duration| duration.as_secs())
                .filter(|seconds| *seconds >= 2)
            {
                let _ = write!(end, "  {}", time::brief(seconds));
            }
            let in_cwd = session
                .cwd
                .as_ref()
                .and_then(|cwd| said.text.strip_prefix(cwd.to_str()?)?.strip_prefix('/'));
            let words: Vec<_> = in_cwd.unwrap_or(&said.text).split_whitespace().collect();
            let call = format!(
                "▸ {} {}",
                said.tool.as_deref().unwrap_or("tool"),
                words.join(" ")
            );
            (
                vec![width::cut_end(call.trim_end(), room.saturating_sub(end.len())) + &end],
                if said.failed == Some(true) { RED } else { DIM },
            )
        }
    };
    for line in lines {
        out.push_str(if line.is_empty() { "" } else { MARGIN });
        push_painted(out, &line, paint, style);
        out.push('\n');
    }
}
