//! Whether HEAD has moved under the caller.

use jiff::{SignedDuration, Timestamp};

use super::finding::{Finding, FindingKind};
use super::workspace::Workspace;
use crate::base::time;
use crate::input::git;
use crate::session::Place;
use crate::work::activity::FileActivity;

/// A session's log may lack its last call for this long.
const LOG_LAG: SignedDuration = SignedDuration::from_secs(5);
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

/// A finding if somebody else has moved HEAD since the caller last wrote, which is when a hook last
/// had its say.
pub fn since_last_write(workspace: &mut Workspace<'_>) -> Option<Finding> {
    let context = workspace.context;
    let (moved, old, new) = git::last_move(workspace.here.worktree.as_deref()?)?;
    let company = workspace.company();
    let caller = company
        .caller()
        .filter(|caller| caller.started_at < Some(moved))?;
    let activity_of = |session| company.activity(context, session, time::before(moved, SECOND));
    let own = activity_of(caller)?;
    if may_have_moved_it(&own, moved) || own.has_written_after(moved) {
        return None;
    }
    // Until the caller's own log is sure to be complete, only another's log can show who it was.
    let is_fresh = company.attribution.listing.now.duration_since(moved) < LOG_LAG;
    let mut others = company
        .others()
        .filter_map(|(_, session)| activity_of(session));
    if is_fresh && !others.any(|other| may_have_moved_it(&other, moved)) {
        return None;
    }
    let message = if old == new {
        "somebody else has checked out another branch".to_owned()
    } else {
        format!("somebody else has moved HEAD from {old:.12} to {new:.12}")
    };
    Some(Finding::new(FindingKind::RepoDrift, message))
}

fn may_have_moved_it(activity: &FileActivity, moved: Timestamp) -> bool {
    let latest = moved.checked_add(SECOND).unwrap_or(moved);
    let mut periods = activity.programs.iter().map(|(_, period)| period);
    periods.any(|period| period.has_begun(latest) && !period.has_ended_before(moved))
}
