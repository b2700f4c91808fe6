//! The moments in a session's life that a user may want to be told of.

use crate::base::vocabulary::vocabulary;
use crate::session::WaitingFor;
use crate::session::{Session, Status};

vocabulary! {
    pub enum Transition {
        Started = "started", "a session is new";
        Waiting = "waiting", "it needs the user, or asks for something else";
        Finished = "finished", "a turn ended without an error";
        Failed = "failed", "a turn ended with one";
        Ended = "ended", "the session has gone";
        Died = "died", "it has gone, and left its record behind";
    }
}

/// How a session's turn has moved between two listings.
pub fn turn(previous: &Session, now: &Session) -> Option<Transition> {
    let asking = |session: &Session| {
        session
            .activity
            .as_ref()
            .and_then(|activity| activity.asking.clone())
    };
    match now.status {
        Status::Waiting => {
            let asks_anew = asking(previous)
                .zip(asking(now))
                .is_some_and(|(before, now)| before != now);
            (previous.status != Status::Waiting || asks_anew).then_some(Transition::Waiting)
        }
        Status::Idle | Status::Shell => {
            // Closing a dialog ends no turn, and an old turn that a resumed session brings along is no news.
            let was_at_work = previous.status == Status::Busy
                || previous.status == Status::Waiting
                    && previous.waiting_for != Some(WaitingFor::Dialog);
            let was_quick = now.id == previous.id && now.local.last_turn > previous.local.last_turn;
            (was_at_work || was_quick).then(|| ending(now))
        }
        Status::Busy | Status::Unknown => None,
    }
}

/// How the turn ended that a session was still in when it was last seen, if its log says that it did.
pub fn last_turn(previous: &Session, last: &Session) -> Option<Transition> {
    (previous.status == Status::Busy && last.local.last_turn > previous.local.last_turn)
        .then(|| ending(last))
}

fn ending(session: &Session) -> Transition {
    if session.has_failed() {
        Transition::Failed
    } else {
        Transition::Finished
    }
}
