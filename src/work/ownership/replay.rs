//! Gives lines to the edits that wrote them, by playing those backwards on the file's bare text.
//!
//! Each edit's new text is looked for in the file. If it is there, its lines are the edit's, and
//! the edit is undone for the sake of older ones.
//!
//! Of two sessions that wrote the same text, the later one gets the lines. But whoever overwrites a
//! file mostly keeps what others wrote there. So if the log lacks what the file held, the overwrite
//! is not undone, and its claims give way to those of older edits.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashSet;
use memchr::memmem;

use super::bare;
use super::leftovers::{Leftovers, Replacement};
use super::lines::{OwnedLines, Side};
use super::locate::{Locator, Match};
use super::parsed::ParsedEdit;
use super::search::{ByteState, Passage};
use super::undo::{self, NewToken};
use crate::base::diff::Block;

/// Claims the lines in which the `edits`, newest first, have changed words or signs.
pub fn claim_lines<'e>(lines: &mut OwnedLines<'_>, edits: &'e [ParsedEdit<'e>]) -> Leftovers<'e> {
    let mut replay = Replay {
        left: Leftovers::new(lines),
        lines,
        edits,
        taken_out: Vec::new(),
    };
    for edit in edits {
        if edit.is_after_base || replay.locator().has_enough_of(edit) {
            replay.take(edit);
        }
        replay.note_deletions(edit);
    }
    replay.left
}

struct Replay<'r, 'l, 'e> {
    lines: &'r mut OwnedLines<'l>,
    edits: &'e [ParsedEdit<'e>],
    /// The bare text that the edits so far have deleted, and that can't be put back in its place.
    taken_out: Vec<u8>,
    left: Leftovers<'e>,
}

impl<'e> Replay<'_, '_, 'e> {
    fn locator(&self) -> Locator<'_, 'e> {
        Locator {
            lines: self.lines,
            old: &self.left.old,
            new: &self.left.new,
            edits: self.edits,
            taken_out: &self.taken_out,
        }
    }

    fn take(&mut self, edit: &'e ParsedEdit<'e>) {
        let mut is_in_file = false;
        for hunk in edit
            .hunks
            .iter()
            .rev()
            .filter(|hunk| !edit.is_only_layout(hunk))
        {
            if edit.new.passage(&hunk.added).bare().is_empty() {
                is_in_file |= self.take_deletion(edit, hunk);
            } else {
                is_in_file |= self.take_addition(edit, hunk);
            }
        }
        if is_in_file {
            self.left.live_edits.push(edit);
        }
    }

    fn note_deletions(&mut self, edit: &ParsedEdit<'_>) {
        for hunk in &edit.hunks {
            if !edit.is_old_guessed && edit.new.passage(&hunk.added).bare().is_empty() {
                self.taken_out
                    .extend_from_slice(edit.old.passage(&hunk.removed).bare());
                self.taken_out.push(b' ');
            }
        }
    }

    /// Takes a hunk that has put text in, and says whether any of that is part of the change.
    fn take_addition(&mut self, edit: &'e ParsedEdit<'e>, hunk: &Block) -> bool {
        let old = edit.old.passage(&hunk.removed);
        let located = self.locator().find_added(edit, hunk);
        let mut added = Vec::new();
        let mut touched = Vec::new();
        for found in located.found.into_iter().rev() {
            touched.extend(self.left.new.lines_with_tokens(&found.range));
            if edit.is_old_guessed {
                added.extend(self.take_overwritten(found, edit));
            } else {
                let undone = (found.part.lines == hunk.added).then_some(&old);
                added.extend(self.take_added(found, undone, edit));
            }
        }
        if added.is_empty() {
            // What the hunk took out is still gone if a later edit has deleted what it put in.
            let is_deleted = self
                .locator()
                .was_taken_out(edit.new.passage(&hunk.added).bare());
            if !is_deleted || edit.is_old_guessed {
                return false;
            }
            if edit.is_after_base {
                self.tie_moved(edit, hunk);
            }
            return self.take_deletion(edit, hunk);
        }
        let mut removed = Vec::new();
        for found in self.locator().find_replaced(&old, &added) {
            removed.extend(self.take_removed(&found, edit));
        }
        self.left.replacements.push(Replacement {
            claim: edit.claim,
            removed,
            added,
            touched,
            is_overwrite: edit.is_old_guessed,
            missing: located.missing,
        });
        true
    }

    /// Ties a hunk's uncommitted lines to the later edit that has deleted them and put them elsewhere.
    fn tie_moved(&mut self, edit: &ParsedEdit<'_>, hunk: &Block) {
        let OwnedLines { old, new, .. } = &mut *self.lines;
        let mut own: HashSet<_> = hunk
            .added
            .clone()
            .map(|line| edit.new.bare.line(line))
            .collect();
        own.retain(|line| {
            bare::is_distinctive(line) && memmem::find(&old.bare.bytes, line).is_none()
        });
        for line in 0..new.lines.len() {
            if new.claims[line].is_some() && own.contains(new.bare.line(line)) {
                new.ties.push((line, Some(edit.claim)));
            }
        }
    }

    /// Takes what a hunk has taken out, and says whether any of that is part of the change.
    fn take_deletion(&mut self, edit: &'e ParsedEdit<'e>, hunk: &Block) -> bool {
        let old = edit.old.passage(&hunk.removed);
        let mut located = self.locator().find_deleted(&old);
        // A deletion that was committed would fit any other copy of its lines.
        located
            .found
            .retain(|found| edit.is_after_base || found.fit.has_some_context);
        for found in &located.found {
            if let Some(line) = self.locator().find_rest_of_line(&found.range) {
                self.lines.new.claim(line, edit.claim);
            }
            let removed = self.take_removed(found, edit);
            self.left.deleted.extend(removed);
        }
        !located.found.is_empty()
    }

    /// Claims the lines of one match, and puts `old` in its place. Returns the added lines in which
    /// the edit has changed tokens.
    fn take_added(
        &mut self,
        found: Match<'_>,
        old: Option<&Passage<'_>>,
        edit: &ParsedEdit<'_>,
    ) -> Vec<usize> {
        let new = &mut self.lines.new;
        let spanned = with_empty_edges(self.left.new.lines(&found.range), &found.part, new);
        // A later edit may just have moved text that this one wrote, and that was committed.
        let may_be_committed = !edit.is_after_base
            && memmem::find(&self.lines.old.bare.bytes, found.part.bare()).is_some();
        let mut tokens_by_line: BTreeMap<usize, Vec<NewToken>> = BTreeMap::new();
        for token in undo::undo(&mut self.left.new, found.range, old) {
            if new.is_changed(token.origin.line()) {
                tokens_by_line
                    .entry(token.origin.line())
                    .or_default()
                    .push(token);
            }
        }
        for (line, tokens) in &tokens_by_line {
            if !new.take(*line, edit.claim, false) && is_mostly_left(tokens) && !may_be_committed {
                new.ties.push((*line, Some(edit.claim)));
            }
        }
        if !tokens_by_line.is_empty() {
            self.left.mispaired[1].extend(mispaired(new, spanned.clone()));
            self.left.spanned.push((spanned, edit.claim));
        }
        tokens_by_line.into_keys().collect()
    }

    /// Claims the lines of one match of an overwrite for now, and returns those that are added.
    fn take_overwritten(&mut self, found: Match<'_>, edit: &ParsedEdit<'_>) -> Vec<usize> {
        let new = &mut self.lines.new;
        let spanned = with_empty_edges(self.left.new.lines(&found.range), &found.part, new);
        for origin in &mut self.left.new.origins[found.range] {
            origin.state = ByteState::Overwritten;
        }
        let added: Vec<_> = spanned.filter(|line| new.is_changed(*line)).collect();
        for &line in &added {
            new.take(line, edit.claim, true);
        }
        added
    }

    /// Claims the removed lines of one match, and returns them.
    fn take_removed(&mut self, found: &Match<'_>, edit: &ParsedEdit<'_>) -> Vec<usize> {
        let old = &mut self.lines.old;
        let spanned = with_empty_edges(self.left.old.lines(&found.range), &found.part, old);
        if !edit.is_old_guessed {
            self.left.mispaired[0].extend(mispaired(old, spanned.clone()));
        }
        let origins = &mut self.left.old.origins;
        let mut removed = Vec::new();
        for line in spanned {
            // If two edits have each changed a part of the line, the older one took it away.
            let span = old.bare.span(line..line + 1);
            let part = span.start.max(found.range.start)..span.end.min(found.range.end);
            let is_other_part = !part.is_empty()
                && origins[part]
                    .iter()
                    .all(|origin| origin.state == ByteState::Untouched);
            if is_other_part && let Some(later) = old.claims[line].take() {
                old.ties.push((line, Some(later)));
            }
            if old.take(line, edit.claim, edit.is_old_guessed) {
                removed.push(line);
            }
        }
        for origin in &mut origins[found.range.clone()] {
            origin.state = ByteState::Covered;
        }
        removed
    }
}

/// The lines of an edit that the diff has left unchanged only since the file had such lines. A
/// distinctive one may rather be a part of the edit that has been committed.
fn mispaired(side: &Side<'_>, lines: Range<usize>) -> Vec<usize> {
    let unchanged: Vec<_> = lines.filter(|line| !side.is_changed(*line)).collect();
    let is_distinctive = |line: &usize| bare::is_distinctive(side.bare.line(*line));
    if unchanged.iter().any(is_distinctive) {
        return Vec::new();
    }
    unchanged
}

/// Whether later edits have left at least half of what an edit put on a line.
fn is_mostly_left(tokens: &[NewToken]) -> bool {
    let all: usize = tokens.iter().map(|token| token.length).sum();
    let left = tokens
        .iter()
        .filter(|token| token.origin.state != ByteState::Restored);
    2 * left.map(|token| token.length).sum::<usize>() >= all
}

/// Extends the lines of a match by the lines without tokens that its passage begins and ends with.
fn with_empty_edges(
    mut lines: Range<usize>,
    passage: &Passage<'_>,
    side: &Side<'_>,
) -> Range<usize> {
    let is_empty = |line: &usize| passage.text.line(*line).is_empty();
    let is_empty_in_file = |line: &usize| side.bare.line(*line).is_empty();
    let leading = passage.lines.clone().take_while(is_empty).count();
    let trailing = passage.lines.clone().rev().take_while(is_empty).count();
    lines.start -= (0..lines.start)
        .rev()
        .take(leading)
        .take_while(is_empty_in_file)
        .count();
    lines.end += (lines.end..side.lines.len())
        .take(trailing)
        .take_while(is_empty_in_file)
        .count();
    lines
}
