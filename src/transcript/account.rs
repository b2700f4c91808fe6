//! What takes a whole transcript to add up, and what stands at its start.

use std::collections::HashMap;
use std::ops::ControlFlow;

use jiff::Timestamp;

use super::entry::Entry;
use super::handle::{Direction, Transcript};
use crate::base::text;
use crate::input::Fault;
use crate::session::Fields;

/// An agent logs a reply again only while it is among the last few, so no more are remembered.
const MAX_OPEN_REPLIES: usize = 1024;

/// What a session has used up, and the pull request that it opened last.
#[derive(Clone, Default)]
pub struct UsageTotals {
    pub tokens: Option<i64>,
    /// In US dollars.
    pub cost: Option<f64>,
    pub pull_request: Option<String>,
}

impl UsageTotals {
    /// Reads a whole transcript, and those of its sub-agents that are no sessions.
    pub fn of(transcript: &dyn Transcript) -> Result<Self, Fault> {
        let counter = UsageCounter::read(transcript)?;
        let mut totals = counter.totals;
        for subagent in transcript.subagents(Timestamp::UNIX_EPOCH)? {
            let theirs = UsageCounter::read(subagent.as_ref())?.totals;
            if let Some(tokens) = theirs.tokens {
                totals.add(tokens, theirs.cost);
            }
        }
        totals.cost = counter.stated_cost.or(totals.cost);
        Ok(totals)
    }

    fn add(&mut self, tokens: i64, cost: Option<f64>) {
        self.tokens = Some(self.tokens.unwrap_or(0).saturating_add(tokens));
        if let Some(cost) = cost {
            self.cost = Some(self.cost.unwrap_or(0.0) + cost);
        }
    }
}

/// Adds up the requests in one transcript, oldest first.
#[derive(Default)]
struct UsageCounter {
    totals: UsageTotals,
    /// The tokens and cost of the replies that may yet be logged again, by their id.
    open_replies: HashMap<String, (i64, Option<f64>)>,
    /// The agent's own total of tokens, which serves if it logs none for each request.
    stated_tokens: Option<i64>,
    /// The agent's own total cost, sub-agents included, unless a request has followed it.
    stated_cost: Option<f64>,
}

impl UsageCounter {
    fn read(transcript: &dyn Transcript) -> Result<Self, Fault> {
        let mut counter = Self::default();
        transcript.read(Direction::Forward, Fields::ACCOUNT, &mut |line| {
            for entry in line.entries {
                counter.take(entry);
            }
            ControlFlow::Continue(())
        })?;
        counter.close_replies();
        counter.totals.tokens = counter.totals.tokens.or(counter.stated_tokens);
        Ok(counter)
    }

    fn take(&mut self, entry: Entry) {
        match entry {
            Entry::Usage { id, tokens, cost } => self.take_request(id, tokens, cost),
            Entry::Total(tokens) => self.stated_tokens = Some(tokens),
            Entry::Cost(dollars) => self.stated_cost = Some(dollars),
            Entry::PullRequest(url) => self.totals.pull_request = Some(url),
            _ => {}
        }
    }

    fn take_request(&mut self, id: Option<String>, tokens: i64, cost: Option<f64>) {
        if tokens != 0 {
            self.stated_cost = None;
        }
        let Some(id) = id else {
            return self.totals.add(tokens, cost);
        };
        if self.open_replies.len() >= MAX_OPEN_REPLIES && !self.open_replies.contains_key(&id) {
            self.close_replies();
        }
        self.open_replies.insert(id, (tokens, cost));
    }

    fn close_replies(&mut self) {
        for (_, (tokens, cost)) in self.open_replies.drain() {
            self.totals.add(tokens, cost);
        }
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
