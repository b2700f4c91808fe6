//! Gives the changed lines that no text explains to whoever wrote the file without logging it.

use foldhash::HashSet;

use super::evidence::{Evidence, FileChange, Write, WriteKind};
use super::lines::{Claim, OwnedLines};
use super::unseen;
use crate::shell::target::Action;

/// Gives the lines to the surest of those writers, tied to the others, and returns them all.
pub fn claim(
    lines: &mut OwnedLines<'_>,
    change: &FileChange<'_>,
    evidence: &Evidence<'_>,
) -> Vec<Claim> {
    if !lines.has_unowned() {
        return Vec::new();
    }
    let mut writers = find_writers(lines, change, evidence);
    if writers.is_empty() {
        return writers;
    }
    let removed = lines.old.unowned_lines(0..lines.old.lines.len());
    let mut added = lines.new.unowned_lines(0..lines.new.lines.len());
    // `sed -i` and the like spell what they insert, so other new lines were there before.
    if let [writer] = &mut writers[..]
        && is_certain_and_blind(*writer, evidence)
    {
        let has_lines = lines.claims().any(|claim| claim.session == writer.session);
        if has_lines || !removed.is_empty() {
            added.retain(|line| !is_inserted(lines, *line));
        } else {
            writer.is_inferred = true;
        }
    }
    for (side, unowned) in lines.sides_mut().into_iter().zip([removed, added]) {
        for line in unowned {
            side.claim(line, writers[0]);
            let ties = writers[1..].iter().map(|other| (line, Some(*other)));
            side.ties.extend(ties);
        }
    }
    writers
}

/// One claim for each session that may have made the remaining lines, the surest first.
fn find_writers(
    lines: &OwnedLines<'_>,
    change: &FileChange<'_>,
    evidence: &Evidence<'_>,
) -> Vec<Claim> {
    let explained = explained_commands(lines, evidence);
    let is_used_up = |write: &Write<'_>| {
        let WriteKind::Command(command) = write.kind else {
            return false;
        };
        // A command that has just replaced the file has made all that is in it.
        let has_made_all =
            command.action == Action::Replace && write.is_last_change && write.is_after_base;
        !has_made_all && explained.contains(&*command.text)
    };
    let mut writers = unseen::writers(change, evidence, is_used_up);

    // A session's row is certain or inferred as a whole.
    let with_lines: HashSet<_> = lines.claims().map(|claim| claim.session).collect();
    writers.retain(|writer| !writer.is_inferred || !with_lines.contains(&writer.session));
    let mut seen = HashSet::default();
    writers.retain(|writer| seen.insert(writer.session));
    writers
}

/// The commands whose lines have been found, or whose here-documents have been read. Their text
/// stands for them, since Codex logs each one twice, and a fork repeats its parent's.
fn explained_commands<'a>(lines: &OwnedLines<'_>, evidence: &Evidence<'a>) -> HashSet<&'a str> {
    let mut calls: HashSet<_> = lines.claims().map(Claim::call).collect();
    for write in &evidence.writes {
        if matches!(write.kind, WriteKind::Edit(_)) {
            calls.insert(write.claim.call());
        }
    }
    let mut texts = HashSet::default();
    for write in &evidence.writes {
        if let WriteKind::Command(command) = write.kind
            && calls.contains(&write.claim.call())
        {
            texts.insert(&*command.text);
        }
    }
    texts
}

fn is_certain_and_blind(writer: Claim, evidence: &Evidence<'_>) -> bool {
    let is_blind = |write: &Write<'_>| {
        write.claim.call() == writer.call() && write.action() == Some(Action::Blind)
    };
    !writer.is_inferred && evidence.writes.iter().any(is_blind)
}

/// Whether an added line stands where no line was removed.
fn is_inserted(lines: &OwnedLines<'_>, line: usize) -> bool {
    let block = lines.new.block_of(line);
    block.is_some_and(|block| lines.blocks[block].removed.is_empty())
}
