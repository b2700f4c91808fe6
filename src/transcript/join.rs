//! Joins each call of a tool to its result.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use jiff::{SignedDuration, Timestamp};

use super::call::Call;
use super::entry::{CallResult, Entry};
use super::period::Period;

/// A hash that stands for an id or a text, since a long log has thousands of those.
pub type Digest = u64;

pub fn digest(value: impl Hash) -> Digest {
    FixedState::default().hash_one(value)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallEnd {
    pub succeeded: bool,
    pub time: Option<Timestamp>,
}

/// How an entry stands to the other entries for the same call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occurrence {
    /// The newest entry for the call, and usually the only one.
    Newest,
    /// An older entry for a call that the log repeats as it goes on.
    Older,
    /// One command that a call has run, which the log reports apart from the call.
    Command,
}

/// A call, with all that the log says of it later.
pub struct JoinedCall<'a> {
    pub call: &'a Call,
    pub occurrence: Occurrence,
    pub began: Option<Timestamp>,
    /// `None` if the call still runs, awaits approval, or was abandoned.
    pub end: Option<CallEnd>,
    /// Whether the call's command succeeded, if the log reports that apart from the call.
    pub command_succeeded: Option<bool>,
    /// The part of the output that was wanted.
    pub output: Option<Arc<str>>,
    pub is_approved: bool,
}

impl JoinedCall<'_> {
    /// Whether the log has a result for the call, and that is a success.
    pub fn has_succeeded(&self) -> bool {
        self.end.is_some_and(|end| end.succeeded)
    }

    /// Whether the call or its command failed. `None` until one of them has ended.
    pub fn failed(&self) -> Option<bool> {
        let call_succeeded = self.end.map(|end| end.succeeded);
        let succeeded = self.command_succeeded.or(call_succeeded)?;
        Some(!succeeded)
    }

    pub fn has_ended(&self) -> bool {
        self.failed().is_some()
    }

    /// When the call ran. The period is open if the call has no result.
    pub fn period(&self) -> Period {
        Period {
            began: self.began,
            // A result without a time, or with an earlier one, ends the call where it began.
            ended: self.end.and_then(|end| end.time.max(self.began)),
        }
    }

    pub fn duration(&self) -> Option<SignedDuration> {
        let duration = self.end?.time?.duration_since(self.began?);
        Some(duration.max(SignedDuration::ZERO))
    }
}

/// A result that waits for its call.
#[derive(Clone)]
struct Outcome {
    end: CallEnd,
    output: Option<Arc<str>>,
    /// Whether a call has had this result. Some providers give later calls the same id again.
    is_joined: bool,
}

/// Takes the entries of one transcript newest first, and so meets each result before its call.
#[derive(Default)]
pub struct CallJoiner {
    /// By the call's id.
    outcomes: HashMap<Digest, Outcome>,
    approved_ids: HashSet<Digest>,
    /// The runs of each command, newest first, by the command's text.
    command_runs: HashMap<Digest, Vec<Outcome>>,
    seen_calls: HashSet<Digest>,
}

impl CallJoiner {
    /// Takes the next older entry, whose line has this `time`. Gives a call for an
    /// [`Entry::Call`] or an [`Entry::Ran`].
    pub fn take<'a>(
        &mut self,
        entry: &'a Entry,
        time: Option<Timestamp>,
    ) -> Option<JoinedCall<'a>> {
        match entry {
            Entry::Call(call) => Some(self.join(call, time)),
            Entry::Ran {
                command,
                succeeded,
                output,
            } => {
                let run = Outcome::new(*succeeded, time, output.clone());
                Some(self.take_run(command, run))
            }
            Entry::Result(result) => {
                self.take_result(result, time);
                None
            }
            Entry::Failure(result) => {
                self.outcomes.remove(&digest(&result.id));
                self.take_result(result, time);
                None
            }
            Entry::EndsAs { id, other } => {
                if let Some(outcome) = self.outcomes.get(&digest(other)) {
                    self.add_outcome(id, outcome.clone());
                }
                None
            }
            Entry::Approved(id) => {
                self.approved_ids.insert(digest(id));
                None
            }
            _ => None,
        }
    }

    /// How many different calls with an id have been taken.
    pub fn call_count(&self) -> usize {
        self.seen_calls.len()
    }

    /// How many facts are remembered, for a caller that must bound its memory.
    pub fn size(&self) -> usize {
        self.outcomes.len()
            + self.approved_ids.len()
            + self.command_runs.len()
            + self.seen_calls.len()
    }

    fn take_result(&mut self, result: &CallResult, time: Option<Timestamp>) {
        let outcome = Outcome::new(
            result.succeeded,
            result.time.or(time),
            result.output.clone(),
        );
        self.add_outcome(&result.id, outcome);
    }

    /// Of several results for one call, the newest counts.
    fn add_outcome(&mut self, id: &str, outcome: Outcome) {
        let id = digest(id);
        if self.outcomes.get(&id).is_none_or(|newer| newer.is_joined) {
            self.outcomes.insert(id, outcome);
        }
    }

    fn join<'a>(&mut self, call: &'a Call, time: Option<Timestamp>) -> JoinedCall<'a> {
        let id = digest(&call.id);
        let mut joined = JoinedCall {
            call,
            occurrence: Occurrence::Older,
            began: call.time.or(time),
            end: None,
            command_succeeded: None,
            output: None,
            is_approved: call.is_approved || self.approved_ids.contains(&id),
        };
        if let Some(outcome) = self.outcomes.get_mut(&id) {
            joined.end = Some(outcome.end);
            joined.output = outcome.output.take();
            outcome.is_joined = true;
        }
        if self.note_call(call) {
            joined.occurrence = Occurrence::Newest;
            if let Some(run) = self.take_nearest_run(call) {
                joined.command_succeeded = Some(run.end.succeeded);
                joined.output = run.output;
            }
        }
        joined
    }

    /// Notes the call as seen, and says whether it is new. A call without an id always is.
    fn note_call(&mut self, call: &Call) -> bool {
        call.id.is_empty() || self.seen_calls.insert(identity(call))
    }

    /// Takes an [`Entry::Ran`], and keeps its outcome for the older call that has the same command.
    fn take_run<'a>(&mut self, call: &'a Call, run: Outcome) -> JoinedCall<'a> {
        let joined = JoinedCall {
            call,
            occurrence: Occurrence::Command,
            began: call.time,
            end: Some(run.end),
            command_succeeded: Some(run.end.succeeded),
            output: run.output.clone(),
            is_approved: true,
        };
        if let Some(command) = &call.command {
            let runs = self.command_runs.entry(digest(command)).or_default();
            runs.push(run);
        }
        joined
    }

    /// Removes the first run of the call's command that the log has after the call.
    fn take_nearest_run(&mut self, call: &Call) -> Option<Outcome> {
        if self.command_runs.is_empty() {
            return None;
        }
        let key = digest(call.command.as_ref()?);
        let mut runs = self.command_runs.remove(&key)?;
        let nearest = runs.pop();
        if !runs.is_empty() {
            self.command_runs.insert(key, runs);
        }
        nearest
    }
}

impl Outcome {
    fn new(succeeded: bool, time: Option<Timestamp>, output: Option<Arc<str>>) -> Self {
        Self {
            end: CallEnd { succeeded, time },
            output,
            is_joined: false,
        }
    }
}

/// What all entries for one call have in common. The id is not enough, since the calls in one
/// script share it.
pub fn identity(call: &Call) -> Digest {
    let about = (&call.command, &call.subject, &call.arguments);
    digest((&call.id, &call.tool, about, call.is_request()))
}

#[cfg(test)]
mod tests {
    use super::Occurrence::{Command, Newest, Older};
    use super::*;

    fn shell(id: &str, command: &str) -> Call {
        Call {
            id: id.to_owned(),
            command: Some(command.to_owned()),
            ..Call::default()
        }
    }

    fn call(id: &str, command: &str) -> Entry {
        shell(id, command).into()
    }

    fn ran(command: &str, succeeded: bool) -> Entry {
        let command = Box::new(shell("", command));
        Entry::Ran {
            command,
            succeeded,
            output: None,
        }
    }

    fn result(id: &str, succeeded: bool) -> Entry {
        Entry::result(id.to_owned(), succeeded)
    }

    /// Each call's occurrence and whether it failed, oldest first like the entries.
    fn join(entries: &[Entry]) -> Vec<(Occurrence, Option<bool>)> {
        let mut joiner = CallJoiner::default();
        let mut calls = Vec::new();
        for entry in entries.iter().rev() {
            if let Some(joined) = joiner.take(entry, None) {
                calls.insert(0, (joined.occurrence, joined.failed()));
            }
        }
        calls
    }

    #[test]
    fn a_call_gets_the_newest_result_with_its_id() {
        let entries = [
            call("a", "make"),
            call("b", "make"),
            result("a", true),
            result("a", false),
        ];
        assert_eq!(join(&entries), [(Newest, Some(true)), (Newest, None)]);
    }

    #[test]
    fn calls_that_have_the_same_id_get_their_own_results() {
        let entries = [
            call("0", "make"),
            result("0", false),
            call("0", "test"),
            result("0", true),
        ];
        assert_eq!(
            join(&entries),
            [(Newest, Some(true)), (Newest, Some(false))]
        );
    }

    #[test]
    fn a_repeated_call_is_newest_only_once() {
        let entries = [call("a", "make"), call("a", "make"), result("a", true)];
        assert_eq!(
            join(&entries),
            [(Older, Some(false)), (Newest, Some(false))]
        );
    }

    #[test]
    fn the_commands_of_a_script_end_one_by_one() {
        let entries = [call("a", "make"), call("a", "test"), ran("make", false)];
        assert_eq!(
            join(&entries),
            [(Newest, Some(true)), (Newest, None), (Command, Some(true))]
        );
    }

    #[test]
    fn a_call_never_ends_before_it_began() {
        let second = |second| Timestamp::from_second(second).ok();
        let mut joiner = CallJoiner::default();
        joiner.take(&result("a", true), second(1));
        let entry = call("a", "make");
        let joined = joiner.take(&entry, second(2)).unwrap();
        assert_eq!(joined.period().ended, second(2));
        assert_eq!(joined.duration(), Some(SignedDuration::ZERO));
    }
}
