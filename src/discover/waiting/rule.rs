//! What the signs of a session's pending calls add up to.

use jiff::SignedDuration;

use crate::transcript::{Call, Gate};

/// A command that needs no approval has started by then, and the end of one has been logged.
pub const GRACE: SignedDuration = SignedDuration::from_secs(2);
/// Linux moves a terminal's time only every 8 s, so a spinner can look that still.
pub const SILENCE: SignedDuration = SignedDuration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Runs,
    Doubtful,
    /// By the rules here, and not by the agent's word.
    SeemsHeld,
    Held,
}

/// How an agent shows that a call other than a shell command runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Screen {
    /// The agent draws a spinner, and nothing while it waits.
    Animated,
    /// The agent draws in either case, or has no terminal of its own. Its format marks only calls that end at once.
    Unhelpful,
    /// An editor asks for it, so only a command or an edit can be told to wait.
    Remote,
    /// The agent approves every call by itself, or nobody is there to be asked.
    Headless,
}

/// Whether the command of a pending call runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Command {
    Absent,
    /// A process has started that may as well be another session's.
    MayRun,
    Runs,
}

/// What can be seen from outside. The costly signs are looked up only if they matter.
pub struct Signs<C, S> {
    /// Time since the last line of the log.
    pub standstill: Option<SignedDuration>,
    pub screen: Screen,
    pub command: C,
    /// Time since the last terminal output.
    pub silence: S,
}

/// Calls come in batches whose results may all be logged at the end, so one that is slow speaks for all.
pub fn judge(
    pending: &[Call],
    signs: Signs<impl FnOnce() -> Command, impl FnOnce() -> Option<SignedDuration>>,
) -> Verdict {
    let mut calls = pending.iter().filter(|call| call.may_be_held());
    if calls.clone().any(Call::is_held) {
        return Verdict::Held;
    }
    if calls.clone().next().is_none() || signs.screen == Screen::Headless {
        return Verdict::Runs;
    }
    match signs.standstill {
        None => return Verdict::Doubtful,
        Some(standstill) if standstill < GRACE => return Verdict::Runs,
        Some(_) => {}
    }
    match (signs.command)() {
        Command::Runs => Verdict::Runs,
        Command::MayRun => Verdict::Doubtful,
        _ if calls.clone().any(|call| call.gate == Gate::Doubtful) => Verdict::Doubtful,
        _ if signs.screen == Screen::Unhelpful || calls.all(|call| call.command.is_some()) => {
            Verdict::SeemsHeld
        }
        _ if signs.screen == Screen::Remote => {
            if pending
                .iter()
                .all(|call| !call.may_be_held() || !call.writes().is_empty())
            {
                Verdict::SeemsHeld
            } else {
                Verdict::Doubtful
            }
        }
        _ if (signs.silence)().is_some_and(|silence| silence >= SILENCE) => Verdict::SeemsHeld,
        _ => Verdict::Doubtful,
    }
}

#[cfg(test)]
mod tests {
    use super::Command::{Absent, MayRun};
    use super::Verdict::{Doubtful, Held, Runs, SeemsHeld};
    use super::*;

    #[test]
    fn calls_seem_held_only_when_nothing_shows_that_one_runs() {
        let tool = |gate| Call {
            gate,
            ..Call::default()
        };
        let shell = |gate| Call {
            command: Some("make".to_owned()),
            ..tool(gate)
        };
        for (pending, standstill, command, silence, expected) in [
            (
                vec![shell(Gate::Possible), tool(Gate::Question)],
                0,
                Command::Runs,
                0,
                Held,
            ),
            (vec![shell(Gate::Open)], 60, Absent, 60, Runs),
            (vec![shell(Gate::Possible)], 1, Absent, 1, Runs),
            (vec![shell(Gate::Possible)], 2, Absent, 1, SeemsHeld),
            (vec![shell(Gate::Possible)], 60, Command::Runs, 60, Runs),
            (vec![shell(Gate::Possible)], 60, MayRun, 60, Doubtful),
            (vec![tool(Gate::Possible)], 60, Absent, 7, Doubtful),
            (vec![tool(Gate::Possible)], 60, Absent, 10, SeemsHeld),
            (
                vec![tool(Gate::Open), shell(Gate::Possible)],
                2,
                Absent,
                1,
                SeemsHeld,
            ),
            (
                vec![shell(Gate::Possible), tool(Gate::Possible)],
                60,
                Absent,
                7,
                Doubtful,
            ),
            (
                vec![shell(Gate::Possible), tool(Gate::Doubtful)],
                60,
                Absent,
                60,
                Doubtful,
            ),
        ] {
            let signs = Signs {
                standstill: Some(SignedDuration::from_secs(standstill)),
                screen: Screen::Animated,
                command: || command,
                silence: || Some(SignedDuration::from_secs(silence)),
            };
            assert_eq!(
                judge(&pending, signs),
                expected,
                "{pending:?} after {standstill} s"
            );
        }
    }
}
