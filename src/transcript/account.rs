//! What takes a whole transcript to add up, and what stands at its start.

use std::ops::ControlFlow;
use std::path::PathBuf;

use jiff::Timestamp;

use super::entry::Entry;
use super::handle::{Direction, Transcript};
use super::ledger::{Ledger, ParentTotals};
use super::request::CountsIn;
use crate::base::text;
use crate::input::Fault;
use crate::session::Fields;

/// Sub-agents of sub-agents are followed this far. The limit ends a loop in a database.
const MAX_SUBAGENT_DEPTH: usize = 8;

/// What a transcript and those of its sub-agents say of their requests.
#[derive(Default)]
pub struct Account {
    pub ledger: Ledger,
    pull_request: Option<String>,
    /// The logs that could not be read to their end.
    pub faults: Vec<(PathBuf, Fault)>,
}

impl Account {
    /// Reads a whole transcript, and those of its sub-agents that matter for the time from `since`.
    pub fn read(transcript: &dyn Transcript, since: Timestamp) -> Self {
        Self::read_at_depth(transcript, since, 0)
    }

    fn read_at_depth(transcript: &dyn Transcript, since: Timestamp, depth: usize) -> Self {
        let mut account = Self::default();
        let mut outcome = account.add_own_log(transcript);
        if depth < MAX_SUBAGENT_DEPTH {
            outcome = outcome.and(account.add_subagents(transcript, since, depth + 1));
        }
        match outcome {
            Ok(()) | Err(Fault::Absent) => {}
            Err(fault) => account.faults.push((transcript.path().to_owned(), fault)),
        }
        account
    }

    fn add_own_log(&mut self, transcript: &dyn Transcript) -> Result<(), Fault> {
        transcript.read(Direction::Forward, Fields::ACCOUNT, &mut |line| {
            for entry in &line.entries {
                if let Entry::PullRequest(url) = entry {
                    self.pull_request = Some(url.clone());
                }
            }
            self.ledger.take(line);
            ControlFlow::Continue(())
        })
    }

    fn add_subagents(
        &mut self,
        transcript: &dyn Transcript,
        since: Timestamp,
        depth: usize,
    ) -> Result<(), Fault> {
        let since = self.ledger.needs_subagents_since(since);
        for subagent in transcript.subagents(since)? {
            let mut theirs = Self::read_at_depth(subagent.as_ref(), since, depth);
            self.ledger.add_subagent(theirs.ledger);
            self.faults.append(&mut theirs.faults);
        }
        Ok(())
    }
}

/// What a session has used up, and the pull request that it opened last.
#[derive(Clone, Default)]
pub struct UsageTotals {
    pub tokens: i64,
    /// In US dollars. It is 0 if the agent has not worked it out.
    pub cost: f64,
    pub pull_request: Option<String>,
    /// If there is any, the totals are not known.
    pub faults: Vec<(PathBuf, Fault)>,
}

impl UsageTotals {
    pub fn of(transcript: &dyn Transcript) -> Self {
        let account = Account::read(transcript, Timestamp::UNIX_EPOCH);
        let mut totals = Self {
            pull_request: account.pull_request,
            faults: account.faults,
            ..Self::default()
        };
        if !totals.faults.is_empty() {
            return totals;
        }
        let is_cost_behind = account.ledger.is_cost_behind();
        for request in account.ledger.settle(&mut ParentTotals::default()) {
            if request.counts_in == CountsIn::Usage {
                continue;
            }
            totals.tokens = totals.tokens.saturating_add(request.tokens.total());
            if !is_cost_behind {
                totals.cost += request.cost.unwrap_or(0.0);
            }
        }
        totals
    }
}

/// The session's first prompt, safe to show.
pub fn first_prompt(transcript: &dyn Transcript) -> Result<Option<String>, Fault> {
    Ok(whole_first_prompt(transcript)?
        .as_deref()
        .and_then(text::clean_prose))
}

/// The first prompt that has something to show, as it was typed.
pub fn whole_first_prompt(transcript: &dyn Transcript) -> Result<Option<String>, Fault> {
    let mut found = None;
    transcript.read(Direction::Forward, Fields::PROMPT, &mut |line| {
        for entry in &line.entries {
            if let Entry::Prompt(prompt) = entry
                && text::clean_prose(&prompt.text).is_some()
            {
                found = Some(prompt.text.clone());
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    })?;
    Ok(found)
}
