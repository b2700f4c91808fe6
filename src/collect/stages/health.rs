//! Judges a session from its three signals: process, socket and freshness. Does no I/O.

use jiff::{SignedDuration, Timestamp};

use crate::base::time;
use crate::discover::{Evidence, SessionReport};
use crate::session::{Freshness, Health, ProcessState, Session, SocketMode, SocketState, Status};

/// The permission bits that let the group or others write, which is what connecting takes.
const WRITABLE_BY_OTHERS: u32 = 0o022;

pub fn judge(process: ProcessState, socket: SocketState, freshness: Freshness) -> Health {
    match (process, socket, freshness) {
        (ProcessState::Gone | ProcessState::Zombie | ProcessState::Reused, _, _) => Health::Dead,
        (ProcessState::Unknown, _, _) => Health::Unknown,
        (ProcessState::Stopped, _, _) => Health::Degraded,
        (ProcessState::Alive, SocketState::Missing | SocketState::Invalid, _) => Health::Degraded,
        (ProcessState::Alive, _, Freshness::Stale) => Health::Stale,
        (ProcessState::Alive, _, _) => Health::Live,
    }
}

/// Whether a session's status still holds. `last_write` gives the time of its transcript's last
/// write, and is called only if the report alone is too old.
pub fn freshness(
    report: &SessionReport,
    now: Timestamp,
    stale_after: SignedDuration,
    last_write: impl FnOnce() -> Option<Timestamp>,
) -> Freshness {
    if let Some(limit) = report.heartbeat_timeout {
        return match report.updated_at {
            Some(beat) if now.duration_since(beat) > limit => Freshness::Stale,
            Some(_) => Freshness::Fresh,
            None => Freshness::Unknown,
        };
    }
    let is_old = |time| now.duration_since(time) > stale_after;
    match report.status {
        Status::Unknown => Freshness::Unknown,
        Status::Busy
            if last_activity(report).is_some_and(is_old) && last_write().is_none_or(is_old) =>
        {
            Freshness::Stale
        }
        _ => Freshness::Fresh,
    }
}

/// The latest time that the session's record or the summary of its log has.
fn last_activity(report: &SessionReport) -> Option<Timestamp> {
    let in_record = report.status_updated_at.or(report.updated_at);
    let in_log = report.summary.as_ref().and_then(|log| log.last_active);
    [in_record, in_log].into_iter().flatten().max()
}

/// Says in plain words what is odd about a session's signals.
pub fn notes(report: &SessionReport, now: Timestamp, stale_after: SignedDuration) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(mut note) = process_note(report) {
        if !report.is_running() && report.socket == SocketState::Present {
            note.push_str(", but its socket is still there");
        }
        notes.push(note);
    }
    if report.is_running() {
        notes.extend(socket_note(report));
        if report.freshness == Freshness::Stale {
            notes.push(staleness_note(report, now, stale_after));
        }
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
        ProcessState::Unknown if matches!(report.evidence, Evidence::ReportedByParent(_)) => {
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
        (SocketState::Present, Some(SocketMode(mode))) if mode & WRITABLE_BY_OTHERS != 0 => {
            let note = format!("other users can reach its socket (mode {mode:03o})");
            Some(note)
        }
        _ => None,
    }
}

fn staleness_note(report: &SessionReport, now: Timestamp, stale_after: SignedDuration) -> String {
    if report.heartbeat_timeout.is_some()
        && let Some(beat) = report.updated_at
    {
        let silence = time::format_brief(now.duration_since(beat).as_secs());
        return format!("no heartbeat for {silence}");
    }
    let limit = time::format_brief(stale_after.as_secs());
    format!("busy, but it has written nothing for over {limit}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::LogSummary;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    #[test]
    fn the_process_outweighs_the_socket_and_the_socket_the_freshness() {
        use Freshness::{Fresh, Stale};
        use ProcessState::{Alive, Gone, Reused, Stopped, Zombie};
        use SocketState::{Invalid, Missing, Present};

        for (process, socket, freshness, expected) in [
            (Alive, Present, Fresh, Health::Live),
            (Alive, SocketState::None, Freshness::Unknown, Health::Live),
            (Alive, SocketState::Unknown, Fresh, Health::Live),
            (Alive, Present, Stale, Health::Stale),
            (Alive, Missing, Stale, Health::Degraded),
            (Alive, Invalid, Fresh, Health::Degraded),
            (Stopped, Present, Stale, Health::Degraded),
            (ProcessState::Unknown, Missing, Stale, Health::Unknown),
            (Gone, Present, Fresh, Health::Dead),
            (Zombie, Missing, Stale, Health::Dead),
            (Reused, Present, Fresh, Health::Dead),
        ] {
            let health = judge(process, socket, freshness);
            assert_eq!(health, expected, "{process:?} {socket:?} {freshness:?}");
        }
    }

    #[test]
    fn a_long_turn_is_fresh_while_its_log_moves() {
        let stale_after = SignedDuration::from_secs(10);
        for (last_active, expected) in [(95, Freshness::Fresh), (50, Freshness::Stale)] {
            let summary = LogSummary {
                last_active: Some(at(last_active)),
                ..LogSummary::default()
            };
            let report = SessionReport {
                session: Session {
                    status: Status::Busy,
                    status_updated_at: Some(at(0)),
                    ..Session::default()
                },
                summary: Some(summary.into()),
                ..SessionReport::default()
            };
            assert_eq!(freshness(&report, at(100), stale_after, || None), expected);
        }
    }

    #[test]
    fn a_heartbeat_is_stale_only_past_its_limit() {
        let stale_after = SignedDuration::MAX;
        for (last_beat, expected) in [
            (85, Freshness::Fresh),
            (84, Freshness::Stale),
            (500, Freshness::Fresh),
        ] {
            let report = SessionReport {
                heartbeat_timeout: Some(SignedDuration::from_secs(15)),
                session: Session {
                    updated_at: Some(at(last_beat)),
                    ..Session::default()
                },
                ..SessionReport::default()
            };
            assert_eq!(freshness(&report, at(100), stale_after, || None), expected);
        }
    }
}
