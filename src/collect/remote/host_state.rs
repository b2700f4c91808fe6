//! What is known of one host: its last reply, and whether that still holds. A session ends only on the host's word.

use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

use jiff::Timestamp;

use super::reply::Reply;
use crate::base::error::Warning;
use crate::session::{Freshness, Health, Notes, ProcessState, Seconds, Session, Status};

/// What the other machines have said.
#[derive(Default)]
pub struct HostRows {
    pub sessions: Vec<Session>,
    pub warnings: Vec<Warning>,
    /// One for each host that is not answering.
    pub failures: Vec<Warning>,
}

pub struct HostState {
    host: String,
    entries: Vec<Entry>,
    warnings: Vec<Warning>,
    /// Why it is not answering.
    failure: Option<String>,
    has_answered: bool,
}

struct Entry {
    session: Session,
    heard: Instant,
    presence: Presence,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Presence {
    Listed,
    /// One reply lacks it, as one does while its record is being replaced.
    Missed,
    /// The host can no longer read its record.
    Unreadable,
}

impl HostState {
    pub fn new(host: &str) -> Self {
        Self {
            host: host.to_owned(),
            entries: Vec::new(),
            warnings: Vec::new(),
            failure: None,
            has_answered: false,
        }
    }

    pub fn take(&mut self, reply: Reply, now: Instant) {
        let mut known: HashMap<_, _> = self
            .entries
            .drain(..)
            .map(|entry| (entry.session.key, entry))
            .collect();
        for mut session in reply.sessions {
            let before = known.remove(&session.key).map(|entry| entry.session);
            session.local.last_turn = before
                .as_ref()
                .and_then(|before| last_turn(before, &session));
            if let Some(remote) = &mut session.remote {
                remote.is_initial = !self.has_answered;
            }
            self.entries.push(Entry {
                session,
                heard: now,
                presence: Presence::Listed,
            });
        }
        for mut entry in known.into_values() {
            let record = entry.session.record.as_ref();
            let is_named =
                |warnings: &[Warning]| warnings.iter().any(|warning| Some(&warning.path) == record);
            entry.presence = match entry.presence {
                Presence::Unreadable if is_named(&reply.warnings) => Presence::Unreadable,
                // A fault that was there while the session was listed is not what hides it.
                _ if is_named(&reply.warnings) && !is_named(&self.warnings) => Presence::Unreadable,
                Presence::Listed | Presence::Unreadable => Presence::Missed,
                Presence::Missed => continue,
            };
            self.entries.push(entry);
        }
        self.warnings = reply.warnings;
        self.failure = None;
        self.has_answered = true;
    }

    pub fn lose(&mut self, cause: String) {
        self.failure = Some(cause);
    }

    /// Whether the next reply will settle if a session has ended.
    pub fn has_doubts(&self) -> bool {
        self.entries
            .iter()
            .any(|entry| entry.presence == Presence::Missed)
    }

    pub fn add_to(&self, rows: &mut HostRows, now: Instant) {
        for entry in &self.entries {
            let mut session = entry.session.clone();
            // The age is the host's own, and no clock is compared with another.
            let since = now.duration_since(entry.heard).as_secs();
            session.status_age = session
                .status_age
                .map(|age| Seconds(age.0.saturating_add_unsigned(since)));
            if self.failure.is_some() {
                doubt(&mut session, "its host is not answering");
            } else if entry.presence == Presence::Unreadable {
                doubt(&mut session, "its record can't be read");
            }
            rows.sessions.push(session);
        }
        for warning in &self.warnings {
            let path = format!("{}:{}", self.host, warning.path.display());
            rows.warnings
                .push(Warning::new(Path::new(&path), &warning.cause));
        }
        if let Some(cause) = &self.failure {
            rows.failures
                .push(Warning::new(Path::new(&self.host), cause));
        }
    }
}

/// A session at rest whose status was set again has had a turn, unless it was renamed, which sets it too.
fn last_turn(before: &Session, now: &Session) -> Option<Timestamp> {
    let is_at_rest = matches!(now.status, Status::Idle | Status::Shell);
    let was_set_again =
        before.status_updated_at.is_some() && now.status_updated_at > before.status_updated_at;
    if is_at_rest && was_set_again && now.name == before.name {
        return now.status_updated_at;
    }
    before.local.last_turn
}

/// The session keeps its last status, so that an outage is no turn and ends no wait.
fn doubt(session: &mut Session, why: &str) {
    if session.is_running() {
        session.health = Health::Unknown;
        session.process = ProcessState::Unknown;
        session.freshness = Freshness::Unknown;
        session.local.has_lapsed = false;
        session.note = Notes::one(format!("{why}; this is its last known row"));
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use serde_json::{Value, json};

    use super::*;
    use crate::collect::remote::reply;

    const TORN: &str = "squadrant: warning: /r.json: the JSON is cut short\n";

    fn row(name: &str, set_at: i64) -> Value {
        json!([{"key": "k1", "agent": "claude", "name": name, "status": "idle", "health": "live",
            "status_age": 60, "status_updated_at": set_at, "record": "/r.json"}])
    }

    fn listed(state: &HostState, now: Instant) -> HostRows {
        let mut rows = HostRows::default();
        state.add_to(&mut rows, now);
        rows
    }

    fn after(state: &mut HostState, warnings: &str, rows: &Value) -> Option<Session> {
        state.take(
            reply::read(&format!("{warnings}{rows}\n0"), "box", false).unwrap(),
            Instant::now(),
        );
        listed(state, Instant::now()).sessions.pop()
    }

    #[test]
    fn a_lost_hosts_session_keeps_its_status_and_goes_on_ageing() {
        let mut state = HostState::new("box");
        after(&mut state, "", &row("a", 1));
        state.lose("gone".into());
        let lost = listed(&state, state.entries[0].heard + Duration::from_secs(30));
        let session = &lost.sessions[0];
        assert_eq!(
            (session.status, session.health),
            (Status::Idle, Health::Unknown)
        );
        assert_eq!(session.status_age, Some(Seconds(90)));
        assert_eq!(lost.failures[0].to_string(), "box: gone");
        assert_eq!(
            after(&mut state, "", &row("a", 1)).unwrap().health,
            Health::Live
        );
    }

    #[test]
    fn a_session_has_ended_when_two_replies_lack_it() {
        let mut state = HostState::new("box");
        after(&mut state, "", &row("a", 1));
        assert!(after(&mut state, "", &json!([])).is_some() && state.has_doubts());
        assert!(after(&mut state, "", &row("a", 1)).is_some() && !state.has_doubts());
        assert!(after(&mut state, "", &json!([])).is_some());
        assert!(after(&mut state, "", &json!([])).is_none());
    }

    #[test]
    fn only_a_new_fault_in_its_record_keeps_a_session_longer() {
        for (earlier, expected) in [("", Some(Health::Unknown)), (TORN, None)] {
            let mut state = HostState::new("box");
            after(&mut state, earlier, &row("a", 1));
            let last = (0..5)
                .map(|_| after(&mut state, TORN, &json!([])))
                .collect::<Vec<_>>()
                .pop()
                .flatten();
            assert_eq!(last.map(|session| session.health), expected);
        }
    }

    #[test]
    fn a_turn_between_two_replies_is_seen_and_a_rename_is_none() {
        let mut state = HostState::new("box");
        let mut turn = |name, set_at| {
            after(&mut state, "", &row(name, set_at))
                .unwrap()
                .local
                .last_turn
        };
        assert_eq!([turn("a", 1), turn("a", 1), turn("b", 2)], [None; 3]);
        assert_eq!(
            [turn("b", 3), turn("c", 4)],
            [Timestamp::from_millisecond(3).ok(); 2]
        );
    }
}
