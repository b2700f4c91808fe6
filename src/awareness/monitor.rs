//! Takes listing after listing, without losing a session to a file that is caught half written.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use super::notifier::Notifier;
use crate::context::Context;
use crate::health;
use crate::listing::{Listing, Request, probe};
use crate::model::Session;

/// Long enough for a file that is replaced, rather than rewritten, to be back.
const SECOND_LOOK: Duration = Duration::from_millis(15);

pub struct Monitor<'a> {
    context: &'a Context,
    request: Request,
    notifier: Notifier,
    directories: Vec<PathBuf>,
}

impl<'a> Monitor<'a> {
    pub fn new(context: &'a Context, request: Request) -> Self {
        Self { context, request, notifier: Notifier::new(), directories: Vec::new() }
    }

    /// A new listing, in which each of the `known` sessions stays unless it is really gone.
    pub fn look(&mut self, known: &[Session]) -> Listing<'a> {
        let (mut listing, has_lost) = self.list(known);
        if has_lost {
            std::thread::sleep(SECOND_LOOK);
            (listing, _) = self.list(known);
        }
        self.directories = std::mem::take(&mut listing.directories);
        listing
    }

    /// Sleeps until another look may show something new, for at most `limit`.
    pub fn pause(&mut self, limit: Duration) {
        self.notifier.wait(&self.directories, limit);
    }

    /// Also says whether a known session has vanished.
    fn list(&self, known: &[Session]) -> (Listing<'a>, bool) {
        let mut listing = Listing::of_all(self.context, self.request);
        let listed: HashSet<_> = listing.sessions.iter().map(|session| session.key).collect();
        let is_unreadable = |session: &&Session| {
            let mut failures = listing.warnings.iter().filter(|warning| !warning.is_partial);
            session
                .record
                .as_ref()
                .is_some_and(|record| failures.any(|failure| record.starts_with(&failure.path)))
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
