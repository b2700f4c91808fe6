//! Finds where two texts differ.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

/// A run of old items that gave way to a run of new ones. One of the two may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub removed: Range<usize>,
    pub added: Range<usize>,
}

/// The lines of a text, each with its line break if it has one.
pub fn split_lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|byte| *byte == b'\n').collect()
}

/// Compares two lists of lines or of words, with the algorithm and the heuristic that git uses.
pub fn compare(old: &[&[u8]], new: &[&[u8]]) -> Vec<Block> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks()
        .map(|hunk| Block {
            removed: widen(hunk.before),
            added: widen(hunk.after),
        })
        .collect()
}
