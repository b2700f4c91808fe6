//! What a command wants to know. This is the only place that sums what has to be looked up.

use std::collections::HashSet;
use std::path::PathBuf;

use jiff::SignedDuration;

use super::Key;
use super::StatusFilter;
use super::column::Column;
use super::peers::Reach;
use super::selector::Index;
use super::until::Pin;
use super::{Filter, Hosts, Needs, Order, Session};
use crate::os::Pid;

#[derive(Clone)]
pub struct Query {
    /// `None` for just this machine.
    pub hosts: Option<Hosts>,
    pub scope: Scope,
    pub filter: Filter,
    /// Every column that the command prints or reads.
    pub columns: Vec<&'static Column<Session>>,
    /// `None` if any order will do.
    pub order: Option<Order<Session>>,
    /// How long a busy session may write nothing.
    pub stale_after: SignedDuration,
}

/// The sessions that a command is about, before the filter.
#[derive(Clone, Default)]
pub enum Scope {
    #[default]
    All,
    /// The one that the caller runs in.
    Caller,
    /// Those that have ended, and were active within this long.
    Ended(SignedDuration),
    /// Those that these processes run under.
    Above(Vec<Pid>),
    /// The others that are within reach of one of these directories.
    Peers(Vec<PathBuf>, Reach),
    /// Those that one of these selectors may mean.
    Selected(Vec<String>),
    /// The same, where a pid may also be a launcher's; and whatever the filter, those that an earlier look has found.
    Awaited { selectors: Vec<String>, pins: Vec<Pin> },
}

impl Default for Query {
    fn default() -> Self {
        Self {
            hosts: None,
            scope: Scope::All,
            filter: Filter::default(),
            columns: Vec::new(),
            order: None,
            stale_after: SignedDuration::from_mins(30),
        }
    }
}

impl Query {
    pub fn needs(&self) -> Needs {
        let mut needs = match self.scope {
            Scope::All | Scope::Above(_) | Scope::Ended(_) => Needs::empty(),
            Scope::Caller => Needs::CALLER,
            Scope::Peers(..) => Needs::PLACE | Needs::CALLER | Needs::SIGNALS,
            // A message about a selector gives each candidate's name and health.
            Scope::Selected(_) | Scope::Awaited { .. } => Needs::NAME | Needs::SIGNALS,
        };
        if let Scope::Selected(selectors) | Scope::Awaited { selectors, .. } = &self.scope
            && selectors.iter().any(|selector| selector.contains("pts/") || selector.contains("tty"))
        {
            needs |= Needs::TTY;
        }
        if !self.filter.projects.is_empty() || !self.filter.directories.is_empty() {
            needs |= Needs::PLACE;
        }
        needs.set(Needs::STATUS, self.filter.statuses.contains(&StatusFilter::Failed));
        if !self.filter.healths.is_empty() {
            needs |= Needs::SIGNALS;
        }
        needs.extend(self.columns.iter().map(|column| column.heading.needs));
        if let Some(order) = &self.order {
            needs.extend(order.0.iter().map(|(column, _)| column.heading.needs));
            // Ties go by project.
            needs |= Needs::PLACE;
        }
        needs.completed()
    }

    /// Whether a pid in it can only be one of this machine's.
    pub fn is_local(&self) -> bool {
        self.hosts.as_ref().is_none_or(|hosts| hosts.others().next().is_none())
    }

    /// Whether a session of this agent could be in the answer.
    pub fn admits(&self, agent: &str) -> bool {
        match &self.scope {
            Scope::Awaited { selectors, pins } => {
                pins.iter().any(|pin| pin.admits(agent)) || !selectors.is_empty() && self.filter.admits(agent)
            }
            _ => self.filter.admits(agent),
        }
    }
}

/// Which sessions a scope has singled out.
#[derive(Default)]
pub struct Members {
    /// Those that a selector may mean.
    pub selected: HashSet<Key>,
    /// Those that an earlier listing has found, which no filter leaves out.
    pub pinned: HashSet<Key>,
}

impl Scope {
    pub fn members(&self, sessions: &[Session]) -> Members {
        let (selectors, pins) = match self {
            Self::Selected(selectors) => (selectors, &[][..]),
            Self::Awaited { selectors, pins } => (selectors, &pins[..]),
            _ => return Members::default(),
        };
        let index = Index::of(sessions);
        let selected = selectors.iter().flat_map(|selector| index.ways(selector)).flatten();
        Members {
            selected: selected.map(|session| session.key).collect(),
            pinned: pins.iter().filter_map(|pin| Some(pin.find(&index)?.key)).collect(),
        }
    }
}
