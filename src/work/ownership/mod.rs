//! Whose each changed line of a file is. This is a pure policy: the text decides.
//!
//! The kinds of evidence are tried in this order, each on the lines that are still nobody's:
//!
//! | File | Evidence |
//! |---|---|
//! | `replay`, `leftovers` | an edit put the line's words there, or took them away |
//! | `layout` | an edit changed just its layout |
//! | `commands` | a command that names the file spells the line |
//! | `unseen`, `remainder` | a call wrote the file, and its text is not known; or a program ran meanwhile |
//!
//! If that gives a file several owners, `align` pairs its lines anew, and the evidence is tried again.

mod align;
pub mod bare;
mod commands;
mod evidence;
mod layout;
mod leftovers;
mod lines;
mod locate;
mod owners;
mod parsed;
mod remainder;
mod replay;
mod search;
#[cfg(test)]
mod tests;
mod undo;
mod unseen;

pub use evidence::{Evidence, FileChange, NamingCommand, ProgramRun, Write, WriteKind};
pub use lines::{Claim, OwnedLines, Side};
pub use owners::{LineCounts, Owner, Owners};

use self::leftovers::Leftovers;
use self::parsed::ParsedEdit;

/// A change to a file that is no line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The contents as a whole, as of a binary or an empty file.
    Contents,
    Name,
    Mode,
}

pub struct Ownership<'a> {
    /// `None` if the file has no text, or it is not known.
    pub lines: Option<OwnedLines<'a>>,
    pub parts: Vec<(Part, Option<Claim>)>,
    /// The sessions that wrote the file without logging the text, if they have changes that can't
    /// be told apart. Those changes are given to the first.
    pub unseen_writers: Vec<Claim>,
}

pub fn of<'a>(change: &FileChange<'a>, evidence: &Evidence<'a>) -> Ownership<'a> {
    let mut ownership = Ownership {
        lines: change.texts.map(|(old, new)| OwnedLines::new(old, new)),
        parts: Vec::new(),
        unseen_writers: Vec::new(),
    };
    match &mut ownership.lines {
        Some(lines) if change.has_lines() => {
            ownership.unseen_writers = claim_lines(lines, change, evidence);
        }
        _ if change.has_new_contents => {
            ownership.unseen_writers = unseen::writers(change, evidence, |_| false);
            let writer = ownership.unseen_writers.first().copied();
            ownership.parts.push((Part::Contents, writer));
        }
        _ => {}
    }
    if change.is_renamed {
        ownership
            .parts
            .push((Part::Name, unseen::renamer(evidence)));
    }
    if change.has_new_mode {
        ownership
            .parts
            .push((Part::Mode, unseen::mode_changer(evidence)));
    }
    if ownership.claims().next().is_none()
        && let Some(claim) = unseen::only_one_at_work(evidence)
    {
        ownership.claim_all(claim);
    }
    ownership
}

/// Finds the owners of the lines, and returns the writers whose text is not known.
fn claim_lines<'a>(
    lines: &mut OwnedLines<'a>,
    change: &FileChange<'_>,
    evidence: &Evidence<'a>,
) -> Vec<Claim> {
    // Whoever deletes a file takes all its lines away, whatever was done to them before.
    let writes = if change.is_deleted {
        &[][..]
    } else {
        &evidence.writes
    };
    let (before, _) = change.texts.unwrap_or_default();
    let replaced = parsed::replace_all(writes, before);
    let edits = parsed::parse_all(writes, &replaced, before);
    let mut leftovers = claim_by_text(lines, &edits, writes);
    if lines.have_several_owners(&lines.blocks) {
        let mispaired = leftovers.as_ref().map(|left| left.mispaired.clone());
        let blocks = align::realign(lines, &mispaired.unwrap_or_default());
        if blocks != lines.blocks {
            *lines =
                OwnedLines::with_blocks(lines.old.lines.clone(), lines.new.lines.clone(), blocks);
            leftovers = claim_by_text(lines, &edits, writes);
        }
    }
    let writers = remainder::claim(lines, change, evidence);
    if let Some(leftovers) = &leftovers {
        leftovers.tie_replacements(lines);
    }
    writers
}

/// Claims the lines that are in the text of an edit or of a command.
fn claim_by_text<'e>(
    lines: &mut OwnedLines<'_>,
    edits: &'e [ParsedEdit<'e>],
    writes: &[Write<'_>],
) -> Option<Leftovers<'e>> {
    let mut leftovers = None;
    if !edits.is_empty() {
        leftovers
            .insert(replay::claim_lines(lines, edits))
            .settle(lines);
    }
    layout::claim_exact(lines, edits);
    commands::claim_spelled(lines, writes);
    layout::claim_reformatted(lines);
    layout::claim_wordless(lines);
    leftovers
}

impl Ownership<'_> {
    /// The owner of each line and part that has one.
    pub fn claims(&self) -> impl Iterator<Item = Claim> {
        let of_parts = self.parts.iter().filter_map(|(_, claim)| *claim);
        self.lines
            .iter()
            .flat_map(OwnedLines::claims)
            .chain(of_parts)
    }

    fn claim_all(&mut self, claim: Claim) {
        if let Some(lines) = &mut self.lines {
            lines.claim_unowned(claim);
        }
        for (_, owner) in &mut self.parts {
            *owner = Some(claim);
        }
    }
}
