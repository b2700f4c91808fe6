//! What a file would be with only some owners' changes.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use foldhash::HashMap;

use super::unified::FileState;
use crate::base::diff::Block;
use crate::input::git_patch::Versions;
use crate::work::ownership::{Claim, OwnedLines, Ownership, Part, Side};

/// Says whether an owner's changes are wanted. `None` stands for nobody.
pub type Chooser<'a> = &'a dyn Fn(Option<Claim>) -> bool;

/// A file's change, with the owners of its lines and parts.
pub struct OwnedChange<'a> {
    pub old_path: &'a Path,
    pub path: &'a Path,
    pub versions: &'a Versions,
    pub ownership: Ownership<'a>,
}

/// The chosen owners' own changes, by which two patches of a file are compared.
#[derive(Default, PartialEq, Eq)]
pub struct Fingerprint {
    lines: [Vec<u8>; 2],
    parts: Vec<Part>,
}

impl OwnedChange<'_> {
    /// Whether the contents have changed, and are no text. Such a change can't be taken apart.
    pub fn is_opaque(&self) -> bool {
        self.ownership.lines.is_none()
            && self
                .ownership
                .parts
                .iter()
                .any(|(part, _)| *part == Part::Contents)
    }

    /// Everybody who has work in the file, some of them several times.
    pub fn claims(&self) -> Vec<Option<Claim>> {
        let mut claims: Vec<_> = self
            .ownership
            .parts
            .iter()
            .map(|(_, claim)| *claim)
            .collect();
        claims.extend(self.ownership.unseen_writers.iter().copied().map(Some));
        for side in self.ownership.lines.iter().flat_map(OwnedLines::sides) {
            claims.extend(side.changed_lines().map(|line| side.claims[line]));
            claims.extend(side.ties.iter().map(|(_, claim)| *claim));
        }
        claims.dedup();
        claims
    }

    pub fn has_any(&self, is_chosen: Chooser<'_>) -> bool {
        self.claims().into_iter().any(is_chosen)
    }

    /// The file with just the chosen changes. `None` if it is then absent.
    pub fn state(&self, is_chosen: Chooser<'_>) -> Option<FileState<'_>> {
        let Versions { old, new } = self.versions;
        let has = |wanted: Part| {
            self.ownership
                .parts
                .iter()
                .any(|(part, claim)| *part == wanted && is_chosen(*claim))
        };
        let text = self
            .ownership
            .lines
            .as_ref()
            .map(|lines| partial_text(lines, is_chosen))
            .unwrap_or_default();
        let version = match (old, new) {
            (None, _) if text.is_empty() && !has(Part::Contents) => return None,
            (_, None) if text.is_empty() && self.has_any(is_chosen) => return None,
            (Some(_), Some(new)) if has(Part::Mode) => new,
            _ => old.as_ref().or(new.as_ref())?,
        };
        Some(FileState {
            path: if has(Part::Name) {
                self.path
            } else {
                self.old_path
            },
            mode: version.mode,
            text,
        })
    }

    /// The other owners whose work can't be parted from the chosen ones'. `None` stands for nobody.
    pub fn tied_owners(&self, is_chosen: Chooser<'_>) -> BTreeSet<Option<usize>> {
        let mut groups = Vec::new();
        for side in self.ownership.lines.iter().flat_map(OwnedLines::sides) {
            groups.extend(owners_of_tied_lines(side).into_values());
        }
        if self.is_opaque() {
            groups.push(self.claims());
        }
        groups.retain(|group| group.iter().copied().any(is_chosen));

        let mut others = BTreeSet::new();
        for claim in groups.into_iter().flatten() {
            // A chosen session's inferred claim is no other owner's.
            let as_certain = claim.map(|claim| Claim {
                is_inferred: false,
                ..claim
            });
            if !is_chosen(as_certain) {
                others.insert(claim.map(|claim| claim.session));
            }
        }
        others
    }

    pub fn fingerprint(&self, is_chosen: Chooser<'_>) -> Fingerprint {
        let mut fingerprint = Fingerprint::default();
        let parts = self
            .ownership
            .parts
            .iter()
            .filter(|(_, claim)| is_chosen(*claim));
        fingerprint.parts.extend(parts.map(|(part, _)| *part));
        let sides = self.ownership.lines.iter().flat_map(OwnedLines::sides);
        for (side, text) in sides.zip(&mut fingerprint.lines) {
            let tied = owners_of_tied_lines(side);
            for line in side.changed_lines() {
                if is_chosen(side.claims[line]) && !tied.contains_key(&line) {
                    text.extend_from_slice(side.lines[line]);
                }
            }
        }
        fingerprint
    }
}

/// For each line that has several owners, all of them.
fn owners_of_tied_lines(side: &Side<'_>) -> HashMap<usize, Vec<Option<Claim>>> {
    let mut owners: HashMap<usize, Vec<_>> = HashMap::default();
    for &(line, claim) in &side.ties {
        if claim.map(|claim| claim.session) != side.session_of(line) {
            owners
                .entry(line)
                .or_insert_with(|| vec![side.claims[line]])
                .push(claim);
        }
    }
    owners
}

/// For each line, whether one of its owners is chosen.
fn chosen_lines(side: &Side<'_>, is_chosen: Chooser<'_>) -> Vec<bool> {
    let mut chosen: Vec<_> = side.claims.iter().map(|claim| is_chosen(*claim)).collect();
    for &(line, claim) in &side.ties {
        chosen[line] |= is_chosen(claim);
    }
    chosen
}

/// The old text, without the chosen lines that were removed and with those that were added.
fn partial_text(lines: &OwnedLines<'_>, is_chosen: Chooser<'_>) -> Vec<u8> {
    let OwnedLines { old, new, blocks } = lines;
    let [is_removed, is_added] = [old, new].map(|side| chosen_lines(side, is_chosen));
    let mut kept: Vec<&[u8]> = Vec::new();
    let mut next = 0;
    for block in blocks {
        kept.extend(&old.lines[next..block.removed.start]);
        for step in interleave(lines, block) {
            match step {
                Step::Remove(line) if !is_removed[line] => kept.push(old.lines[line]),
                Step::Add(line) if is_added[line] => kept.push(new.lines[line]),
                _ => {}
            }
        }
        next = block.removed.end;
    }
    kept.extend(&old.lines[next..]);
    join_lines(&kept)
}

/// A last line that had no break needs one once another line follows it.
fn join_lines(lines: &[&[u8]]) -> Vec<u8> {
    let line_break: &[u8] = if lines.iter().any(|line| line.ends_with(b"\r\n")) {
        b"\r\n"
    } else {
        b"\n"
    };
    let mut text = Vec::new();
    for line in lines {
        if text.last().is_some_and(|last| *last != b'\n') {
            text.extend_from_slice(line_break);
        }
        text.extend_from_slice(line);
    }
    text
}

enum Step {
    Remove(usize),
    Add(usize),
}

/// Orders a block's lines so that each owner's new lines stand where its old ones stood.
fn interleave(lines: &OwnedLines<'_>, block: &Block) -> Vec<Step> {
    let OwnedLines { old, new, .. } = lines;
    let last_lines = |side: &Side<'_>, range: &Range<usize>| -> HashMap<Option<usize>, usize> {
        range
            .clone()
            .map(|line| (side.session_of(line), line))
            .collect()
    };
    let last_removed = last_lines(old, &block.removed);
    let last_added = last_lines(new, &block.added);
    let Block {
        mut removed,
        mut added,
    } = block.clone();
    let mut steps = Vec::new();
    while !removed.is_empty() && !added.is_empty() {
        let remover = old.session_of(removed.start);
        let adder = new.session_of(added.start);
        let has_added_before =
            added.start > block.added.start && new.session_of(added.start - 1) == adder;
        let adder_removes_later = last_removed.get(&adder) >= Some(&removed.start);
        let remover_adds_later = last_added.get(&remover) >= Some(&added.start);
        let adds_first = remover_adds_later || (has_added_before && !adder_removes_later);
        if remover == adder || !adds_first {
            steps.extend(removed.next().map(Step::Remove));
        }
        if remover == adder || adds_first {
            steps.extend(added.next().map(Step::Add));
        }
    }
    steps.extend(removed.map(Step::Remove));
    steps.extend(added.map(Step::Add));
    steps
}
