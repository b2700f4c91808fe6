//! The moments in a session's life that a user may want to be told of.

use crate::base::vocabulary::vocabulary;
use crate::session::{Session, Status, WaitingFor};

vocabulary! {
    pub enum Transition {
        Started = "started", "a session is new";
        Waiting = "waiting", "it needs the user, or asks for something else";
        Finished = "finished", "a turn ended without an error";
        Failed = "failed", "a turn ended with one";
        Asked = "asked", "a turn ended with a question; it has also finished";
        Ended = "ended", "the session has gone";
        Died = "died", "it has gone, and left its record behind";
    }
}

/// Whether a session has begun to wait, or has ended a turn, between two listings.
pub fn turn_transition(previous: &Session, now: &Session) -> Option<Transition> {
    match now.status {
        Status::Waiting if has_new_question(previous, now) => Some(Transition::Waiting),
        Status::Idle | Status::Shell if has_turn_ended(previous, now) => Some(end_of_turn(now)),
        _ => None,
    }
}

/// Like [`turn_transition`], for a session that the previous listing did not have.
pub fn first_turn(session: &Session) -> Option<Transition> {
    let before_start = Session {
        status: Status::Idle,
        ..Session::default()
    };
    turn_transition(&before_start, session)
}

/// Like [`turn_transition`], for a session that has gone. Only its log can say that its turn has
/// ended.
pub fn last_turn(previous: &Session, last_row: &Session) -> Option<Transition> {
    if previous.status == Status::Busy && last_row.has_ended_a_turn_since(previous) {
        Some(end_of_turn(last_row))
    } else {
        None
    }
}

/// Whether a session has come to a question between two listings. An agent may be idle a moment
/// before its log has the reply.
pub fn has_asked(previous: &Session, now: &Session) -> bool {
    let is_new = now.id == previous.id && now.question() != previous.question();
    now.question().is_some() && (is_new || has_turn_ended(previous, now))
}

fn has_new_question(previous: &Session, now: &Session) -> bool {
    if previous.status != Status::Waiting {
        return true;
    }
    match (question(previous), question(now)) {
        (Some(old), Some(new)) => old != new,
        _ => false,
    }
}

fn question(session: &Session) -> Option<&str> {
    session.activity.as_ref()?.asking.as_deref()
}

fn has_turn_ended(previous: &Session, now: &Session) -> bool {
    let was_in_turn = match previous.status {
        Status::Busy => true,
        // Closing a dialog ends no turn.
        Status::Waiting => previous.waiting_for != Some(WaitingFor::Dialog),
        Status::Idle | Status::Shell | Status::Unknown => false,
    };
    // The ids must agree, since a process that resumes another session takes on its old turns.
    let had_quick_turn = now.id == previous.id && now.has_ended_a_turn_since(previous);
    was_in_turn || had_quick_turn || had_quick_first_turn(previous, now)
}

/// Some agents' sessions get their id from their first prompt, whose turn may be over at once.
fn had_quick_first_turn(previous: &Session, now: &Session) -> bool {
    match (previous.observed_at, now.local.last_turn) {
        (Some(observed), Some(ended)) => {
            previous.id.is_none() && now.id.is_some() && ended > observed
        }
        _ => false,
    }
}

fn end_of_turn(session: &Session) -> Transition {
    if session.has_failed() {
        Transition::Failed
    } else {
        Transition::Finished
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;

    #[test]
    fn a_session_that_gets_its_id_has_finished_only_if_its_turn_is_new() {
        let second = |second| Timestamp::from_second(second).ok();
        let previous = Session {
            observed_at: second(10),
            ..Session::default()
        };
        for (ended, expected) in [(11, Some(Transition::Finished)), (9, None)] {
            let mut now = Session {
                id: Some("a1".into()),
                status: Status::Idle,
                ..Session::default()
            };
            now.local.last_turn = second(ended);
            assert_eq!(turn_transition(&previous, &now), expected);
        }
    }
}
