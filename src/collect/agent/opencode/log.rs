//! Parses opencode's log, whose lines are `key=value` pairs.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};

use crate::base::{text, time};
use crate::collect::agent::scanned::Turn;
use crate::input::json;
use crate::session::Status;

/// Processes flush their lines late, so the log is only roughly in order.
const DISORDER: SignedDuration = SignedDuration::from_secs(60);

/// Within a turn, the next step begins well within this time of the last one's end.
const NEXT_STEP: SignedDuration = SignedDuration::from_secs(3);

/// One process's part of the log.
pub struct Run {
    pub began: Timestamp,
    pub directory: PathBuf,
    /// The top-level session that it last worked on.
    pub session: Option<String>,
    pub version: Option<String>,
    pub model: Option<String>,
    /// That session's writes, oldest first.
    pub written: Vec<PathBuf>,
    pub turn: Turn,
}

enum Event {
    Started {
        directory: PathBuf,
    },
    Created {
        session: String,
        is_child: bool,
        version: Option<String>,
    },
    Step {
        session: String,
        is_first: bool,
    },
    Ended {
        session: String,
        word: &'static str,
    },
    Streaming {
        session: String,
        model: String,
    },
    Asking,
    /// A snapshot of the files, which is taken as a step begins and as it ends.
    Tracking,
    /// Each file that a tool has written is offered to the formatters.
    Wrote(PathBuf),
    /// Something new happened to a session's turn.
    Unrecognised,
}

/// Gathers each run's events from lines that come newest first.
pub struct Runs {
    since: Timestamp,
    events: BTreeMap<String, Vec<(Timestamp, Event)>>,
}

impl Runs {
    pub fn since(since: Timestamp) -> Self {
        Self { since, events: BTreeMap::new() }
    }

    /// Says whether the lines have become too old to matter.
    pub fn take(&mut self, line: &[u8]) -> bool {
        let line = String::from_utf8_lossy(line);
        let Some(time) = field(&line, "timestamp").and_then(|text| time::from_rfc3339(&text)) else {
            return false;
        };
        if let Some((run, event)) = event(&line).and_then(|event| Some((field(&line, "run")?, event))) {
            self.events.entry(run.into_owned()).or_default().push((time, event));
        }
        self.since.duration_since(time) > DISORDER
    }

    /// The runs whose start was seen.
    pub fn finish(self, now: Timestamp) -> Vec<Run> {
        self.events.into_values().filter_map(|events| replay(events.into_iter().rev(), now)).collect()
    }
}

fn event(line: &str) -> Option<Event> {
    let cleaned = |key: &str| text::clean(&field(line, key)?);
    Some(match &*field(line, "message")? {
        "creating instance" => Event::Started { directory: field(line, "directory")?.into_owned().into() },
        "created" => Event::Created {
            session: cleaned("id").filter(|id| id.starts_with("ses_"))?,
            is_child: field(line, "parentID").is_some_and(|parent| parent != "undefined"),
            version: cleaned("version"),
        },
        "loop" => match cleaned("session.id") {
            Some(session) => {
                Event::Step { session, is_first: field(line, "step").is_some_and(|step| step == "0") }
            }
            None => Event::Unrecognised,
        },
        "exiting loop" => Event::Ended { session: cleaned("session.id")?, word: "exiting loop" },
        "cancel" => Event::Ended { session: cleaned("session.id")?, word: "cancel" },
        // The small model only writes titles.
        "stream" if field(line, "small").is_none_or(|small| small != "true") => {
            Event::Streaming { session: cleaned("session.id")?, model: cleaned("modelID")? }
        }
        "asking" => Event::Asking,
        "tracking" => Event::Tracking,
        "formatting" => Event::Wrote(field(line, "file")?.into_owned().into()),
        other if other.contains("loop") => Event::Unrecognised,
        _ => return None,
    })
}

/// Plays one run's events in order. Lines before its start belong to a run that began out of reach.
fn replay(mut events: impl Iterator<Item = (Timestamp, Event)>, now: Timestamp) -> Option<Run> {
    let (began, Event::Started { directory }) = events.next()? else { return None };
    let turn = Turn { status: Status::Idle, since: Some(began), ..Turn::default() };
    let mut run =
        Run { began, directory, session: None, version: None, model: None, written: Vec::new(), turn };
    let mut children = HashSet::new();
    let mut answered = None;
    for (time, event) in events {
        let session_before = run.session.clone();
        answered = answered.filter(|_| matches!(event, Event::Tracking));
        let enter = |status, word: &str| Turn {
            status,
            word: Some(word.to_owned()),
            since: Some(time),
            ..Turn::default()
        };
        match event {
            Event::Created { session, is_child: true, .. } => _ = children.insert(session),
            Event::Created { session, version, .. } => (run.session, run.version) = (Some(session), version),
            Event::Step { session, is_first }
                if !children.contains(&session) && (is_first || run.turn.status != Status::Busy) =>
            {
                (run.session, run.turn) = (Some(session), enter(Status::Busy, "loop"));
            }
            Event::Step { .. } => run.turn.may_be_waiting = false,
            Event::Ended { session, word } if run.session.as_ref() == Some(&session) => {
                run.turn = enter(Status::Idle, word)
            }
            Event::Streaming { session, model } if run.session.as_ref() == Some(&session) => {
                run.model = Some(model)
            }
            Event::Asking => run.turn.may_be_waiting = run.turn.status == Status::Busy,
            Event::Tracking if run.turn.may_be_waiting => answered = Some(time),
            Event::Wrote(path) => run.written.push(path),
            Event::Unrecognised => run.turn = Turn::default(),
            Event::Started { .. } | Event::Ended { .. } | Event::Streaming { .. } | Event::Tracking => {}
        }
        run.turn.last_active = Some(time);
        if run.session != session_before {
            run.written.clear();
        }
    }
    // A refusal ends the turn without a word: the step that asked ends, and no other follows.
    if answered.is_some_and(|time| now.duration_since(time) > NEXT_STEP) {
        run.turn = Turn { status: Status::Idle, since: answered, last_active: answered, ..Turn::default() };
    }
    Some(run)
}

/// The first value of `key`. One with spaces or quotes is written as a JSON string.
fn field<'a>(mut line: &'a str, key: &str) -> Option<Cow<'a, str>> {
    loop {
        let (name, rest) = line.trim_start().split_once('=')?;
        let quoted = json::leading_string(rest);
        let (value, rest) = rest.split_at(
            quoted.map_or_else(|| rest.find(char::is_whitespace).unwrap_or(rest.len()), |(_, length)| length),
        );
        if name == key {
            return quoted.map_or(Some(value.into()), |(string, _)| string.exact());
        }
        line = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_value_can_not_pose_as_a_field() {
        let line = r#"a=1 title="x \" run=evil" run=good directory="/my dir""#;
        assert_eq!(field(line, "run").unwrap(), "good");
        assert_eq!(field(line, "directory").unwrap(), "/my dir");
        assert_eq!(field(line, "missing"), None);
    }
}
