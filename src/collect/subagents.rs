//! Finds the sub-agents that their agent keeps as sessions of their own.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::collector::Collector;
use super::listing::Listing;
use crate::agents;
use crate::os::context::Context;
use crate::session::{Lookups, Query, Scope, Session};
use crate::transcript::Transcript;

/// Sub-agents are followed up to their parents this many times.
const MAX_DEPTH: usize = 16;

pub struct SubagentSession {
    pub session: Session,
    pub transcript: Arc<dyn Transcript>,
}

/// The sub-agents, running or ended, by their agent and their id.
#[derive(Default)]
pub struct SubagentSessions(HashMap<(String, String), SubagentSession>);

impl SubagentSessions {
    /// Lists the sub-agents that these sessions may have had since that time. Logs that can't be
    /// read are passed over, since the listing of the sessions has warned of them.
    pub fn find<'a>(
        context: &Context,
        sessions: impl Iterator<Item = &'a Session>,
        since: Timestamp,
    ) -> Self {
        let mut query = Query::default();
        let mut earliest = Timestamp::MAX;
        for session in sessions {
            let agent = agents::find(&session.agent);
            if agent.is_some_and(|agent| agent.spec().has_subagent_sessions) {
                query.filter.agents.push(session.agent.to_string());
                earliest = earliest.min(session.started_at.unwrap_or(since).max(since));
            }
        }
        let mut found = Self::default();
        if !query.filter.agents.is_empty() {
            query.filter.agents.dedup();
            query.scope = Scope::with_ended_since(earliest, (context.clock)());
            query.extra_needs.lookups = Lookups::SUBAGENTS;
            found.add(&Collector::once(context, &query));
        }
        found
    }

    pub fn add(&mut self, listing: &Listing) {
        for session in &listing.sessions {
            if session.local.is_subagent
                && let Some(id) = session.id.clone()
                && let Some(transcript) = listing.transcripts.get(&session.key)
            {
                let subagent = SubagentSession {
                    session: session.clone(),
                    transcript: Arc::clone(transcript),
                };
                self.0.insert((session.agent.to_string(), id), subagent);
            }
        }
    }

    /// The sub-agents of a session, with their own sub-agents, in the order of their ids.
    pub fn of(&self, parent: &Session) -> Vec<&SubagentSession> {
        let mut found: Vec<_> = self.0.values().collect();
        found.retain(|subagent| self.is_under(&subagent.session, parent));
        found.sort_by_key(|subagent| &subagent.session.id);
        found
    }

    fn is_under<'a>(&'a self, mut session: &'a Session, ancestor: &Session) -> bool {
        if !session.local.is_subagent || session.agent != ancestor.agent {
            return false;
        }
        for _ in 0..MAX_DEPTH {
            let Some(id) = session.parent.as_ref().and_then(|parent| parent.id.clone()) else {
                return false;
            };
            if ancestor.has_id(&id) {
                return true;
            }
            match self.0.get(&(session.agent.to_string(), id)) {
                Some(parent) => session = &parent.session,
                None => return false,
            }
        }
        false
    }
}
