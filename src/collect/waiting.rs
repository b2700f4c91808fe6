//! Tells a tool call that waits for the user from one that runs, for agents that log both alike.
//!
//! When in doubt it says busy.

use std::path::Path;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::claim::Claim;
use super::log::{Call, Gate, Story};
use super::survey::Survey;
use crate::input::file::Stamp;
use crate::os::{Pid, RunState};
use crate::session::{Inferred, Status};

pub const PERMISSION: &str = "permission prompt";
pub const INPUT: &str = "input needed";

/// A command that needs no approval has started by then.
const SPAWN: SignedDuration = SignedDuration::from_secs(2);
/// Linux moves a terminal's time only every 8 s, so a spinner can look that still.
const SILENCE: SignedDuration = SignedDuration::from_secs(10);
/// A call may be logged a moment after its process has started.
const LOG_DELAY: SignedDuration = SignedDuration::from_millis(500);

/// How an agent shows that a call other than a shell command runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Screen {
    /// It draws a spinner, and nothing while it waits.
    Animated,
    /// It draws in either case, or has no terminal of its own. Its format marks only calls that end at once.
    Unhelpful,
    /// Nobody is there to be asked.
    Headless,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verdict {
    Runs,
    Doubtful,
    /// By the rules here, and not by the agent's word.
    SeemsHeld,
    Held,
}

/// What can be seen of a call from outside. The costly signs are looked up only if they matter.
struct Signs<P, S> {
    age: Option<SignedDuration>,
    screen: Screen,
    has_process: P,
    silence: S,
}

fn judge(
    call: &Call,
    signs: Signs<impl FnOnce() -> bool, impl FnOnce() -> Option<SignedDuration>>,
) -> Verdict {
    match (call.gate, signs.age) {
        _ if call.is_approved || signs.screen == Screen::Headless => Verdict::Runs,
        (Gate::Open, _) => Verdict::Runs,
        (Gate::Approval | Gate::Question, _) => Verdict::Held,
        (_, None) => Verdict::Doubtful,
        (_, Some(age)) if age < SPAWN => Verdict::Runs,
        _ if (signs.has_process)() => Verdict::Runs,
        (Gate::Doubtful, _) => Verdict::Doubtful,
        _ if call.command.is_some() || signs.screen == Screen::Unhelpful => Verdict::SeemsHeld,
        _ if (signs.silence)().is_some_and(|silence| silence >= SILENCE) => Verdict::SeemsHeld,
        _ => Verdict::Doubtful,
    }
}

/// Gives a claim the status that its story and the signs add up to.
/// `others` are the pending calls of the other sessions in its process.
pub fn apply(survey: &Survey, claim: &mut Claim, story: Arc<Story>, screen: Screen, others: &[&Call]) {
    claim.status = story.status;
    claim.reported_status.clone_from(&story.word);
    claim.status_updated_at = story.since;
    claim.updated_at = story.last_active;
    claim.last_turn = story.ended;
    if let Some(call) = story.current_call().filter(|_| story.status == Status::Busy) {
        // A process that is stopped or out of sight shows no signs.
        let process = claim.seen().filter(|process| process.state == RunState::Running);
        let verdict = judge(
            call,
            Signs {
                age: process.and(call.time).map(|time| survey.now.duration_since(time)),
                screen: screen_of(claim, screen, &story),
                has_process: || claim.pid.is_some_and(|pid| has_process(survey, pid, call, others)),
                silence: || Some(survey.now.duration_since(last_output(claim)?)),
            },
        );
        match verdict {
            Verdict::Runs => {}
            Verdict::Doubtful => claim.add_note("a tool call is pending, so it may be waiting for approval"),
            Verdict::SeemsHeld | Verdict::Held => {
                claim.status = Status::Waiting;
                claim.status_updated_at = call.time;
                claim.waiting_for =
                    Some(if call.gate == Gate::Question { INPUT } else { PERMISSION }.to_owned());
                claim.inferred.set(Inferred::STATUS, verdict == Verdict::SeemsHeld);
            }
        }
    }
    claim.trail.story = Some(story);
}

fn screen_of(claim: &Claim, screen: Screen, story: &Story) -> Screen {
    let is_question = story.current_call().is_some_and(|call| call.gate == Gate::Question);
    let has_terminal = claim.seen().is_some_and(|process| process.terminal.is_some());
    let never_asks = story.approvals == Some(Gate::Open) || screen == Screen::Animated && !has_terminal;
    if never_asks && !is_question { Screen::Headless } else { screen }
}

/// When a session last wrote to its terminal.
pub fn last_output(claim: &Claim) -> Option<Timestamp> {
    Stamp::at(Path::new(&claim.seen()?.terminal?.to_string())).ok()?.modified
}

/// Whether a child of `host` has started since the call, and is not another session's command.
fn has_process(survey: &Survey, host: Pid, call: &Call, others: &[&Call]) -> bool {
    let mut children = survey.table.children(host);
    children.retain(|(_, child)| {
        child.state != RunState::Zombie
            && call.time.is_none_or(|time| time.duration_since(child.started) < LOG_DELAY)
    });
    children.iter().any(|(child, _)| {
        let line = || Some(survey.table.program(*child)?.words().collect::<Vec<_>>().join(" "));
        let runs = |call: &Call| {
            call.command.as_ref().zip(line()).is_some_and(|(command, line)| line.contains(command))
        };
        !others.iter().any(|other| runs(other)) || runs(call)
    })
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Doubtful, Held, Runs, SeemsHeld};
    use super::*;

    #[test]
    fn a_call_seems_held_only_when_nothing_shows_that_it_runs() {
        let seconds = SignedDuration::from_secs;
        for (gate, command, age, has_process, silence, expected) in [
            (Gate::Question, None, 0, true, 0, Held),
            (Gate::Open, Some("make"), 60, false, 60, Runs),
            (Gate::Possible, Some("make"), 1, false, 1, Runs),
            (Gate::Possible, Some("make"), 2, false, 1, SeemsHeld),
            (Gate::Possible, Some("make"), 60, true, 60, Runs),
            (Gate::Doubtful, Some("make"), 60, false, 60, Doubtful),
            (Gate::Possible, None, 60, false, 7, Doubtful),
            (Gate::Possible, None, 60, false, 10, SeemsHeld),
        ] {
            let call = Call { gate, command: command.map(String::from), ..Call::default() };
            let signs = Signs {
                age: Some(seconds(age)),
                screen: Screen::Animated,
                has_process: || has_process,
                silence: || Some(seconds(silence)),
            };
            assert_eq!(judge(&call, signs), expected, "{gate:?} {command:?} {age} s");
        }
    }
}
