//! The last row of a session that has gone. A headless run logs the end of its turn and exits between two listings.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::discover::{Request, SessionReport};
use crate::session::{Fields, Key, Session, Status};
use crate::transcript::Transcript;

/// A session in a listing's answer.
pub struct Answered {
    pub session: Session,
    pub transcript: Option<Arc<dyn Transcript>>,
}

/// The last rows of the `answered` sessions that are not among the `present` ones.
pub fn last_rows(
    request: &Request,
    answered: &HashMap<Key, Answered>,
    present: &[SessionReport],
) -> Vec<Session> {
    if answered.is_empty() {
        return Vec::new();
    }
    let present: HashSet<_> = present.iter().map(|report| report.key).collect();
    answered
        .values()
        .filter(|last| !present.contains(&last.session.key))
        .map(|last| last_row(request, last))
        .collect()
}

/// The row as it was last seen, with how its turn ended if its transcript has come to say so.
fn last_row(request: &Request, answered: &Answered) -> Session {
    let mut session = answered.session.clone();
    let fields = request.fields & (Fields::STATUS | Fields::REPLY);
    if matches!(session.status, Status::Busy | Status::Waiting)
        && let Some(transcript) = answered.transcript.as_ref().filter(|_| !fields.is_empty())
        && let Ok(summary) = transcript.summary(fields | Fields::STATUS)
        && summary.ended.is_some()
    {
        session.local.last_turn = summary.ended;
        let activity = Arc::make_mut(session.activity.get_or_insert_default());
        activity.error.clone_from(&summary.error);
        activity.last_reply = summary.reply.clone().or(activity.last_reply.take());
        (activity.asking, activity.tool, activity.command) = (None, None, None);
    }
    session
}
