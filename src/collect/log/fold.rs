//! Makes a story of steps that come newest first.
//!
//! The newest step that answers a need decides it for good. So a value is the same wherever the reading stops.

use std::hash::{BuildHasher, Hash};
use std::ops::ControlFlow;
use std::path::Path;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::{Call, Line, Mark, Step, Story};
use crate::input::script::writes::Target;
use crate::session::{Needs, Status, Write};

/// How many turns back a write counts as recent.
const RECENT_TURNS: usize = 50;
/// How many files count at the most. A loop can name thousands in one line.
pub const MAX_WRITES: usize = 20_000;
/// Models call tools in batches, and the next waits for the last. Behind this many results nothing is pending.
const BATCH: usize = 16;

/// Stands for an id, of which a fold meets thousands.
type Digest = u64;

fn digest(id: impl Hash) -> Digest {
    FixedState::default().hash_one(id)
}

#[derive(Default)]
pub struct Fold {
    story: Story,
    open: Needs,
    /// Whether each call that has been answered succeeded. A result comes after its call, so it is met first.
    results: HashMap<Digest, bool>,
    approved: HashSet<Digest>,
    /// A log may repeat a call as it goes on, and the newest version counts. A script's commands share its id.
    calls: HashSet<Digest>,
    written: HashSet<Digest>,
    ran: Vec<String>,
    forgotten: HashSet<String>,
    is_retrying: bool,
    turns: usize,
}

impl Fold {
    pub fn new(mut open: Needs) -> Self {
        if open.intersects(Needs::CALLS | Needs::SINCE) {
            open |= Needs::STATUS;
        }
        let writes = open.contains(Needs::WRITES).then(Vec::new);
        Self { story: Story { writes, ..Story::default() }, open, ..Self::default() }
    }

    /// What has not been answered yet.
    pub fn open(&self) -> Needs {
        self.open
    }

    pub fn take(&mut self, line: &Line) -> ControlFlow<()> {
        if self.open.contains(Needs::STATUS) {
            self.story.last_active = self.story.last_active.max(line.time);
        }
        for step in line.steps.iter().rev() {
            self.take_step(step, line.time);
        }
        if self.open.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Cuts the next line down to what a later fold of the grown log could still use, and says whether that is anything.
    /// Most of a tail is kept only for its writes, and to go through the rest again is most of a look's time.
    pub fn prune(&self, line: &mut Line) -> bool {
        if !(Needs::WRITES | Needs::TITLE).contains(self.open) {
            return line.time.is_some() || !line.steps.is_empty();
        }
        line.steps.retain(|step| match step {
            Step::Result { .. } | Step::Wrote(_) | Step::Title(_) => true,
            Step::Call(call) => !call.writes.is_empty() || !call.shell_writes().is_empty(),
            Step::ShellWrote(targets) => !targets.is_empty(),
            Step::Turn(mark, _) => matches!(mark, Mark::Began),
            // A newer line can forget the message that has answered.
            Step::Forgot(_) | Step::Context { message: Some(_), .. } | Step::Context { tokens: None, .. } => {
                true
            }
            _ => false,
        });
        !line.steps.is_empty()
    }

    pub fn finish(mut self, is_whole: bool, bytes_read: u64) -> Story {
        self.story.pending.reverse();
        Story { unanswered: self.open, is_cut: !is_whole && !self.open.is_empty(), bytes_read, ..self.story }
    }

    /// Says whether `need` was still open.
    fn answers(&mut self, need: Needs) -> bool {
        let was_open = self.open.contains(need);
        self.open.remove(need);
        was_open
    }

    fn take_step(&mut self, step: &Step, time: Option<Timestamp>) {
        match step {
            Step::Turn(mark, word) => self.take_mark(mark, word, time),
            Step::Call(call) => self.take_call(call, time),
            Step::Retry => self.is_retrying = true,
            Step::Approved(id) => _ = self.approved.insert(digest(id)),
            Step::Ran(command) if self.open.contains(Needs::CALLS) => self.ran.push(command.clone()),
            Step::Result { id, succeeded } => _ = self.results.entry(digest(id)).or_insert(*succeeded),
            Step::Forgot(messages) => self.forgotten.extend(messages.iter().cloned()),
            Step::ShellWrote(targets) if self.open.contains(Needs::WRITES) => self.add_targets(targets, time),
            Step::Wrote(path) if self.open.contains(Needs::WRITES) => self.add_write(path, time),
            Step::Context { message: Some(message), .. } if self.forgotten.contains(message) => {}
            Step::Context { tokens, .. } if self.answers(Needs::CONTEXT) => {
                self.story.context_tokens = *tokens
            }
            Step::Prompt(text) if self.answers(Needs::PROMPT) => {
                self.story.prompt = Some(text.clone());
                self.story.prompted = time;
            }
            Step::PromptRepeated(text) if self.open.contains(Needs::PROMPT) => {
                self.story.prompt.get_or_insert_with(|| text.clone());
            }
            Step::Reply(text) if self.answers(Needs::REPLY) => self.story.reply = Some(text.clone()),
            Step::Model(name) if self.answers(Needs::MODEL) => self.story.model = Some(name.clone()),
            Step::Total(tokens) if self.answers(Needs::TOTAL) => self.story.total_tokens = Some(*tokens),
            Step::Window(tokens) if self.answers(Needs::WINDOW) => self.story.context_window = Some(*tokens),
            Step::Title(title) if self.answers(Needs::TITLE) => self.story.title.clone_from(title),
            Step::Setting { directory, approvals } if self.answers(Needs::SETTING) => {
                self.story.directory.clone_from(directory);
                self.story.approvals = Some(*approvals);
            }
            _ => {}
        }
    }

    fn take_mark(&mut self, mark: &Mark, word: &Option<String>, time: Option<Timestamp>) {
        let is_retry = self.is_retrying && matches!(mark, Mark::Failed(_));
        self.is_retrying = false;
        let goes_on = is_retry || matches!(mark, Mark::Began | Mark::Working);
        if self.answers(Needs::STATUS) {
            self.story.word.clone_from(word);
            self.story.status = match mark {
                _ if goes_on => Status::Busy,
                Mark::Unrecognised => Status::Unknown,
                _ => Status::Idle,
            };
            if let Mark::Failed(error) = mark {
                self.story.error = Some(if is_retry { format!("retrying: {error}") } else { error.clone() });
            }
            if !goes_on {
                self.story.since = time;
                self.story.ended = time.filter(|_| matches!(mark, Mark::Ended | Mark::Failed(_)));
                self.story.pending.clear();
            }
        }
        if matches!(mark, Mark::Began) {
            if self.answers(Needs::SINCE) {
                self.story.since = time;
            }
            self.open.remove(Needs::CALLS);
            self.turns += 1;
            if self.turns == RECENT_TURNS {
                self.open.remove(Needs::WRITES);
            }
        } else if !goes_on {
            self.open.remove(Needs::CALLS | Needs::SINCE);
        }
    }

    fn take_call(&mut self, call: &Call, time: Option<Timestamp>) {
        if !call.id.is_empty() && !self.calls.insert(digest((&call.id, &call.command))) {
            return;
        }
        let ran = self.ran.iter().position(|command| call.command.as_ref() == Some(command));
        let has_run = ran.map(|index| self.ran.swap_remove(index)).is_some();
        match self.results.get(&digest(&call.id)) {
            None if self.open.contains(Needs::CALLS) && !has_run => {
                let is_approved = call.is_approved || self.approved.contains(&digest(&call.id));
                self.story.pending.push(Call { is_approved, time: call.time.or(time), ..call.clone() });
            }
            Some(true) if self.open.contains(Needs::WRITES) => {
                let time = time.max(call.time);
                self.add_targets(call.shell_writes(), time);
                for path in &call.writes {
                    self.add_write(path, time);
                }
            }
            _ => {}
        }
        if self.calls.len() > self.story.pending.len() + BATCH {
            self.open.remove(Needs::CALLS);
        }
    }

    fn add_targets(&mut self, targets: &[Target], time: Option<Timestamp>) {
        for target in targets {
            if self.is_new_write(digest(target)) {
                self.story.shell_writes.push((target.clone(), time));
            }
        }
    }

    /// Only the newest write of each path counts.
    fn is_new_write(&mut self, path: Digest) -> bool {
        if self.written.len() == MAX_WRITES {
            self.story.has_more_writes = true;
            self.open.remove(Needs::WRITES);
            return false;
        }
        self.written.insert(path)
    }

    fn add_write(&mut self, path: &Path, time: Option<Timestamp>) {
        if self.is_new_write(digest(path.as_os_str())) {
            self.story.writes.get_or_insert_default().push(Write { path: path.to_owned(), time });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn story(steps: Vec<Step>) -> Story {
        let mut fold = Fold::new(Needs::ACTIVITY);
        let _ = fold.take(&Line { time: None, steps });
        fold.finish(true, 0)
    }

    fn call(id: &str) -> Step {
        Call { id: id.to_owned(), writes: vec![id.into()], ..Call::default() }.into()
    }

    fn result(id: &str, succeeded: bool) -> Step {
        Step::Result { id: id.to_owned(), succeeded }
    }

    fn mark(mark: Mark) -> Step {
        Step::Turn(mark, None)
    }

    #[test]
    fn only_the_open_turn_has_pending_calls_and_only_a_success_writes() {
        let earlier = [mark(Mark::Began), call("lost"), mark(Mark::Ended)];
        let open =
            [mark(Mark::Began), call("a"), call("b"), call("c"), result("a", true), result("c", false)];
        let told = story(earlier.into_iter().chain(open).collect());
        assert_eq!(told.pending.iter().map(|call| &call.id).collect::<Vec<_>>(), ["b"]);
        assert_eq!(told.writes.unwrap(), [Write { path: "a".into(), time: None }]);
    }

    #[test]
    fn an_error_lasts_until_the_next_turn() {
        let failed = || mark(Mark::Failed("500".to_owned()));
        for (steps, status, error) in [
            (vec![mark(Mark::Began), failed()], Status::Idle, Some("500")),
            (vec![failed(), Step::Retry], Status::Busy, Some("retrying: 500")),
            (vec![failed(), Step::Retry, failed()], Status::Idle, Some("500")),
            (vec![failed(), mark(Mark::Began)], Status::Busy, None),
        ] {
            let told = story(steps);
            assert_eq!((told.status, told.error.as_deref()), (status, error));
        }
    }
}
