//! Why the guard last had each session's user asked. No agent logs that while it waits.

use std::path::PathBuf;
use std::time::Instant;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::space::Space;
use super::store::{self, Store};
use crate::base::{text, time};
use crate::input::file::{self, MIB};
use crate::input::json;
use crate::session::{Session, Status};

/// A wait is seen to begin no later than this after the hook has answered.
const MAX_DELAY: SignedDuration = SignedDuration::from_secs(30);
/// A subject is cut so short that it is whole in `asking`, which is cut too.
const SUBJECT_CHARS: usize = 100;

fn path(store: &Store, session_id: &str) -> PathBuf {
    let name = store::name_for(session_id.as_bytes());
    store.path(format!("notices/{name}.reason"))
}

/// `subject` is the call's command, or the name of its file.
pub fn leave(store: &Store, session_id: &str, subject: &str, reason: &str, deadline: Instant) {
    let subject = text::clean_prose(subject).unwrap_or_default();
    let record = json!({
        "at": store.now.as_millisecond(),
        "subject": subject.chars().take(SUBJECT_CHARS).collect::<String>(),
        "reason": text::clean_lines(reason),
    });
    // The agent's own screen has the reason too, so a failure is passed over.
    let _ = Space::open(store, deadline)
        .and_then(|mut space| space.write(&path(store, session_id), record.to_string().as_bytes()));
}

/// The guard's reason for the question that a session of this machine waits at, if it is the guard's.
pub fn find(store: &Store, session: &Session) -> Option<String> {
    if session.status != Status::Waiting || session.other_host().is_some() {
        return None;
    }
    let asking = session.activity.as_ref()?.asking.as_ref()?;
    let contents = file::read(&path(store, session.id.as_ref()?), MIB).ok()?;
    let record = json::object(&contents.text).ok()?;
    let waits_since = session.status_updated_at.unwrap_or(Timestamp::MIN);
    let is_of_this_wait = record.get("at").time()? >= time::before(waits_since, MAX_DELAY);
    if !is_of_this_wait || !asking.contains(&*record.get("subject").exact()?) {
        return None;
    }
    Some(text::escape(&record.get("reason").exact()?).into_owned())
}
