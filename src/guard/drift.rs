//! Whether HEAD has moved under the caller.

use jiff::{SignedDuration, Timestamp};

use super::finding::{Finding, FindingKind};
use crate::base::time;
use crate::input::git;
use crate::os::context::Context;
use crate::session::{Place, Session};
use crate::shell::target::Action;
use crate::transcript::{Period, Transcript};
use crate::work::activity::FileActivity;

/// A reflog has whole seconds.
const SECOND: SignedDuration = SignedDuration::from_secs(1);

/// A finding if HEAD is not at the commit whose id begins with `expected`. The error says why that is not known.
pub fn from_commit(here: &Place, expected: &str) -> Result<Option<Finding>, String> {
    let worktree = here
        .worktree
        .as_deref()
        .ok_or("this is no git repository")?;
    let actual = git::head(worktree)
        .map_err(|warning| warning.to_string())?
        .ok_or("this branch has no commit yet")?;
    Ok((!actual.starts_with(expected)).then(|| {
        Finding::new(
            FindingKind::RepoDrift,
            format!("HEAD has moved from {expected:.12} to {actual:.12}"),
        )
    }))
}

/// A finding if somebody else has moved HEAD since the caller last wrote, which is when a hook last had its say.
pub fn since_last_write(
    context: &Context,
    here: &Place,
    caller: &Session,
    transcript: &dyn Transcript,
) -> Option<Finding> {
    let (moved, old, new) = git::last_move(here.worktree.as_deref()?)
        .filter(|(moved, ..)| caller.started_at < Some(*moved))?;
    let activity =
        FileActivity::read(context, caller, transcript, time::before(moved, SECOND)).ok()?;
    let message = match old == new {
        true => "somebody else has checked out another branch".to_owned(),
        false => format!("somebody else has moved HEAD from {old:.12} to {new:.12}"),
    };
    (!knows_of(&activity, moved)).then(|| Finding::new(FindingKind::RepoDrift, message))
}

fn knows_of(activity: &FileActivity, moved: Timestamp) -> bool {
    let has_ended_since = |period: &Period| period.ended > Some(moved);
    let may_have_moved_it = |period: &Period| {
        period.has_begun(moved.checked_add(SECOND).unwrap_or(moved)) && has_ended_since(period)
    };
    activity
        .programs
        .iter()
        .any(|(_, period)| may_have_moved_it(period))
        || activity
            .accesses
            .values()
            .flatten()
            .any(|access| access.action != Action::Read && has_ended_since(&access.period))
        || activity
            .staged
            .iter()
            .any(|(_, period)| has_ended_since(period))
}
