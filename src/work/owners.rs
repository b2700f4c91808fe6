//! Whose a file is, by its times and the sessions' deeds.

use jiff::{SignedDuration, Timestamp};

use super::deeds::{FileActivity, RecordedAccess, UnnamedWrite};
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
    /// Its place among the deeds.
    pub session: usize,
    pub basis: Confidence,
    pub written_at: Timestamp,
}

/// Each session at the most once, in their order.
pub fn of(file: &UncommittedFile, sessions: &[FileActivity]) -> Vec<Owner> {
    let writes: Vec<_> = sessions.iter().map(|deeds| writes(file, deeds)).collect();
    let made_last_change = |by: fn(&Write) -> bool| {
        writes
            .iter()
            .filter(|writes| {
                writes
                    .iter()
                    .any(|write| by(write) && is_last_change(file, write.touch.period))
            })
            .count()
    };
    let is_by_tool = made_last_change(|write| write.touch.source == AccessSource::Tool) > 0;
    let namers = made_last_change(|write| write.touch.source != AccessSource::Observed);
    let was_discarded = file.last_clean.is_some_and(|blank| {
        let mut sweeps = sessions.iter().flat_map(|deeds| deeds.sweeps_at(blank));
        file.is_tracked()
            && sweeps
                .any(|(_, sweep)| matches!(sweep, UnnamedWrite::Discard(at) if at.starts_with(&file.tree)))
    });
    let basis = |Write { touch, is_exact }: &Write| match touch.source {
        AccessSource::Tool if is_last_change(file, touch.period) => Some(Confidence::Certain),
        AccessSource::Command { .. } if is_last_change(file, touch.period) && !is_by_tool => {
            Some(if namers == 1 {
                Confidence::Certain
            } else {
                Confidence::Likely
            })
        }
        AccessSource::Tool => survival(file, touch.period, was_discarded),
        // That a later change hides this one leaves its exit code as the evidence.
        AccessSource::Command { succeeded: true } if *is_exact => {
            let most = if touch.action == Action::Blind {
                Confidence::Likely
            } else {
                Confidence::Certain
            };
            Some(survival(file, touch.period, was_discarded)?.min(most))
        }
        AccessSource::Command { .. } => None,
        AccessSource::Observed => {
            survival(file, touch.period, was_discarded).map(|_| Confidence::Coincidence)
        }
    };
    let owner = |(session, writes): (usize, &Vec<Write>)| {
        let end = |write: &Write| write.touch.period.ended.unwrap_or(file.written);
        let counted: Vec<_> = writes
            .iter()
            .filter_map(|write| Some((basis(write)?, end(write))))
            .collect();
        let written_at = counted.iter().map(|(_, time)| *time).max()?;
        Some(Owner {
            session,
            basis: counted.iter().map(|(basis, _)| *basis).max()?,
            written_at,
        })
    };
    let mut owners: Vec<_> = writes.iter().enumerate().filter_map(owner).collect();
    // An agent's own list also has what others wrote meanwhile.
    if owners
        .iter()
        .any(|owner| owner.basis > Confidence::Coincidence)
    {
        owners.retain(|owner| owner.basis > Confidence::Coincidence);
    }
    if namers == 0
        && let Some(session) = only_one_at_work(file, sessions)
        && owners.iter().all(|owner| owner.session != session)
    {
        owners.push(Owner {
            session,
            basis: Confidence::Coincidence,
            written_at: file.written,
        });
        owners.sort_by_key(|owner| owner.session);
    }
    owners
}

struct Write {
    touch: RecordedAccess,
    /// It names the very file, and not a pattern or a directory that may have held it.
    is_exact: bool,
}

fn writes(file: &UncommittedFile, deeds: &FileActivity) -> Vec<Write> {
    let old_path = file.status.old_path.as_ref().map(|old| file.tree.join(old));
    let mut exact: Vec<&RecordedAccess> = deeds
        .under(&file.path)
        .flat_map(|(_, touches)| touches)
        .collect();
    exact.extend(old_path.iter().flat_map(|old| deeds.of(old)));
    let above = file
        .path
        .ancestors()
        .skip(1)
        .flat_map(|directory| deeds.of(directory))
        .filter(|touch| touch.is_recursive);
    let mut writes: Vec<_> = exact
        .into_iter()
        .map(|touch| Write {
            touch: *touch,
            is_exact: true,
        })
        .collect();
    // What was in a directory that went is gone with it.
    writes.extend(above.map(|touch| Write {
        touch: *touch,
        is_exact: file.is_deleted(),
    }));
    for (period, sweep) in deeds
        .sweeps_at(file.written)
        .chain(deeds.sweeps_at(file.changed))
    {
        if let UnnamedWrite::Pattern(pattern) = sweep
            && file
                .path
                .ancestors()
                .any(|path| pattern.matches_path_with(path, AS_THE_SHELL))
        {
            let source = AccessSource::Command { succeeded: false };
            writes.push(Write {
                touch: RecordedAccess {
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
        write.touch.action != Action::Read
            && (!file.status.is_ignored || write.touch.source == AccessSource::Tool)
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
        Some(blank) if !file.is_tracked() => Some(if ended >= blank {
            Confidence::Certain
        } else {
            Confidence::Likely
        }),
        Some(blank) if !period.has_begun(blank) => Some(Confidence::Certain),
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
    let was_at_work = |deeds: &FileActivity| {
        deeds.sweeps_at(file.written).any(
            |(_, sweep)| matches!(sweep, UnnamedWrite::Anything(at) if at.starts_with(&file.tree)),
        )
    };
    let mut at_work = sessions
        .iter()
        .enumerate()
        .filter(|(_, deeds)| was_at_work(deeds));
    let has_own_time = !file.is_deleted() && !file.status.is_ignored && !file.is_region;
    at_work
        .next()
        .filter(|_| has_own_time && at_work.next().is_none())
        .map(|(session, _)| session)
}
