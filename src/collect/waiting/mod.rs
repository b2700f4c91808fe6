//! Tells a tool call that waits for the user from one that runs, for agents that log both alike.
//!
//! When in doubt it says busy.

mod children;
mod rule;

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

pub use self::rule::SILENCE;
use self::rule::{Signs, Verdict};
use super::claim::Claim;
use super::log::{Call, Gate, Story};
use super::survey::Survey;
use crate::input::file::Stamp;
use crate::os::RunState;
use crate::session::{Inferred, Status};

pub const PERMISSION: &str = "permission prompt";
pub const INPUT: &str = "input needed";

/// How an agent shows that a call other than a shell command runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Screen {
    /// It draws a spinner, and nothing while it waits.
    Animated,
    /// It draws in either case, or has no terminal of its own. Its format marks only calls that end at once.
    Unhelpful,
    /// It approves every call by itself, or nobody is there to be asked.
    Headless,
}

/// Gives a claim the status that its story and the signs add up to.
/// `others` are the pending calls of all sessions in its process.
pub fn apply(survey: &Survey, claim: &mut Claim, story: Arc<Story>, screen: Screen, others: &[&Call]) {
    claim.status = story.status;
    claim.reported_status.clone_from(&story.word);
    claim.status_updated_at = story.since;
    claim.updated_at = story.last_active;
    claim.last_turn = story.ended;
    if let Some(call) = story.current_call().filter(|_| story.status == Status::Busy) {
        // A process that is stopped or out of sight shows no signs.
        let process = claim.seen().filter(|process| process.state == RunState::Running);
        let last_progress = call.time.map(|time| time.max(story.last_active.unwrap_or(time)));
        let signs = Signs {
            standstill: process.and(last_progress).map(|time| survey.now.duration_since(time)),
            screen: screen_of(claim, screen, &story),
            command: || children::command_of(survey, claim, &story.pending, others),
            silence: || Some(survey.now.duration_since(last_output(claim)?)),
        };
        match rule::judge(&story.pending, signs) {
            Verdict::Runs => {}
            Verdict::Doubtful => claim.add_note("a tool call is pending, so it may be waiting for approval"),
            Verdict::Held => hold(claim, call),
            Verdict::SeemsHeld => {
                hold(claim, call);
                claim.inferred |= Inferred::STATUS;
                if story.pending.iter().filter(|call| call.may_be_held()).count() > 1 {
                    claim.add_note("several calls are pending, and it may be asking about a later one");
                }
            }
        }
    }
    claim.trail.story = Some(story);
}

fn hold(claim: &mut Claim, call: &Call) {
    claim.status = Status::Waiting;
    claim.status_updated_at = call.time;
    claim.waiting_for = Some(if call.gate == Gate::Question { INPUT } else { PERMISSION }.to_owned());
}

fn screen_of(claim: &Claim, screen: Screen, story: &Story) -> Screen {
    let has_terminal = claim.seen().is_some_and(|process| process.terminal.is_some());
    let never_asks = story.approvals == Some(Gate::Open) || screen == Screen::Animated && !has_terminal;
    if never_asks { Screen::Headless } else { screen }
}

/// When a session last wrote to its terminal.
pub fn last_output(claim: &Claim) -> Option<Timestamp> {
    Stamp::at(Path::new(&claim.seen()?.terminal?.to_string())).ok()?.modified
}
