//! Follows opencode's log, whose lines are `key=value` pairs, each of one process's run.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::ops::{ControlFlow, Range};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use memchr::memchr;

use super::run::{Event, Run};
use crate::base::{text, time};
use crate::input::file::{self, Stamp};
use crate::input::{Fault, json, lines};
use crate::transcript::LIMIT;

/// Processes flush their lines late, so the log is only roughly in order.
const DISORDER: SignedDuration = SignedDuration::from_secs(60);
/// A line is longer than this only for a stack trace or a huge command.
const LONGEST_LINE: u64 = 1 << 20;

/// The runs in one log, as far as it has been read, less those that have been forgotten.
#[derive(Default)]
pub struct Runs {
    pub by_id: BTreeMap<String, Run>,
    /// The file as it was last read, and where its whole lines ended.
    read: Option<(Stamp, u64)>,
}

impl Runs {
    /// Reads the new lines, or those from `since` on if the log is new.
    /// A `newcomer` is when a process began whose run may have been forgotten before the process was seen.
    pub fn update(
        &mut self,
        path: &Path,
        since: Timestamp,
        newcomer: Option<Timestamp>,
    ) -> Result<(), Fault> {
        let (file, metadata) = file::open(path)?;
        let stamp = Stamp::of(&metadata);
        let read = self
            .read
            .filter(|(last, end)| last.inode == stamp.inode && *end <= stamp.length);
        if read.is_none() {
            self.by_id.clear();
        }
        if let Some(((_, end), began)) = read.zip(newcomer) {
            let mut entries = entries(&file, 0..end, began)?;
            entries.retain(|entry| !self.by_id.contains_key(&entry.run));
            entries.into_iter().for_each(|entry| self.take(entry));
        }
        if read.is_none_or(|(last, _)| last != stamp) {
            let start = read.map_or(0, |(_, end)| end);
            let end = lines::whole_end(&file, start..stamp.length)?;
            entries(&file, start..end, since)?
                .into_iter()
                .for_each(|entry| self.take(entry));
            self.read = Some((stamp, end));
        }
        Ok(())
    }

    #[cfg(fuzzing)]
    pub fn take_line(&mut self, line: &[u8]) {
        entry(line).into_iter().for_each(|entry| self.take(entry));
    }

    fn take(&mut self, Entry { time, run, event }: Entry) {
        if let Some(event) = event {
            self.by_id.entry(run).or_default().take(time, event);
        }
    }
}

/// The events in a part of the log from about `since` on, oldest first.
fn entries(file: &File, part: Range<u64>, since: Timestamp) -> Result<Vec<Entry>, Fault> {
    let mut entries = Vec::new();
    lines::between(file, part, LIMIT, |line, _| {
        match entry(line) {
            Some(entry) if since.duration_since(entry.time) > DISORDER => {
                return ControlFlow::Break(());
            }
            Some(entry) if entry.event.is_some() => entries.push(entry),
            _ => {}
        }
        ControlFlow::Continue(())
    })?;
    entries.reverse();
    Ok(entries)
}

/// The run that wrote the line which ends at `offset`.
pub fn run_ending_at(path: &Path, offset: u64) -> Option<String> {
    let mut run = None;
    let read = lines::between(
        &file::open(path).ok()?.0,
        0..offset,
        LONGEST_LINE,
        |line, _| {
            run = entry(line).map(|entry| entry.run);
            ControlFlow::Break(())
        },
    );
    read.ok().and(run)
}

struct Entry {
    time: Timestamp,
    run: String,
    event: Option<Event>,
}

fn entry(line: &[u8]) -> Option<Entry> {
    let line = text::lossy(line);
    let line = Pairs::of(&line);
    Some(Entry {
        time: time::from_rfc3339(&line.get("timestamp")?)?,
        run: line.get("run")?.into_owned(),
        event: event(&line),
    })
}

fn event(line: &Pairs<'_>) -> Option<Event> {
    let cleaned = |key: &str| text::clean(&line.get(key)?);
    // Most lines name a session, and an id in the usual form has nothing to clean.
    let is_usual = |id: &str| {
        id.len() < 40
            && id
                .strip_prefix("ses_")
                .is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_alphanumeric()))
    };
    let session = || {
        line.get("session.id")
            .filter(|id| is_usual(id))
            .map(Cow::into_owned)
            .or_else(|| cleaned("session.id"))
    };
    // The small model only writes titles.
    let is_main_model = || line.get("small").is_none_or(|small| small != "true");
    Some(match &*line.get("message")? {
        "creating instance" => Event::Started {
            directory: line.get("directory")?.into_owned().into(),
        },
        "created" => Event::Created {
            session: cleaned("id").filter(|id| id.starts_with("ses_"))?,
            parent: cleaned("parentID").filter(|parent| parent != "undefined"),
            version: cleaned("version"),
            directory: line
                .get("directory")
                .map(|directory| directory.into_owned().into()),
        },
        "loop" => match session() {
            Some(session) => Event::Step {
                session,
                is_first: line.get("step").is_some_and(|step| step == "0"),
            },
            None => Event::Unrecognised,
        },
        "exiting loop" => Event::Ended {
            session: session()?,
            word: "exiting loop",
            error: None,
        },
        "cancel" => Event::Ended {
            session: session()?,
            word: "cancel",
            error: None,
        },
        "process" => {
            let error = cleaned("error").filter(|error| error != "Aborted")?;
            Event::Ended {
                session: session()?,
                word: "error",
                error: Some(error),
            }
        }
        "stream error" if is_main_model() => Event::Retrying {
            session: session()?,
            error: cleaned("error.error")?,
        },
        "stream" if is_main_model() => Event::Streaming {
            session: session()?,
            model: cleaned("modelID")?,
        },
        "asking" if cleaned("id").is_some_and(|id| id.starts_with("que_")) => Event::Question,
        "asking" => {
            let patterns = line.get("patterns").unwrap_or_default();
            let patterns: Vec<_> = json::array(&patterns)
                .into_iter()
                .flatten()
                .filter_map(|pattern| pattern.exact())
                .collect();
            Event::Permission {
                tool: cleaned("permission"),
                patterns: patterns.join("; "),
            }
        }
        "replied" => Event::Answered,
        "rejected" => Event::Dismissed,
        "tracking" => Event::Tracking,
        "formatting" => Event::Wrote(line.get("file")?.into_owned().into()),
        other if other.contains("loop") => Event::Unrecognised,
        _ => return None,
    })
}

/// The keys and values of one line. A value with spaces or quotes is written as a JSON string.
struct Pairs<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Pairs<'a> {
    fn of(mut line: &'a str) -> Self {
        let mut fields = Vec::with_capacity(12);
        while let Some(equals) = line.bytes().position(|byte| byte == b'=') {
            let rest = &line[equals + 1..];
            let length = match json::leading_string(rest) {
                Some((_, length)) => length,
                None => memchr(b' ', rest.as_bytes()).unwrap_or(rest.len()),
            };
            fields.push((line[..equals].trim_ascii_start(), &rest[..length]));
            line = &rest[length..];
        }
        Self(fields)
    }

    /// The first value of `key`.
    fn get(&self, key: &str) -> Option<Cow<'a, str>> {
        let (_, value) = self.0.iter().find(|(name, _)| *name == key)?;
        json::leading_string(value).map_or(Some(value.trim_ascii_end().into()), |(string, _)| {
            string.exact()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_value_can_not_pose_as_a_field() {
        let line = Pairs::of(r#"a=1 title="x \" run=evil" run=good directory="/my dir""#);
        assert_eq!(line.get("run").unwrap(), "good");
        assert_eq!(line.get("directory").unwrap(), "/my dir");
        assert_eq!(line.get("missing"), None);
    }
}
