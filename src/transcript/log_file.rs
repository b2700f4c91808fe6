//! A transcript that is one file of lines.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::format::LogFormat;
use super::handle::{Direction, LineVisitor, Transcript};
use super::summary::LogSummary;
use super::tail::{self, LogPart, Tail};
use crate::base::cache::Cache;
use crate::input::file::{self, MIB};
use crate::input::{Fault, lines};
use crate::session::Fields;

/// The most that is read of one session's logs for a summary.
pub const MAX_SUMMARY_BYTES: u64 = 64 * MIB;
/// A larger log costs more to hold in memory than to read again.
const MAX_LOADED_BYTES: u64 = 128 << 10;

/// The parsed ends of logs, so that the next listing parses only what was appended.
#[derive(Default)]
pub struct TailCache(Cache<(LogPart, Fields), Tail>);

#[derive(Clone)]
pub struct LogFile {
    part: LogPart,
    format: &'static LogFormat,
    tails: Option<Arc<TailCache>>,
    /// The whole file, if it has been loaded.
    contents: Option<Arc<Vec<u8>>>,
}

impl LogFile {
    pub fn new(path: &Path, format: &'static LogFormat, tails: Option<Arc<TailCache>>) -> Self {
        Self {
            part: LogPart {
                path: path.to_owned(),
                end: None,
                limit: MAX_SUMMARY_BYTES,
            },
            format,
            tails,
            contents: None,
        }
    }

    /// Another file of the same session.
    pub fn sibling(&self, path: &Path, format: &'static LogFormat) -> Self {
        Self::new(path, format, self.tails.clone())
    }

    /// The transcripts in those of the `paths` that were written at or after `since`.
    pub fn siblings_since(
        &self,
        paths: Vec<PathBuf>,
        format: &'static LogFormat,
        since: Timestamp,
    ) -> Vec<Box<dyn Transcript>> {
        let mut siblings: Vec<Box<dyn Transcript>> = Vec::new();
        for path in paths {
            if file::is_recent(path.metadata(), since) {
                siblings.push(Box::new(self.sibling(&path, format)));
            }
        }
        siblings
    }

    /// Ignores the file from this offset on.
    pub fn ending_at(mut self, offset: u64) -> Self {
        self.part.end = Some(offset);
        self
    }

    /// Limits a summary to what is left of [`MAX_SUMMARY_BYTES`] once the session's other files
    /// have been read for `others`.
    pub fn after(mut self, others: &LogSummary) -> Self {
        // Whole MiB keep the cache's key the same from one listing to the next.
        self.part.limit = MAX_SUMMARY_BYTES.saturating_sub(others.bytes_read.next_multiple_of(MIB));
        self
    }

    /// A copy that reads from memory. Only a small file is loaded, and none that is being followed.
    pub fn load(&self) -> Option<Self> {
        if self.tails.is_some() || self.part.end.is_some() {
            return None;
        }
        let contents = file::read_bytes(self.path(), MAX_LOADED_BYTES).ok()?;
        Some(Self {
            contents: Some(Arc::new(contents)),
            ..self.clone()
        })
    }

    fn read_lines(
        &self,
        direction: Direction,
        mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
    ) -> Result<(), Fault> {
        if let Some(contents) = &self.contents {
            let mut lines = lines::in_memory(contents);
            let _ = match direction {
                Direction::Forward => lines.try_for_each(visit),
                Direction::Backward => lines.rev().try_for_each(visit),
            };
            return Ok(());
        }
        let (file, metadata) = file::open(self.path())?;
        let end = self.part.end_within(metadata.len());
        match direction {
            Direction::Forward => lines::forwards(&file, end, visit),
            Direction::Backward => {
                lines::backwards_in_range(&file, 0..end, u64::MAX, |line, _| visit(line))?;
                Ok(())
            }
        }
    }
}

impl Transcript for LogFile {
    fn path(&self) -> &Path {
        &self.part.path
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        let part = &self.part;
        let fields = fields & self.format.gives;
        if let Some(contents) = &self.contents {
            return Ok(Arc::new(tail::summarise(contents, self.format, fields)));
        }
        match &self.tails {
            Some(tails) => tails
                .0
                .with_entry((part.clone(), fields), Tail::default, |tail| {
                    tail.summary(part, self.format, fields)
                }),
            None => tail::read_once(part, self.format, fields).map(Arc::new),
        }
    }

    fn read(
        &self,
        direction: Direction,
        fields: Fields,
        visit: LineVisitor<'_>,
    ) -> Result<(), Fault> {
        self.read_lines(direction, |line| visit((self.format.parse)(line, fields)))
    }

    fn snapshot(&self) -> Option<Arc<dyn Transcript>> {
        Some(Arc::new(self.load()?))
    }
}

/// Reads several files, given newest first, as one transcript. A missing file is skipped.
pub fn read_chain(
    files: Vec<LogFile>,
    direction: Direction,
    fields: Fields,
    visit: LineVisitor<'_>,
) -> Result<(), Fault> {
    read_chain_lines(files, direction, |line, format| {
        visit((format.parse)(line, fields))
    })
}

/// Like [`read_chain`], for a caller that parses the lines itself.
pub fn read_chain_lines(
    mut files: Vec<LogFile>,
    direction: Direction,
    mut visit: impl FnMut(&[u8], &LogFormat) -> ControlFlow<()>,
) -> Result<(), Fault> {
    if direction == Direction::Forward {
        files.reverse();
    }
    let mut flow = ControlFlow::Continue(());
    for file in files {
        let read = file.read_lines(direction, |line| {
            flow = visit(line, file.format);
            flow
        });
        match read {
            Ok(()) | Err(Fault::Absent) if flow.is_continue() => {}
            _ => return read,
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::entry::{Entry, Line};

    const PROMPTS: LogFormat = LogFormat {
        gives: Fields::PROMPT,
        parse: |line, _| Line {
            time: None,
            entries: Vec::from_iter(Entry::prompt(&String::from_utf8_lossy(line))),
        },
    };

    fn prompts(transcript: &dyn Transcript, direction: Direction) -> Vec<String> {
        let mut texts = Vec::new();
        let mut visit = |line: Line| {
            for entry in line.entries {
                if let Entry::Prompt(message) = entry {
                    texts.push(message.text);
                }
            }
            ControlFlow::Continue(())
        };
        transcript
            .read(direction, Fields::all(), &mut visit)
            .unwrap();
        texts
    }

    #[test]
    fn a_snapshot_keeps_what_a_small_file_said() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let log = LogFile::new(file.path(), &PROMPTS, None);
        for text in ["a\nb\nc\n", "\na\n\nb\nc"] {
            std::fs::write(&file, text).unwrap();
            let snapshot = log.snapshot().unwrap();
            std::fs::write(&file, "d\n".repeat(MAX_LOADED_BYTES as usize)).unwrap();
            assert!(log.snapshot().is_none());

            assert_eq!(prompts(&*snapshot, Direction::Forward), ["a", "b", "c"]);
            assert_eq!(prompts(&*snapshot, Direction::Backward), ["c", "b", "a"]);
            let summary = snapshot.summary(Fields::PROMPT).unwrap();
            assert_eq!(
                (summary.prompt.as_deref(), summary.is_cut),
                (Some("c"), false)
            );
        }
    }

    #[test]
    fn a_chain_gives_every_entry_whole_in_both_directions() {
        let folder = tempfile::tempdir().unwrap();
        let long = "x".repeat(500);
        let log = |name: &str, text: &str| {
            std::fs::write(folder.path().join(name), text).unwrap();
            LogFile::new(&folder.path().join(name), &PROMPTS, None)
        };
        let chain = vec![
            log("new", &format!("c\n{long}\n")),
            log("old", "a\nb\nrewound\n").ending_at(4),
        ];
        for (direction, expected) in [
            (Direction::Forward, ["a", "b", "c", &long]),
            (Direction::Backward, [&long, "c", "b", "a"]),
        ] {
            let mut texts = Vec::new();
            let mut visit = |line: Line| {
                let [Entry::Prompt(message)] = &line.entries[..] else {
                    panic!("each line is a prompt")
                };
                texts.push(message.text.clone());
                ControlFlow::Continue(())
            };
            read_chain(chain.clone(), direction, Fields::all(), &mut visit).unwrap();
            assert_eq!(texts, expected);
        }
    }
}
