//! Finds a passage of an edit in a file's bare text.

use std::ops::Range;

use foldhash::HashSet;
use memchr::memmem;

use super::bare::{self, BareText};
use super::lines::Side;

/// This many bytes on each side of a passage are compared, to choose among several matches.
const MAX_CONTEXT: usize = 200;
/// With this many bytes in common, or with all that the edit has, a match has the passage's context.
const ENOUGH_CONTEXT: usize = 12;
const MAX_REPEATS: usize = 32;
/// From this length on, finding a passage's [`Gaps`] is faster than searching for each of its lines.
const MIN_LINES_FOR_GAPS: usize = 256;
const GAP_BYTES: usize = 12;

/// Some lines of an edit's old or new text.
#[derive(Clone)]
pub struct Passage<'a> {
    pub text: &'a BareText,
    pub lines: Range<usize>,
    /// Whether the edit's text may end inside a line of the file.
    pub has_open_end: bool,
}

impl<'a> Passage<'a> {
    pub fn bare(&self) -> &'a [u8] {
        self.text.text(self.lines.clone())
    }

    pub fn span(&self) -> Range<usize> {
        let start = self.text.span(self.lines.clone()).start;
        start..start + self.bare().len()
    }

    /// Whether the edit has more tokens than the passage's.
    pub fn has_context(&self) -> bool {
        self.bare().len() + 1 < self.text.bytes.len()
    }

    /// `None` for a single line.
    pub fn halves(&self) -> Option<[Self; 2]> {
        let Range { start, end } = self.lines;
        let middle = start.midpoint(end);
        let part = |lines| Self {
            lines,
            ..self.clone()
        };
        (middle > start).then(|| [part(start..middle), part(middle..end)])
    }

    /// Whether the passage may begin inside a line of the file. An edit never says.
    fn may_begin_in_line(&self) -> bool {
        self.lines.start == 0
    }

    pub fn may_end_in_line(&self) -> bool {
        self.has_open_end && self.lines.end == self.text.line_count()
    }
}

/// What the edits that have been looked at say of a byte.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ByteState {
    /// No edit has the byte in its text.
    Untouched,
    /// An edit has the byte in its text.
    Covered,
    /// A write of the whole file has the byte, which may have been there before.
    Overwritten,
    /// An edit took the byte out, and undoing that has put it back.
    Restored,
}

/// Where a byte of a bare text is in the file.
#[derive(Clone, Copy)]
pub struct Origin {
    line: u32,
    pub starts_line: bool,
    pub state: ByteState,
}

impl Origin {
    pub fn line(self) -> usize {
        self.line as usize
    }
}

/// A file's bare text, with the origin of each byte.
pub struct FileText {
    pub bytes: Vec<u8>,
    pub origins: Vec<Origin>,
}

/// The offsets at which a long passage has [`GAP_BYTES`] bytes that a text lacks. They spare the
/// search for its parts, which for a file that has been made anew would be one for each line.
pub struct Gaps(Vec<usize>);

impl Gaps {
    pub fn find(passage: &Passage<'_>, text: &FileText) -> Self {
        if passage.lines.len() < MIN_LINES_FOR_GAPS {
            return Self(Vec::new());
        }
        let windows = || passage.bare().windows(GAP_BYTES);
        let mut absent: HashSet<_> = windows().collect();
        for window in text.bytes.windows(GAP_BYTES) {
            absent.remove(window);
        }
        let mut offsets = Vec::new();
        for (offset, window) in passage.span().zip(windows()) {
            if absent.contains(window) {
                offsets.push(offset);
            }
        }
        Self(offsets)
    }

    pub fn rule_out(&self, part: &Passage<'_>) -> bool {
        let span = part.span();
        let first = self.0.partition_point(|offset| *offset < span.start);
        self.0
            .get(first)
            .is_some_and(|offset| offset + GAP_BYTES <= span.end)
    }
}

/// How well a match fits its passage. The fields are compared in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    is_confirmed: bool,
    context_bytes: usize,
    is_whole_lines: bool,
    /// The text beside the match is the edit's on one side at least, or the edit has no more.
    pub has_some_context: bool,
    /// That is so on each side on which the edit has more.
    pub has_all_context: bool,
}

/// Says whether more than its text shows a match to be the right one.
pub type Confirm<'a> = &'a dyn Fn(&FileText, &Range<usize>) -> bool;

/// How one end of a match stands to the text beside it.
struct Edge {
    context_bytes: usize,
    has_context: bool,
    /// The edit has no more text on this side.
    is_end_of_edit: bool,
    is_at_word_break: bool,
    is_at_line_break: bool,
    may_be_in_line: bool,
}

impl Edge {
    fn is_plausible(&self, is_distinctive: bool, is_confirmed: bool) -> bool {
        self.is_at_line_break
            || self.has_context
            || (self.may_be_in_line && (is_confirmed || (self.is_at_word_break && is_distinctive)))
    }
}

impl FileText {
    pub fn new(side: &Side<'_>) -> Self {
        let mut origins = Vec::with_capacity(side.bare.bytes.len());
        for line in 0..side.lines.len() {
            let span = side.bare.span(line..line + 1);
            origins.extend(span.clone().map(|offset| Origin {
                line: line as u32,
                starts_line: offset == span.start,
                state: ByteState::Untouched,
            }));
        }
        let bytes = side.bare.bytes.clone();
        Self { bytes, origins }
    }

    /// The lines that a match lies on.
    pub fn lines(&self, range: &Range<usize>) -> Range<usize> {
        self.origins[range.start].line()..self.origins[range.end - 1].line() + 1
    }

    /// Like [`Self::lines`], without those that undone edits have put in between.
    pub fn lines_with_tokens(&self, range: &Range<usize>) -> Vec<usize> {
        let mut lines: Vec<_> = self.origins[range.clone()]
            .iter()
            .map(|origin| origin.line())
            .collect();
        lines.dedup();
        lines
    }

    pub fn starts_line(&self, offset: usize) -> bool {
        self.origins
            .get(offset)
            .is_none_or(|origin| origin.starts_line)
    }

    /// Whether the text has the passage so often that no match would say anything.
    pub fn is_common(&self, passage: &Passage<'_>) -> bool {
        memmem::find_iter(&self.bytes, passage.bare())
            .nth(MAX_REPEATS)
            .is_some()
    }

    /// Every place where the passage may have come to stand.
    pub fn matches(&self, passage: &Passage<'_>, confirm: Confirm<'_>) -> Vec<(Fit, Range<usize>)> {
        let needle = passage.bare();
        let mut matches = Vec::new();
        for start in memmem::find_iter(&self.bytes, needle) {
            let range = start..start + needle.len();
            if let Some(fit) = self.fit(passage, &range, confirm(self, &range)) {
                matches.push((fit, range));
            }
        }
        matches
    }

    /// `None` if the text may well be there by chance.
    fn fit(&self, passage: &Passage<'_>, range: &Range<usize>, is_confirmed: bool) -> Option<Fit> {
        let left = self.left_edge(passage, range.start);
        let right = self.right_edge(passage, range.end);
        let is_distinctive = bare::is_distinctive(passage.bare());
        let has_some_context = !passage.has_context() || left.has_context || right.has_context;
        let has_evidence = is_confirmed || is_distinctive || has_some_context;
        let is_plausible = left.is_plausible(is_distinctive, is_confirmed)
            && right.is_plausible(is_distinctive, is_confirmed);
        (has_evidence && is_plausible).then_some(Fit {
            is_confirmed,
            context_bytes: left.context_bytes + right.context_bytes,
            is_whole_lines: !is_confirmed && left.is_at_line_break && right.is_at_line_break,
            has_some_context,
            has_all_context: [left, right]
                .iter()
                .all(|edge| edge.has_context || edge.is_end_of_edit),
        })
    }

    fn left_edge(&self, passage: &Passage<'_>, start: usize) -> Edge {
        let context = &passage.text.bytes[..passage.span().start];
        let context_bytes = count_equal(context.iter().rev(), self.bytes[..start].iter().rev());
        Edge {
            context_bytes,
            has_context: is_enough(context_bytes, context.len()),
            is_end_of_edit: context.is_empty(),
            is_at_word_break: start == 0 || self.bytes[start - 1] == b' ',
            is_at_line_break: self.starts_line(start),
            may_be_in_line: passage.may_begin_in_line(),
        }
    }

    fn right_edge(&self, passage: &Passage<'_>, end: usize) -> Edge {
        // The edit's last word may be cut short, so the space after it doesn't count.
        let context = passage.text.bytes[passage.span().end..].trim_ascii_end();
        let context_bytes = count_equal(context.iter(), self.bytes[end..].iter());
        let is_at_word_break = self.bytes.get(end).is_none_or(|byte| *byte == b' ');
        Edge {
            context_bytes,
            has_context: is_enough(context_bytes, context.len()),
            is_end_of_edit: context.is_empty(),
            is_at_word_break,
            is_at_line_break: is_at_word_break && self.starts_line(end + 1),
            may_be_in_line: passage.may_end_in_line(),
        }
    }

    /// A match with the nearest token on each side, as far as those are on its own lines.
    pub fn widen(&self, range: &Range<usize>) -> Range<usize> {
        let is_space = |byte: &u8| *byte == b' ';
        let mut wide = range.clone();
        if !self.starts_line(range.start) {
            let before = self.bytes[..range.start].trim_ascii_end();
            wide.start = before
                .iter()
                .rposition(is_space)
                .map_or(0, |space| space + 1);
        }
        if !self.starts_line(range.end + 1) {
            let after = &self.bytes[range.end + 1..];
            wide.end += 1 + after.iter().position(is_space).unwrap_or(after.len());
        }
        wide
    }
}

fn count_equal<'a>(a: impl Iterator<Item = &'a u8>, b: impl Iterator<Item = &'a u8>) -> usize {
    a.zip(b)
        .take(MAX_CONTEXT)
        .take_while(|(a, b)| a == b)
        .count()
}

fn is_enough(equal_bytes: usize, context_length: usize) -> bool {
    context_length > 0 && equal_bytes >= context_length.min(ENOUGH_CONTEXT)
}
