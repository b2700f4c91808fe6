//! Compares two texts again, so that their change comes apart by owners.
//!
//! A plain diff takes any `}` for any other. That does no harm while the change stays in one piece,
//! but one owner's part of it would lack its brackets, or stand in another function.

use std::ops::Range;

use foldhash::HashSet;
use memchr::memmem;

use super::bare::{self, BareText};
use super::lines::{OwnedLines, Side};
use crate::base::diff::{self, Block};

/// The search for reformatted lines is quadratic, so a larger region keeps its plain diff.
const MAX_REGION_BYTES: usize = 256 << 10;
/// The most lines that a formatter is taken to have joined into one.
const MAX_JOINED_LINES: usize = 64;

/// The blocks of the change, in which reformatted lines stand beside their old form. `edited` has
/// the old and the new lines that edits are known to have changed, and that match nothing.
pub fn realign(lines: &OwnedLines<'_>, edited: &[HashSet<usize>; 2]) -> Vec<Block> {
    let old = with_mark(
        lines,
        &lines.old,
        &edited[0],
        |block| &block.removed,
        b"\0old",
    );
    let new = with_mark(
        lines,
        &lines.new,
        &edited[1],
        |block| &block.added,
        b"\0new",
    );
    let mut blocks = Vec::new();
    let mut compare = |removed: Range<usize>, added: Range<usize>| {
        for block in diff::compare(&old[removed.clone()], &new[added.clone()]) {
            blocks.push(Block {
                removed: removed.start + block.removed.start..removed.start + block.removed.end,
                added: added.start + block.added.start..added.start + block.added.end,
            });
        }
    };
    let mut old_next = 0;
    let mut new_next = 0;
    for region in lines.regions() {
        for pair in reformatted(&lines.old.bare, &lines.new.bare, &region) {
            compare(old_next..pair.removed.start, new_next..pair.added.start);
            old_next = pair.removed.end;
            new_next = pair.added.end;
            compare(pair.removed, pair.added);
        }
    }
    compare(old_next..old.len(), new_next..new.len());
    blocks
}

/// One side's lines, with a `mark` that matches nothing in place of each edited line that lies among
/// several owners' changes. Among one owner's, any pairing will do.
fn with_mark<'a>(
    lines: &OwnedLines<'_>,
    side: &Side<'a>,
    edited: &HashSet<usize>,
    range_of: fn(&Block) -> &Range<usize>,
    mark: &'a [u8],
) -> Vec<&'a [u8]> {
    let mut marked = side.lines.clone();
    for &line in edited {
        let next = lines
            .blocks
            .partition_point(|block| range_of(block).start <= line);
        let around = &lines.blocks[next.saturating_sub(1)..lines.blocks.len().min(next + 1)];
        if lines.have_several_owners(around) {
            marked[line] = mark;
        }
    }
    marked
}

/// The groups of old and new lines in a region that have the same bare text, in order.
fn reformatted(old: &BareText, new: &BareText, region: &Block) -> Vec<Block> {
    let mut pairs = Vec::new();
    if new.span(region.added.clone()).len() > MAX_REGION_BYTES {
        return pairs;
    }
    let mut line = region.removed.start;
    while line < region.removed.end {
        match find_pair(old, new, line..region.removed.end, &region.added) {
            Some(pair) => {
                line = pair.removed.end;
                pairs.push(pair);
            }
            None => line += 1,
        }
    }
    keep_in_order(pairs, old)
}

/// Pairs the first few of `old_lines` with the new lines that say the same, if just one place does.
fn find_pair(
    old: &BareText,
    new: &BareText,
    old_lines: Range<usize>,
    new_lines: &Range<usize>,
) -> Option<Block> {
    let first = old_lines.start;
    if old.line(first).is_empty() {
        return None;
    }
    let span = new.span(new_lines.clone());
    for end in (first + 1..=old_lines.end).take(MAX_JOINED_LINES) {
        let text = &old.bytes[old.span(first..end)];
        if !bare::is_distinctive(text) {
            continue;
        }
        let found =
            memmem::find_iter(&new.bytes[span.clone()], text).map(|offset| span.start + offset);
        let starts: Vec<_> = found
            .filter(|start| new.starts_line(*start))
            .take(2)
            .collect();
        if let [start] = starts[..]
            && new.starts_line(start + text.len())
        {
            let added = new.line_at(start)..new.line_at(start + text.len() - 1) + 1;
            return Some(Block {
                removed: first..end,
                added,
            });
        }
        starts.first()?;
    }
    None
}

/// Drops the pairs whose lines have moved, and those that overlap.
fn keep_in_order(mut pairs: Vec<Block>, old: &BareText) -> Vec<Block> {
    let texts =
        |pairs: &[Block]| Vec::from_iter(pairs.iter().map(|pair| old.text(pair.removed.clone())));
    let mut in_new_order = pairs.clone();
    in_new_order.sort_by_key(|pair| pair.added.start);
    for moved in diff::compare(&texts(&pairs), &texts(&in_new_order))
        .iter()
        .rev()
    {
        pairs.drain(moved.removed.clone());
    }
    pairs.dedup_by(|later, earlier| later.added.start < earlier.added.end);
    pairs
}
