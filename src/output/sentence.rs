//! Shows an event of `watch` as a line for people.

use jiff::tz::TimeZone;

use super::grid::GridCell;
use super::layout::GAP;
use super::paint::{BOLD, DIM, push_painted};
use super::{Style, overview, table, width};
use crate::base::time;
use crate::base::vocabulary::Vocabulary;
use crate::session::column::{self, Column, Value};
use crate::session::event::{TimedEvent, Transition, WatchEvent};
use crate::session::{Session, Status};

/// The columns that a line shows, whatever was asked for.
pub static IN_EVERY_SENTENCE: &[&Column<Session>] = &[
    column::NAME,
    column::AGENT,
    column::PROJECT,
    column::REPO,
    column::WORKTREE,
    column::STATUS,
    column::WAITING_FOR,
    column::ASKING,
    column::ERROR,
    column::QUESTION,
];
/// These columns only repeat a change that another column shows.
static REDUNDANT: &[&Column<Session>] = &[
    column::REPORTED_STATUS,
    column::PROCESS,
    column::SOCKET,
    column::FRESHNESS,
];
const MAX_PROJECT_WIDTH: usize = 24;
const MAX_NAME_WIDTH: usize = 32;

pub struct SentenceLayout<'a> {
    /// The columns that were asked for by name, and are on every line.
    named: &'a [&'static Column<Session>],
    style: &'a Style,
    zone: TimeZone,
    /// The width of the widest project so far, so that the lines align.
    project_width: usize,
}

impl<'a> SentenceLayout<'a> {
    pub fn new(named: &'a [&'static Column<Session>], style: &'a Style, zone: TimeZone) -> Self {
        Self {
            named,
            style,
            zone,
            project_width: 0,
        }
    }

    pub fn make_room_for(&mut self, sessions: &[Session]) {
        for session in sessions {
            let needed = width::measure(&overview::project_label(session)).min(MAX_PROJECT_WIDTH);
            self.project_width = self.project_width.max(needed);
        }
    }

    /// Returns `None` for an update that would show no change.
    pub fn line(&self, timed: &TimedEvent<'_>) -> Option<String> {
        let event = &timed.event;
        let news = match event {
            WatchEvent::Updated {
                peer,
                previous,
                changed,
            } => {
                let news = news(peer, previous, changed);
                let has_asked = peer.question().is_some() && previous.question().is_none();
                if news.is_empty() && timed.transition.is_none() && !has_asked {
                    return None;
                }
                news
            }
            _ => Vec::new(),
        };

        let mut parts = vec![
            GridCell::new(self.time_of_day(timed.unix_millis), DIM),
            GridCell::plain(self.padded_project(event.peer())),
            GridCell::plain(format!("{:7}", verb(timed))),
        ];
        if let Some(peer) = event.peer() {
            parts.push(GridCell::new(name_and_agent(peer), BOLD));
            if !matches!(event, WatchEvent::Left { .. }) {
                parts.push(overview::status_cell(peer));
            }
        }
        parts.push(GridCell::plain(self.details(event, news)));
        Some(self.join_within_width(&parts))
    }

    fn time_of_day(&self, millis: i64) -> String {
        let date_and_time = time::format_local(millis, &self.zone);
        date_and_time
            .rsplit(' ')
            .next()
            .unwrap_or_default()
            .to_owned()
    }

    fn padded_project(&self, peer: Option<&Session>) -> String {
        let project = peer.map(overview::project_label).unwrap_or_default();
        let project = width::cut_start(&project, self.project_width);
        let padding = self.project_width.saturating_sub(width::measure(&project));
        project + &" ".repeat(padding)
    }

    /// Joins the session's concern, the changes, the named columns, and the event's own detail.
    fn details(&self, event: &WatchEvent<'_>, news: Vec<String>) -> String {
        let mut details = Vec::new();
        if let Some(peer) = event.peer() {
            details.extend(overview::question_or_error(peer));
            details.extend(news);
            for &column in self.named {
                let is_shown_already = column == column::HOST
                    || IN_EVERY_SENTENCE.contains(&column)
                    || event.changed().contains(&column);
                if !is_shown_already {
                    details.push(named_value(column, peer));
                }
            }
        }
        if !matches!(event, WatchEvent::Updated { .. }) {
            details.push(event.detail());
        }
        details.join("; ")
    }

    fn join_within_width(&self, parts: &[GridCell]) -> String {
        let mut line = String::new();
        let mut room = self.style.width.unwrap_or(usize::MAX);
        for part in parts.iter().filter(|part| !part.text.is_empty()) {
            if room == 0 {
                break;
            }
            if !line.is_empty() {
                line.push_str(&" ".repeat(GAP));
            }
            let text = width::cut_end(&part.text, room);
            push_painted(&mut line, &text, part.paint, self.style);
            room = room.saturating_sub(width::measure(&part.text) + GAP);
        }
        line
    }
}

/// How a turn ended, or else the last word of the event's name, such as `joined`.
fn verb(timed: &TimedEvent<'_>) -> &'static str {
    match timed.transition {
        Some(end @ (Transition::Finished | Transition::Failed | Transition::Asked))
            if timed.event.peer().is_some() =>
        {
            end.word()
        }
        _ => timed.event.name().rsplit('_').next().unwrap_or_default(),
    }
}

fn name_and_agent(session: &Session) -> String {
    let name = width::cut_end(&session.label(), MAX_NAME_WIDTH);
    match &session.host {
        Some(host) => format!("{name} ({} on {host})", session.agent),
        None => format!("{name} ({})", session.agent),
    }
}

/// Puts the changes of a session into words.
fn news(peer: &Session, previous: &Session, changed: &[&Column<Session>]) -> Vec<String> {
    let mut news = Vec::new();
    if peer.status != previous.status && peer.status != Status::Waiting {
        news.push(format!("was {}", previous.status.word()));
    }
    if peer.name != previous.name {
        news.push(format!("was called {}", previous.label()));
    }
    for &column in changed {
        let is_evident = IN_EVERY_SENTENCE.contains(&column) || REDUNDANT.contains(&column);
        if is_evident && column != column::PROJECT {
            continue;
        }
        // A value that is gone, such as a command that is over, is plain from what comes next.
        match (column.get)(peer) {
            Value::Null => {}
            Value::List(items) if items.is_empty() => {}
            _ if column == column::NOTE => news.extend(new_notes(peer, previous)),
            _ => news.push(named_value(column, peer)),
        }
    }
    news
}

/// Leaves out the notes that the session had before, which would crowd out the new ones.
fn new_notes(peer: &Session, previous: &Session) -> Option<String> {
    let new = peer
        .note
        .text_where(|note| !previous.note.0.contains(note))?;
    Some(format!("note: {new}"))
}

fn named_value(column: &Column<Session>, session: &Session) -> String {
    let value = table::show_value(&(column.get)(session));
    format!("{}: {value}", column.heading.name)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::session::{Activity, Notes};

    #[test]
    fn an_empty_list_and_a_remark_that_stays_are_no_news() {
        let noted = |note: &str| Session {
            note: Notes::parse(note),
            ..Session::default()
        };
        assert_eq!(
            news(&noted("a; b"), &noted("a"), &[column::NOTE]),
            ["note: b"]
        );
        assert!(news(&noted("a"), &noted("a; b"), &[column::NOTE]).is_empty());
        let activity = Some(Arc::new(Activity {
            paths_written: Some(Vec::new()),
            ..Activity::default()
        }));
        let prompted = Session {
            activity,
            ..Session::default()
        };
        assert!(news(&prompted, &Session::default(), &[column::PATHS_WRITTEN]).is_empty());
    }
}
