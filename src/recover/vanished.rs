//! Compares texts, to tell which of a draft's uncommitted lines a later version lacks.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::rule::Fate;
use crate::base::diff::{self, Block};
use crate::input::git_patch::is_text;
use crate::work::ownership::bare::{self, BareText};

/// A piece of a draft's uncommitted work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    /// A line of the draft.
    Added(usize),
    /// A line of the commit, which the draft lacks.
    Removed(usize),
    /// The file as a whole, if its change has no lines with words.
    Whole,
}

#[derive(Default)]
pub struct Vanished {
    pub fates: BTreeMap<Work, Fate>,
    /// How many pieces of work the draft has in all.
    pub total: usize,
}

impl Vanished {
    pub fn is_all_gone(&self) -> bool {
        self.is_all(|fate| fate != Fate::Edited)
    }

    pub fn is_wiped(&self) -> bool {
        self.is_all(|fate| fate == Fate::Dropped)
    }

    fn is_all(&self, holds: impl Fn(Fate) -> bool) -> bool {
        self.fates.len() == self.total && self.fates.values().all(|fate| holds(*fate))
    }
}

/// A text's lines, without the layout that a formatter changes.
struct Text<'a> {
    lines: Vec<&'a [u8]>,
    bare: BareText,
}

impl<'a> Text<'a> {
    fn new(bytes: Option<&'a [u8]>) -> Self {
        let lines = diff::split_lines(bytes.unwrap_or_default());
        let mut lines: Vec<_> = lines.into_iter().map(<[u8]>::trim_ascii).collect();
        blank_conflict_markers(&mut lines);
        let bare = BareText::new(&lines);
        Self { lines, bare }
    }

    fn with_words(&self, lines: std::ops::Range<usize>) -> Vec<usize> {
        lines
            .filter(|line| bare::has_words(self.bare.line(*line)))
            .collect()
    }
}

/// Git has written the markers of a conflict, and the ancestor's lines between them.
fn blank_conflict_markers(lines: &mut [&[u8]]) {
    let mut is_in_ancestor = false;
    for line in lines {
        is_in_ancestor = line.starts_with(b"||||||| ") || is_in_ancestor && *line != b"=======";
        if is_in_ancestor || line.starts_with(b"<<<<<<< ") || line.starts_with(b">>>>>>> ") {
            *line = b"";
        }
    }
}

/// The work in `draft`, over `base`, that `later` lacks. `None` stands for an absent file.
pub fn between(base: Option<&[u8]>, draft: Option<&[u8]>, later: Option<&[u8]>) -> Vanished {
    if draft == later || draft == base {
        return Vanished::default();
    }
    if draft.is_some() && [base, draft, later].into_iter().flatten().all(is_text) {
        let vanished = of_lines(
            &Text::new(base),
            &Text::new(draft),
            &Text::new(later),
            later.is_none(),
        );
        if vanished.total > 0 {
            return vanished;
        }
    }
    let fate = if later.is_none() || later == base {
        Fate::Dropped
    } else {
        Fate::Replaced
    };
    Vanished {
        fates: BTreeMap::from([(Work::Whole, fate)]),
        total: 1,
    }
}

fn of_lines(base: &Text<'_>, draft: &Text<'_>, later: &Text<'_>, is_deleted: bool) -> Vanished {
    let changes = diff::compare(&base.lines, &later.lines);
    let new_lines = changes
        .iter()
        .flat_map(|block| &later.lines[block.added.clone()]);
    let new_lines: HashSet<_> = new_lines.collect();
    let differences = diff::compare(&draft.lines, &later.lines);
    let is_missing =
        |line: usize| has_line(&differences, line) && !new_lines.contains(&draft.lines[line]);

    let mut vanished = Vanished::default();
    for block in diff::compare(&base.lines, &draft.lines) {
        let added = draft.with_words(block.added.clone());
        vanished.total += added.len();
        if added.is_empty() {
            for line in base.with_words(block.removed.clone()) {
                vanished.total += 1;
                if is_deleted || !has_line(&changes, line) {
                    vanished.fates.insert(Work::Removed(line), Fate::Dropped);
                }
            }
            continue;
        }
        let old_words: HashSet<_> = bare::words(base.bare.text(block.removed.clone())).collect();
        let mut words_there = HashSet::default();
        for change in touching(&changes, &block) {
            words_there.extend(bare::words(later.bare.text(change.added.clone())));
        }
        for line in added.into_iter().filter(|line| is_missing(*line)) {
            if let Some(fate) = fate(draft.bare.line(line), &old_words, &words_there) {
                vanished.fates.insert(Work::Added(line), fate);
            }
        }
    }
    vanished
}

/// Whether one of the blocks removes this line.
fn has_line(blocks: &[Block], line: usize) -> bool {
    let index = blocks.partition_point(|block| block.removed.end <= line);
    blocks
        .get(index)
        .is_some_and(|block| block.removed.start <= line)
}

/// The blocks at the same place of the old text as `block`.
fn touching<'b>(blocks: &'b [Block], block: &Block) -> &'b [Block] {
    let start = blocks.partition_point(|other| other.removed.end < block.removed.start);
    let end = blocks.partition_point(|other| other.removed.start <= block.removed.end);
    &blocks[start..end]
}

/// A line's fate goes by the words that it has brought. `None` if they are all still there.
fn fate(line: &[u8], old_words: &HashSet<&[u8]>, words_there: &HashSet<&[u8]>) -> Option<Fate> {
    if words_there.is_empty() {
        return Some(Fate::Dropped);
    }
    let mut kept = 0;
    let mut missing = 0;
    for word in bare::words(line).filter(|word| !old_words.contains(word)) {
        if words_there.contains(word) {
            kept += word.len();
        } else {
            missing += word.len();
        }
    }
    if missing == 0 {
        None
    } else if kept > missing {
        Some(Fate::Edited)
    } else {
        Some(Fate::Replaced)
    }
}

/// Whether `other` has most of the lines of `text`, as after a rename.
pub fn has_most_lines(text: &[u8], other: &[u8]) -> bool {
    if text == other {
        return true;
    }
    let (text, other) = (Text::new(Some(text)), Text::new(Some(other)));
    let others: HashSet<_> = other.lines.iter().collect();
    let lines = text.with_words(0..text.lines.len());
    let shared = lines
        .iter()
        .filter(|line| others.contains(&text.lines[**line]));
    shared.count() * 2 > lines.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fates(base: &str, draft: &str, later: &str) -> String {
        let [base, draft, later] = [base, draft, later].map(|text| text.replace('|', "\n"));
        let [base, draft, later] =
            [&base, &draft, &later].map(|text| (text != "-").then_some(text.as_bytes()));
        let fates = between(base, draft, later).fates.into_iter();
        let fates: Vec<_> = fates
            .map(|(work, fate)| format!("{work:?} {fate:?}"))
            .collect();
        fates.join(", ")
    }

    #[test]
    fn each_uncommitted_line_has_its_fate() {
        for (base, draft, later, expected) in [
            ("a|b|", "a|new|b|", "a|b|", "Added(1) Dropped"),
            ("a|b|", "a|new|b|", "a|b|new|", ""),
            ("a|b|", "a|new|b|", "a|other|b|", "Added(1) Replaced"),
            ("a|b|c|", "a|new|b|c|", "a|b|c|other|", "Added(1) Dropped"),
            (
                "-",
                "two hours by hand|",
                "three hours by hand|",
                "Added(0) Edited",
            ),
            ("-", "f(one, two)|", "f(|  one,|  two,|)|", ""),
            (
                "let total = 1|",
                "let total = tax|",
                "let total = 2|",
                "Added(0) Replaced",
            ),
            ("a|b|", "a|", "a|b|", "Removed(1) Dropped"),
            ("a|b|", "a|", "a|c|", ""),
            ("a|", "a|new|", "-", "Added(1) Dropped"),
            ("a|", "-", "a|", "Whole Dropped"),
            ("-", "", "-", "Whole Dropped"),
            ("a|", " a|", "a|", "Whole Dropped"),
            ("-", "\0one", "\0two", "Whole Replaced"),
        ] {
            assert_eq!(
                fates(base, draft, later),
                expected,
                "{base} {draft} {later}"
            );
        }
    }
}
