//! Merges lost lines with what has been written since.

use std::ops::Range;

use foldhash::HashSet;

use crate::base::diff::{self, Block};

/// What stands where both sides have changed the same lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnConflict {
    Mark,
    KeepLost,
}

pub struct Merged {
    on_conflict: OnConflict,
    pub text: Vec<u8>,
    /// Some lines were changed on both sides, and stand between markers as git leaves them.
    pub has_conflicts: bool,
}

/// One of the two texts that are merged, with its changes that have not been merged yet.
struct Side<'a> {
    lines: Vec<&'a [u8]>,
    blocks: std::iter::Peekable<std::vec::IntoIter<Block>>,
    /// The last block that has been merged.
    last: Block,
}

impl<'a> Side<'a> {
    fn new(base: &[&[u8]], text: &'a [u8]) -> Self {
        let lines = diff::split_lines(text);
        Self {
            blocks: diff::compare(base, &lines).into_iter().peekable(),
            lines,
            last: Block {
                removed: 0..0,
                added: 0..0,
            },
        }
    }

    /// This side's line for a line of the base that follows the merged blocks.
    fn line_for(&self, base_line: usize) -> usize {
        self.last.added.end + base_line - self.last.removed.end
    }

    /// Takes the next block if it changes a part of `span`, and widens `span` to hold it.
    fn take_within(&mut self, span: &mut Range<usize>) -> bool {
        let overlaps = |block: &Block| block.removed == *span || block.removed.start < span.end;
        let Some(block) = self.blocks.next_if(overlaps) else {
            return false;
        };
        span.end = span.end.max(block.removed.end);
        self.last = block;
        true
    }
}

/// The changes from `base` to `lost`, together with those from `base` to `present`.
pub fn merge(base: &[u8], lost: &[u8], present: &[u8], on_conflict: OnConflict) -> Merged {
    let base = diff::split_lines(base);
    let mut sides = [Side::new(&base, lost), Side::new(&base, present)];
    let mut merged = Merged {
        on_conflict,
        text: Vec::new(),
        has_conflicts: false,
    };
    let mut done = 0;
    while let Some(mut span) = first_span(&mut sides) {
        merged.push(&base[done..span.start]);
        let starts = sides.each_ref().map(|side| side.line_for(span.start));
        while sides.iter_mut().any(|side| side.take_within(&mut span)) {}
        let [lost, present] =
            [0, 1].map(|index| &sides[index].lines[starts[index]..sides[index].line_for(span.end)]);
        merged.push_either(&base[span.clone()], lost, present, base.is_empty());
        done = span.end;
    }
    merged.push(&base[done..]);
    merged
}

/// The base's lines of the next block on either side.
fn first_span(sides: &mut [Side<'_>; 2]) -> Option<Range<usize>> {
    let spans = sides
        .iter_mut()
        .filter_map(|side| Some(side.blocks.peek()?.removed.clone()));
    spans.min_by_key(|span| (span.start, span.end))
}

impl Merged {
    fn push(&mut self, lines: &[&[u8]]) {
        for line in lines {
            if self.text.last().is_some_and(|last| *last != b'\n') {
                self.text.push(b'\n');
            }
            self.text.extend_from_slice(line);
        }
    }

    fn push_either(
        &mut self,
        base: &[&[u8]],
        lost: &[&[u8]],
        present: &[&[u8]],
        is_new_file: bool,
    ) {
        let known: HashSet<_> = base.iter().chain(lost).collect();
        let mut new = present.to_vec();
        new.retain(|line| !known.contains(line));
        if lost == base {
            self.push(present);
        } else if new.is_empty() {
            self.push(lost);
        } else if base.is_empty() && !is_new_file {
            self.push(lost);
            self.push(&new);
        } else if self.on_conflict == OnConflict::KeepLost {
            self.push(lost);
        } else {
            self.has_conflicts = true;
            self.push(&[b"<<<<<<< written since\n"]);
            self.push(present);
            self.push(&[b"=======\n"]);
            self.push(lost);
            self.push(&[b">>>>>>> recovered\n"]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_changes_are_kept() {
        for (base, lost, present, expected) in [
            ("a b c ", "A b c ", "a b C ", "A b C "),
            ("a b c ", "A b c ", "a B c ", "A B c "),
            ("a b c ", "A B c ", "a B c ", "A B c "),
            ("a b ", "a x b ", "a y b ", "a x y b "),
            ("a b ", "a x y b ", "a x b ", "a x y b "),
            ("a b c ", "a c ", "a b c d ", "a c d "),
            ("a b ", "a x b ", "a B ", "a x B "),
            ("a", "a x", "a", "a x"),
            ("", "x ", "", "x "),
            ("a b ", "a X ", "a Y ", "a < Y = X > "),
            ("", "x", "y", "< y = x > "),
        ] {
            let [base, lost, present] = [base, lost, present].map(|text| text.replace(' ', "\n"));
            let merged = merge(
                base.as_bytes(),
                lost.as_bytes(),
                present.as_bytes(),
                OnConflict::Mark,
            );
            let text = String::from_utf8(merged.text).unwrap();
            let text = text
                .replace("<<<<<<< written since", "<")
                .replace("=======", "=");
            let text = text.replace(">>>>>>> recovered", ">").replace('\n', " ");
            assert_eq!(text, expected);
            assert_eq!(merged.has_conflicts, expected.contains('<'), "{expected}");
        }
    }
}
