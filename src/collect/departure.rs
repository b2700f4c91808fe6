//! The last row of a session that has gone. A headless run logs the end of its turn and exits within one look.

use std::path::PathBuf;
use std::sync::Arc;

use super::claim::Trail;
use super::log::{Part, Story};
use super::survey::Survey;
use crate::session::{Needs, Session, Status};

/// A session in a look's answer, and its log.
pub struct Answered {
    pub session: Session,
    pub log: Option<PathBuf>,
}

/// The row as it was last seen, with how its turn ended if its log has come to say so.
pub fn last_row(survey: &Survey, answered: &Answered) -> Session {
    let mut session = answered.session.clone();
    if matches!(session.status, Status::Busy | Status::Waiting)
        && let Some(story) = last_story(survey, answered).filter(|story| story.ended.is_some())
    {
        session.local.last_turn = story.ended;
        let activity = Arc::make_mut(session.activity.get_or_insert_default());
        activity.error = story.error;
        activity.last_reply = story.reply.or(activity.last_reply.take());
        activity.asking = None;
        activity.tool = None;
        activity.command = None;
    }
    session
}

fn last_story(survey: &Survey, Answered { session, log }: &Answered) -> Option<Story> {
    let needs = survey.needs & (Needs::STATUS | Needs::REPLY);
    let driver = survey.driver(&session.agent).filter(|_| !needs.is_empty())?;
    match driver.format().zip(log.as_ref()) {
        Some((format, log)) => {
            let story = survey.readers.logs.story(Part::whole(log), format, needs | Needs::STATUS);
            story.ok().map(Arc::unwrap_or_clone)
        }
        None => driver.story(survey, session, &Trail { log: log.clone(), story: None }, &mut Vec::new()),
    }
}
