//! Holds one host's last reply, and knows whether that is still true.
//!
//! A session ends only when its host says so, and never because the host is silent.

use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

use jiff::Timestamp;

use super::reply::{self, HostReply};
use crate::base::error::Warning;
use crate::session::{Freshness, Health, Notes, ProcessState, Seconds, Session, Status};

/// The sessions and warnings of all the other machines.
#[derive(Default)]
pub struct HostRows {
    pub sessions: Vec<Session>,
    pub warnings: Vec<Warning>,
    /// A warning for each host that is not answering.
    pub failures: Vec<Warning>,
}

pub struct HostState {
    host: String,
    sessions: Vec<KnownSession>,
    /// The warnings in the last reply.
    warnings: Vec<Warning>,
    /// Why the host is not answering.
    failure: Option<String>,
    has_answered: bool,
}

struct KnownSession {
    session: Session,
    last_listed: Instant,
    presence: Presence,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Presence {
    Listed,
    /// The last reply lacks the session, which happens while its record is being replaced. The
    /// session has ended if the next reply lacks it too.
    MissedOnce,
    /// The host has stopped being able to read the session's record.
    Unreadable,
}

impl HostState {
    pub fn new(host: &str) -> Self {
        Self {
            host: host.to_owned(),
            sessions: Vec::new(),
            warnings: Vec::new(),
            failure: None,
            has_answered: false,
        }
    }

    pub fn record_reply(&mut self, reply: HostReply, now: Instant) {
        let mut missing: HashMap<_, _> = self
            .sessions
            .drain(..)
            .map(|known| (known.session.key, known))
            .collect();
        for mut session in reply.sessions {
            if let Some(before) = missing.remove(&session.key) {
                session.local.last_turn = last_turn(&before.session, &session);
            }
            if let Some(remote) = &mut session.remote {
                remote.is_initial = !self.has_answered;
            }
            self.sessions.push(KnownSession {
                session,
                last_listed: now,
                presence: Presence::Listed,
            });
        }
        for known in missing.into_values() {
            if let Some(presence) = self.presence_when_missing(&known, &reply.warnings) {
                self.sessions.push(KnownSession { presence, ..known });
            }
        }
        self.warnings = reply.warnings;
        self.failure = None;
        self.has_answered = true;
    }

    /// Judges a session that a reply with these `warnings` lacks. Returns `None` if it has ended.
    fn presence_when_missing(
        &self,
        known: &KnownSession,
        warnings: &[Warning],
    ) -> Option<Presence> {
        if has_warning_about(warnings, &known.session) {
            // A fault that was there while the session was listed is not what hides it.
            let is_new_fault = !has_warning_about(&self.warnings, &known.session);
            if is_new_fault || known.presence == Presence::Unreadable {
                return Some(Presence::Unreadable);
            }
        }
        match known.presence {
            Presence::Listed | Presence::Unreadable => Some(Presence::MissedOnce),
            Presence::MissedOnce => None,
        }
    }

    pub fn record_failure(&mut self, cause: String) {
        self.failure = Some(cause);
    }

    /// Whether a session may have ended, which the next reply will settle.
    pub fn has_missed_session(&self) -> bool {
        self.sessions
            .iter()
            .any(|known| known.presence == Presence::MissedOnce)
    }

    /// Adds the host's sessions and warnings, as they stand at `now`, to those of the other hosts.
    pub fn add_to(&self, rows: &mut HostRows, now: Instant) {
        for known in &self.sessions {
            let mut session = known.session.clone();
            // The age is the host's own plus the time since, so no two clocks are compared.
            if let Some(Seconds(age)) = &mut session.status_age {
                let elapsed = now.duration_since(known.last_listed);
                *age = age.saturating_add_unsigned(elapsed.as_secs());
            }
            if self.failure.is_some() {
                mark_as_unknown(&mut session, "its host is not answering");
            } else if known.presence == Presence::Unreadable {
                mark_as_unknown(&mut session, "its record can't be read");
            }
            rows.sessions.push(session);
        }
        for warning in &self.warnings {
            rows.warnings
                .push(reply::warning_on_host(warning, &self.host));
        }
        if let Some(cause) = &self.failure {
            rows.failures
                .push(Warning::new(Path::new(&self.host), cause));
        }
    }
}

fn has_warning_about(warnings: &[Warning], session: &Session) -> bool {
    let record = session.record.as_ref();
    warnings.iter().any(|warning| Some(&warning.path) == record)
}

/// When the session's last turn ended. A session at rest whose status was set again has had a turn
/// between the two replies, unless it was renamed, which sets the status too.
fn last_turn(before: &Session, after: &Session) -> Option<Timestamp> {
    let is_at_rest = matches!(after.status, Status::Idle | Status::Shell);
    let was_set_again = match (before.status_updated_at, after.status_updated_at) {
        (Some(earlier), Some(later)) => later > earlier,
        _ => false,
    };
    if is_at_rest && was_set_again && after.name == before.name {
        return after.status_updated_at;
    }
    before.local.last_turn
}

/// The session keeps its last status, so that an outage is no turn and ends no wait.
fn mark_as_unknown(session: &mut Session, cause: &str) {
    if session.is_running() {
        session.health = Health::Unknown;
        session.process = ProcessState::Unknown;
        session.freshness = Freshness::Unknown;
        session.local.is_heartbeat_overdue = false;
        session.note = Notes::one(format!("{cause}; this is its last known row"));
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use serde_json::{Value, json};

    use super::*;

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
        let reply = reply::parse_sessions(&format!("{warnings}{rows}\n0"), "box", false).unwrap();
        state.record_reply(reply, Instant::now());
        listed(state, Instant::now()).sessions.pop()
    }

    #[test]
    fn a_lost_hosts_session_keeps_its_status_and_goes_on_ageing() {
        let mut state = HostState::new("box");
        after(&mut state, "", &row("a", 1));
        state.record_failure("gone".into());
        let lost = listed(
            &state,
            state.sessions[0].last_listed + Duration::from_secs(30),
        );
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
        assert!(after(&mut state, "", &json!([])).is_some() && state.has_missed_session());
        assert!(after(&mut state, "", &row("a", 1)).is_some() && !state.has_missed_session());
        assert!(after(&mut state, "", &json!([])).is_some());
        assert!(after(&mut state, "", &json!([])).is_none());
    }

    #[test]
    fn only_a_new_fault_in_its_record_keeps_a_session_longer() {
        for (earlier, expected) in [("", Some(Health::Unknown)), (TORN, None)] {
            let mut state = HostState::new("box");
            after(&mut state, earlier, &row("a", 1));
            let mut last = None;
            for _ in 0..5 {
                last = after(&mut state, TORN, &json!([]));
            }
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
