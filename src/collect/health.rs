//! Judges a session from its three signals: process, socket and freshness.

use jiff::{SignedDuration, Timestamp};

use super::claim::{Claim, Evidence};
use crate::base::time;
use crate::os::{Lookup, Process, RunState};
use crate::session::{Freshness, Health, ProcessState, SocketMode, SocketState, Status};

/// Start times are rounded to seconds, once for the boot and once for the process.
pub const START_TOLERANCE: SignedDuration = SignedDuration::from_secs(2);

/// Connecting to a socket takes write permission.
const OPEN_TO_OTHERS: u32 = 0o022;

#[derive(Clone, Copy, Default)]
pub struct Signals {
    pub process: ProcessState,
    /// The process, if it is the session's own.
    pub found: Option<Process>,
    pub socket: SocketState,
    pub socket_mode: Option<SocketMode>,
    pub freshness: Freshness,
}

impl Signals {
    pub fn health(&self) -> Health {
        match (self.process, self.socket, self.freshness) {
            (ProcessState::Gone | ProcessState::Zombie | ProcessState::Reused, ..) => Health::Dead,
            (ProcessState::Unknown, ..) => Health::Unknown,
            (ProcessState::Stopped, ..) | (_, SocketState::Missing | SocketState::Invalid, _) => {
                Health::Degraded
            }
            (.., Freshness::Stale) => Health::Stale,
            _ => Health::Live,
        }
    }
}

/// The state of a session's process, given what has its pid now.
pub fn process_state(evidence: Evidence, lookup: Lookup) -> ProcessState {
    match (evidence, lookup) {
        (Evidence::Unverifiable(_), _) => ProcessState::Unknown,
        (Evidence::Ended(_), _) => ProcessState::Gone,
        // The parent may well be right, about a pid namespace of its own.
        (Evidence::Vouched(_), Lookup::Found(process)) if !is_same(evidence, &process) => {
            ProcessState::Unknown
        }
        (_, Lookup::Found(process)) if !is_same(evidence, &process) => ProcessState::Reused,
        (_, Lookup::Found(process)) => match process.state {
            RunState::Running => ProcessState::Alive,
            RunState::Stopped => ProcessState::Stopped,
            RunState::Zombie => ProcessState::Zombie,
        },
        // It may be anybody's by now.
        (_, Lookup::Hidden) => ProcessState::Unknown,
        (_, Lookup::Gone) => ProcessState::Gone,
    }
}

fn is_same(evidence: Evidence, process: &Process) -> bool {
    let started_after = |time| process.started.duration_since(time);
    match evidence {
        Evidence::StartTicks(ticks) => process.start_ticks == Some(ticks),
        Evidence::StartTime(time) => started_after(time).abs() <= START_TOLERANCE,
        Evidence::RunningAt(time) | Evidence::Vouched(time) => started_after(time) <= START_TOLERANCE,
        Evidence::Seen(_) => true,
        Evidence::Unverifiable(_) | Evidence::Ended(_) => false,
    }
}

/// Whether a session's status still holds. `last_write` is asked only if the record alone is too old.
pub fn freshness(
    claim: &Claim,
    now: Timestamp,
    stale_after: SignedDuration,
    last_write: impl FnOnce() -> Option<Timestamp>,
) -> Freshness {
    let is_older = |time: Timestamp, limit| now.duration_since(time) > limit;
    let is_stale = match (claim.heartbeat, claim.updated_at, claim.status) {
        (Some(heartbeat), Some(beat), _) => is_older(beat, heartbeat),
        (Some(_), None, _) | (None, _, Status::Unknown) => return Freshness::Unknown,
        (None, _, Status::Busy) => {
            let logged = claim.trail.story.as_ref().and_then(|story| story.last_active);
            let moved = claim.status_updated_at.or(claim.updated_at).max(logged);
            moved.is_some_and(|time| is_older(time, stale_after))
                && last_write().is_none_or(|written| is_older(written, stale_after))
        }
        (None, ..) => false,
    };
    if is_stale { Freshness::Stale } else { Freshness::Fresh }
}

/// What is odd about a session's signals, in plain words.
pub fn notes(claim: &Claim, now: Timestamp, stale_after: SignedDuration) -> Vec<String> {
    let mut notes = Vec::from_iter(process_note(claim));
    if claim.is_running() {
        notes.extend(socket_note(&claim.signals));
        if claim.signals.freshness == Freshness::Stale {
            notes.push(staleness_note(claim, now, stale_after));
        }
    } else if let (Some(note), SocketState::Present) = (notes.first_mut(), claim.signals.socket) {
        note.push_str(", but its socket is still there");
    }
    notes
}

fn process_note(claim: &Claim) -> Option<String> {
    if let Evidence::Unverifiable(reason) | Evidence::Ended(reason) = claim.evidence {
        return Some(reason.to_owned());
    }
    let state = match claim.signals.process {
        ProcessState::Alive => return None,
        ProcessState::Stopped => "is stopped (Ctrl-Z or SIGSTOP)",
        ProcessState::Zombie => "has exited and is a zombie",
        ProcessState::Gone => "is gone",
        ProcessState::Reused => "is another process now",
        ProcessState::Unknown if matches!(claim.evidence, Evidence::Vouched(_)) => {
            "is not what its supervisor says"
        }
        ProcessState::Unknown => "exists, but this user may not look at it",
    };
    Some(format!("pid {} {state}", claim.pid?))
}

fn socket_note(signals: &Signals) -> Option<String> {
    match (signals.socket, signals.socket_mode) {
        (SocketState::Missing, _) => Some("its socket is missing".to_owned()),
        (SocketState::Invalid, _) => Some("its address is not a socket".to_owned()),
        (SocketState::Present, Some(SocketMode(mode))) if mode & OPEN_TO_OTHERS != 0 => {
            Some(format!("other users can reach its socket (mode {mode:03o})"))
        }
        _ => None,
    }
}

fn staleness_note(claim: &Claim, now: Timestamp, stale_after: SignedDuration) -> String {
    match (claim.heartbeat, claim.updated_at) {
        (Some(_), Some(beat)) => {
            format!("no heartbeat for {}", time::brief(now.duration_since(beat).as_secs()))
        }
        _ => format!("busy, but it has written nothing for over {}", time::brief(stale_after.as_secs())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::collect::claim::Trail;
    use crate::collect::log::Story;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    #[test]
    fn a_pid_is_trusted_only_with_the_right_start() {
        let found = Lookup::Found(Process {
            state: RunState::Running,
            parent: None,
            group: None,
            start_ticks: Some(500),
            started: at(100),
            terminal: None,
            is_fork: false,
        });
        for (evidence, expected) in [
            (Evidence::StartTicks(500), ProcessState::Alive),
            (Evidence::StartTicks(501), ProcessState::Reused),
            (Evidence::StartTime(at(98)), ProcessState::Alive),
            (Evidence::StartTime(at(103)), ProcessState::Reused),
            (Evidence::RunningAt(at(98)), ProcessState::Alive),
            (Evidence::RunningAt(at(97)), ProcessState::Reused),
            (Evidence::Vouched(at(97)), ProcessState::Unknown),
        ] {
            assert_eq!(process_state(evidence, found), expected, "{evidence:?}");
        }
        assert_eq!(process_state(Evidence::StartTicks(1), Lookup::Hidden), ProcessState::Unknown);
    }

    #[test]
    fn a_long_turn_is_fresh_while_its_log_moves() {
        let busy = |active| Claim {
            status: Status::Busy,
            status_updated_at: Some(at(0)),
            trail: Trail {
                log: None,
                story: Some(Story { last_active: Some(at(active)), ..Story::default() }.into()),
            },
            ..Claim::default()
        };
        for (active, expected) in [(95, Freshness::Fresh), (50, Freshness::Stale)] {
            assert_eq!(freshness(&busy(active), at(100), SignedDuration::from_secs(10), || None), expected);
        }
    }

    #[test]
    fn a_heartbeat_is_stale_only_past_its_limit() {
        let beat = |second| Claim {
            heartbeat: Some(SignedDuration::from_secs(15)),
            updated_at: Some(at(second)),
            ..Claim::default()
        };
        for (second, expected) in [(85, Freshness::Fresh), (84, Freshness::Stale), (500, Freshness::Fresh)] {
            assert_eq!(freshness(&beat(second), at(100), SignedDuration::MAX, || None), expected);
        }
    }
}
