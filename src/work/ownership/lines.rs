//! The changed lines of one file, and whose each is.

use std::ops::Range;

use foldhash::HashSet;
use jiff::Timestamp;

use super::bare::{self, BareText};
use crate::base::diff::{self, Block};

/// The reason to take something for a session's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    /// The session's index in the listing.
    pub session: usize,
    pub written_at: Timestamp,
    pub is_inferred: bool,
}

impl Claim {
    /// What tells the claims of one call from those of any other.
    pub fn call(self) -> (usize, Timestamp) {
        (self.session, self.written_at)
    }
}

/// The text before a change or after it.
pub struct Side<'a> {
    pub lines: Vec<&'a [u8]>,
    pub bare: BareText,
    /// For each line that is removed or added, the index of its block.
    blocks: Vec<Option<usize>>,
    /// The owner of each line. `None` for a line that is nobody's, or unchanged.
    pub claims: Vec<Option<Claim>>,
    /// The lines that can't be parted from another owner's work, each with that owner.
    pub ties: Vec<(usize, Option<Claim>)>,
    /// The lines whose claims give way to any other.
    provisional: HashSet<usize>,
}

impl<'a> Side<'a> {
    fn new(lines: Vec<&'a [u8]>, changed: impl Iterator<Item = Range<usize>>) -> Self {
        let mut blocks = vec![None; lines.len()];
        for (index, range) in changed.enumerate() {
            blocks[range].fill(Some(index));
        }
        Self {
            bare: BareText::new(&lines),
            claims: vec![None; lines.len()],
            ties: Vec::new(),
            provisional: HashSet::default(),
            blocks,
            lines,
        }
    }

    pub fn block_of(&self, line: usize) -> Option<usize> {
        *self.blocks.get(line)?
    }

    pub fn is_changed(&self, line: usize) -> bool {
        self.block_of(line).is_some()
    }

    pub fn changed_lines(&self) -> impl Iterator<Item = usize> {
        (0..self.lines.len()).filter(|line| self.is_changed(*line))
    }

    /// Whether the line is changed, and has no owner so far.
    pub fn is_unowned(&self, line: usize) -> bool {
        self.is_changed(line) && self.claims[line].is_none()
    }

    pub fn unowned_lines(&self, among: Range<usize>) -> Vec<usize> {
        among.filter(|line| self.is_unowned(*line)).collect()
    }

    /// Gives a changed line an owner, unless it has one.
    pub fn claim(&mut self, line: usize, claim: Claim) {
        if self.is_unowned(line) {
            self.claims[line] = Some(claim);
        }
    }

    /// Like [`Self::claim`], but replaces a provisional claim too. Says whether the line was taken.
    pub fn take(&mut self, line: usize, claim: Claim, is_provisional: bool) -> bool {
        if !self.provisional.remove(&line) && !self.is_unowned(line) {
            return false;
        }
        self.claims[line] = Some(claim);
        if is_provisional {
            self.provisional.insert(line);
        }
        true
    }

    /// Gives each line without an owner to the owner of the line above it, or else of the line
    /// below it, if `accepts` agrees.
    pub fn spread(&mut self, accepts: impl Fn(&Self, usize, Claim) -> bool) {
        let count = self.lines.len();
        let downwards = (1..count).map(|line| (line, line - 1));
        let upwards = (1..count).rev().map(|line| (line - 1, line));
        for (line, neighbour) in downwards.chain(upwards) {
            if self.is_unowned(line)
                && let Some(claim) = self.claims[neighbour]
                && accepts(self, line, claim)
            {
                self.claims[line] = Some(claim);
            }
        }
    }

    pub fn session_of(&self, line: usize) -> Option<usize> {
        self.claims[line].map(|claim| claim.session)
    }

    pub fn words_in(&self, lines: impl Iterator<Item = usize>) -> HashSet<&[u8]> {
        lines
            .flat_map(|line| bare::words(self.bare.line(line)))
            .collect()
    }

    /// The one of `candidates` that has the most in common with the bare line `other`.
    pub fn most_alike(&self, candidates: &[usize], other: &[u8]) -> Option<usize> {
        let other_words: HashSet<_> = bare::words(other).collect();
        let shared_letters = |line: &usize| -> usize {
            let words = bare::words(self.bare.line(*line));
            words
                .filter(|word| other_words.contains(word))
                .map(<[u8]>::len)
                .sum()
        };
        candidates.iter().copied().max_by_key(shared_letters)
    }
}

pub struct OwnedLines<'a> {
    pub old: Side<'a>,
    pub new: Side<'a>,
    pub blocks: Vec<Block>,
}

impl<'a> OwnedLines<'a> {
    /// Compares two texts. All changed lines are nobody's at first.
    pub fn new(old: &'a [u8], new: &'a [u8]) -> Self {
        let old = diff::split_lines(old);
        let new = diff::split_lines(new);
        let blocks = diff::compare(&old, &new);
        Self::with_blocks(old, new, blocks)
    }

    pub fn with_blocks(old: Vec<&'a [u8]>, new: Vec<&'a [u8]>, blocks: Vec<Block>) -> Self {
        Self {
            old: Side::new(old, blocks.iter().map(|block| block.removed.clone())),
            new: Side::new(new, blocks.iter().map(|block| block.added.clone())),
            blocks,
        }
    }

    pub fn sides(&self) -> [&Side<'a>; 2] {
        [&self.old, &self.new]
    }

    pub fn sides_mut(&mut self) -> [&mut Side<'a>; 2] {
        [&mut self.old, &mut self.new]
    }

    /// The owner of each line that has one.
    pub fn claims(&self) -> impl Iterator<Item = Claim> {
        self.old
            .claims
            .iter()
            .chain(&self.new.claims)
            .flatten()
            .copied()
    }

    /// The runs of blocks that only common lines keep apart.
    pub fn regions(&self) -> Vec<Block> {
        let is_near = |a: &Block, b: &Block| {
            !bare::is_distinctive(self.old.bare.text(a.removed.end..b.removed.start))
        };
        let join = |run: &[Block]| Block {
            removed: run[0].removed.start..run[run.len() - 1].removed.end,
            added: run[0].added.start..run[run.len() - 1].added.end,
        };
        self.blocks.chunk_by(is_near).map(join).collect()
    }

    /// Whether the lines of these blocks have more than one owner, of whom nobody may be one.
    pub fn have_several_owners(&self, blocks: &[Block]) -> bool {
        let mut owners = blocks.iter().flat_map(|block| {
            let removers = block.removed.clone().map(|line| self.old.session_of(line));
            removers.chain(block.added.clone().map(|line| self.new.session_of(line)))
        });
        let first = owners.next();
        owners.any(|owner| Some(owner) != first)
    }

    /// Whether a block's old and new lines have the same words and signs.
    pub fn is_reformatted(&self, block: &Block) -> bool {
        let old = self.old.bare.text(block.removed.clone());
        !old.is_empty() && old == self.new.bare.text(block.added.clone())
    }

    pub fn has_unowned(&self) -> bool {
        let has_unowned =
            |side: &&Side<'_>| (0..side.lines.len()).any(|line| side.is_unowned(line));
        self.sides().iter().any(has_unowned)
    }

    pub fn claim_unowned(&mut self, claim: Claim) {
        for side in self.sides_mut() {
            for line in 0..side.lines.len() {
                side.claim(line, claim);
            }
        }
    }

    /// Whether the lines that are nobody's differ in nothing but their layout.
    pub fn is_only_layout_unowned(&self) -> bool {
        let [removed, added] = self.sides().map(|side| {
            let lines = side.unowned_lines(0..side.lines.len()).into_iter();
            lines.flat_map(|line| &side.bare.bytes[side.bare.span(line..line + 1)])
        });
        removed.eq(added)
    }
}
