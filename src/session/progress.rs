//! Tracks which of the sessions that `wait` follows have reached a goal.

use std::collections::{HashMap, HashSet};

use super::pin::SessionPin;
use super::selector::SelectorIndex;
use super::until::Goal;
use super::{Health, Key, Notes, ProcessState, Scope, Session, Status};

/// Where the wait for one session stands.
pub enum WaitTarget {
    /// No session matches this selector yet.
    Expected(String),
    /// The session has been found, and is at no goal yet.
    Followed(Box<FollowedSession>),
    /// The session's row as it was at the goal. A process that exited without a session has none.
    Reached(Option<Box<Session>>),
    /// The session of this name has ended, and ending was not a goal.
    Missed(String),
}

#[derive(Clone)]
pub struct FollowedSession {
    /// The session as the last listing had it.
    pub row: Session,
    /// Finds the session again in the next listing.
    pin: SessionPin,
    /// With `--next`, the status that the session was found in does not count. True until that
    /// status has changed.
    must_change: bool,
}

impl FollowedSession {
    /// The same session in a later listing.
    fn updated(&self, sessions: &SelectorIndex<'_>, departed: &HashMap<Key, &Session>) -> Self {
        let row = match self.pin.find(sessions) {
            Some(row) => row.clone(),
            None => {
                let last_row = departed.get(&self.row.key).copied().unwrap_or(&self.row);
                mark_as_ended(last_row.clone())
            }
        };
        let mut pin = self.pin.clone();
        pin.update(&row);
        Self {
            must_change: self.must_change && !has_status_changed(&self.row, &row),
            row,
            pin,
        }
    }

    fn into_target(self, goals: &[Goal]) -> WaitTarget {
        let current = Goal::reached_by(&self.row);
        let is_goal = goals.contains(&current);
        match current {
            Goal::Ended if is_goal => WaitTarget::Reached(Some(Box::new(self.row))),
            Goal::Ended => WaitTarget::Missed(self.row.label().into_owned()),
            Goal::Status(_) if is_goal && !self.must_change => {
                WaitTarget::Reached(Some(Box::new(self.row)))
            }
            Goal::Status(_) => WaitTarget::Followed(Box::new(self)),
        }
    }
}

/// Where the whole wait stands.
pub struct WaitProgress {
    pub targets: Vec<WaitTarget>,
    pub goals: Vec<Goal>,
    /// Whether each session must change its status before it can reach a goal, as with `--next`.
    pub needs_change: bool,
}

impl WaitProgress {
    /// The target for a session that has just been found.
    pub fn target_for_found(&self, row: &Session) -> WaitTarget {
        let followed = FollowedSession {
            row: row.clone(),
            pin: SessionPin::new(row),
            must_change: self.needs_change,
        };
        followed.into_target(&self.goals)
    }

    /// The target for a process that has exited without a session.
    pub fn target_for_exited(&self, selector: &str) -> WaitTarget {
        if self.goals.contains(&Goal::Ended) {
            WaitTarget::Reached(None)
        } else {
            WaitTarget::Missed(selector.to_owned())
        }
    }

    /// Updates the targets from a later listing: its sessions, and those that have just gone.
    pub fn advance(&mut self, sessions: &SelectorIndex<'_>, departed: &[Session]) {
        let departed: HashMap<_, _> = departed.iter().map(|row| (row.key, row)).collect();
        for target in &mut self.targets {
            if let WaitTarget::Followed(followed) = target {
                let updated = followed.updated(sessions, &departed);
                *target = updated.into_target(&self.goals);
            }
        }
    }

    /// Whether some of the sessions to wait for have yet to be found. A wait without selectors has
    /// no targets until its filters match a session.
    pub fn has_sessions_to_find(&self) -> bool {
        self.targets.is_empty() || self.expected().next().is_some()
    }

    /// The sessions that the next listing has to find.
    pub fn scope(&self) -> Scope {
        let pins = self.followed().map(|followed| followed.pin.clone());
        Scope::Awaited {
            selectors: self.expected().cloned().collect(),
            pins: pins.collect(),
        }
    }

    /// The selectors that no session matches yet.
    pub fn expected(&self) -> impl Iterator<Item = &String> {
        self.targets.iter().filter_map(|target| match target {
            WaitTarget::Expected(selector) => Some(selector),
            _ => None,
        })
    }

    pub fn followed(&self) -> impl Iterator<Item = &FollowedSession> {
        self.targets.iter().filter_map(|target| match target {
            WaitTarget::Followed(followed) => Some(followed.as_ref()),
            _ => None,
        })
    }

    /// The rows that reached a goal, or the name of a session that never will. `None` while the
    /// wait goes on. With `any`, one session at a goal is enough.
    pub fn outcome(&self, any: bool) -> Option<Result<Vec<Session>, &str>> {
        let mut has_pending = false;
        let mut has_reached = false;
        let mut missed = None;
        for target in &self.targets {
            match target {
                WaitTarget::Expected(_) | WaitTarget::Followed(_) => has_pending = true,
                WaitTarget::Reached(_) => has_reached = true,
                WaitTarget::Missed(name) => missed = Some(name.as_str()),
            }
        }

        if any && has_reached {
            return Some(Ok(self.reached_rows()));
        }
        if any && has_pending {
            return None;
        }
        match missed {
            Some(name) => Some(Err(name)),
            None if has_pending => None,
            None => Some(Ok(self.reached_rows())),
        }
    }

    fn reached_rows(&self) -> Vec<Session> {
        let mut rows = Vec::new();
        // Two selectors may mean the same session.
        let mut seen = HashSet::new();
        for target in &self.targets {
            if let WaitTarget::Reached(Some(row)) = target
                && seen.insert(row.key)
            {
                rows.push(Session::clone(row));
            }
        }
        rows
    }
}

/// A turn that began and ended between the two listings counts as a change too.
fn has_status_changed(before: &Session, now: &Session) -> bool {
    now.status != before.status || now.has_ended_a_turn_since(before)
}

/// Makes the final row of a session that has left no record behind.
fn mark_as_ended(last_row: Session) -> Session {
    Session {
        health: Health::Dead,
        process: ProcessState::Gone,
        status: Status::Unknown,
        status_age: None,
        waiting_for: None,
        tty: None,
        note: Notes::one("the session has ended; this is its last known row"),
        ..last_row
    }
}
