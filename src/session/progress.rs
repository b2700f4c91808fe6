//! How far a wait for several sessions has come.

use std::collections::{HashMap, HashSet};

use super::pin::Pin;
use super::selector::Index;
use super::until::{self, Goal};
use super::{Scope, Session};

pub enum Target {
    /// No session answers to this selector yet.
    Expected(String),
    Followed(Box<Followed>),
    /// Its row as it was when it got there. A process that left before it had a session has none.
    Reached(Option<Box<Session>>),
    /// The session has ended, which was no goal. This is what it was called.
    Missed(String),
}

pub struct Followed {
    pub row: Session,
    pin: Pin,
    must_move: bool,
}

pub struct Progress {
    pub targets: Vec<Target>,
    pub goals: Vec<Goal>,
    /// Whether a status counts only once the session has moved.
    pub next: bool,
}

impl Progress {
    /// The target for a session that has just been found.
    pub fn begin(&self, row: &Session) -> Target {
        judge(
            Followed {
                row: row.clone(),
                pin: Pin::on(row),
                must_move: self.next,
            },
            &self.goals,
        )
    }

    /// The target for a process that has gone without a session.
    pub fn gone(&self, selector: &str) -> Target {
        if self.goals.contains(&Goal::Ended) {
            Target::Reached(None)
        } else {
            Target::Missed(selector.to_owned())
        }
    }

    /// Takes a later listing's `sessions`, and the last rows of those that have just gone.
    pub fn advance(&mut self, sessions: &Index<'_>, departed: &[Session]) {
        let departed: HashMap<_, _> = departed.iter().map(|last| (last.key, last)).collect();
        for target in &mut self.targets {
            let Target::Followed(followed) = target else {
                continue;
            };
            let Followed {
                row,
                pin,
                must_move,
            } = &mut **followed;
            let now = match pin.find(sessions) {
                Some(now) => now.clone(),
                None => until::ended(departed.get(&row.key).copied().unwrap_or(row).clone()),
            };
            pin.follow(&now);
            let must_move = *must_move && !until::has_moved(row, &now);
            *target = judge(
                Followed {
                    row: now,
                    pin: pin.clone(),
                    must_move,
                },
                &self.goals,
            );
        }
    }

    /// Whether it is still open which sessions are waited for.
    pub fn is_choosing(&self) -> bool {
        self.targets.is_empty() || self.expected().next().is_some()
    }

    /// What the next listing has to find.
    pub fn scope(&self) -> Scope {
        Scope::Awaited {
            selectors: self.expected().cloned().collect(),
            pins: self
                .followed()
                .map(|followed| followed.pin.clone())
                .collect(),
        }
    }

    /// The selectors that no session answers to yet.
    pub fn expected(&self) -> impl Iterator<Item = &String> {
        self.targets.iter().filter_map(|target| match target {
            Target::Expected(selector) => Some(selector),
            _ => None,
        })
    }

    pub fn followed(&self) -> impl Iterator<Item = &Followed> {
        self.targets.iter().filter_map(|target| match target {
            Target::Followed(followed) => Some(&**followed),
            _ => None,
        })
    }

    /// Once the wait is over: the rows of those that got there, or the name of one that never will.
    pub fn outcome(&self, any: bool) -> Option<Result<Vec<Session>, &str>> {
        let mut rows: Vec<Session> = Vec::new();
        let mut seen = HashSet::new();
        let mut has_reached = false;
        let mut is_open = false;
        let mut missed = None;
        for target in &self.targets {
            match target {
                Target::Expected(_) | Target::Followed(_) => is_open = true,
                Target::Missed(name) => missed = Some(name.as_str()),
                Target::Reached(row) => {
                    has_reached = true;
                    // Two selectors may mean one session.
                    rows.extend(row.as_deref().filter(|row| seen.insert(row.key)).cloned());
                }
            }
        }
        match missed {
            _ if any && has_reached => Some(Ok(rows)),
            Some(name) if !any || !is_open => Some(Err(name)),
            _ if is_open => None,
            _ => Some(Ok(rows)),
        }
    }
}

fn judge(followed: Followed, goals: &[Goal]) -> Target {
    let state = Goal::of(&followed.row);
    if goals.contains(&state) && (state == Goal::Ended || !followed.must_move) {
        Target::Reached(Some(Box::new(followed.row)))
    } else if state == Goal::Ended {
        Target::Missed(followed.row.label().into_owned())
    } else {
        Target::Followed(Box::new(followed))
    }
}
