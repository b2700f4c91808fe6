//! The sessions that a command is about.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::peers::{self, Reach};
use super::pin::SessionPin;
use super::selector::SelectorIndex;
use super::{Key, Place, Session};
use crate::os::Pid;

/// A listing's period ends at its own time, which is a little later than it was asked for.
const MARGIN: SignedDuration = SignedDuration::from_secs(2);

/// The sessions that a command is about, before the filter is applied.
#[derive(Clone, Default)]
pub enum Scope {
    #[default]
    All,
    /// The session that the caller runs in.
    Caller,
    /// The sessions that have ended, and were active no longer ago than this.
    Ended(SignedDuration),
    /// All sessions, and those of [`Scope::Ended`] with them.
    WithEnded(SignedDuration),
    /// The sessions that these processes run under.
    Above(Vec<Pid>),
    /// The sessions within reach of one of these directories, apart from the caller's.
    Peers(Vec<PathBuf>, Reach),
    /// The sessions that one of these selectors may mean.
    Selected(Vec<String>),
    /// The sessions that `wait` follows, or has yet to find.
    Awaited {
        /// A pid among these may also be that of a launcher, which has started the session.
        selectors: Vec<String>,
        /// The sessions that an earlier listing has found.
        pins: Vec<SessionPin>,
    },
}

impl Scope {
    /// All sessions, with the ended ones that were active at or after `since`.
    pub fn with_ended_since(since: Timestamp, now: Timestamp) -> Self {
        Self::WithEnded(now.duration_since(since).saturating_add(MARGIN))
    }
}

/// Tells which sessions of one listing are in a scope.
pub struct ScopeMembers<'a> {
    scope: &'a Scope,
    /// The places in which peers are looked for.
    peer_places: &'a [Arc<Place>],
    /// The sessions that a selector may mean.
    selected: HashSet<Key>,
    /// The sessions that an earlier listing has found.
    pinned: HashSet<Key>,
}

impl<'a> ScopeMembers<'a> {
    pub fn new<'s>(
        scope: &'a Scope,
        peer_places: &'a [Arc<Place>],
        sessions: impl Iterator<Item = &'s Session>,
    ) -> Self {
        let mut members = Self {
            scope,
            peer_places,
            selected: HashSet::new(),
            pinned: HashSet::new(),
        };
        match scope {
            Scope::Selected(selectors) => {
                members.add_selected(&SelectorIndex::new(sessions), selectors)
            }
            Scope::Awaited { selectors, pins } => {
                let index = SelectorIndex::new(sessions);
                members.add_selected(&index, selectors);
                members.add_pinned(&index, pins);
            }
            _ => {}
        }
        members
    }

    fn add_selected(&mut self, index: &SelectorIndex<'_>, selectors: &[String]) {
        for selector in selectors {
            let matches = index.all_matches(selector);
            self.selected.extend(matches.map(|session| session.key));
        }
    }

    fn add_pinned(&mut self, index: &SelectorIndex<'_>, pins: &[SessionPin]) {
        for pin in pins {
            if let Some(session) = pin.find(index) {
                self.pinned.insert(session.key);
            }
        }
    }

    pub fn includes(&self, session: &Session) -> bool {
        match self.scope {
            // The stages have already dropped the sessions outside of these scopes.
            Scope::All | Scope::Above(_) | Scope::Ended(_) | Scope::WithEnded(_) => true,
            Scope::Caller => session.is_self,
            Scope::Peers(_, reach) => self
                .peer_places
                .iter()
                .any(|place| peers::is_peer(session, place, *reach)),
            Scope::Selected(_) | Scope::Awaited { .. } => {
                self.selected.contains(&session.key) || self.is_pinned(session)
            }
        }
    }

    /// A pinned session is in the answer whatever the filter says.
    pub fn is_pinned(&self, session: &Session) -> bool {
        self.pinned.contains(&session.key)
    }
}
