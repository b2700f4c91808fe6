//! The rows of `log`: what was said in some sessions, oldest first.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use jiff::{SignedDuration, Timestamp};

use crate::base::error::Warning;
use crate::base::progress::Progress;
use crate::base::vocabulary::Vocabulary;
use crate::base::{parallel, text};
use crate::input::Fault;
use crate::input::json::Object;
use crate::session::column::{Column, Fit, Group, Type, Value};
use crate::session::condition::Condition;
use crate::session::{Fields, Session};
use crate::transcript::conversation::{Kind, Said};
use crate::transcript::grep::Grep;
use crate::transcript::masked::Masker;
use crate::transcript::{Direction, Entry, Transcript};

/// A log's times are not quite in order, so the reading goes on until this many rows in a row are too old.
const OVERRUN: usize = 8;

/// Its text is safe to show.
pub struct LogRow {
    pub session: Arc<Session>,
    pub said: Said,
}

#[rustfmt::skip]
pub static LOG_COLUMNS: &[Column<LogRow>] = &[
    Column::new("time", Type::Time, "when it was said", |r| Value::time(r.said.time)),
    Column::new("name", Type::Text, "the session's name", |r| Value::text(r.session.name.as_ref())),
    Column::new("agent", Type::Text, "the session's agent", |r| Value::text(Some(&*r.session.agent))),
    Column::new("id", Type::Text, "the session's id", |r| Value::text(r.session.id.as_ref())),
    Column::<LogRow>::new("kind", Type::Text, "prompt, reply, call, error or compaction", |r| Value::word(r.said.kind)).one_of::<Kind>(),
    Column::new("tool", Type::Text, "the tool of a call", |r| Value::text(r.said.tool.as_ref())),
    Column::<LogRow>::new("text", Type::Text, "all of it; for a call, the command or the path", |r| Value::text(Some(&r.said.text).filter(|text| !text.is_empty()))).fit(Fit::Prose("")),
    Column::new("failed", Type::Bool, "whether a call that has ended failed", |r| r.said.failed.map_or(Value::Null, Value::Bool)),
    Column::new("duration", Type::Duration, "how long a call took, with any wait for approval", |r| r.said.duration.map_or(Value::Null, |d| Value::Duration(d.as_secs()))),
    Column::<LogRow>::new("host", Type::Text, "with --host, the session's machine", |r| Value::text(r.session.host.as_ref())).group(Group::Long),
];

/// Which rows are wanted.
pub struct Choice {
    pub since: Option<Timestamp>,
    /// Only the last so many.
    pub limit: usize,
    pub kinds: Vec<Kind>,
    pub grep: Grep,
    pub conditions: Vec<Condition<LogRow>>,
    /// The logs have been read before, and only their last minutes are wanted.
    pub is_following: bool,
}

/// A session whose log is read.
pub struct Source {
    pub session: Arc<Session>,
    transcript: Arc<dyn Transcript>,
    masker: Mutex<Masker>,
}

impl Source {
    pub fn new(session: Session, transcript: Arc<dyn Transcript>) -> Self {
        Self {
            session: Arc::new(session),
            transcript,
            masker: Mutex::default(),
        }
    }

    /// The same session as a later listing has it.
    pub fn update(&mut self, session: Session, transcript: Arc<dyn Transcript>) {
        self.session = Arc::new(session);
        self.transcript = transcript;
    }

    /// The time of its first rows. A fork or a resumed session has rows from before its start.
    fn beginning(&self) -> Option<Timestamp> {
        let mut times = Vec::new();
        let read = self.transcript.read(
            Direction::Forward,
            Fields::TURN | Fields::PROMPT,
            &mut |line| {
                times.extend(line.time);
                for entry in &line.entries {
                    if let Entry::Prompt(message) = entry {
                        times.extend(message.time);
                        return ControlFlow::Break(());
                    }
                }
                ControlFlow::Continue(())
            },
        );
        // A log that can't be read comes first, and gives its warning there.
        read.ok().and(times.into_iter().min())
    }

    /// Its chosen rows, oldest first, as far as they can be read.
    fn rows(&self, choice: &Choice) -> (Vec<LogRow>, Result<(), Fault>) {
        let transcript = self.transcript.as_ref();
        // A follower reads only the end, which takes less than a search of the whole.
        if !choice.is_following && !choice.grep.may_be_in(transcript) {
            return (Vec::new(), Ok(()));
        }
        let mut masker = parallel::lock(&self.masker);
        let mut rows = Vec::new();
        let mut old_rows = 0;
        let read = masker.read(transcript, &mut |masker, said| {
            old_rows = if said.time.or(self.session.updated_at) < choice.since {
                old_rows + 1
            } else {
                0
            };
            let is_of_kind = choice.kinds.is_empty() || choice.kinds.contains(&said.kind);
            if old_rows == 0 && is_of_kind && choice.grep.may_match(&said.text) {
                let said = Said {
                    text: masker.mask(&said.text),
                    ..said
                };
                let row = LogRow {
                    session: Arc::clone(&self.session),
                    said,
                };
                if choice.accepts(&row) {
                    rows.push(row);
                }
            }
            if old_rows < OVERRUN && rows.len() < choice.limit {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        let masked = masker.finish(
            transcript,
            rows.iter_mut().map(|row| &mut row.said.text).collect(),
        );
        // A row may have matched only by a secret that is masked now.
        rows.retain(|row| choice.accepts(row));

        // Within a session the log's order holds, whatever its clock did.
        let mut latest = None;
        rows.reverse();
        for row in &mut rows {
            latest = latest.max(row.said.time);
            row.said.time = row.said.time.and(latest);
        }
        (rows, read.and(masked))
    }
}

impl Choice {
    pub fn accepts(&self, row: &LogRow) -> bool {
        self.grep.matches(&row.said.text)
            && self.conditions.iter().all(|condition| condition.holds(row))
    }

    /// Puts the rows of several sessions in order, and keeps the last.
    pub fn merge(&self, rows: &mut Vec<LogRow>) {
        rows.sort_by_key(|row| (row.said.time, row.session.key));
        rows.drain(..rows.len().saturating_sub(self.limit));
    }
}

/// The chosen rows of each session in turn.
pub fn read(sources: &[&Source], choice: &Choice) -> (Vec<LogRow>, Vec<Warning>) {
    let progress = Progress::of(sources.len());
    let read = parallel::filter_map(sources, 1, |source| {
        let (rows, outcome) = source.rows(choice);
        progress.step();
        Some((
            rows,
            outcome
                .err()
                .and_then(|fault| fault.warning(source.transcript.path())),
        ))
    });
    let (rows, warnings): (Vec<_>, Vec<_>) = read.into_iter().unzip();
    (
        rows.into_iter().flatten().collect(),
        warnings.into_iter().flatten().collect(),
    )
}

/// Some sessions that are read together.
pub struct Batch<'a> {
    pub sources: Vec<&'a Source>,
    /// No later batch has a row from before this time. `None` if that is not known.
    pub complete_before: Option<Timestamp>,
}

/// The sessions by their beginning, so that the first rows can be printed before the other logs are read.
/// The batches grow, since a reader that has not left early mostly wants all.
pub fn batches<'a>(sources: &[&'a Source]) -> Vec<Batch<'a>> {
    const FIRST_SIZE: usize = 2;
    if sources.len() <= FIRST_SIZE {
        return vec![Batch {
            sources: sources.to_vec(),
            complete_before: Some(Timestamp::MAX),
        }];
    }
    let mut dated = parallel::filter_map(sources, 4, |source| Some((source.beginning(), *source)));
    dated.sort_by_key(|(beginning, _)| *beginning);
    let mut batches = Vec::new();
    let mut size = FIRST_SIZE;
    while !dated.is_empty() {
        let sources = dated
            .drain(..size.min(dated.len()))
            .map(|(_, source)| source)
            .collect();
        let complete_before = dated
            .first()
            .map_or(Some(Timestamp::MAX), |(beginning, _)| *beginning);
        batches.push(Batch {
            sources,
            complete_before,
        });
        size *= 2;
    }
    batches
}

/// A row of another host's, which may be anybody's.
pub fn from_json(row: &Object<'_>, host: &str) -> Option<LogRow> {
    let session = Session {
        host: Some(host.to_owned()),
        ..Session::from_row(row)
    };
    let said = Said {
        time: row.get("time").time(),
        kind: Kind::parse(&row.get("kind").exact()?).ok()?,
        tool: row.get("tool").text(),
        text: text::clean_lines(&row.get("text").exact().unwrap_or_default()),
        failed: (!row.get("failed").is_null()).then(|| row.get("failed").is_true()),
        duration: row.get("duration").count().map(SignedDuration::from_secs),
    };
    Some(LogRow {
        session: Arc::new(session),
        said,
    })
}

/// What a follower has printed of the rows that it still reads again.
pub struct Printed(HashSet<(Words, Option<Timestamp>)>);

/// Who said what.
type Words = (Option<String>, &'static str, String);

impl Printed {
    pub fn of<'a>(rows: impl IntoIterator<Item = &'a LogRow>) -> Self {
        Self(
            rows.into_iter()
                .map(|row| (words(row), row.said.time))
                .collect(),
        )
    }

    /// Takes all the rows from `since` on, and gives those that are new.
    pub fn keep_new(&mut self, mut rows: Vec<LogRow>, since: Option<Timestamp>) -> Vec<LogRow> {
        let known = std::mem::replace(self, Self::of(&rows)).0;
        // A row's time can move, as when its message is completed.
        let gone = known.difference(&self.0).filter(|(_, time)| *time >= since);
        let mut moved: HashSet<_> = gone.map(|(words, _)| words).collect();
        rows.retain(|row| {
            !known.contains(&(words(row), row.said.time)) && !moved.remove(&words(row))
        });
        rows
    }
}

fn words(row: &LogRow) -> Words {
    (
        row.session.id.clone(),
        row.said.kind.word(),
        row.said.text.clone(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_whose_time_moves_is_not_new_but_a_repeated_one_is() {
        let replies = |seconds: &[i64]| {
            let reply = |second: &i64| {
                let time = Timestamp::from_second(*second).ok();
                let said = Said {
                    time,
                    kind: Kind::Reply,
                    tool: None,
                    text: "done".into(),
                    failed: None,
                    duration: None,
                };
                LogRow {
                    session: Arc::default(),
                    said,
                }
            };
            Vec::from_iter(seconds.iter().map(reply))
        };
        let mut printed = Printed::of(&replies(&[1]));
        assert_eq!(printed.keep_new(replies(&[2]), None).len(), 0);
        assert_eq!(printed.keep_new(replies(&[2, 3]), None).len(), 1);
        // The first has left the period that is read.
        assert_eq!(
            printed
                .keep_new(replies(&[3, 4]), Timestamp::from_second(3).ok())
                .len(),
            1
        );
    }
}
