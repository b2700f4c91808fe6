//! The rule that decides whether a session's pending calls wait for the user.
//!
//! "Status" in `docs/sources.md` states the same rule for users.

use jiff::SignedDuration;

use crate::transcript::{Call, Gate};

/// Within this time, a command that needs no approval starts, and the end of one is logged.
pub const COMMAND_DELAY: SignedDuration = SignedDuration::from_secs(2);
/// A terminal that has been still for this long shows no spinner. Linux moves a terminal's time
/// only every 8 s.
pub const TERMINAL_SILENCE: SignedDuration = SignedDuration::from_secs(10);

/// Whether the pending calls wait for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallState {
    Runs,
    /// The signs don't settle it.
    MayWait,
    /// The signs show that a call waits, though the agent doesn't say so.
    SeemsToWait,
    /// The agent says that a call waits.
    Waits,
}

/// What an agent's terminal tells about a pending call that is no shell command.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ApprovalUi {
    /// The agent draws a spinner while the call runs, and nothing while it waits.
    Spinner,
    /// The agent draws in either case, or has no terminal of its own. So its format marks a call
    /// as one that may wait only if the call would otherwise end at once.
    NoTerminalSign,
    /// An editor asks the user, so only a command or an edit can be seen to wait.
    Editor,
    /// The agent approves every call by itself, or nobody is there to be asked.
    NeverAsks,
}

/// Whether a process has started for the command of a pending call, from least to most certain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CommandState {
    NotStarted,
    /// A process has started, but it may be another session's.
    MayRun,
    Runs,
}

/// What can be seen of a session from outside. The costly signs are functions, which are called
/// only if they matter.
pub struct CallSigns<C, T>
where
    C: FnOnce() -> CommandState,
    T: FnOnce() -> Option<SignedDuration>,
{
    /// The time since the last line of the log, if that tells anything.
    pub log_still_for: Option<SignedDuration>,
    pub approval_ui: ApprovalUi,
    pub command: C,
    /// The time since the last output to the terminal.
    pub terminal_still_for: T,
}

/// Judges the `pending` calls together. The results of a batch may all be logged at its end, so
/// one slow call keeps the others pending too.
pub fn judge(
    pending: &[Call],
    signs: CallSigns<impl FnOnce() -> CommandState, impl FnOnce() -> Option<SignedDuration>>,
) -> CallState {
    let gated_calls = || pending.iter().filter(|call| call.may_be_held());

    if gated_calls().any(Call::is_held) {
        return CallState::Waits;
    }
    if gated_calls().next().is_none() || signs.approval_ui == ApprovalUi::NeverAsks {
        return CallState::Runs;
    }

    // A call waits only if the log has stood still, and no process has started for the call.
    let Some(log_still_for) = signs.log_still_for else {
        return CallState::MayWait;
    };
    if log_still_for < COMMAND_DELAY {
        return CallState::Runs;
    }
    match (signs.command)() {
        CommandState::Runs => return CallState::Runs,
        CommandState::MayRun => return CallState::MayWait,
        CommandState::NotStarted => {}
    }
    if gated_calls().any(|call| call.gate == Gate::Unobservable) {
        return CallState::MayWait;
    }
    if gated_calls().all(|call| call.command.is_some()) {
        return CallState::SeemsToWait;
    }

    // Any other tool runs inside the agent, so it takes one more sign.
    let seems_to_wait = match signs.approval_ui {
        ApprovalUi::Spinner => {
            (signs.terminal_still_for)().is_some_and(|still| still >= TERMINAL_SILENCE)
        }
        ApprovalUi::NoTerminalSign => true,
        ApprovalUi::Editor => gated_calls().all(|call| !call.writes().is_empty()),
        ApprovalUi::NeverAsks => false,
    };
    if seems_to_wait {
        CallState::SeemsToWait
    } else {
        CallState::MayWait
    }
}

#[cfg(test)]
mod tests {
    use super::CallState::{MayWait, Runs, SeemsToWait, Waits};
    use super::CommandState::{MayRun, NotStarted};
    use super::*;
    use crate::transcript::Gate::{Open, Possible, Question, Unobservable};

    fn tool(gate: Gate) -> Call {
        Call {
            gate,
            ..Call::default()
        }
    }

    fn shell(gate: Gate) -> Call {
        Call {
            command: Some("make".to_owned()),
            ..tool(gate)
        }
    }

    #[test]
    fn calls_seem_to_wait_only_when_nothing_shows_that_one_runs() {
        // The calls, the log's still seconds, the command, the terminal's still seconds, the state.
        #[rustfmt::skip]
        let cases = [
            (vec![shell(Possible), tool(Question)],  0, CommandState::Runs,  0, Waits),
            (vec![shell(Open)],                     60, NotStarted,         60, Runs),
            (vec![shell(Possible)],                  1, NotStarted,          1, Runs),
            (vec![shell(Possible)],                  2, NotStarted,          1, SeemsToWait),
            (vec![shell(Possible)],                 60, CommandState::Runs, 60, Runs),
            (vec![shell(Possible)],                 60, MayRun,             60, MayWait),
            (vec![tool(Possible)],                  60, NotStarted,          7, MayWait),
            (vec![tool(Possible)],                  60, NotStarted,         10, SeemsToWait),
            (vec![tool(Open), shell(Possible)],      2, NotStarted,          1, SeemsToWait),
            (vec![shell(Possible), tool(Possible)], 60, NotStarted,          7, MayWait),
            (vec![shell(Possible), tool(Unobservable)], 60, NotStarted,         60, MayWait),
        ];
        for (pending, log_seconds, command, terminal_seconds, expected) in cases {
            let signs = CallSigns {
                log_still_for: Some(SignedDuration::from_secs(log_seconds)),
                approval_ui: ApprovalUi::Spinner,
                command: || command,
                terminal_still_for: || Some(SignedDuration::from_secs(terminal_seconds)),
            };
            let state = judge(&pending, signs);
            assert_eq!(state, expected, "{pending:?} after {log_seconds} s");
        }
    }

    #[test]
    fn the_approval_ui_decides_for_a_call_that_is_no_command() {
        // The call, the approval UI, the log's still seconds, the state.
        #[rustfmt::skip]
        let cases = [
            (tool(Possible),  ApprovalUi::Spinner,        Some(60), MayWait),
            (tool(Possible),  ApprovalUi::NoTerminalSign, Some(60), SeemsToWait),
            (tool(Possible),  ApprovalUi::NoTerminalSign, None,     MayWait),
            (tool(Possible),  ApprovalUi::Editor,         Some(60), MayWait),
            (shell(Possible), ApprovalUi::Editor,         Some(60), SeemsToWait),
            (shell(Possible), ApprovalUi::NeverAsks,      Some(60), Runs),
            (tool(Question),  ApprovalUi::NeverAsks,      None,     Waits),
        ];
        for (row, (call, approval_ui, log_seconds, expected)) in cases.into_iter().enumerate() {
            let signs = CallSigns {
                log_still_for: log_seconds.map(SignedDuration::from_secs),
                approval_ui,
                command: || NotStarted,
                terminal_still_for: || None,
            };
            assert_eq!(judge(&[call], signs), expected, "row {row}");
        }
    }
}
