//! Finds the session that a selector means, among the ended ones if no other matches.

use std::sync::Arc;

use jiff::SignedDuration;

use super::invocation::Invocation;
use crate::base::error::{Error, Exit};
use crate::collect::{Collector, Listing};
use crate::session::column;
use crate::session::{Query, Scope, Session};
use crate::transcript::Transcript;
use crate::work;

pub const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);
/// Longer than any agent has existed.
pub const EVER: SignedDuration = SignedDuration::from_hours(50 * 365 * 24);

pub struct SelectedSession {
    pub session: Session,
    /// `None` if the session has none, or is on another machine.
    pub transcript: Option<Arc<dyn Transcript>>,
}

/// Finds the session with the filters and the columns of `query`.
pub fn find(
    selector: &str,
    query: &Query,
    invocation: &mut Invocation<'_>,
) -> Result<SelectedSession, Error> {
    let current = invocation.list(&Query {
        scope: Scope::Selected(vec![selector.to_owned()]),
        ..query.clone()
    })?;
    match current.select(selector) {
        Ok(session) => Ok(SelectedSession {
            session: session.clone(),
            transcript: current.transcripts.get(&session.key).cloned(),
        }),
        Err(error) if error.exit != Exit::NotFound || invocation.lacks_a_host => Err(error),
        Err(not_found) => find_ended(selector, query, &current, invocation)?.ok_or(not_found),
    }
}

/// Looks among the ended sessions. The warnings of the `current` listing are not printed again.
fn find_ended(
    selector: &str,
    query: &Query,
    current: &Listing,
    invocation: &mut Invocation<'_>,
) -> Result<Option<SelectedSession>, Error> {
    // The session that somebody means is mostly a recent one, and those are found far sooner.
    for period in [WEEK, EVER] {
        let mut ended = Query {
            scope: Scope::Ended(period),
            ..query.clone()
        };
        let names_only = Query {
            columns: vec![column::NAME],
            ..ended.clone()
        };
        let candidates = Collector::once(invocation.context, &names_only);
        match candidates.select(selector) {
            Ok(session) => {
                // Only the session that was meant is read with all the columns.
                ended.filter.key = Some(session.key);
                let mut listing = work::listing::list(invocation.context, &ended);
                warn_of_new(&listing, &candidates, invocation);
                let transcript = listing.transcripts.remove(&session.key);
                let Some(session) = listing.sessions.pop() else {
                    return Ok(None);
                };
                return Ok(Some(SelectedSession {
                    session,
                    transcript,
                }));
            }
            Err(error) if error.exit != Exit::NotFound => return Err(error),
            // The session may be in a log that can't be read.
            Err(_) if period == EVER => warn_of_new(&candidates, current, invocation),
            Err(_) => {}
        }
    }
    Ok(None)
}

fn warn_of_new(listing: &Listing, earlier: &Listing, invocation: &mut Invocation<'_>) {
    for warning in &listing.warnings {
        if !earlier.warnings.contains(warning) {
            invocation.warn(warning);
        }
    }
}

/// The exit code of a command that prints one session.
pub fn exit_for(session: &Session) -> Exit {
    if session.is_running() {
        Exit::Done
    } else {
        Exit::Ended
    }
}
