//! The sessions that a command is about.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::SignedDuration;

use super::peers::{self, Reach};
use super::pin::Pin;
use super::place::Place;
use super::selector::Index;
use super::{Key, Session};
use crate::os::Pid;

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
