//! Finds the hunks of an edit in the text after a change, and what they took out in the text
//! before it. A passage that is not found whole is looked for in halves, down to single lines.

use std::cell::LazyCell;
use std::ops::Range;

use foldhash::HashSet;
use memchr::memmem;

use super::bare::{self, BareText};
use super::lines::{OwnedLines, Side};
use super::parsed::ParsedEdit;
use super::search::{Confirm, FileText, Fit, Gaps, Passage};
use crate::base::diff::Block;

/// Most keywords, such as `break` and `return`, are shorter than this.
const MIN_NAME_LENGTH: usize = 7;
/// So much of an edit's text is not in a change by chance, however little of the edit that is.
const AMPLE_BYTES: usize = 200;

/// A part of a passage, on changed lines.
pub struct Match<'e> {
    pub range: Range<usize>,
    pub part: Passage<'e>,
    pub fit: Fit,
}

#[derive(Default)]
pub struct Located<'e> {
    /// In the order of the file.
    pub found: Vec<Match<'e>>,
    /// The bare lines that are nowhere in the file.
    pub missing: Vec<&'e [u8]>,
    /// Whether a distinctive part is on both sides of the change.
    has_unchanged_part: bool,
}

/// The two texts of a change, at one point of the replay.
pub struct Locator<'r, 'e> {
    pub lines: &'r OwnedLines<'r>,
    pub old: &'r FileText,
    pub new: &'r FileText,
    pub edits: &'e [ParsedEdit<'e>],
    /// The bare text that later edits have deleted.
    pub taken_out: &'r [u8],
}

impl<'e> Locator<'_, 'e> {
    /// Whether enough of an edit is in the change. An edit that was committed long ago often has a
    /// few lines in common with it.
    pub fn has_enough_of(&self, edit: &'e ParsedEdit<'e>) -> bool {
        let mut all_bytes = 0;
        let mut found_bytes = 0;
        let mut new_bytes = 0;
        let mut is_partly_committed = false;
        for hunk in edit.hunks.iter().filter(|hunk| !edit.is_only_layout(hunk)) {
            let (passage, located) = self.find_either(edit, hunk);
            for Match { part, fit, .. } in &located.found {
                let is_whole = part.lines == passage.lines;
                if is_whole && fit.has_all_context {
                    return true;
                }
                if is_whole || fit.has_some_context {
                    found_bytes += part.bare().len();
                }
                if self.has_new_name(part.bare()) {
                    new_bytes += part.bare().len();
                }
            }
            let taken_out = located
                .missing
                .iter()
                .filter(|line| self.was_taken_out(line));
            let taken_bytes: usize = taken_out.map(|line| line.len() + 1).sum();
            all_bytes += passage.bare().len().saturating_sub(taken_bytes);
            is_partly_committed |= located.has_unchanged_part;
        }
        let is_surely_new = !is_partly_committed && 8 * new_bytes >= all_bytes;
        // Committed text that somebody has moved or copied brings no new name.
        let is_ample = found_bytes >= AMPLE_BYTES && (new_bytes > 0 || !is_partly_committed);
        2 * found_bytes >= all_bytes || is_ample || is_surely_new
    }

    /// Finds what a hunk has put in, or else what it has taken out.
    fn find_either(&self, edit: &'e ParsedEdit<'e>, hunk: &Block) -> (Passage<'e>, Located<'e>) {
        let new = edit.new.passage(&hunk.added);
        if !new.bare().is_empty() {
            return (new, self.find_added(edit, hunk));
        }
        let old = edit.old.passage(&hunk.removed);
        // An overwrite seems to delete whatever was committed after it.
        let located = if edit.is_old_guessed {
            Located::default()
        } else {
            self.find_deleted(&old)
        };
        (old, located)
    }

    pub fn was_taken_out(&self, bare: &[u8]) -> bool {
        memmem::find(self.taken_out, bare).is_some()
    }

    /// Finds the text that a hunk has put in.
    pub fn find_added(&self, edit: &'e ParsedEdit<'e>, hunk: &Block) -> Located<'e> {
        let old = edit.old.passage(&hunk.removed);
        let new = edit.new.passage(&hunk.added);
        let confirm = |text: &FileText, range: &Range<usize>| {
            let is_whole = range.len() == new.bare().len();
            self.is_line_with_new_name(text, range)
                || (is_whole && self.was_there_before(text, range, &old))
        };
        locate(&new, self.after(), Some(self.before()), &confirm)
    }

    /// Finds the text of a hunk that has put nothing in.
    pub fn find_deleted(&self, old: &Passage<'e>) -> Located<'e> {
        let confirm = |text: &FileText, range: &Range<usize>| {
            std::ptr::eq(text, self.old) && self.find_rest_of_line(range).is_some()
        };
        locate(old, self.before(), Some(self.after()), &confirm)
    }

    /// Finds the text that a hunk has replaced by the lines `added`.
    pub fn find_replaced(&self, old: &Passage<'e>, added: &[usize]) -> Vec<Match<'e>> {
        let blocks: HashSet<_> = added
            .iter()
            .filter_map(|line| self.lines.new.block_of(*line))
            .collect();
        let is_beside = |text: &FileText, range: &Range<usize>| {
            text.lines(range).any(|line| {
                self.lines
                    .old
                    .block_of(line)
                    .is_some_and(|block| blocks.contains(&block))
            })
        };
        let mut found = locate(old, self.before(), None, &is_beside).found;
        // Far from the added lines, a common line may well be another owner's.
        found.retain(|found| {
            is_beside(self.old, &found.range) || bare::is_distinctive(found.part.bare())
        });
        found
    }

    /// The added line that is left when a match is cut out of the old lines that it lies on.
    pub fn find_rest_of_line(&self, range: &Range<usize>) -> Option<usize> {
        let OwnedLines { old, new, blocks } = self.lines;
        let spanned = self.old.lines(range);
        let block = &blocks[old.block_of(spanned.start)?];
        let whole = old.bare.span(spanned);
        let before = old.bare.bytes[whole.start..range.start].trim_ascii();
        let after = old.bare.bytes[range.end..whole.end].trim_ascii();
        let rest = [before, after].join(&b' ');
        let rest = rest.trim_ascii();
        if rest.is_empty() {
            return None;
        }
        block
            .added
            .clone()
            .find(|line| new.bare.line(*line) == rest)
    }

    fn before(&self) -> Haystack<'_> {
        Haystack {
            text: self.old,
            side: &self.lines.old,
        }
    }

    fn after(&self) -> Haystack<'_> {
        Haystack {
            text: self.new,
            side: &self.lines.new,
        }
    }

    /// Whether a match is a whole line with a name that the file did not have. Such a line is not
    /// there by chance, however short it is.
    fn is_line_with_new_name(&self, text: &FileText, range: &Range<usize>) -> bool {
        let line = &text.bytes[range.clone()];
        let is_whole_line = text.starts_line(range.start) && text.starts_line(range.end + 1);
        is_whole_line && !bare::is_distinctive(line) && self.has_new_name(line)
    }

    fn has_new_name(&self, bare: &[u8]) -> bool {
        let before = &self.lines.old.bare.bytes;
        bare::words(bare)
            .any(|word| word.len() >= MIN_NAME_LENGTH && memmem::find(before, word).is_none())
    }

    /// Whether undoing a match gives text that the file is known to have had. That confirms an edit
    /// of a few words inside a line.
    fn was_there_before(&self, text: &FileText, range: &Range<usize>, old: &Passage<'_>) -> bool {
        let wide = text.widen(range);
        if old.bare().is_empty() || wide == *range {
            return false;
        }
        let is_known = |words: &[u8]| {
            let undone = [
                &text.bytes[wide.start..range.start],
                words,
                &text.bytes[range.end..wide.end],
            ]
            .concat();
            let finder = memmem::Finder::new(&undone);
            let has_it = |text: &BareText| finder.find(&text.bytes).is_some();
            has_it(&self.lines.old.bare) || self.edits.iter().any(|edit| has_it(&edit.new.bare))
        };
        // The old words may themselves be all that an earlier edit put there.
        let mut earlier = self
            .edits
            .iter()
            .filter(|edit| edit.new.bare.bytes == old.text.bytes);
        is_known(old.bare()) || earlier.any(|edit| is_known(edit.old.bare.bytes.trim_ascii_end()))
    }
}

/// One side of the change, to search in.
#[derive(Clone, Copy)]
struct Haystack<'h> {
    text: &'h FileText,
    side: &'h Side<'h>,
}

impl Haystack<'_> {
    fn is_changed(&self, range: &Range<usize>) -> bool {
        self.text
            .lines(range)
            .any(|line| self.side.is_changed(line))
    }

    /// Whether this side has the passage at least as surely as a match with this `fit`. A passage
    /// without context may be a new copy of an unchanged line, so then only changed lines count.
    fn has_as_well(&self, passage: &Passage<'_>, fit: Fit, confirm: Confirm<'_>) -> bool {
        let matches = self.text.matches(passage, confirm);
        matches
            .iter()
            .any(|(own, range)| *own >= fit && (passage.has_context() || self.is_changed(range)))
    }
}

/// Looks for a passage on one side of the change. It doesn't count where the `other` side has it
/// just as well, since then only its layout or its surroundings have changed.
fn locate<'e>(
    passage: &Passage<'e>,
    side: Haystack<'_>,
    other: Option<Haystack<'_>>,
    confirm: Confirm<'_>,
) -> Located<'e> {
    let mut located = Located::default();
    let gaps = LazyCell::new(|| Gaps::find(passage, side.text));
    let mut parts = vec![passage.clone()];
    while let Some(part) = parts.pop() {
        if part.bare().is_empty() {
            continue;
        }
        let mut matches = Vec::new();
        if part.lines == passage.lines || !(gaps.rule_out(&part) || side.text.is_common(&part)) {
            matches = side.text.matches(&part, confirm);
        }
        let Some(best) = matches.iter().map(|(fit, _)| *fit).max() else {
            match part.halves() {
                Some(halves) => parts.extend(halves),
                None => located.missing.push(part.bare()),
            }
            continue;
        };
        matches.retain(|(fit, range)| *fit == best && side.is_changed(range));
        if matches.is_empty() || other.is_some_and(|other| other.has_as_well(&part, best, confirm))
        {
            located.has_unchanged_part |= bare::is_distinctive(part.bare());
            continue;
        }
        for (fit, range) in matches {
            located.found.push(Match {
                range,
                part: part.clone(),
                fit,
            });
        }
    }
    // A line that the passage has twice may match one place twice.
    located.found.sort_by_key(|found| found.range.start);
    located
        .found
        .dedup_by(|later, earlier| later.range.start <= earlier.range.end);
    located
}
