//! The end of one log, parsed as far back as it has been needed.

use std::fs::File;
use std::mem;
use std::ops::{ControlFlow, Range};
use std::path::PathBuf;
use std::sync::Arc;

use super::fold::Fold;
use super::{Entry, Line, LogFormat, LogSummary, TurnMark};
use crate::input::file::{self, Stamp};
use crate::input::{Fault, lines};
use crate::os::files;
use crate::session::Fields;

/// How many bytes are compared to tell a file that has grown from one that was rewritten.
const SEAM_LENGTH: u64 = 64;

/// A log, or its beginning.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct LogPart {
    pub path: PathBuf,
    /// Where the part ends, if before the file does.
    pub end: Option<u64>,
    /// How many bytes may be read, counted from the end.
    pub limit: u64,
}

impl LogPart {
    /// Where the part ends in a file of this length.
    pub fn end_within(&self, length: u64) -> u64 {
        self.end.unwrap_or(length).min(length)
    }
}

/// The summary that a new [`Tail`] would give, without the cost of keeping its lines.
pub fn read_once(part: &LogPart, format: &LogFormat, fields: Fields) -> Result<LogSummary, Fault> {
    let (file, metadata) = file::open(&part.path)?;
    let end = part.end_within(metadata.len());
    let mut fold = Fold::new(fields);
    let mut start = end;
    let is_whole = lines::backwards_in_range(&file, 0..end, part.limit, |bytes, offset| {
        start = offset;
        fold.take(&(format.parse)(bytes, fold.wanted()))
    })?;
    let bytes_read = if is_whole { end } else { end - start };
    Ok(fold.finish(is_whole, bytes_read))
}

/// Like [`read_once`], for a whole log in memory.
pub fn summarise(log: &[u8], format: &LogFormat, fields: Fields) -> LogSummary {
    let mut fold = Fold::new(fields);
    let mut newest_first = lines::in_memory(log).rev();
    let flow = newest_first.try_for_each(|line| fold.take(&(format.parse)(line, fold.wanted())));
    fold.finish(flow.is_continue(), log.len() as u64)
}

/// The parsed end of a log that is being followed.
#[derive(Default)]
pub struct Tail {
    /// The file as it was last seen, and its summary then.
    last: Option<(Stamp, Arc<LogSummary>)>,
    /// The bytes that have been parsed.
    parsed: Range<u64>,
    /// A copy of the last few of those bytes, which a file that has only grown still has there.
    seam: Vec<u8>,
    /// The lines in those bytes that say anything, newest first, each with its offset.
    lines: Vec<(u64, Line)>,
}

impl Tail {
    /// Summarises the log, and reuses the lines that earlier calls have parsed. Every call must
    /// pass the same `part` and `fields`, since the kept lines hold only what those needed.
    pub fn summary(
        &mut self,
        part: &LogPart,
        format: &LogFormat,
        fields: Fields,
    ) -> Result<Arc<LogSummary>, Fault> {
        if let Some((stamp, summary)) = &self.last
            && Stamp::at(&part.path)? == *stamp
        {
            return Ok(Arc::clone(summary));
        }
        let (file, metadata) = file::open(&part.path)?;
        let stamp = Stamp::from_metadata(&metadata);
        let end = part.end_within(stamp.length);
        if !self.was_appended_to(&file, stamp, end) {
            *self = Self::default();
        }

        let mut fold = Fold::new(fields);
        let is_whole = self.feed(&file, end, part.limit, format, &mut fold)?;
        let bytes_read = if is_whole {
            end
        } else {
            (end - self.parsed.start).min(part.limit)
        };
        let summary = Arc::new(fold.finish(is_whole, bytes_read));
        self.seam = read_seam(&file, end);
        self.last = Some((stamp, Arc::clone(&summary)));
        Ok(summary)
    }

    /// Whether the file still has the whole lines that were parsed, and more after them.
    fn was_appended_to(&self, file: &File, stamp: Stamp, end: u64) -> bool {
        let Some((last_stamp, _)) = &self.last else {
            return false;
        };
        last_stamp.inode == stamp.inode
            && self.parsed.end < end
            && self.seam.ends_with(b"\n")
            && self.seam == read_seam(file, self.parsed.end)
    }

    /// Gives the fold the new lines, then the kept ones, then older ones, for as long as it asks.
    /// Says whether that reached the log's first line.
    fn feed(
        &mut self,
        file: &File,
        end: u64,
        limit: u64,
        format: &LogFormat,
        fold: &mut Fold,
    ) -> Result<bool, Fault> {
        let kept = mem::replace(&mut self.parsed, end..end);
        let kept_lines = mem::take(&mut self.lines);
        if !self.parse_back_to(kept.end, file, limit, format, fold)? {
            return Ok(false);
        }
        let lowest_offset = end.saturating_sub(limit);
        // The kept lines lack the older prompts and replies, which a new rewind makes the last.
        if fold.is_rewinding() {
            let limit_left = kept.end.saturating_sub(lowest_offset);
            return self.parse_back_to(0, file, limit_left, format, fold);
        }
        self.lines.reserve(kept_lines.len());
        for (offset, line) in kept_lines {
            if offset < lowest_offset || self.take(offset, line, fold).is_break() {
                return Ok(false);
            }
        }
        self.parsed.start = kept.start;
        let limit_left = kept.start.saturating_sub(lowest_offset);
        self.parse_back_to(0, file, limit_left, format, fold)
    }

    /// Parses older lines, and says whether that reached the offset `start`.
    fn parse_back_to(
        &mut self,
        start: u64,
        file: &File,
        limit: u64,
        format: &LogFormat,
        fold: &mut Fold,
    ) -> Result<bool, Fault> {
        lines::backwards_in_range(file, start..self.parsed.start, limit, |bytes, offset| {
            let line = (format.parse)(bytes, fold.wanted());
            self.take(offset, line, fold)
        })
    }

    /// Gives the fold the next older line, and keeps that line for the next listing.
    fn take(&mut self, offset: u64, mut line: Line, fold: &mut Fold) -> ControlFlow<()> {
        self.parsed.start = offset;
        if !prune(&mut line, fold.wanted()) {
            return ControlFlow::Continue(());
        }
        let flow = fold.take(&line);
        self.lines.push((offset, line));
        flow
    }
}

/// Removes the entries that no later fold of this log can use, and says whether the line is still
/// worth keeping. `wanted` is what the newer lines have not given.
///
/// Most of a tail is kept only for its writes. Without this, `watch` takes a fifth more time and
/// memory beside growing logs.
fn prune(line: &mut Line, wanted: Fields) -> bool {
    if (Fields::WRITES | Fields::TITLE | Fields::TASKS).contains(wanted) {
        line.entries.retain(matters_in_old_line);
        return !line.entries.is_empty();
    }
    line.entries.retain(|entry| match entry {
        Entry::Prompt(_) | Entry::Queued(_) => wanted.contains(Fields::PROMPT),
        Entry::Reply(_) => wanted.contains(Fields::REPLY),
        Entry::Remark(_) => false,
        _ => true,
    });
    line.time.is_some() || !line.entries.is_empty()
}

/// Whether a fold can use an entry in a line of which only the writes, the title and the tasks are
/// wanted.
fn matters_in_old_line(entry: &Entry) -> bool {
    match entry {
        Entry::Result(_) | Entry::EndsAs { .. } => true,
        Entry::Wrote(_) | Entry::Title(_) | Entry::Tasks(_) => true,
        Entry::Call(call) | Entry::Ran { command: call, .. } => {
            call.tasks.is_some() || call.names_a_write()
        }
        // The fold counts the turns, to know when a write is no longer recent.
        Entry::Turn(mark, _) => matches!(mark, TurnMark::Began),
        // A future line can take back the message that gave the size of the context.
        // The fold then falls back on an older size, or on an entry that says it is unknown.
        Entry::Forgot(_) | Entry::Compacted(_) => true,
        Entry::Context { tokens, message } => message.is_some() || tokens.is_none(),
        _ => false,
    }
}

/// The last bytes before `end`. Empty if they can't be read.
fn read_seam(file: &File, end: u64) -> Vec<u8> {
    let start = end.saturating_sub(SEAM_LENGTH);
    let mut bytes = vec![0; (end - start) as usize];
    match files::read_exact_at(file, &mut bytes, start) {
        Ok(()) => bytes,
        Err(_) => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::path::Path;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::transcript::{Call, ToolKind};

    fn whole(path: &Path) -> LogPart {
        LogPart {
            path: path.to_owned(),
            end: None,
            limit: u64::MAX,
        }
    }

    static PARSED: AtomicUsize = AtomicUsize::new(0);

    const WORDS: LogFormat = LogFormat {
        gives: Fields::all(),
        parse: |line, _| {
            PARSED.fetch_add(1, Ordering::Relaxed);
            let entries = match String::from_utf8_lossy(line).split_once(' ') {
                Some(("prompt", text)) => Vec::from_iter(Entry::prompt(text)),
                Some(("model", name)) => vec![Entry::Model(name.to_owned())],
                _ => Vec::new(),
            };
            Line {
                time: None,
                entries,
            }
        },
    };

    #[test]
    fn a_tail_that_has_been_pruned_tells_what_a_single_reading_does() {
        const TURNS: LogFormat = LogFormat {
            gives: Fields::all(),
            parse: |line, _| {
                let (word, id) = str::from_utf8(line).unwrap().split_once(' ').unwrap();
                let id = id.to_owned();
                let call = Call {
                    id: id.clone(),
                    kind: ToolKind::Shell,
                    ..Call::default()
                };
                let entry = match word {
                    "began" => Entry::Turn(TurnMark::Began, None),
                    "edit" => Call {
                        kind: ToolKind::Edit,
                        paths: vec![id.into()],
                        ..call
                    }
                    .into(),
                    "shell" => Call {
                        command: Some(format!("rm {id}")),
                        ..call
                    }
                    .into(),
                    "ok" => Entry::result(id, true),
                    "context" => Entry::Context {
                        tokens: id.parse().ok(),
                        message: Some(id),
                    },
                    "forget" => Entry::Forgot(vec![id]),
                    _ => Entry::Model(id),
                };
                Line {
                    time: None,
                    entries: vec![entry],
                }
            },
        };
        let mut log = tempfile::NamedTempFile::new().unwrap();
        let part = whole(log.path());
        let mut tail = Tail::default();
        let fields = Fields::WRITES | Fields::MODEL | Fields::CONTEXT;
        for turn in 0..60 {
            let words = ["began", "edit", "ok", "shell", "model", "context", "forget"];
            for word in words.iter().take(if turn % 3 == 2 { 7 } else { 6 }) {
                writeln!(log, "{word} {turn}").unwrap();
                let kept = tail.summary(&part, &TURNS, fields).unwrap();
                let once = read_once(&part, &TURNS, fields).unwrap();
                // The cache of effects is part of what is compared.
                for call in kept.pending.iter().chain(&once.pending) {
                    call.effects();
                }
                assert_eq!(format!("{kept:?}"), format!("{once:?}"));
            }
        }
    }

    #[test]
    #[cfg_attr(
        windows,
        ignore = "Wine gives a file a new creation time at each write"
    )]
    fn a_log_that_grows_is_parsed_once_and_one_that_is_rewritten_again() {
        let log = tempfile::NamedTempFile::new().unwrap();
        let mut tail = Tail::default();
        for (contents, expected, parsed) in [
            ("model old\nmodel a\nprompt one\n", ("a", "one"), 2),
            (
                "model old\nmodel a\nprompt one\nnoise\nprompt two\n",
                ("a", "two"),
                2,
            ),
            (
                "model old\nmodel a\nprompt one\nnoise\nprompt two\nprom",
                ("a", "two"),
                1,
            ),
            (
                "model old\nmodel a\nprompt one\nnoise\nprompt two\nprompt three\n",
                ("a", "three"),
                5,
            ),
            (
                "model b\nprompt four\nand then much more noise than there was in all the file before\n",
                ("b", "four"),
                3,
            ),
        ] {
            std::fs::write(log.path(), contents).unwrap();
            let summary = tail
                .summary(&whole(log.path()), &WORDS, Fields::PROMPT | Fields::MODEL)
                .unwrap();
            assert_eq!(
                (
                    summary.model.as_deref().unwrap(),
                    summary.prompt.as_deref().unwrap()
                ),
                expected
            );
            assert_eq!(PARSED.swap(0, Ordering::Relaxed), parsed, "{contents}");
        }
    }
}
