//! Settles what the replay has left open: common lines, lines that a formatter has broken or
//! joined, and lines that hold the work of two owners.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::bare;
use super::lines::{Claim, OwnedLines, Side};
use super::parsed::ParsedEdit;
use super::search::{ByteState, FileText};
use crate::base::diff::Block;

/// A hunk of an edit, by the lines of the change in which it was found.
pub struct Replacement<'e> {
    pub claim: Claim,
    pub removed: Vec<usize>,
    /// The new lines in which it changed tokens.
    pub added: Vec<usize>,
    /// The new lines that have any of its tokens.
    pub touched: Vec<usize>,
    /// The hunk is only a guess at what an overwrite has changed.
    pub is_overwrite: bool,
    /// The bare lines that it put in, and that were not found.
    pub missing: Vec<&'e [u8]>,
}

/// What the replay has found, beside the lines that it has claimed.
pub struct Leftovers<'e> {
    /// The text before the change, in which what the edits took out is covered.
    pub old: FileText,
    /// The text after the change, with the edits undone.
    pub new: FileText,
    /// The edits that are part of the change.
    pub live_edits: Vec<&'e ParsedEdit<'e>>,
    pub replacements: Vec<Replacement<'e>>,
    /// The removed lines that an edit took out without putting anything in.
    pub deleted: HashSet<usize>,
    /// The new lines that an edit's text spans, though it may have changed only their layout.
    pub spanned: Vec<(Range<usize>, Claim)>,
    /// The old and the new lines that edits have changed, but that the diff has paired with others.
    pub mispaired: [HashSet<usize>; 2],
}

type Words<'t> = HashSet<&'t [u8]>;

impl<'e> Leftovers<'e> {
    pub fn new(lines: &OwnedLines<'_>) -> Self {
        Self {
            old: FileText::new(&lines.old),
            new: FileText::new(&lines.new),
            live_edits: Vec::new(),
            replacements: Vec::new(),
            deleted: HashSet::default(),
            spanned: Vec::new(),
            mispaired: Default::default(),
        }
    }

    pub fn settle(&self, lines: &mut OwnedLines<'_>) {
        for (spanned, claim) in &self.spanned {
            for line in spanned.clone() {
                lines.new.claim(line, *claim);
            }
        }
        self.claim_common_lines(lines);
        let untouched_old = words_by_line(&self.old, &lines.old, ByteState::Untouched);
        let untouched_new = words_by_line(&self.new, &lines.new, ByteState::Untouched);
        for Block { removed, added } in lines.regions() {
            claim_reflowed(&mut lines.new, &added, &lines.old, &removed, &untouched_old);
            claim_reflowed(&mut lines.old, &removed, &lines.new, &added, &untouched_new);
        }
        for Block { removed, added } in lines.blocks.clone() {
            self.release_rewritten(lines, &removed, &added);
        }
        release_shared_with_nobody(lines, &untouched_new);
        self.tie_to_unlogged_text(lines);
        for replacement in &self.replacements {
            tie_altered_lines(&mut lines.new, replacement);
        }
    }

    /// Where somebody has gone on to change or to indent a session's line, neither change can be
    /// had without the other. This needs the final owners.
    pub fn tie_replacements(&self, lines: &mut OwnedLines<'_>) {
        let mut later_editors: HashMap<usize, Vec<Claim>> = HashMap::default();
        for replacement in &self.replacements {
            let claim = replacement.claim;
            let mut shared = Vec::new();
            for &line in &replacement.touched {
                let editors = later_editors.entry(line).or_default();
                if lines.new.session_of(line) == Some(claim.session) {
                    lines
                        .new
                        .ties
                        .extend(editors.iter().map(|editor| (line, Some(*editor))));
                }
                let mut others: Vec<_> = editors.iter().copied().map(Some).collect();
                if lines.new.claims[line].is_none_or(|owner| owner.written_at > claim.written_at) {
                    others.push(lines.new.claims[line]);
                }
                others.retain(|other| other.is_none_or(|other| other.session != claim.session));
                shared.extend(others.into_iter().map(|other| (line, other)));
                if !replacement.is_overwrite
                    && editors.iter().all(|editor| editor.session != claim.session)
                {
                    editors.push(claim);
                }
            }
            shared.retain(|(line, _)| lines.new.is_changed(*line));
            if !shared.is_empty() {
                tie_replaced(lines, replacement, &shared);
            }
        }
    }

    /// A line that is too common to be found by itself goes with a neighbour whose edits changed
    /// such a line.
    fn claim_common_lines(&self, lines: &mut OwnedLines<'_>) {
        let mut removed = HashSet::default();
        let mut added = HashSet::default();
        for edit in &self.live_edits {
            let session = edit.claim.session;
            for hunk in &edit.hunks {
                removed.extend(
                    hunk.removed
                        .clone()
                        .map(|line| (session, edit.old.bare.line(line))),
                );
                added.extend(
                    hunk.added
                        .clone()
                        .map(|line| (session, edit.new.bare.line(line))),
                );
            }
        }
        // A removed line's neighbour may also be the line that stands in its place.
        for block in &lines.blocks {
            for (old, new) in block.removed.clone().zip(block.added.clone()) {
                if let Some(claim) = lines.new.claims[new]
                    && removed.contains(&(claim.session, lines.old.bare.line(old)))
                {
                    lines.old.claim(old, claim);
                }
            }
        }
        for (side, logged) in lines.sides_mut().into_iter().zip([removed, added]) {
            side.spread(|side, line, claim| {
                let text = side.bare.line(line);
                bare::has_words(text) && logged.contains(&(claim.session, text))
            });
        }
    }

    /// A session's deletion may have been undone since. If nobody's lines stand in its place and
    /// resemble it, the line was more likely changed by nobody.
    fn release_rewritten(
        &self,
        lines: &mut OwnedLines<'_>,
        removed: &Range<usize>,
        added: &Range<usize>,
    ) {
        let put_in = lines
            .new
            .words_in(lines.new.unowned_lines(added.clone()).into_iter());
        let taken_out = lines
            .old
            .words_in(lines.old.unowned_lines(removed.clone()).into_iter());
        let mut rewritten = Vec::new();
        for line in removed.clone().filter(|line| self.deleted.contains(line)) {
            let own_words =
                bare::words(lines.old.bare.line(line)).filter(|word| !taken_out.contains(word));
            if bare::is_mostly(&Vec::from_iter(own_words).join(&b' '), |word| {
                put_in.contains(word)
            }) {
                rewritten.push(line);
            }
        }
        for line in rewritten {
            lines.old.claims[line] = None;
        }
    }

    /// An edit may have changed a line that somebody had changed by hand. The line that was taken
    /// out by hand then belongs with the edit's.
    fn tie_to_unlogged_text(&self, lines: &mut OwnedLines<'_>) {
        let removed_words = lines.old.words_in(lines.old.changed_lines());
        let mut before_edits = words_by_line(&self.new, &lines.new, ByteState::Covered);
        let mut kept_unlogged = HashSet::default();
        for (line, words) in &before_edits {
            if !words.is_subset(&removed_words) {
                kept_unlogged.insert(*line);
            }
        }
        for (line, words) in words_by_line(&self.new, &lines.new, ByteState::Restored) {
            before_edits.entry(line).or_default().extend(words);
        }
        before_edits.retain(|_, words| !words.is_subset(&removed_words));
        for (line, words) in before_edits {
            let Some(claim) = lines.new.claims[line] else {
                continue;
            };
            let replaced = find_replaced_by_hand(lines, line, &words);
            lines
                .old
                .ties
                .extend(replaced.map(|replaced| (replaced, Some(claim))));
            if replaced.is_some() || kept_unlogged.contains(&line) {
                lines.new.ties.push((line, None));
            }
        }
    }
}

/// `shared` has the lines of a hunk that others have changed since, each with one of those. Ties
/// them to the line that was replaced there, and to all that the hunk has made of that line.
fn tie_replaced(
    lines: &mut OwnedLines<'_>,
    replacement: &Replacement<'_>,
    shared: &[(usize, Option<Claim>)],
) {
    let OwnedLines { old, new, .. } = lines;
    let mut replaced_by: HashMap<usize, usize> = HashMap::default();
    for &line in replacement
        .touched
        .iter()
        .filter(|line| new.is_changed(**line))
    {
        replaced_by.extend(
            old.most_alike(&replacement.removed, new.bare.line(line))
                .map(|replaced| (line, replaced)),
        );
    }
    let mut ties = Vec::new();
    for (line, other) in shared {
        if let Some(&replaced) = replaced_by.get(line)
            && !ties.contains(&(replaced, *other))
        {
            ties.push((replaced, *other));
        }
    }
    for (line, replaced) in replaced_by {
        for (_, other) in ties.iter().filter(|(tied, _)| *tied == replaced) {
            new.ties
                .extend([(line, Some(replacement.claim)), (line, *other)]);
        }
    }
    old.ties.extend(ties);
}

/// Nobody's removed line beside an added `line` that once had these `words`, if it resembles those
/// and has no other successor.
fn find_replaced_by_hand(lines: &OwnedLines<'_>, line: usize, words: &Words<'_>) -> Option<usize> {
    let OwnedLines { old, new, blocks } = lines;
    let block = &blocks[new.block_of(line)?];
    let mut alike = old.unowned_lines(block.removed.clone());
    alike.retain(|line| bare::is_mostly(old.bare.line(*line), |word| words.contains(word)));
    if alike.is_empty() {
        return None;
    }
    let elsewhere = new.words_in(new.unowned_lines(block.added.clone()).into_iter());
    let leads_here = |word: &[u8]| words.contains(word) && !elsewhere.contains(word);
    alike.retain(|line| bare::words(old.bare.line(*line)).any(leads_here));
    old.most_alike(&alike, new.bare.line(line))
}

/// The words in this `state` on each changed line.
fn words_by_line<'t>(
    text: &'t FileText,
    side: &Side<'_>,
    state: ByteState,
) -> HashMap<usize, Words<'t>> {
    let mut by_line: HashMap<usize, Words<'t>> = HashMap::default();
    for (offset, token) in bare::tokens(&text.bytes) {
        let origin = text.origins[offset];
        if origin.state == state && side.is_changed(origin.line()) && bare::is_word(token) {
            by_line.entry(origin.line()).or_default().insert(token);
        }
    }
    by_line
}

/// A formatter breaks a line that an edit has made long, or joins it with the next. So a line goes
/// to a session whose lines on the `other` side have all its words, outside the edited part. If
/// several have, the owner of a neighbour comes first.
fn claim_reflowed(
    side: &mut Side<'_>,
    lines: &Range<usize>,
    other: &Side<'_>,
    other_lines: &Range<usize>,
    untouched: &HashMap<usize, Words<'_>>,
) {
    let mut claims = BTreeMap::new();
    let mut known = HashSet::default();
    for line in other_lines.clone() {
        if let Some(claim) = other.claims[line]
            && let Some(words) = untouched.get(&line)
        {
            claims.insert(claim.session, claim);
            known.extend(words.iter().map(|word| (claim.session, *word)));
        }
    }
    for line in side.unowned_lines(lines.clone()).into_iter().rev() {
        let text = side.bare.line(line);
        let has_all_words =
            |claim: &Claim| bare::words(text).all(|word| known.contains(&(claim.session, word)));
        let below = side.claims.get(line + 1).copied().flatten();
        let above = side.claims[line.saturating_sub(1)];
        let mut candidates = below.iter().chain(&above).chain(claims.values());
        if bare::has_words(text)
            && let Some(claim) = candidates.find(|claim| has_all_words(claim))
        {
            side.claim(line, *claim);
        }
    }
}

/// A line with new words that no edit has is nobody's, and only tied to the session.
fn release_shared_with_nobody(lines: &mut OwnedLines<'_>, untouched: &HashMap<usize, Words<'_>>) {
    let removed_words = lines.old.words_in(lines.old.changed_lines());
    for (line, words) in untouched {
        if !words.is_subset(&removed_words)
            && let Some(claim) = lines.new.claims[*line].take()
        {
            lines.new.ties.push((*line, Some(claim)));
        }
    }
}

/// Without a line that somebody has altered, the rest of a hunk would have a hole.
fn tie_altered_lines(side: &mut Side<'_>, replacement: &Replacement<'_>) {
    let missing: Words<'_> = replacement
        .missing
        .iter()
        .flat_map(|line| bare::words(line))
        .collect();
    let is_altered =
        |line: usize| bare::is_mostly(side.bare.line(line), |word| missing.contains(word));
    let mut altered = Vec::new();
    let mut follow = |lines: &mut dyn Iterator<Item = usize>| {
        let run: Vec<_> = lines
            .take_while(|line| {
                side.is_unowned(*line)
                    && (is_altered(*line) || !bare::has_words(side.bare.line(*line)))
            })
            .collect();
        if run.iter().copied().any(is_altered) {
            altered.extend(run);
        }
    };
    for &line in &replacement.added {
        follow(&mut (0..line).rev());
        follow(&mut (line + 1..side.lines.len()));
    }
    side.ties.extend(
        altered
            .into_iter()
            .map(|line| (line, Some(replacement.claim))),
    );
}
