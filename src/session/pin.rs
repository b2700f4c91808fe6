//! Finds a session again in a later listing, though its key may have changed.

use std::borrow::Cow;

use super::selector::SelectorIndex;
use super::{Hosting, Key, Session};
use crate::os::Pid;

/// Identifies one session that `wait` follows.
#[derive(Clone)]
pub struct SessionPin {
    key: Key,
    host: Option<String>,
    agent: Cow<'static, str>,
    /// Set only while the session has no id, since its key may change when it gets one.
    pid: Option<Pid>,
    /// An inferred id can come and go, and a process keeps its key for its next session.
    id: Option<String>,
    /// The row of a Wolfpack terminal is replaced by its agent's, once that agent has started.
    is_terminal: bool,
}

impl SessionPin {
    pub fn new(session: &Session) -> Self {
        let pid = match session.id {
            Some(_) => None,
            None => session.pid,
        };
        Self {
            key: session.key,
            host: session.other_host().map(str::to_owned),
            agent: session.agent.clone(),
            pid,
            id: session.id.clone(),
            is_terminal: session.local.hosting == Hosting::Terminal,
        }
    }

    /// Whether the pinned session may turn up as a session of this agent.
    pub fn admits_agent(&self, agent: &str) -> bool {
        self.is_terminal || self.agent == agent
    }

    /// Looks for the pinned session by its key, then by its pid, then by its id.
    pub fn find<'a>(&self, index: &SelectorIndex<'a>) -> Option<&'a Session> {
        if let Some(session) = self.find_by(index, &self.key.to_string()) {
            return Some(session);
        }
        if let Some(pid) = self.pid
            && let Some(session) = self.find_by(index, &pid.to_string())
        {
            return Some(session);
        }
        self.find_by(index, self.id.as_ref()?)
    }

    fn find_by<'a>(&self, index: &SelectorIndex<'a>, selector: &str) -> Option<&'a Session> {
        let mut candidates = index.exact_matches(selector).iter().copied();
        candidates.find(|session| self.matches(session))
    }

    fn matches(&self, session: &Session) -> bool {
        if session.other_host() != self.host.as_deref() {
            return false;
        }
        if self.is_terminal {
            let supervision = session.supervision.as_ref();
            return supervision.is_some_and(|terminal| terminal.id == self.id);
        }
        if self.pid.is_some() && session.pid == self.pid && session.agent == self.agent {
            return true;
        }
        let has_other_id = session.id.is_some() && self.id.is_some() && session.id != self.id;
        session.key == self.key && !has_other_id
    }

    /// Narrows the pin to what a later row of its session tells.
    pub fn update(&mut self, session: &Session) {
        if self.is_terminal || self.id.is_none() {
            *self = Self::new(session);
        }
    }
}
