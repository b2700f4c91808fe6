//! The end of one log, parsed as far back as it has been needed.

use std::fs::File;
use std::ops::{ControlFlow, Range};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use super::fold::Fold;
use super::{Format, Line, Part, Story};
use crate::input::file::{self, Stamp};
use crate::input::{Fault, lines};
use crate::session::Needs;

const SEAM: u64 = 64;

/// The story that a fresh [`Tail`] would tell, without the cost of keeping its lines.
pub fn read_once(part: &Part, format: &Format, needs: Needs) -> Result<Story, Fault> {
    let (file, metadata) = file::open(&part.path)?;
    let end = part.end.map_or(metadata.len(), |end| end.min(metadata.len()));
    let (mut fold, mut start) = (Fold::new(needs), end);
    let is_whole = lines::between(&file, 0..end, part.limit, |bytes, offset| {
        start = offset;
        fold.take(&(format.steps)(bytes, fold.open()))
    })?;
    Ok(fold.finish(is_whole, if is_whole { end } else { end - start }))
}

#[derive(Default)]
pub struct Tail {
    /// The file as it was last seen, and its story then.
    last: Option<(Stamp, Arc<Story>)>,
    /// The bytes that have been parsed.
    covered: Range<u64>,
    /// The last of those, by which a file that has grown is told from one that was rewritten.
    seam: Vec<u8>,
    /// The lines in them that say anything, newest first, each with its offset.
    lines: Vec<(u64, Line)>,
}

impl Tail {
    pub fn story(&mut self, part: &Part, format: &Format, needs: Needs) -> Result<Arc<Story>, Fault> {
        if let Some((stamp, story)) = &self.last
            && Stamp::at(&part.path)? == *stamp
        {
            return Ok(Arc::clone(story));
        }
        let (file, metadata) = file::open(&part.path)?;
        let stamp = Stamp::of(&metadata);
        let end = part.end.map_or(stamp.length, |end| end.min(stamp.length));
        let has_grown = self.last.as_ref().is_some_and(|(last, _)| last.inode == stamp.inode)
            && self.covered.end < end
            && self.seam.ends_with(b"\n")
            && self.seam == seam(&file, self.covered.end);
        if !has_grown {
            *self = Self::default();
        }

        let mut fold = Fold::new(needs);
        let is_whole = self.read(&file, end, part.limit, format, &mut fold)?;
        let bytes_read = if is_whole { end } else { (end - self.covered.start).min(part.limit) };
        let story = Arc::new(fold.finish(is_whole, bytes_read));
        self.seam = seam(&file, end);
        self.last = Some((stamp, Arc::clone(&story)));
        Ok(story)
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
            self.take(offset, (format.steps)(bytes, fold.open()), fold)
        })
    }

    /// Gives the fold the next older line, and keeps it for the next look.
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
    file.read_exact_at(&mut bytes, end.saturating_sub(SEAM)).map_or(Vec::new(), |()| bytes)
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::collect::log::{Call, Mark, Step};

    static PARSED: AtomicUsize = AtomicUsize::new(0);

    const WORDS: Format = Format {
        tells: Needs::all(),
        steps: |line, _| {
            PARSED.fetch_add(1, Ordering::Relaxed);
            let steps = match String::from_utf8_lossy(line).split_once(' ') {
                Some(("prompt", text)) => vec![Step::Prompt(text.to_owned())],
                Some(("model", name)) => vec![Step::Model(name.to_owned())],
                _ => Vec::new(),
            };
            Line { time: None, steps }
        },
    };

    #[test]
    fn a_tail_that_has_been_pruned_tells_what_a_single_reading_does() {
        const TURNS: Format = Format {
            tells: Needs::all(),
            steps: |line, _| {
                let (word, id) = str::from_utf8(line).unwrap().split_once(' ').unwrap();
                let id = id.to_owned();
                let call = Call { id: id.clone(), tool: Some("Bash".to_owned()), ..Call::default() };
                let step = match word {
                    "began" => Step::Turn(Mark::Began, None),
                    "edit" => Call { writes: vec![id.into()], ..call }.into(),
                    "shell" => Call { command: Some(format!("rm {id}")), ..call }.into(),
                    "ok" => Step::Result { id, succeeded: true },
                    "context" => Step::Context { tokens: id.parse().ok(), message: Some(id) },
                    "forget" => Step::Forgot(vec![id]),
                    _ => Step::Model(id),
                };
                Line { time: None, steps: vec![step] }
            },
        };
        let mut log = tempfile::NamedTempFile::new().unwrap();
        let (part, mut tail) = (Part::whole(log.path()), Tail::default());
        let needs = Needs::WRITES | Needs::MODEL | Needs::CONTEXT;
        for turn in 0..60 {
            let words = ["began", "edit", "ok", "shell", "model", "context", "forget"];
            for word in words.iter().take(if turn % 3 == 2 { 7 } else { 6 }) {
                writeln!(log, "{word} {turn}").unwrap();
                let (kept, once) = (tail.story(&part, &TURNS, needs), read_once(&part, &TURNS, needs));
                assert_eq!(format!("{:?}", kept.unwrap()), format!("{:?}", once.unwrap()));
            }
        }
    }

    #[test]
    fn a_log_that_grows_is_parsed_once_and_one_that_is_rewritten_again() {
        let log = tempfile::NamedTempFile::new().unwrap();
        let mut tail = Tail::default();
        for (contents, expected, parsed) in [
            ("model old\nmodel a\nprompt one\n", ("a", "one"), 2),
            ("model old\nmodel a\nprompt one\nnoise\nprompt two\n", ("a", "two"), 2),
            ("model old\nmodel a\nprompt one\nnoise\nprompt two\nprom", ("a", "two"), 1),
            ("model old\nmodel a\nprompt one\nnoise\nprompt two\nprompt three\n", ("a", "three"), 5),
            (
                "model b\nprompt four\nand then much more noise than there was in all the file before\n",
                ("b", "four"),
                3,
            ),
        ] {
            std::fs::write(log.path(), contents).unwrap();
            let story = tail.story(&Part::whole(log.path()), &WORDS, Needs::PROMPT | Needs::MODEL).unwrap();
            assert_eq!((story.model.as_deref().unwrap(), story.prompt.as_deref().unwrap()), expected);
            assert_eq!(PARSED.swap(0, Ordering::Relaxed), parsed, "{contents}");
        }
    }
}
