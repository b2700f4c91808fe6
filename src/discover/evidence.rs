//! Tells a session's process from a later one with the same pid.

use jiff::{SignedDuration, Timestamp};

use crate::base::time;
use crate::os::{Process, ProcessLookup, RunState};
use crate::session::ProcessState;

/// How far a process's start time may be off. An agent may have recorded it in whole seconds, and
/// the clock may have been set since.
pub const START_TOLERANCE: SignedDuration = SignedDuration::from_secs(2);

/// The kernel dates files and processes by ticks, so a write may seem this much too early.
const TICK_TOLERANCE: SignedDuration = SignedDuration::from_millis(50);

/// The reason that is shown for a process whose pid means nothing here.
pub const RUNS_ELSEWHERE: &str = "it runs in another pid namespace or on another machine";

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
    /// The process's parent, which would know of an exit, says that it has run since this time.
    ReportedByParent(Timestamp),
    /// The process was found in the process table during this listing.
    InProcessTable(Process),
    /// The process can't be checked, for this reason.
    Unverifiable(&'static str),
    /// The process is known to have ended, for this reason.
    Ended(&'static str),
}

impl Default for Evidence {
    fn default() -> Self {
        Self::Unverifiable("its process is not known")
    }
}

/// The state of a session's process. The `lookup` is what the kernel says about its pid.
pub fn process_state(evidence: Evidence, lookup: ProcessLookup) -> ProcessState {
    match (evidence, lookup) {
        (Evidence::Unverifiable(_) | Evidence::Elsewhere { .. }, _) => ProcessState::Unknown,
        (Evidence::Ended(_), _) | (_, ProcessLookup::Gone) => ProcessState::Gone,
        // A hidden process can't be compared with the evidence, so it may be any.
        (_, ProcessLookup::Hidden) => ProcessState::Unknown,
        (_, ProcessLookup::Found(process)) if describes(evidence, &process) => {
            match process.state {
                RunState::Running => ProcessState::Alive,
                RunState::Stopped => ProcessState::Stopped,
                RunState::Zombie => ProcessState::Zombie,
            }
        }
        // The parent may be right too, if it runs in a pid namespace of its own.
        (Evidence::ReportedByParent(_), ProcessLookup::Found(_)) => ProcessState::Unknown,
        (_, ProcessLookup::Found(_)) => ProcessState::Reused,
    }
}

/// Whether the evidence is about this process, and not an earlier one with the same pid.
fn describes(evidence: Evidence, process: &Process) -> bool {
    match evidence {
        Evidence::StartTicks(ticks) => process.start_ticks == Some(ticks),
        Evidence::StartTime(time) => process.started.duration_since(time).abs() <= START_TOLERANCE,
        Evidence::RunningAt(time) | Evidence::ReportedByParent(time) => {
            process.started.duration_since(time) <= START_TOLERANCE
        }
        Evidence::InProcessTable(_) => true,
        Evidence::Unverifiable(_) | Evidence::Elsewhere { .. } | Evidence::Ended(_) => false,
    }
}

/// The earliest date of a log that a process has written to. With [`START_TOLERANCE`], a quick
/// restart would inherit the last log. A clock that is off does harm here only until the next write.
pub fn earliest_write(started: Timestamp) -> Timestamp {
    time::before(started, TICK_TOLERANCE)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    #[test]
    fn a_pid_is_trusted_only_with_the_right_start() {
        let found = ProcessLookup::Found(Process {
            state: RunState::Running,
            parent: None,
            group: None,
            start_ticks: Some(500),
            started: at(100),
            tty: None,
            is_fork: false,
            usage: None,
        });
        for (evidence, expected) in [
            (Evidence::StartTicks(500), ProcessState::Alive),
            (Evidence::StartTicks(501), ProcessState::Reused),
            (Evidence::StartTime(at(98)), ProcessState::Alive),
            (Evidence::StartTime(at(103)), ProcessState::Reused),
            (Evidence::RunningAt(at(98)), ProcessState::Alive),
            (Evidence::RunningAt(at(97)), ProcessState::Reused),
            (Evidence::ReportedByParent(at(97)), ProcessState::Unknown),
        ] {
            assert_eq!(process_state(evidence, found), expected, "{evidence:?}");
        }
        assert_eq!(
            process_state(Evidence::StartTicks(1), ProcessLookup::Hidden),
            ProcessState::Unknown
        );
    }
}
