//! What a command wants to know. This is the only place that sums what has to be looked up.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::SignedDuration;

use super::column::{self, Column};
use super::needs::{Fields, Lookups};
use super::peers::{self, Reach};
use super::place::Place;
use super::selector::Index;
use super::until::Pin;
use super::{Filter, Hosts, Key, Needs, Order, Session, StatusFilter};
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
    /// What it takes beyond the columns.
    pub also: Needs,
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
    /// Those that a wait's selectors mean, where a pid may also be a launcher's, and those that it has pinned.
    Awaited {
        selectors: Vec<String>,
        pins: Vec<Pin>,
    },
}

impl Default for Query {
    fn default() -> Self {
        Self {
            hosts: None,
            scope: Scope::All,
            filter: Filter::default(),
            columns: Vec::new(),
            order: None,
            also: Needs::NONE,
            stale_after: SignedDuration::from_mins(30),
        }
    }
}

impl Query {
    pub fn needs(&self) -> Needs {
        let mut needs = Needs::NONE;
        match &self.scope {
            Scope::All | Scope::Above(_) => {}
            Scope::Ended(_) => needs.lookups = Lookups::STRAYS,
            Scope::Caller => needs.lookups = Lookups::CALLER,
            Scope::Peers(..) => needs.lookups = Lookups::PLACE | Lookups::CALLER | Lookups::SIGNALS,
            Scope::Selected(selectors) | Scope::Awaited { selectors, .. } => {
                // A message about a selector gives each candidate's name and health.
                needs = column::NAME.heading.needs | column::HEALTH.heading.needs;
                let is_terminal =
                    |selector: &String| selector.contains("pts/") || selector.contains("tty");
                needs
                    .lookups
                    .set(Lookups::TTY, selectors.iter().any(is_terminal));
            }
        }
        needs = needs | self.also;
        // Ties in an order go by project.
        if !self.filter.projects.is_empty()
            || !self.filter.directories.is_empty()
            || self.order.is_some()
        {
            needs.lookups |= Lookups::PLACE;
        }
        if self.filter.statuses.contains(&StatusFilter::Failed) {
            needs.fields |= Fields::STATUS;
        }
        if !self.filter.texts.is_empty() {
            needs = needs | column::MATCH.heading.needs | column::NAME.heading.needs;
        }
        if !self.filter.healths.is_empty() {
            needs.lookups |= Lookups::SIGNALS;
        }
        let sorted_by = self
            .order
            .iter()
            .flat_map(|order| &order.0)
            .map(|(column, _)| column);
        self.columns
            .iter()
            .chain(sorted_by)
            .chain(
                self.filter
                    .conditions
                    .iter()
                    .map(|condition| &condition.column),
            )
            .fold(needs, |needs, column| needs | column.heading.needs)
            .completed()
    }

    /// Whether a pid in it can only be one of this machine's.
    pub fn is_local(&self) -> bool {
        self.hosts
            .as_ref()
            .is_none_or(|hosts| hosts.others().next().is_none())
    }

    /// Whether a session of this agent could be in the answer.
    pub fn admits(&self, agent: &str) -> bool {
        match &self.scope {
            Scope::Awaited { selectors, pins } => {
                pins.iter().any(|pin| pin.admits(agent))
                    || !selectors.is_empty() && self.filter.admits(agent)
            }
            _ => self.filter.admits(agent),
        }
    }
}

/// Tells which sessions are in a scope.
pub struct Members<'a> {
    scope: &'a Scope,
    /// The places that peers are looked for in.
    here: &'a [Arc<Place>],
    /// The sessions that a selector may mean.
    selected: HashSet<Key>,
    /// The sessions that an earlier listing has found.
    pinned: HashSet<Key>,
}

impl<'a> Members<'a> {
    pub fn new<'s>(
        scope: &'a Scope,
        here: &'a [Arc<Place>],
        sessions: impl Iterator<Item = &'s Session>,
    ) -> Self {
        let mut members = Self {
            scope,
            here,
            selected: HashSet::new(),
            pinned: HashSet::new(),
        };
        let (selectors, pins) = match scope {
            Scope::Selected(selectors) => (selectors, &[][..]),
            Scope::Awaited { selectors, pins } => (selectors, &pins[..]),
            _ => return members,
        };
        let index = Index::of(sessions);
        let selected = selectors
            .iter()
            .flat_map(|selector| index.ways(selector))
            .flatten();
        members.selected = selected.map(|session| session.key).collect();
        members.pinned = pins
            .iter()
            .filter_map(|pin| Some(pin.find(&index)?.key))
            .collect();
        members
    }

    pub fn includes(&self, session: &Session) -> bool {
        match self.scope {
            Scope::All | Scope::Above(_) | Scope::Ended(_) => true,
            Scope::Caller => session.is_self,
            Scope::Peers(_, reach) => self
                .here
                .iter()
                .any(|place| peers::is_peer(session, place, *reach)),
            Scope::Selected(_) | Scope::Awaited { .. } => {
                self.selected.contains(&session.key) || self.is_pinned(session)
            }
        }
    }

    /// No filter leaves a pinned session out.
    pub fn is_pinned(&self, session: &Session) -> bool {
        self.pinned.contains(&session.key)
    }
}
