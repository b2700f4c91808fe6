//! An event as a line for people.

use anstyle::Style as Paint;
use jiff::tz::TimeZone;

use super::grid::{BOLD, DIM, push_painted};
use super::{Style, overview, table, width};
use crate::base::time;
use crate::base::vocabulary::Vocabulary;
use crate::session::column::{self, Column, Value};
use crate::session::event::{Event, TimedEvent, Transition};
use crate::session::{Session, Status};

/// The columns that a line has anyway.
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
];
/// These only repeat a change that another column shows.
static ECHOES: &[&Column<Session>] = &[
    column::REPORTED_STATUS,
    column::PROCESS,
    column::SOCKET,
    column::FRESHNESS,
];
const WIDEST_PROJECT: usize = 24;

pub struct SentenceLayout<'a> {
    /// The columns that were asked for by name, and are on every line.
    pub shown: &'a [&'static Column<Session>],
    pub style: &'a Style,
    pub zone: TimeZone,
    /// That of the widest project so far, so that the lines align.
    pub project_width: usize,
}

impl<'a> SentenceLayout<'a> {
    pub fn new(shown: &'a [&'static Column<Session>], style: &'a Style, zone: TimeZone) -> Self {
        Self {
            shown,
            style,
            zone,
            project_width: 0,
        }
    }

    pub fn make_room_for(&mut self, sessions: &[Session]) {
        let widths = sessions
            .iter()
            .map(|session| width::of(&overview::place(session)).min(WIDEST_PROJECT));
        self.project_width = widths.fold(self.project_width, usize::max);
    }

    /// Empty for an update that would show no change.
    pub fn line(
        &self,
        TimedEvent {
            event,
            millis,
            transition,
        }: &TimedEvent<'_>,
    ) -> String {
        let mut details = Vec::new();
        if let Event::Updated {
            peer,
            previous,
            changed,
        } = event
        {
            details = news(peer, previous, changed);
            if details.is_empty() && transition.is_none() {
                return String::new();
            }
        }
        let verb = match transition {
            Some(turn @ (Transition::Finished | Transition::Failed)) if event.peer().is_some() => {
                turn.word()
            }
            _ => event.name().rsplit('_').next().unwrap_or_default(),
        };
        let clock = time::local(*millis, &self.zone);
        let project = width::cut_start(
            &event.peer().map(overview::place).unwrap_or_default(),
            self.project_width,
        );
        let padding = " ".repeat(self.project_width.saturating_sub(width::of(&project)));
        let mut parts = vec![
            (clock.rsplit(' ').next().unwrap_or_default().to_owned(), DIM),
            (project + &padding, Paint::new()),
            (format!("{verb:7}"), Paint::new()),
        ];
        if let Some(peer) = event.peer() {
            let host = peer
                .host
                .as_ref()
                .map(|host| format!(" on {host}"))
                .unwrap_or_default();
            parts.push((
                format!(
                    "{} ({}{host})",
                    width::cut_end(&peer.label(), 32),
                    peer.agent
                ),
                BOLD,
            ));
            if !matches!(event, Event::Left { .. }) {
                let status = overview::status(peer, false);
                parts.push((status.text, status.paint));
            }
            let is_told = |column| {
                column == column::HOST
                    || IN_EVERY_SENTENCE.contains(&column)
                    || event.changed().contains(&column)
            };
            let asked = self.shown.iter().filter(|column| !is_told(column));
            details.splice(..0, overview::concern(peer));
            details.extend(asked.map(|column| field(column, peer)));
        }
        if !matches!(event, Event::Updated { .. }) {
            details.push(event.detail());
        }
        parts.push((details.join("; "), Paint::new()));
        self.fitted(&parts)
    }

    fn fitted(&self, parts: &[(String, Paint)]) -> String {
        let mut line = String::new();
        let mut room = self.style.width.unwrap_or(usize::MAX);
        for (text, paint) in parts.iter().filter(|(text, _)| !text.is_empty()) {
            if room == 0 {
                break;
            }
            if !line.is_empty() {
                line.push_str("  ");
            }
            push_painted(&mut line, &width::cut_end(text, room), *paint, self.style);
            room = room.saturating_sub(width::of(text) + 2);
        }
        line + "\n"
    }
}

/// What has changed, in words.
fn news(peer: &Session, previous: &Session, changed: &[&Column<Session>]) -> Vec<String> {
    let mut news = Vec::new();
    if peer.status != previous.status && peer.status != Status::Waiting {
        news.push(format!("was {}", previous.status.word()));
    }
    if peer.name != previous.name {
        news.push(format!("was called {}", previous.label()));
    }
    let is_told = |column| IN_EVERY_SENTENCE.contains(&column) || ECHOES.contains(&column);
    for &column in changed
        .iter()
        .filter(|column| !is_told(**column) || **column == column::PROJECT)
    {
        // That a command is over, or a note no longer holds, is plain from what comes next.
        match (column.get)(peer) {
            Value::Null => {}
            Value::List(items) if items.is_empty() => {}
            _ if column == column::NOTE => news.extend(new_remarks(peer, previous)),
            _ => news.push(field(column, peer)),
        }
    }
    news
}

/// A remark that stays would crowd out the new ones.
fn new_remarks(peer: &Session, previous: &Session) -> Option<String> {
    peer.note
        .text_of(|note| !previous.note.0.contains(note))
        .map(|new| format!("note: {new}"))
}

fn field(column: &Column<Session>, session: &Session) -> String {
    format!(
        "{}: {}",
        column.heading.name,
        table::plain(&(column.get)(session))
    )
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
