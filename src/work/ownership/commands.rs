//! Finds the lines that a shell command spells out, as `echo`, `sed -i` and inline programs do.

use foldhash::HashSet;
use memchr::memmem;

use super::bare::{self, BareText};
use super::evidence::{Write, WriteKind};
use super::lines::{OwnedLines, Side};
use crate::base::diff::Block;
use crate::shell::target::Action;

/// Claims the lines whose changed words are all in a command that names the file.
pub fn claim_spelled(lines: &mut OwnedLines<'_>, writes: &[Write<'_>]) {
    if !writes
        .iter()
        .any(|write| matches!(write.kind, WriteKind::Command(_)))
    {
        return;
    }
    let blocks: Vec<_> = lines
        .blocks
        .iter()
        .map(|block| OpenBlock::new(lines, block))
        .collect();
    let mut spelled = Vec::new();
    for write in writes {
        if let Some(text) = spelling_text(write) {
            let spelling = Spelling::new(&text, write);
            spelled.extend(
                blocks
                    .iter()
                    .filter_map(|block| Some((spelling.find(block)?, write.claim))),
            );
        }
    }
    for ([removed, added], claim) in spelled {
        for line in removed {
            lines.old.claim(line, claim);
        }
        for line in added {
            lines.new.claim(line, claim);
        }
    }
}

fn spelling_text(write: &Write<'_>) -> Option<BareText> {
    match write.kind {
        WriteKind::Command(command) if command.source.is_none() && !write.claim.is_inferred => {
            let text = command.text.replace("\\n", " ").replace("\\t", " ");
            Some(BareText::new(&[text.as_bytes()]))
        }
        _ => None,
    }
}

/// A changed line that is nobody's so far.
struct OpenLine<'l> {
    number: usize,
    bare: &'l [u8],
    /// The words that the other side of its block lacks.
    changed_words: Vec<&'l [u8]>,
    resembles_other_side: bool,
}

struct OpenBlock<'l> {
    removed: Vec<OpenLine<'l>>,
    added: Vec<OpenLine<'l>>,
}

impl<'l> OpenBlock<'l> {
    fn new(lines: &'l OwnedLines<'_>, block: &Block) -> Self {
        let removed = lines.old.unowned_lines(block.removed.clone());
        let added = lines.new.unowned_lines(block.added.clone());
        Self {
            removed: open_lines(
                &lines.old,
                &removed,
                &lines.new.words_in(added.iter().copied()),
            ),
            added: open_lines(
                &lines.new,
                &added,
                &lines.old.words_in(removed.iter().copied()),
            ),
        }
    }
}

fn open_lines<'l>(
    side: &'l Side<'_>,
    numbers: &[usize],
    other: &HashSet<&[u8]>,
) -> Vec<OpenLine<'l>> {
    let open_line = |&number: &usize| {
        let bare = side.bare.line(number);
        OpenLine {
            number,
            bare,
            changed_words: bare::words(bare)
                .filter(|word| !other.contains(word))
                .collect(),
            resembles_other_side: bare::is_mostly(bare, |word| other.contains(word)),
        }
    };
    numbers.iter().map(open_line).collect()
}

struct Spelling<'t> {
    text: &'t [u8],
    words: HashSet<&'t [u8]>,
    /// The command changes a part of the file, as `sed -i` does, and so says what it takes out.
    may_spell_old_text: bool,
    /// The command can't have been committed since.
    is_recent: bool,
}

impl<'t> Spelling<'t> {
    fn new(text: &'t BareText, write: &Write<'_>) -> Self {
        Self {
            text: &text.bytes,
            words: bare::words(&text.bytes).collect(),
            may_spell_old_text: write.action() == Some(Action::Blind),
            is_recent: write.is_after_base || write.is_last_change,
        }
    }

    /// The removed and the added lines of a block that the command spells, if any.
    fn find(&self, block: &OpenBlock<'_>) -> Option<[Vec<usize>; 2]> {
        let old_lines = if self.may_spell_old_text {
            &block.removed[..]
        } else {
            &[]
        };
        let is_replacement = old_lines.iter().any(|line| self.has_changed_words(line));
        let mut added = Vec::new();
        for line in &block.added {
            if self.has_changed_words(line)
                && (self.is_recent || is_replacement || self.has_whole(line))
            {
                added.push(line.number);
            }
        }
        // A pattern such as `.*` replaces words without spelling them.
        let has_replaced_all = added.len() == block.added.len() && added.len() == old_lines.len();
        let mut removed = Vec::new();
        for line in old_lines {
            let is_spelled = self.has_changed_words(line)
                && (self.is_recent || !added.is_empty() || self.has_whole(line));
            if is_spelled || (has_replaced_all && line.resembles_other_side) {
                removed.push(line.number);
            }
        }
        (!removed.is_empty() || !added.is_empty()).then_some([removed, added])
    }

    fn has_changed_words(&self, line: &OpenLine<'_>) -> bool {
        !line.changed_words.is_empty()
            && line
                .changed_words
                .iter()
                .all(|word| self.words.contains(word))
    }

    fn has_whole(&self, line: &OpenLine<'_>) -> bool {
        bare::is_distinctive(line.bare) && memmem::find(self.text, line.bare).is_some()
    }
}
