//! Finds a session again in a later listing.

use std::borrow::Cow;

use super::selector::Index;
use super::{Hosting, Key, Session};
use crate::os::Pid;

/// One session that a wait is for.
#[derive(Clone)]
pub struct Pin {
    key: Key,
    host: Option<String>,
    agent: Cow<'static, str>,
    /// Its process, until it has an id. Its key may change with that.
    pid: Option<Pid>,
    /// Where an id is inferred it can come and go, and a process keeps its key for its next session.
    id: Option<String>,
    /// A Wolfpack session's row gives way to its agent's, once that has started.
    is_terminal: bool,
}

impl Pin {
    pub fn on(session: &Session) -> Self {
        Self {
            key: session.key,
            host: session.other_host().map(str::to_owned),
            agent: session.agent.clone(),
            pid: session.pid.filter(|_| session.id.is_none()),
            id: session.id.clone(),
            is_terminal: session.local.hosting == Hosting::Terminal,
        }
    }

    pub fn admits(&self, agent: &str) -> bool {
        self.is_terminal || self.agent == agent
    }

    /// The session that it holds, among those of an index.
    pub fn find<'a>(&self, index: &Index<'a>) -> Option<&'a Session> {
        let words = [
            Some(self.key.to_string()),
            self.pid.map(|pid| pid.to_string()),
            self.id.clone(),
        ];
        words.iter().flatten().find_map(|word| {
            index.ways(word)[0]
                .iter()
                .copied()
                .find(|now| self.holds(now))
        })
    }

    fn holds(&self, now: &Session) -> bool {
        if now.other_host() != self.host.as_deref() {
            return false;
        }
        if self.is_terminal {
            return now
                .supervision
                .as_ref()
                .is_some_and(|terminal| terminal.id == self.id);
        }
        let is_same_process = self.pid.is_some() && now.pid == self.pid && now.agent == self.agent;
        is_same_process
            || now.key == self.key && (now.id.is_none() || self.id.is_none() || now.id == self.id)
    }

    /// Narrows the pin to what has become known about its session.
    pub fn follow(&mut self, now: &Session) {
        if self.is_terminal || self.id.is_none() {
            *self = Self::on(now);
        }
    }
}
