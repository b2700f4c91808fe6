//! Makes the last row of a session that has gone since the last listing.
//!
//! A headless run logs the end of its turn and exits between two listings, so its log is read once
//! more.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::discover::{ReadRequest, SessionReport};
use crate::session::{Fields, Key, Session};
use crate::transcript::{LogSummary, Transcript};

/// A session that was in a listing's answer.
pub struct ListedSession {
    pub session: Session,
    pub transcript: Option<Arc<dyn Transcript>>,
}

/// The last rows of the sessions in the last answer that have no report any more.
pub fn last_rows(
    request: &ReadRequest,
    last_answer: &HashMap<Key, ListedSession>,
    reports: &[SessionReport],
) -> Vec<Session> {
    if last_answer.is_empty() {
        return Vec::new();
    }
    let present: HashSet<Key> = reports.iter().map(|report| report.key).collect();
    last_answer
        .values()
        .filter(|listed| !present.contains(&listed.session.key))
        .map(|listed| last_row(request, listed))
        .collect()
}

/// The row as it was last seen, with the end of its turn if the transcript has that by now.
fn last_row(request: &ReadRequest, listed: &ListedSession) -> Session {
    let mut session = listed.session.clone();
    let fields = request.fields & (Fields::STATUS | Fields::REPLY);
    if session.status.is_in_turn()
        && !fields.is_empty()
        && let Some(transcript) = &listed.transcript
        && let Ok(summary) = transcript.summary(fields | Fields::STATUS)
        && summary.ended.is_some()
    {
        end_turn(&mut session, &summary);
    }
    session
}

fn end_turn(session: &mut Session, summary: &LogSummary) {
    session.local.last_turn = summary.ended;
    let activity = Arc::make_mut(session.activity.get_or_insert_default());
    activity.error.clone_from(&summary.error);
    if summary.reply.is_some() {
        activity.last_reply.clone_from(&summary.reply);
    }
    activity.asking = None;
    activity.tool = None;
    activity.command = None;
}
