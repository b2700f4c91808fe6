//! Shows the rows of `log` as a conversation, for people.

use std::fmt::Write;
use std::path::Path;

use anstyle::AnsiColor;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::paint::{DIM, GREEN, PLAIN, Paint, RED, push_painted};
use super::{Style, width};
use crate::base::path::is_of_windows;
use crate::base::time;
use crate::collect::log::LogRow;
use crate::session::Session;
use crate::transcript::MessageKind;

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
/// A sub-agent's rows stand this much further right, and so does all that belongs to a call.
const INDENT: &str = "  ";
/// How many lines of a failed call's output are shown.
const MAX_ERROR_LINES: usize = 3;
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
    last_subagent: Option<String>,
}

#[derive(PartialEq, Eq)]
pub(super) enum Speaker {
    User,
    Agent {
        host: Option<String>,
        session_id: Option<String>,
    },
}

impl Speaker {
    pub fn of(row: &LogRow) -> Self {
        if row.said.kind == MessageKind::Prompt {
            return Self::User;
        }
        Self::Agent {
            host: row.session.host.clone(),
            session_id: row.session.id.clone(),
        }
    }
}

impl ConversationLayout {
    pub fn new(zone: TimeZone, now: Timestamp, names_sessions: bool) -> Self {
        Self {
            last_day: zone.to_datetime(now).date(),
            zone,
            names_sessions,
            last_time: None,
            last_speaker: None,
            last_subagent: None,
        }
    }

    pub fn render(&mut self, rows: &[LogRow], style: &Style) -> String {
        let mut out = String::new();
        for row in rows {
            if let Some(time) = row.said.time {
                self.push_divider(&mut out, time, style);
            }
            self.push_speaker(&mut out, row, style);
            self.push_subagent(&mut out, row, style);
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
        let speaker = Speaker::of(row);
        let is_user = speaker == Speaker::User;
        if !is_user && self.last_speaker.as_ref() == Some(&speaker) {
            return;
        }
        if self.last_speaker.is_some() {
            out.push('\n');
        }
        self.last_speaker = Some(speaker);
        self.last_subagent = None;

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

    /// Names a sub-agent's task above each run of its rows.
    fn push_subagent(&mut self, out: &mut String, row: &LogRow, style: &Style) {
        if self.last_subagent == row.said.subagent {
            return;
        }
        self.last_subagent.clone_from(&row.said.subagent);
        if let Some(task) = &row.said.subagent {
            let room = text_width(MARGIN.len() + INDENT.len(), style);
            let heading = width::cut_end(&format!("sub-agent: {task}"), room);
            push_lines(
                out,
                &format!("{MARGIN}{INDENT}"),
                [heading],
                DIM.italic(),
                style,
            );
        }
    }
}

pub(super) fn name_and_host(session: &Session) -> String {
    let name = width::cut_end(&session.label(), MAX_NAME_WIDTH);
    match &session.host {
        Some(host) => format!("{name} on {host}"),
        None => name,
    }
}

fn push_text(out: &mut String, row: &LogRow, style: &Style) {
    let margin = match row.said.subagent {
        Some(_) => format!("{MARGIN}{INDENT}"),
        None => MARGIN.to_owned(),
    };
    let text = &row.said.text;
    let (text, paint) = match row.said.kind {
        MessageKind::Prompt => (text.as_str(), USER_PAINT),
        MessageKind::Reply => (text.as_str(), PLAIN),
        MessageKind::Error => (&*format!("error: {text}"), RED),
        MessageKind::Compaction => ("(the conversation was compacted)", DIM),
        MessageKind::Call => return push_call(out, &margin, row, style),
    };
    let lines = width::wrap_lines(text, text_width(margin.len(), style));
    push_lines(out, &margin, lines, paint, style);
}

fn push_call(out: &mut String, margin: &str, row: &LogRow, style: &Style) {
    let inner_margin = format!("{margin}{INDENT}");
    let room = text_width(inner_margin.len(), style);
    let paint = if row.said.failed == Some(true) {
        RED
    } else {
        DIM
    };
    let mut lines = width::wrap_lines(&describe_call(row), room).into_iter();
    let first_line = lines.next().map(|line| format!("▸ {line}"));
    push_lines(out, margin, first_line, paint, style);
    push_lines(out, &inner_margin, lines, paint, style);

    let patch = shorten_paths(
        row.patch.as_deref().unwrap_or_default(),
        &row.session,
        "@@ ",
    );
    for line in patch.lines() {
        let paint = match line.chars().next() {
            Some('+') => GREEN,
            Some('-') => RED,
            _ => DIM,
        };
        push_lines(
            out,
            &inner_margin,
            width::wrap_lines(line, room),
            paint,
            style,
        );
    }
    if let Some(error) = &row.said.error {
        push_lines(out, &inner_margin, error_lines(error, room), DIM, style);
    }
}

fn push_lines(
    out: &mut String,
    margin: &str,
    lines: impl IntoIterator<Item = String>,
    paint: Paint,
    style: &Style,
) {
    for line in lines {
        if !line.is_empty() {
            out.push_str(margin);
            push_painted(out, &line, paint, style);
        }
        out.push('\n');
    }
}

fn text_width(margin: usize, style: &Style) -> usize {
    let Some(terminal_width) = style.width else {
        return usize::MAX;
    };
    let line_width = terminal_width.min(MAX_LINE_WIDTH);
    line_width.saturating_sub(margin).max(MIN_TEXT_WIDTH)
}

/// Such as `Bash cargo test  failed  12s`.
fn describe_call(LogRow { session, said, .. }: &LogRow) -> String {
    let tool = said.tool.as_deref().unwrap_or("tool");
    let call = format!("{tool} {}", shorten_paths(&said.text, session, "path="));
    let mut text = call.trim_end().to_owned();
    if said.failed == Some(true) {
        text.push_str("  failed");
    }
    if let Some(duration) = said.duration
        && duration.as_secs() >= SLOW_CALL_SECONDS
    {
        let _ = write!(text, "  {}", time::format_brief(duration.as_secs()));
    }
    text
}

fn error_lines(error: &str, room: usize) -> Vec<String> {
    let lines = width::wrap_lines(error, room.saturating_sub(INDENT.len()));
    let lines = lines.iter().filter(|line| !line.trim().is_empty());
    let shown = lines.take(MAX_ERROR_LINES);
    shown.map(|line| format!("│ {line}")).collect()
}

/// Takes the session's directory off a path at the start of the text, and off each after `label`.
fn shorten_paths(text: &str, session: &Session, label: &str) -> String {
    let Some(cwd) = session.cwd.as_ref().and_then(|cwd| cwd.to_str()) else {
        return text.to_owned();
    };
    let separator = if is_of_windows(Path::new(cwd)) {
        '\\'
    } else {
        '/'
    };
    let text = text
        .strip_prefix(&format!("{cwd}{separator}"))
        .unwrap_or(text);
    text.replace(&format!("{label}{cwd}{separator}"), label)
}
