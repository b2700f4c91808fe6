//! A logged edit, taken apart into the lines that it changed.

use std::cell::LazyCell;
use std::ops::Range;
use std::rc::Rc;

use memchr::memmem;

use super::bare::BareText;
use super::evidence::{Write, WriteKind};
use super::lines::Claim;
use super::search::Passage;
use crate::base::diff::{self, Block};
use crate::input::edit::TextChange;

/// Each edit that replaces all occurrences takes a copy of the file, so only the newest do.
const MAX_REPLACE_ALL: usize = 16;
/// A longer text is found by itself wherever it stands.
const MAX_SHORT_BYTES: usize = 100;

/// Finds the hunks between old and new lines.
type Compare = fn(&[&[u8]], &[&[u8]]) -> Vec<Block>;

/// The old or the new text of an edit.
pub struct EditText<'a> {
    pub lines: Vec<&'a [u8]>,
    pub bare: BareText,
}

impl<'a> EditText<'a> {
    fn new(lines: Vec<&'a [u8]>) -> Self {
        let bare = BareText::new(&lines);
        Self { lines, bare }
    }

    fn parse(text: &'a str) -> Self {
        Self::new(diff::split_lines(text.as_bytes()))
    }

    pub fn passage(&self, lines: &Range<usize>) -> Passage<'_> {
        Passage {
            text: &self.bare,
            lines: lines.clone(),
            has_open_end: self.lines.last().is_some_and(|line| !line.ends_with(b"\n")),
        }
    }
}

pub struct ParsedEdit<'a> {
    pub claim: Claim,
    pub old: Rc<EditText<'a>>,
    pub new: EditText<'a>,
    pub hunks: Vec<Block>,
    /// The edit overwrote the file, and the log lacks what that held. The text before the whole
    /// change stands in for it.
    pub is_old_guessed: bool,
    pub is_after_base: bool,
}

impl ParsedEdit<'_> {
    pub fn is_only_layout(&self, hunk: &Block) -> bool {
        self.old.passage(&hunk.removed).bare() == self.new.passage(&hunk.added).bare()
    }
}

/// For each write that replaces a few words which the old text has several times, that text with
/// all of them replaced. Such words are too short and too many to be found one by one.
pub fn replace_all(writes: &[Write<'_>], before: &[u8]) -> Vec<Option<String>> {
    let before = str::from_utf8(before).unwrap_or_default();
    let mut count = 0;
    let replaced = |write: &Write<'_>| {
        let WriteKind::Edit(TextChange::Replace { old, new }) = write.kind else {
            return None;
        };
        if count == MAX_REPLACE_ALL || old.trim().is_empty() || !is_short(old) || !is_short(new) {
            return None;
        }
        before.matches(old.as_str()).nth(1)?;
        count += 1;
        Some(before.replace(old.as_str(), new))
    };
    writes.iter().map(replaced).collect()
}

/// Whether a text is a small part of a line. A patch's hunk has whole lines, and changes one place.
fn is_short(text: &str) -> bool {
    text.len() <= MAX_SHORT_BYTES && !text.contains('\n')
}

/// The edits among `writes`, in the same order. `replaced` is from [`replace_all`].
pub fn parse_all<'a>(
    writes: &[Write<'a>],
    replaced: &'a [Option<String>],
    before: &'a [u8],
) -> Vec<ParsedEdit<'a>> {
    let mut edits = Vec::new();
    let text_before = LazyCell::new(|| Rc::new(EditText::new(diff::split_lines(before))));
    for (write, replaced) in writes.iter().zip(replaced) {
        if let Some(new) = replaced {
            edits.push(parse(write, Rc::clone(&text_before), new, compare));
        }
        match write.kind {
            WriteKind::Edit(TextChange::Replace { old, new }) => {
                let compare = if stops_before_break(old, before) {
                    compare_without_breaks
                } else {
                    compare
                };
                edits.push(parse(write, Rc::new(EditText::parse(old)), new, compare));
            }
            WriteKind::Edit(TextChange::Overwrite(new)) if write.has_created_file => {
                edits.push(parse(write, Rc::new(EditText::parse("")), new, compare));
            }
            WriteKind::Edit(TextChange::Overwrite(new)) => {
                edits.push(ParsedEdit {
                    is_old_guessed: true,
                    ..parse(write, Rc::clone(&text_before), new, compare)
                });
            }
            _ => {}
        }
    }
    edits
}

fn parse<'a>(
    write: &Write<'_>,
    old: Rc<EditText<'a>>,
    new: &'a str,
    compare: Compare,
) -> ParsedEdit<'a> {
    let new = EditText::parse(new);
    ParsedEdit {
        claim: write.claim,
        hunks: compare(&old.lines, &new.lines),
        old,
        new,
        is_old_guessed: false,
        is_after_base: write.is_after_base,
    }
}

/// Whether an edit's old text leaves out the break of its last line. To insert after `x`, agents
/// replace `x` with `x\ny`, and that doesn't change the line `x`.
fn stops_before_break(old: &str, file: &[u8]) -> bool {
    if old.is_empty() || old.ends_with('\n') {
        return false;
    }
    match memmem::find(file, old.as_bytes()) {
        Some(start) => matches!(file.get(start + old.len()), Some(b'\r' | b'\n')),
        // The text is itself uncommitted. Few edits break a line just where their old text ends.
        None => true,
    }
}

/// Agents log LF even where the file keeps its CRLF, so lines that differ only so are unchanged.
fn compare(old: &[&[u8]], new: &[&[u8]]) -> Vec<Block> {
    let has_returns = |lines: &[&[u8]]| lines.first().is_some_and(|line| line.ends_with(b"\r\n"));
    if has_returns(old) == has_returns(new) {
        find_hunks(old, new)
    } else {
        compare_without_breaks(old, new)
    }
}

fn compare_without_breaks(old: &[&[u8]], new: &[&[u8]]) -> Vec<Block> {
    let [old, new]: [Vec<_>; 2] =
        [old, new].map(|lines| lines.iter().copied().map(without_break).collect());
    find_hunks(&old, &new)
}

fn find_hunks(old: &[&[u8]], new: &[&[u8]]) -> Vec<Block> {
    let mut hunks = diff::compare(old, new);
    slide_to_paragraphs(&mut hunks, old, new);
    hunks
}

/// A test that is inserted above another could as well begin after its own `#[test]`, and end with
/// the other's. Moves each such hunk up to a blank line, where it reads the same.
fn slide_to_paragraphs(hunks: &mut [Block], old: &[&[u8]], new: &[&[u8]]) {
    let mut free_from = 0;
    for Block { removed, added } in hunks {
        let (lines, range) = if Range::is_empty(removed) {
            (new, added.clone())
        } else {
            (old, removed.clone())
        };
        let is_one_sided = Range::is_empty(removed) || Range::is_empty(added);
        let can_slide = |by: &usize| *by == 0 || lines[range.start - by] == lines[range.end - by];
        let starts_paragraph =
            |by: &usize| range.start > *by && lines[range.start - by - 1].trim_ascii().is_empty();
        if is_one_sided
            && let Some(by) = (0..=removed.start - free_from)
                .take_while(can_slide)
                .find(starts_paragraph)
        {
            *removed = removed.start - by..removed.end - by;
            *added = added.start - by..added.end - by;
        }
        free_from = removed.end;
    }
}

pub fn without_break(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}
