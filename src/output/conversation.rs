//! Shows the rows of `log` as a conversation, for people.

use std::fmt::Write;

use anstyle::AnsiColor;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::paint::{DIM, PLAIN, Paint, RED, push_painted};
use super::{Style, width};
use crate::base::time;
use crate::collect::log::LogRow;
use crate::session::Session;
use crate::transcript::conversation::MessageKind;

/// A silence of this length is marked with a line.
const LONG_PAUSE: SignedDuration = SignedDuration::from_mins(15);
/// The duration of a shorter call is not shown.
const SLOW_CALL_SECONDS: i64 = 2;
/// Longer lines are hard to read.
const MAX_LINE_WIDTH: usize = 120;
const MIN_TEXT_WIDTH: usize = 10;
const MAX_NAME_WIDTH: usize = 50;
/// Text stands under the speaker's name, to the right of the time.
const MARGIN: &str = "       ";
const USER_PAINT: Paint = AnsiColor::Cyan.on_default();
const AGENT_PAINT: Paint = AnsiColor::Green.on_default();

/// Remembers the last row, so that a conversation can be printed in pieces.
pub struct ConversationLayout {
    zone: TimeZone,
    /// Whether each speaker has the session's name beside it.
    names_sessions: bool,
    last_day: Date,
    last_time: Option<Timestamp>,
    last_speaker: Option<Speaker>,
}

#[derive(PartialEq, Eq)]
enum Speaker {
    User,
    Agent {
        host: Option<String>,
        session_id: Option<String>,
    },
}

impl ConversationLayout {
    pub fn new(zone: TimeZone, now: Timestamp, names_sessions: bool) -> Self {
        Self {
            last_day: zone.to_datetime(now).date(),
            zone,
            names_sessions,
            last_time: None,
            last_speaker: None,
        }
    }

    pub fn render(&mut self, rows: &[LogRow], style: &Style) -> String {
        let mut out = String::new();
        for row in rows {
            if let Some(time) = row.said.time {
                self.push_divider(&mut out, time, style);
            }
            self.push_speaker(&mut out, row, style);
            push_text(&mut out, row, style);
        }
        out
    }

    /// Marks a new day or a long pause, if one comes before this time.
    fn push_divider(&mut self, out: &mut String, time: Timestamp, style: &Style) {
        let day = self.zone.to_datetime(time).date();
        let is_new_day = day != self.last_day;
        let pause = self.last_time.map(|last| time.duration_since(last));
        self.last_day = day;
        self.last_time = Some(time);

        let label = if is_new_day {
            day.strftime("%A %-d %B %Y").to_string()
        } else if let Some(pause) = pause
            && pause >= LONG_PAUSE
        {
            format!("{} later", time::format_brief(pause.as_secs()))
        } else {
            return;
        };
        if self.last_speaker.is_some() {
            out.push('\n');
        }
        self.last_speaker = None;
        push_painted(out, &format!("── {label} ──"), DIM, style);
        out.push_str("\n\n");
    }

    /// Names the speaker of each prompt, and an agent when it begins to speak.
    fn push_speaker(&mut self, out: &mut String, row: &LogRow, style: &Style) {
        let session = &row.session;
        let is_user = row.said.kind == MessageKind::Prompt;
        let speaker = if is_user {
            Speaker::User
        } else {
            Speaker::Agent {
                host: session.host.clone(),
                session_id: session.id.clone(),
            }
        };
        if !is_user && self.last_speaker.as_ref() == Some(&speaker) {
            return;
        }
        if self.last_speaker.is_some() {
            out.push('\n');
        }
        self.last_speaker = Some(speaker);

        let clock = match row.said.time {
            Some(time) => self.zone.to_datetime(time).strftime("%H:%M").to_string(),
            None => String::new(),
        };
        push_painted(out, &format!("{clock:5}  "), DIM, style);
        if is_user {
            push_painted(out, "you", USER_PAINT.bold(), style);
        } else {
            push_painted(out, &session.agent, AGENT_PAINT.bold(), style);
        }
        if self.names_sessions {
            push_painted(out, &format!("  {}", name_and_host(session)), DIM, style);
        }
        out.push('\n');
    }
}

fn name_and_host(session: &Session) -> String {
    let name = width::cut_end(&session.label(), MAX_NAME_WIDTH);
    match &session.host {
        Some(host) => format!("{name} on {host}"),
        None => name,
    }
}

fn push_text(out: &mut String, row: &LogRow, style: &Style) {
    let room = text_width(style);
    let text = &row.said.text;
    let (lines, paint) = match row.said.kind {
        MessageKind::Prompt => (width::wrap_lines(text, room), USER_PAINT),
        MessageKind::Reply => (width::wrap_lines(text, room), PLAIN),
        MessageKind::Error => (width::wrap_lines(&format!("error: {text}"), room), RED),
        MessageKind::Compaction => (vec!["(the conversation was compacted)".to_owned()], DIM),
        MessageKind::Call if row.said.failed == Some(true) => (vec![call_line(row, room)], RED),
        MessageKind::Call => (vec![call_line(row, room)], DIM),
    };
    for line in lines {
        if !line.is_empty() {
            out.push_str(MARGIN);
            push_painted(out, &line, paint, style);
        }
        out.push('\n');
    }
}

fn text_width(style: &Style) -> usize {
    let Some(terminal_width) = style.width else {
        return usize::MAX;
    };
    let line_width = terminal_width.min(MAX_LINE_WIDTH);
    line_width.saturating_sub(MARGIN.len()).max(MIN_TEXT_WIDTH)
}

/// Such as `▸ Bash cargo test  failed  12s`. Only the command or the path is cut.
fn call_line(LogRow { session, said }: &LogRow, room: usize) -> String {
    let mut outcome = String::new();
    if said.failed == Some(true) {
        outcome.push_str("  failed");
    }
    if let Some(duration) = said.duration
        && duration.as_secs() >= SLOW_CALL_SECONDS
    {
        let _ = write!(outcome, "  {}", time::format_brief(duration.as_secs()));
    }
    let text = strip_cwd(&said.text, session).unwrap_or(&said.text);
    let words: Vec<_> = text.split_whitespace().collect();
    let tool = said.tool.as_deref().unwrap_or("tool");
    let call = format!("▸ {tool} {}", words.join(" "));
    width::cut_end(call.trim_end(), room.saturating_sub(outcome.len())) + &outcome
}

/// The rest of a text that starts with a path in the session's directory.
fn strip_cwd<'a>(text: &'a str, session: &Session) -> Option<&'a str> {
    let cwd = session.cwd.as_ref()?.to_str()?;
    text.strip_prefix(cwd)?.strip_prefix('/')
}
