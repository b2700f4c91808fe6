//! Whose a file is, by its times and the sessions' activity.

use jiff::{SignedDuration, Timestamp};

use super::activity::{FileActivity, RecordedAccess, UnnamedWrite};
use super::files::UncommittedFile;
use crate::input::script::target::Action;
use crate::transcript::Period;
use crate::transcript::access::AccessSource;

const AS_THE_SHELL: glob::MatchOptions = glob::MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// Why a file is taken for a session's, the weakest reason first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// The file changed while a command ran that doesn't name it.
    Coincidence,
    /// The session named the file, but the write may not have happened, or may have been undone.
    Likely,
    Certain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner {
    /// The session's index in the list of activities.
    pub session: usize,
    pub confidence: Confidence,
    pub written_at: Timestamp,
}

/// Each session at the most once, in their order.
pub fn of(file: &UncommittedFile, sessions: &[FileActivity]) -> Vec<Owner> {
    let writes: Vec<_> = sessions
        .iter()
        .map(|activity| writes(file, activity))
        .collect();
    let made_last_change = |by: fn(&Write) -> bool| {
        writes
            .iter()
            .filter(|writes| {
                writes
                    .iter()
                    .any(|write| by(write) && is_last_change(file, write.access.period))
            })
            .count()
    };
    let is_by_tool = made_last_change(|write| write.access.source == AccessSource::Tool) > 0;
    let namers = made_last_change(|_| true);
    let was_discarded = file.last_clean.is_some_and(|last_clean| {
        let mut unnamed_writes = sessions.iter().flat_map(|activity| activity.unnamed_writes_at(last_clean));
        file.is_tracked()
            && unnamed_writes
                .any(|(_, unnamed)| matches!(unnamed, UnnamedWrite::Discard(at) if at.starts_with(&file.tree)))
    });
    let confidence = |Write { access, is_exact }: &Write| match access.source {
        AccessSource::Tool if is_last_change(file, access.period) => Some(Confidence::Certain),
        AccessSource::Command { .. } if is_last_change(file, access.period) && !is_by_tool => {
            Some(if namers == 1 {
                Confidence::Certain
            } else {
                Confidence::Likely
            })
        }
        AccessSource::Tool => survival(file, access.period, was_discarded),
        // That a later change hides this one leaves its exit code as the evidence.
        AccessSource::Command { succeeded: true } if *is_exact => {
            let most = if access.action == Action::Blind {
                Confidence::Likely
            } else {
                Confidence::Certain
            };
            Some(survival(file, access.period, was_discarded)?.min(most))
        }
        AccessSource::Command { .. } => None,
    };
    let owner = |(session, writes): (usize, &Vec<Write>)| {
        let end = |write: &Write| write.access.period.ended.unwrap_or(file.written);
        let counted: Vec<_> = writes
            .iter()
            .filter_map(|write| Some((confidence(write)?, end(write))))
            .collect();
        let written_at = counted.iter().map(|(_, time)| *time).max()?;
        Some(Owner {
            session,
            confidence: counted.iter().map(|(confidence, _)| *confidence).max()?,
            written_at,
        })
    };
    let mut owners: Vec<_> = writes.iter().enumerate().filter_map(owner).collect();
    // An agent's own list also has what others wrote meanwhile.
    if owners
        .iter()
        .any(|owner| owner.confidence > Confidence::Coincidence)
    {
        owners.retain(|owner| owner.confidence > Confidence::Coincidence);
    }
    if namers == 0
        && let Some(session) = only_one_at_work(file, sessions)
        && owners.iter().all(|owner| owner.session != session)
    {
        owners.push(Owner {
            session,
            confidence: Confidence::Coincidence,
            written_at: file.written,
        });
        owners.sort_by_key(|owner| owner.session);
    }
    owners
}

struct Write {
    access: RecordedAccess,
    /// It names the very file, and not a pattern or a directory that may have held it.
    is_exact: bool,
}

fn writes(file: &UncommittedFile, activity: &FileActivity) -> Vec<Write> {
    let old_path = file.status.old_path.as_ref().map(|old| file.tree.join(old));
    let mut exact: Vec<&RecordedAccess> = activity
        .under(&file.path)
        .flat_map(|(_, accesses)| accesses)
        .collect();
    exact.extend(old_path.iter().flat_map(|old| activity.of(old)));
    let above = file
        .path
        .ancestors()
        .skip(1)
        .flat_map(|directory| activity.of(directory))
        .filter(|access| access.is_recursive);
    let mut writes: Vec<_> = exact
        .into_iter()
        .map(|access| Write {
            access: *access,
            is_exact: true,
        })
        .collect();
    // What was in a directory that went is gone with it.
    writes.extend(above.map(|access| Write {
        access: *access,
        is_exact: file.is_deleted(),
    }));
    for (period, unnamed) in activity
        .unnamed_writes_at(file.written)
        .chain(activity.unnamed_writes_at(file.changed))
    {
        if let UnnamedWrite::Pattern(pattern) = unnamed
            && file
                .path
                .ancestors()
                .any(|path| pattern.matches_path_with(path, AS_THE_SHELL))
        {
            let source = AccessSource::Command { succeeded: false };
            writes.push(Write {
                access: RecordedAccess {
                    action: Action::Blind,
                    source,
                    period: *period,
                    is_recursive: false,
                },
                is_exact: false,
            });
        }
    }
    writes.retain(|write| {
        write.access.action != Action::Read
            && (!file.status.is_ignored || write.access.source == AccessSource::Tool)
    });
    writes
}

fn is_last_change(file: &UncommittedFile, period: Period) -> bool {
    period.covers(file.written) || period.covers(file.changed)
}

/// How sure it is that a write before the file's last change is still in it, and uncommitted.
fn survival(file: &UncommittedFile, period: Period, was_discarded: bool) -> Option<Confidence> {
    let ended = period.end().filter(|ended| {
        *ended >= file.since && file.committed.is_none_or(|committed| *ended >= committed)
    })?;
    let may_be_committed = file
        .committed
        .is_some_and(|committed| ended.duration_since(committed) < SignedDuration::from_secs(1));
    match file.last_clean {
        Some(last_clean) if !file.is_tracked() => Some(if ended >= last_clean {
            Confidence::Certain
        } else {
            Confidence::Likely
        }),
        Some(last_clean) if !period.has_begun(last_clean) => Some(Confidence::Certain),
        // A stash may have taken the write away and brought it back.
        Some(_) => (!may_be_committed && !was_discarded).then_some(Confidence::Likely),
        None => Some(if may_be_committed {
            Confidence::Likely
        } else {
            Confidence::Certain
        }),
    }
}

/// The session that ran a program in the file's tree as the file was last written, if just one did.
fn only_one_at_work(file: &UncommittedFile, sessions: &[FileActivity]) -> Option<usize> {
    let was_at_work = |activity: &FileActivity| {
        activity.unnamed_writes_at(file.written).any(
            |(_, unnamed)| matches!(unnamed, UnnamedWrite::Anything(at) if at.starts_with(&file.tree)),
        )
    };
    let mut at_work = sessions
        .iter()
        .enumerate()
        .filter(|(_, activity)| was_at_work(activity));
    let has_own_time = !file.is_deleted() && !file.status.is_ignored && !file.is_region;
    at_work
        .next()
        .filter(|_| has_own_time && at_work.next().is_none())
        .map(|(session, _)| session)
}
