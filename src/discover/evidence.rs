//! Tells a session's process from a later one with the same pid.

use jiff::{SignedDuration, Timestamp};

use crate::os::{Lookup, Process, RunState};
use crate::session::ProcessState;

/// Start times are rounded to seconds, once for the boot and once for the process.
pub const START_TOLERANCE: SignedDuration = SignedDuration::from_secs(2);

pub const ELSEWHERE: &str = "it runs in another pid namespace or on another machine";

/// What a source knows of a session's process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// The process started at this clock tick since boot.
    StartTicks(u64),
    /// The process started at this time, give or take the rounding.
    StartTime(Timestamp),
    /// The process started at this tick in another pid namespace, where it has the record's pid.
    Elsewhere {
        ticks: u64,
        is_on_this_machine: bool,
    },
    /// The process was running at this time.
    RunningAt(Timestamp),
    /// Its parent, which would know of its exit, says that it runs and started at this time.
    Vouched(Timestamp),
    /// The process was found in the process table just now.
    Seen(Process),
    /// The process can't be checked, for this reason.
    Unverifiable(&'static str),
    /// The process has ended, as this shows.
    Ended(&'static str),
}

impl Default for Evidence {
    fn default() -> Self {
        Self::Unverifiable("its process is not known")
    }
}

/// The state of a session's process, given what has its pid now.
pub fn process_state(evidence: Evidence, lookup: Lookup) -> ProcessState {
    match (evidence, lookup) {
        (Evidence::Unverifiable(_) | Evidence::Elsewhere { .. }, _) => ProcessState::Unknown,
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
        // The pid may be anybody's by now.
        (_, Lookup::Hidden) => ProcessState::Unknown,
        (_, Lookup::Gone) => ProcessState::Gone,
    }
}

fn is_same(evidence: Evidence, process: &Process) -> bool {
    let started_after = |time| process.started.duration_since(time);
    match evidence {
        Evidence::StartTicks(ticks) => process.start_ticks == Some(ticks),
        Evidence::StartTime(time) => started_after(time).abs() <= START_TOLERANCE,
        Evidence::RunningAt(time) | Evidence::Vouched(time) => {
            started_after(time) <= START_TOLERANCE
        }
        Evidence::Seen(_) => true,
        Evidence::Unverifiable(_) | Evidence::Elsewhere { .. } | Evidence::Ended(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
        assert_eq!(
            process_state(Evidence::StartTicks(1), Lookup::Hidden),
            ProcessState::Unknown
        );
    }
}
