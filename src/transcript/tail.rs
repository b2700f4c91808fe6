//! The end of one log, parsed as far back as it has been needed.

use std::fs::File;
use std::ops::{ControlFlow, Range};
use std::path::PathBuf;
use std::sync::Arc;

use super::fold::Fold;
use super::{Format, Line, LogSummary};
use crate::input::file::{self, Stamp};
use crate::input::{Fault, lines};
use crate::os::files;
use crate::session::Fields;

const SEAM: u64 = 64;

/// A log, or its beginning.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Part {
    pub path: PathBuf,
    /// Where it ends, if before the file does.
    pub end: Option<u64>,
    /// How much of it may be read.
    pub limit: u64,
}

/// The summary that a fresh [`Tail`] would tell, without the cost of keeping its lines.
pub fn read_once(part: &Part, format: &Format, fields: Fields) -> Result<LogSummary, Fault> {
    let (file, metadata) = file::open(&part.path)?;
    let end = part
        .end
        .map_or(metadata.len(), |end| end.min(metadata.len()));
    let (mut fold, mut start) = (Fold::new(fields), end);
    let is_whole = lines::between(&file, 0..end, part.limit, |bytes, offset| {
        start = offset;
        fold.take(&(format.parse)(bytes, fold.wanted()))
    })?;
    Ok(fold.finish(is_whole, if is_whole { end } else { end - start }))
}

#[derive(Default)]
pub struct Tail {
    /// The file as it was last seen, and its summary then.
    last: Option<(Stamp, Arc<LogSummary>)>,
    /// The bytes that have been parsed.
    covered: Range<u64>,
    /// The last of those, by which a file that has grown is told from one that was rewritten.
    seam: Vec<u8>,
    /// The lines in them that say anything, newest first, each with its offset.
    lines: Vec<(u64, Line)>,
}

impl Tail {
    pub fn summary(
        &mut self,
        part: &Part,
        format: &Format,
        fields: Fields,
    ) -> Result<Arc<LogSummary>, Fault> {
        if let Some((stamp, summary)) = &self.last
            && Stamp::at(&part.path)? == *stamp
        {
            return Ok(Arc::clone(summary));
        }
        let (file, metadata) = file::open(&part.path)?;
        let stamp = Stamp::of(&metadata);
        let end = part.end.map_or(stamp.length, |end| end.min(stamp.length));
        let has_grown = self
            .last
            .as_ref()
            .is_some_and(|(last, _)| last.inode == stamp.inode)
            && self.covered.end < end
            && self.seam.ends_with(b"\n")
            && self.seam == seam(&file, self.covered.end);
        if !has_grown {
            *self = Self::default();
        }

        let mut fold = Fold::new(fields);
        let is_whole = self.read(&file, end, part.limit, format, &mut fold)?;
        let bytes_read = if is_whole {
            end
        } else {
            (end - self.covered.start).min(part.limit)
        };
        let summary = Arc::new(fold.finish(is_whole, bytes_read));
        self.seam = seam(&file, end);
        self.last = Some((stamp, Arc::clone(&summary)));
        Ok(summary)
    }

    /// Gives the fold what is new, then what is known, then what is older still, for as long as it asks.
    /// Says whether that reached the first line.
    fn read(
        &mut self,
        file: &File,
        end: u64,
        limit: u64,
        format: &Format,
        fold: &mut Fold,
    ) -> Result<bool, Fault> {
        let known = std::mem::replace(&mut self.covered, end..end);
        let known_lines = std::mem::take(&mut self.lines);
        if !self.parse(file, known.end, limit, format, fold)? {
            return Ok(false);
        }
        let floor = end.saturating_sub(limit);
        self.lines.reserve(known_lines.len());
        for (offset, line) in known_lines {
            if offset < floor {
                return Ok(false);
            }
            if self.take(offset, line, fold).is_break() {
                return Ok(false);
            }
        }
        self.covered.start = known.start;
        self.parse(file, 0, known.start.saturating_sub(floor), format, fold)
    }

    /// Extends what is covered back to `start`, and says whether it got there.
    fn parse(
        &mut self,
        file: &File,
        start: u64,
        limit: u64,
        format: &Format,
        fold: &mut Fold,
    ) -> Result<bool, Fault> {
        lines::between(file, start..self.covered.start, limit, |bytes, offset| {
            self.take(offset, (format.parse)(bytes, fold.wanted()), fold)
        })
    }

    /// Gives the fold the next older line, and keeps it for the next listing.
    fn take(&mut self, offset: u64, mut line: Line, fold: &mut Fold) -> ControlFlow<()> {
        self.covered.start = offset;
        if !fold.prune(&mut line) {
            return ControlFlow::Continue(());
        }
        let flow = fold.take(&line);
        self.lines.push((offset, line));
        flow
    }
}

fn seam(file: &File, end: u64) -> Vec<u8> {
    let mut bytes = vec![0; end.min(SEAM) as usize];
    files::read_exact_at(file, &mut bytes, end.saturating_sub(SEAM)).map_or(Vec::new(), |()| bytes)
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::path::Path;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::transcript::entry::{Entry, Mark};
    use crate::transcript::{Call, ToolKind};

    fn whole(path: &Path) -> Part {
        Part {
            path: path.to_owned(),
            end: None,
            limit: u64::MAX,
        }
    }

    static PARSED: AtomicUsize = AtomicUsize::new(0);

    const WORDS: Format = Format {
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
        const TURNS: Format = Format {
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
                    "began" => Entry::Turn(Mark::Began, None),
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
        let (part, mut tail) = (whole(log.path()), Tail::default());
        let fields = Fields::WRITES | Fields::MODEL | Fields::CONTEXT;
        for turn in 0..60 {
            let words = ["began", "edit", "ok", "shell", "model", "context", "forget"];
            for word in words.iter().take(if turn % 3 == 2 { 7 } else { 6 }) {
                writeln!(log, "{word} {turn}").unwrap();
                let (kept, once) = (
                    tail.summary(&part, &TURNS, fields),
                    read_once(&part, &TURNS, fields),
                );
                let (kept, once) = (kept.unwrap(), once.unwrap());
                kept.pending
                    .iter()
                    .chain(&once.pending)
                    .for_each(|call| _ = call.effects());
                assert_eq!(format!("{kept:?}"), format!("{once:?}"));
            }
        }
    }

    #[test]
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
