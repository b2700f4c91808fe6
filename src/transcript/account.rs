//! What takes a whole transcript to add up, and what stands at its start.

use std::collections::HashMap;
use std::ops::ControlFlow;

use jiff::Timestamp;

use super::entry::Entry;
use super::handle::{Direction, Transcript};
use crate::base::text;
use crate::input::Fault;
use crate::session::Fields;

/// A reply is logged again only while it is among the last few.
const OPEN_REPLIES: usize = 1024;

#[derive(Clone, Default)]
pub struct Account {
    pub tokens: Option<i64>,
    /// In US dollars.
    pub cost: Option<f64>,
    pub pull_request: Option<String>,
}

impl Account {
    /// With the sub-agents that are no sessions.
    pub fn of(transcript: &dyn Transcript) -> Result<Self, Fault> {
        let (mut account, stated_cost) = Self::own(transcript)?;
        for subagent in transcript.subagents(Timestamp::UNIX_EPOCH)? {
            let (theirs, _) = Self::own(subagent.as_ref())?;
            account.add(theirs.tokens.map(|tokens| (tokens, theirs.cost)));
        }
        Ok(Self {
            cost: stated_cost.or(account.cost),
            ..account
        })
    }

    /// With the cost that the agent has stated for everything, unless it has gone on since.
    fn own(transcript: &dyn Transcript) -> Result<(Self, Option<f64>), Fault> {
        let (mut account, mut stated_cost, mut stated_total) = (Self::default(), None, None);
        let mut open = HashMap::new();
        transcript.read(Direction::Forward, Fields::ACCOUNT, &mut |line| {
            for entry in line.entries {
                match entry {
                    Entry::Usage { id, tokens, cost } => {
                        stated_cost = stated_cost.filter(|_| tokens == 0);
                        let Some(id) = id else {
                            account.add([(tokens, cost)]);
                            continue;
                        };
                        if open.len() >= OPEN_REPLIES && !open.contains_key(&id) {
                            account.add(open.drain().map(|(_, usage)| usage));
                        }
                        open.insert(id, (tokens, cost));
                    }
                    Entry::Total(tokens) => stated_total = Some(tokens),
                    Entry::Cost(dollars) => stated_cost = Some(dollars),
                    Entry::PullRequest(url) => account.pull_request = Some(url),
                    _ => {}
                }
            }
            ControlFlow::Continue(())
        })?;
        account.add(open.into_values());
        Ok((
            Self {
                tokens: account.tokens.or(stated_total),
                ..account
            },
            stated_cost,
        ))
    }

    fn add(&mut self, usages: impl IntoIterator<Item = (i64, Option<f64>)>) {
        for (tokens, cost) in usages {
            self.tokens = Some(self.tokens.unwrap_or(0).saturating_add(tokens));
            self.cost = cost
                .map(|cost| cost + self.cost.unwrap_or(0.0))
                .or(self.cost);
        }
    }
}

pub fn first_prompt(transcript: &dyn Transcript) -> Result<Option<String>, Fault> {
    let mut found = None;
    transcript.read(Direction::Forward, Fields::PROMPT, &mut |line| {
        found = line.entries.iter().find_map(|entry| {
            if let Entry::Prompt(message) = entry {
                text::clean_prose(&message.text)
            } else {
                None
            }
        });
        if found.is_some() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    Ok(found)
}
