//! Finds the owners of changes that a bare text doesn't show: indentation, blank lines, brackets.

use std::ops::Range;

use memchr::memmem;

use super::bare;
use super::lines::{Claim, OwnedLines, Side};
use super::parsed::{self, EditText, ParsedEdit};

/// How far above a closing bracket its opening one is looked for.
const MAX_BRACKET_LINES: usize = 1000;

/// Claims the lines of the hunks that have changed only the layout, if they are still as written.
pub fn claim_exact(lines: &mut OwnedLines<'_>, edits: &[ParsedEdit<'_>]) {
    let mut texts = None;
    for edit in edits
        .iter()
        .filter(|edit| !edit.is_old_guessed || edit.is_after_base)
    {
        for hunk in edit.hunks.iter().filter(|hunk| edit.is_only_layout(hunk)) {
            let [old, new] =
                texts.get_or_insert_with(|| lines.sides().map(|side| ExactText::new(&side.lines)));
            let before = ExactPassage::new(&edit.old, &hunk.removed);
            let after = ExactPassage::new(&edit.new, &hunk.added);
            let added = new.find(&after, &lines.new);
            let removed = old.find(&before, &lines.old);
            let is_there = if hunk.added.is_empty() {
                new.has(&after) && !old.has(&after)
            } else {
                !added.is_empty()
            };
            if !is_there {
                continue;
            }
            for line in added {
                lines.new.claim(line, edit.claim);
            }
            for line in removed {
                lines.old.claim(line, edit.claim);
            }
        }
    }
}

/// A line's old and new layout go together, or one owner's part would have it twice or not at all.
pub fn claim_reformatted(lines: &mut OwnedLines<'_>) {
    for block in lines.blocks.clone() {
        let old = &lines.old.claims[block.removed.clone()];
        let new = &lines.new.claims[block.added.clone()];
        if lines.is_reformatted(&block)
            && let Some(&claim) = new.iter().chain(old).flatten().next()
        {
            for line in block.removed {
                lines.old.claim(line, claim);
            }
            for line in block.added {
                lines.new.claim(line, claim);
            }
        }
    }
}

/// A line without words, such as `}` or a blank one, goes with its neighbours.
pub fn claim_wordless(lines: &mut OwnedLines<'_>) {
    for side in lines.sides_mut() {
        for line in side.unowned_lines(1..side.lines.len()) {
            if is_wordless(side, line)
                && let Some(claim) = side.claims[leader(side, line)]
            {
                side.claim(line, claim);
            }
        }
        side.spread(|side, line, _| is_wordless(side, line) && !follows_nobody(side, line));
    }
    for block in &lines.blocks {
        claim_from_other_side(
            &mut lines.new,
            &block.added,
            &lines.old.claims[block.removed.clone()],
        );
        claim_from_other_side(
            &mut lines.old,
            &block.removed,
            &lines.new.claims[block.added.clone()],
        );
    }
}

fn is_wordless(side: &Side<'_>, line: usize) -> bool {
    !bare::has_words(side.bare.line(line))
}

/// The line that a line without words belongs to: the one that opens the bracket which it closes,
/// if that is changed, and else the line above.
fn leader(side: &Side<'_>, line: usize) -> usize {
    let text = |line: usize| side.lines[line].trim_ascii_start();
    let indent = |line: usize| side.lines[line].len() - text(line).len();
    if text(line)
        .first()
        .is_some_and(|first| b")]}".contains(first))
        && let Some(opener) = (0..line)
            .rev()
            .take(MAX_BRACKET_LINES)
            .find(|above| !text(*above).is_empty() && indent(*above) <= indent(line))
        && side.is_changed(opener)
    {
        return opener;
    }
    line.saturating_sub(1)
}

/// Whether a line is a bracket or the like that belongs to a line of nobody's.
fn follows_nobody(side: &Side<'_>, line: usize) -> bool {
    line > 0 && !side.lines[line].trim_ascii().is_empty() && side.is_unowned(leader(side, line))
}

/// Claims one side of a block that has no words, if the other side is all one session's.
fn claim_from_other_side(side: &mut Side<'_>, lines: &Range<usize>, others: &[Option<Claim>]) {
    if let Some(&Some(first)) = others.first()
        && others
            .iter()
            .all(|other| other.is_some_and(|other| other.session == first.session))
        && !bare::has_words(side.bare.text(lines.clone()))
        && !lines.clone().take(1).any(|line| follows_nobody(side, line))
    {
        for line in lines.clone() {
            side.claim(line, first);
        }
    }
}

/// A text with its layout, but for the differences between a file and its agent's log. Claude logs
/// each tab as two spaces.
struct ExactText {
    bytes: Vec<u8>,
    line_starts: Vec<usize>,
}

impl ExactText {
    fn new(lines: &[&[u8]]) -> Self {
        let mut bytes = Vec::new();
        let mut line_starts = Vec::new();
        for line in lines {
            line_starts.push(bytes.len());
            for byte in parsed::without_break(line) {
                match byte {
                    b'\t' => bytes.extend(b"  "),
                    _ => bytes.push(*byte),
                }
            }
            bytes.push(b'\n');
        }
        Self { bytes, line_starts }
    }

    fn has(&self, passage: &ExactPassage) -> bool {
        memmem::find(&self.bytes, &passage.bytes).is_some()
    }

    /// The changed lines that are a passage's own, wherever it is found.
    fn find(&self, passage: &ExactPassage, side: &Side<'_>) -> Vec<usize> {
        let mut found = Vec::new();
        if passage.bytes.trim_ascii().is_empty() {
            return found;
        }
        for start in memmem::find_iter(&self.bytes, &passage.bytes) {
            let first = self.line_starts.partition_point(|offset| *offset <= start) - 1;
            let lines = first + passage.changed.start..first + passage.changed.end;
            found.extend(lines.filter(|line| side.is_changed(*line)));
        }
        found
    }
}

/// Some lines of an edit, with the line before them and the line after them.
struct ExactPassage {
    bytes: Vec<u8>,
    changed: Range<usize>,
}

impl ExactPassage {
    fn new(text: &EditText<'_>, lines: &Range<usize>) -> Self {
        let wide = lines.start.saturating_sub(1)..text.lines.len().min(lines.end + 1);
        let mut bytes = ExactText::new(&text.lines[wide.clone()]).bytes;
        if text.passage(&wide).may_end_in_line() {
            bytes.pop();
        }
        Self {
            bytes,
            changed: lines.start - wide.start..lines.end - wide.start,
        }
    }
}
