//! What the readers share whose agents say exactly which session a process has.

use std::path::Path;
use std::sync::Arc;

use super::scanned;
use crate::collect::claim::Claim;
use crate::collect::log::{Format, Part, Story};
use crate::collect::reading::Reading;
use crate::collect::survey::Survey;
use crate::collect::waiting::{self, Screen};
use crate::input::Fault;
use crate::session::{Inferred, Status};

/// Gives a claim the status in its log. There is none before the first prompt.
pub fn follow(
    survey: &Survey,
    claim: &mut Claim,
    log: &Path,
    format: &Format,
    screen: Screen,
    reading: &mut Reading,
) {
    reading.directories.extend(log.parent().map(Path::to_owned));
    let story = survey.readers.logs.story(Part::whole(log), format, scanned::row_needs(survey));
    apply(survey, claim, log, story, screen, reading);
}

pub fn apply(
    survey: &Survey,
    claim: &mut Claim,
    log: &Path,
    story: Result<Arc<Story>, Fault>,
    screen: Screen,
    reading: &mut Reading,
) {
    if matches!(story, Err(Fault::Absent)) {
        claim.status = Status::Idle;
        claim.status_updated_at = claim.started_at;
    }
    let Some(mut story) = reading.or_warn(log, story) else { return };
    // A turn that was open when an earlier process was killed stays open in the log.
    if story.status == Status::Busy && story.last_active.is_some_and(|time| Some(time) < claim.started_at) {
        let story = Arc::make_mut(&mut story);
        *story = Story {
            status: Status::Idle,
            since: claim.started_at,
            pending: Vec::new(),
            error: None,
            ..story.clone()
        };
    }
    claim.title = story.title.clone().or(claim.title.take());
    claim.trail.log = Some(log.to_owned());
    waiting::apply(survey, claim, story, screen, &[]);
}

/// A headless run has a turn to take, so it is not idle before it has logged that.
pub fn expect_turn(claim: &mut Claim) {
    if claim.status == Status::Idle && claim.last_turn < claim.started_at {
        claim.status = Status::Unknown;
        claim.inferred.remove(Inferred::STATUS);
    }
}
