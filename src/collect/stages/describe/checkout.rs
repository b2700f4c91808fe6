//! Gives sessions their repository, working tree and branch.

use std::sync::Arc;

use foldhash::HashMap;

use crate::input::git::{self, Worktree};
use crate::session::{Checkout, Lookups, Session};

/// Reads each working tree's branch once, however many sessions are in that tree.
pub struct CheckoutCache {
    lookups: Lookups,
    /// The sessions in one tree share its `Arc`, so the address identifies the tree.
    by_worktree: HashMap<*const Worktree, Arc<Checkout>>,
}

impl CheckoutCache {
    pub fn new(lookups: Lookups) -> Self {
        Self {
            lookups,
            by_worktree: HashMap::default(),
        }
    }

    pub fn add_checkout(&mut self, session: &mut Session) {
        let logged_branch = &session.local.branch;
        match self.current_checkout(session) {
            // A session that is known only from its log has the branch of its time, or none.
            Some(current) if !session.is_running() && session.pid.is_none() => {
                session.checkout = Some(Arc::new(Checkout {
                    branch: logged_branch.clone(),
                    ..Checkout::clone(current)
                }));
            }
            Some(current) => session.checkout = Some(Arc::clone(current)),
            None if !session.is_running() && logged_branch.is_some() => {
                session.checkout = Some(Arc::new(Checkout {
                    branch: logged_branch.clone(),
                    ..Checkout::default()
                }));
            }
            None => {}
        }
    }

    /// `None` if no git column is wanted, or if the session is in no working tree.
    fn current_checkout(&mut self, session: &Session) -> Option<&Arc<Checkout>> {
        let lookups = self.lookups;
        if !lookups.intersects(Lookups::REPOSITORY | Lookups::BRANCH) {
            return None;
        }
        let worktree = session.local.place.as_ref()?.worktree.as_ref()?;
        let entry = self.by_worktree.entry(Arc::as_ptr(worktree));
        Some(entry.or_insert_with(|| Arc::new(read_checkout(worktree, lookups))))
    }
}

fn read_checkout(worktree: &Worktree, lookups: Lookups) -> Checkout {
    let mut checkout = Checkout {
        repo: Some(worktree.repository.clone()),
        ..Checkout::default()
    };
    if !worktree.is_bare {
        checkout.worktree = Some(worktree.root.clone());
    }
    if lookups.contains(Lookups::BRANCH) {
        checkout.branch = git::branch(worktree);
    }
    checkout
}
