//! Decides who has made the changes to a file whose text no log has.

use super::evidence::{Evidence, FileChange, Write, WriteKind};
use super::lines::Claim;
use crate::input::edit::TextChange;
use crate::shell::target::Action;

/// The sessions that wrote the file without logging the text, the surest and newest first.
/// `is_used_up` says whether a write's lines have been found already.
pub fn writers(
    change: &FileChange<'_>,
    evidence: &Evidence<'_>,
    is_used_up: impl Fn(&Write<'_>) -> bool,
) -> Vec<Claim> {
    let mut claims = Vec::new();
    for (index, write) in evidence.writes.iter().enumerate() {
        // A rename changes no line.
        let is_rename = change.is_renamed && write.kind.source().is_some();
        if is_rename || is_used_up(write) {
            continue;
        }
        let certainty = match write.kind {
            WriteKind::Chmod => None,
            _ if change.is_deleted && write.kind.removes() => {
                of_removal(write, &evidence.writes[..index])
            }
            WriteKind::Edit(TextChange::Replace { .. } | TextChange::Overwrite(_))
                if change.has_lines() =>
            {
                None
            }
            WriteKind::Edit(TextChange::Delete) => None,
            WriteKind::Edit(_) | WriteKind::Tool => of_tool(write, change, evidence),
            WriteKind::Command(command) if write.is_last_change => {
                of_last_command(write, command.action, change, evidence)
            }
            WriteKind::Command(command)
                if !command.succeeded || command.removes || !write.is_exact =>
            {
                None
            }
            WriteKind::Command(command) => {
                of_earlier_command(write, command.action, change, evidence)
            }
        };
        if let Some(certainty) = certainty {
            claims.push(Claim {
                is_inferred: write.claim.is_inferred || certainty == Certainty::Inferred,
                ..write.claim
            });
        }
    }
    claims.sort_by_key(|claim| claim.is_inferred);
    claims
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Certainty {
    Inferred,
    Certain,
}

impl Certainty {
    fn certain_if(condition: bool) -> Self {
        if condition {
            Self::Certain
        } else {
            Self::Inferred
        }
    }
}

/// A file that is gone shows by itself that its removal took place, unless it has been written
/// since. But a directory that was removed long ago may not have held it.
fn of_removal(write: &Write<'_>, later_writes: &[Write<'_>]) -> Option<Certainty> {
    let is_later =
        |other: &Write<'_>| other.is_exact && other.claim.written_at > write.claim.written_at;
    if later_writes.iter().any(|other| {
        is_later(other) && (other.kind.removes() || matches!(other.kind, WriteKind::Edit(_)))
    }) {
        return None;
    }
    Some(Certainty::certain_if(
        write.is_exact || write.is_after_base || write.is_last_change,
    ))
}

fn of_tool(
    write: &Write<'_>,
    change: &FileChange<'_>,
    evidence: &Evidence<'_>,
) -> Option<Certainty> {
    if write.is_last_change {
        return Some(Certainty::Certain);
    }
    if may_be_committed(write, change) {
        return None;
    }
    Some(Certainty::certain_if(
        !change.is_deleted && is_last_change_explained(evidence),
    ))
}

/// The file changed while the command ran, but another session may have been at it too. And if the
/// command changed only a part, that part may since have been committed without the rest.
fn of_last_command(
    write: &Write<'_>,
    action: Action,
    change: &FileChange<'_>,
    evidence: &Evidence<'_>,
) -> Option<Certainty> {
    let mut certainty =
        Certainty::certain_if(action == Action::Replace || !may_be_committed(write, change));
    for other in &evidence.writes {
        if other.is_last_change && other.claim.session != write.claim.session {
            match other.kind {
                WriteKind::Edit(_) | WriteKind::Tool => return None,
                WriteKind::Command(_) => certainty = Certainty::Inferred,
                WriteKind::Chmod => {}
            }
        }
    }
    Some(certainty)
}

/// The file changed again later, so only the exit code shows that the command wrote it. A tracked
/// file may have been restored since, and `sed -i` may have changed nothing.
fn of_earlier_command(
    write: &Write<'_>,
    action: Action,
    change: &FileChange<'_>,
    evidence: &Evidence<'_>,
) -> Option<Certainty> {
    if may_be_committed(write, change) {
        return None;
    }
    Some(Certainty::certain_if(
        change.is_new && action == Action::Replace && is_last_change_explained(evidence),
    ))
}

fn may_be_committed(write: &Write<'_>, change: &FileChange<'_>) -> bool {
    !change.is_new && !write.is_after_base
}

/// Whether a session made the file's last change. If not, a person may have written anything there.
fn is_last_change_explained(evidence: &Evidence<'_>) -> bool {
    evidence.writes.iter().any(|write| write.is_last_change) || !evidence.programs.is_empty()
}

/// The session that ran a program as the file last changed, if just one did, and that was not git.
pub fn only_one_at_work(evidence: &Evidence<'_>) -> Option<Claim> {
    let first = evidence.programs.first()?.claim;
    let is_alone = evidence
        .programs
        .iter()
        .all(|run| run.claim.session == first.session && !run.is_git);
    let is_named = evidence
        .writes
        .iter()
        .any(|write| write.is_last_change && !matches!(write.kind, WriteKind::Chmod));
    (is_alone && !is_named).then_some(Claim {
        is_inferred: true,
        ..first
    })
}

pub fn renamer(evidence: &Evidence<'_>) -> Option<Claim> {
    let mut writes = evidence.writes_to_old_path.iter();
    Some(writes.find(|write| write.kind.removes())?.claim)
}

pub fn mode_changer(evidence: &Evidence<'_>) -> Option<Claim> {
    let mut changes = evidence
        .writes
        .iter()
        .filter(|write| matches!(write.kind, WriteKind::Chmod));
    Some(
        changes
            .find(|write| write.is_exact || write.is_after_base)?
            .claim,
    )
}
