//! Takes listing after listing, without losing a session to a file that is caught half written.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use crate::collect::health;
use crate::collect::supervisor::wolfpack;
use crate::collect::{Listing, Request, probe};
use crate::os::context::Context;
use crate::os::notifier::Notifier;
use crate::session::Session;

/// Long enough for a file that is replaced, rather than rewritten, to be back.
const SECOND_LOOK: Duration = Duration::from_millis(15);

pub struct Monitor<'a> {
    context: &'a Context,
    request: Request,
    notifier: Notifier,
    directories: Vec<PathBuf>,
    has_looked: bool,
}

impl<'a> Monitor<'a> {
    pub fn new(context: &'a Context, request: Request) -> Self {
        Self { context, request, notifier: Notifier::new(), directories: Vec::new(), has_looked: false }
    }

    /// A new listing, in which each of the `known` sessions stays unless it is really gone.
    pub fn look(&mut self, known: &[Session]) -> Listing<'a> {
        let (mut listing, has_lost) = self.list(known);
        if has_lost {
            std::thread::sleep(SECOND_LOOK);
            (listing, _) = self.list(known);
        }
        self.has_looked = true;
        self.directories = std::mem::take(&mut listing.directories);
        listing
    }

    /// Sleeps until another look may show something new, for at most `limit`.
    pub fn pause(&mut self, limit: Duration) {
        // Before the first look there is nothing to be notified of, and a short turn would go unseen.
        if self.has_looked {
            self.notifier.wait(&self.directories, limit);
        }
    }

    /// Also says whether a known session has vanished.
    fn list(&self, known: &[Session]) -> (Listing<'a>, bool) {
        let mut listing = Listing::of_all(self.context, self.request);
        let failures: Vec<_> = listing
            .warnings
            .iter()
            .filter(|warning| !warning.is_partial)
            .map(|warning| &warning.path)
            .collect();
        let is_broker_silent =
            wolfpack::sockets(self.context).iter().any(|socket| failures.contains(&socket));
        if is_broker_silent && (self.has_looked || !known.is_empty()) {
            forget_terminals(&mut listing.sessions, known);
        }
        let listed: HashSet<_> = listing.sessions.iter().map(|session| session.key).collect();
        let is_unreadable = |session: &&Session| {
            let is_in = |record: &PathBuf| failures.iter().any(|failure| record.starts_with(failure));
            is_broker_silent && session.is_terminal || session.record.as_ref().is_some_and(is_in)
        };
        let (unreadable, lost): (Vec<_>, Vec<_>) =
            known.iter().filter(|session| !listed.contains(&session.key)).partition(is_unreadable);
        for last_read in unreadable {
            let mut session = last_read.clone();
            probe::process(&listing.survey, &mut session);
            if session.process != last_read.process {
                session.notes = health::notes(&session, self.request.stale_after);
            }
            listing.sessions.push(session);
        }
        (listing, !lost.is_empty())
    }
}

/// Without the broker, Wolfpack's file says neither which terminals run nor which agents are in them.
/// What was known before is better than that.
fn forget_terminals(sessions: &mut Vec<Session>, known: &[Session]) {
    sessions.retain(|session| !session.is_terminal);
    for before in known.iter().filter(|before| wolfpack::terminal(before).is_some()) {
        if let Some(now) = sessions.iter_mut().find(|now| now.key == before.key) {
            now.supervision.clone_from(&before.supervision);
            (now.parent, now.parent_name) = (before.parent.clone(), before.parent_name.clone());
        }
    }
}
