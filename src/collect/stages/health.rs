//! Judges a session from its three signals: process, socket and freshness.

use jiff::{SignedDuration, Timestamp};

use crate::base::time;
use crate::discover::{Evidence, SessionReport};
use crate::session::{Freshness, Health, ProcessState, Session, SocketMode, SocketState, Status};

/// Connecting to a socket takes write permission.
const OPEN_TO_OTHERS: u32 = 0o022;

pub fn of(session: &Session) -> Health {
    match (session.process, session.socket, session.freshness) {
        (ProcessState::Gone | ProcessState::Zombie | ProcessState::Reused, ..) => Health::Dead,
        (ProcessState::Unknown, ..) => Health::Unknown,
        (ProcessState::Stopped, ..) | (_, SocketState::Missing | SocketState::Invalid, _) => {
            Health::Degraded
        }
        (.., Freshness::Stale) => Health::Stale,
        _ => Health::Live,
    }
}

/// Whether a session's status still holds. `last_write` is asked only if the record alone is too old.
pub fn freshness(
    report: &SessionReport,
    now: Timestamp,
    stale_after: SignedDuration,
    last_write: impl FnOnce() -> Option<Timestamp>,
) -> Freshness {
    let is_older = |time: Timestamp, limit| now.duration_since(time) > limit;
    let is_stale = match (report.heartbeat, report.updated_at, report.status) {
        (Some(heartbeat), Some(beat), _) => is_older(beat, heartbeat),
        (Some(_), None, _) | (None, _, Status::Unknown) => return Freshness::Unknown,
        (None, _, Status::Busy) => {
            let logged = report
                .summary
                .as_ref()
                .and_then(|summary| summary.last_active);
            let moved = report.status_updated_at.or(report.updated_at).max(logged);
            moved.is_some_and(|time| is_older(time, stale_after))
                && last_write().is_none_or(|written| is_older(written, stale_after))
        }
        (None, ..) => false,
    };
    if is_stale {
        Freshness::Stale
    } else {
        Freshness::Fresh
    }
}

/// What is odd about a session's signals, in plain words.
pub fn notes(report: &SessionReport, now: Timestamp, stale_after: SignedDuration) -> Vec<String> {
    let mut notes = Vec::from_iter(process_note(report));
    if report.is_running() {
        notes.extend(socket_note(report));
        if report.freshness == Freshness::Stale {
            notes.push(staleness_note(report, now, stale_after));
        }
    } else if let (Some(note), SocketState::Present) = (notes.first_mut(), report.socket) {
        note.push_str(", but its socket is still there");
    }
    notes
}

fn process_note(report: &SessionReport) -> Option<String> {
    if let Evidence::Unverifiable(reason) | Evidence::Ended(reason) = report.evidence {
        return Some(reason.to_owned());
    }
    let state = match report.process {
        ProcessState::Alive => return None,
        ProcessState::Stopped => "is stopped (Ctrl-Z or SIGSTOP)",
        ProcessState::Zombie => "has exited and is a zombie",
        ProcessState::Gone => "is gone",
        ProcessState::Reused => "is another process now",
        ProcessState::Unknown if matches!(report.evidence, Evidence::Vouched(_)) => {
            "is not what its supervisor says"
        }
        ProcessState::Unknown => "exists, but this user may not look at it",
    };
    Some(format!("pid {} {state}", report.pid?))
}

fn socket_note(session: &Session) -> Option<String> {
    match (session.socket, session.socket_mode) {
        (SocketState::Missing, _) => Some("its socket is missing".to_owned()),
        (SocketState::Invalid, _) => Some("its address is not a socket".to_owned()),
        (SocketState::Present, Some(SocketMode(mode))) if mode & OPEN_TO_OTHERS != 0 => Some(
            format!("other users can reach its socket (mode {mode:03o})"),
        ),
        _ => None,
    }
}

fn staleness_note(report: &SessionReport, now: Timestamp, stale_after: SignedDuration) -> String {
    match (report.heartbeat, report.updated_at) {
        (Some(_), Some(beat)) => {
            format!(
                "no heartbeat for {}",
                time::brief(now.duration_since(beat).as_secs())
            )
        }
        _ => format!(
            "busy, but it has written nothing for over {}",
            time::brief(stale_after.as_secs())
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::LogSummary;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    #[test]
    fn a_long_turn_is_fresh_while_its_log_moves() {
        let busy = |active| SessionReport {
            session: Session {
                status: Status::Busy,
                status_updated_at: Some(at(0)),
                ..Session::default()
            },
            summary: Some(
                LogSummary {
                    last_active: Some(at(active)),
                    ..LogSummary::default()
                }
                .into(),
            ),
            ..SessionReport::default()
        };
        for (active, expected) in [(95, Freshness::Fresh), (50, Freshness::Stale)] {
            assert_eq!(
                freshness(
                    &busy(active),
                    at(100),
                    SignedDuration::from_secs(10),
                    || None
                ),
                expected
            );
        }
    }

    #[test]
    fn a_heartbeat_is_stale_only_past_its_limit() {
        let beat = |second| SessionReport {
            heartbeat: Some(SignedDuration::from_secs(15)),
            session: Session {
                updated_at: Some(at(second)),
                ..Session::default()
            },
            ..SessionReport::default()
        };
        for (second, expected) in [
            (85, Freshness::Fresh),
            (84, Freshness::Stale),
            (500, Freshness::Fresh),
        ] {
            assert_eq!(
                freshness(&beat(second), at(100), SignedDuration::MAX, || None),
                expected
            );
        }
    }
}
