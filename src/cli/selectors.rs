//! Finds the session that a selector means, among the ended ones if no other matches.

use std::sync::Arc;

use jiff::SignedDuration;

use super::run::Run;
use crate::base::error::{Error, Exit};
use crate::collect::Collector;
use crate::session::column;
use crate::session::{Query, Scope, Session};
use crate::transcript::Transcript;

pub const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);
/// Longer than any agent has existed.
pub const EVER: SignedDuration = SignedDuration::from_hours(50 * 365 * 24);

/// A session, with its transcript if it is on this machine and has one.
pub type Found = (Session, Option<Arc<dyn Transcript>>);

/// The `query` has the filters and the columns.
pub fn find(selector: &str, query: &Query, run: &mut Run<'_>) -> Result<Found, Error> {
    let selected = Scope::Selected(vec![selector.to_owned()]);
    let listing = run.list(&Query {
        scope: selected,
        ..query.clone()
    })?;
    let missing = match listing.select(selector) {
        Ok(session) => {
            return Ok((
                session.clone(),
                listing.transcripts.get(&session.key).cloned(),
            ));
        }
        Err(error) if error.exit != Exit::NotFound || run.lacks_a_host => return Err(error),
        Err(error) => error,
    };
    // The session that somebody means is mostly a recent one, and those are found far sooner.
    for period in [WEEK, EVER] {
        let named = Query {
            scope: Scope::Ended(period),
            columns: vec![column::NAME],
            ..query.clone()
        };
        let ended = Collector::once(run.context, &named);
        let key = match ended.select(selector) {
            Ok(session) => session.key,
            Err(error) if error.exit != Exit::NotFound => return Err(error),
            Err(_) if period == EVER => {
                // The session may be in a log that can't be read.
                run.warn(
                    ended
                        .warnings
                        .iter()
                        .filter(|warning| !listing.warnings.contains(warning)),
                );
                break;
            }
            Err(_) => continue,
        };
        let mut query = Query {
            scope: named.scope,
            ..query.clone()
        };
        query.filter.key = Some(key);
        let mut listing = Collector::once(run.context, &query);
        run.warn(
            listing
                .warnings
                .iter()
                .filter(|warning| !ended.warnings.contains(warning)),
        );
        return listing
            .sessions
            .pop()
            .map(|session| (session, listing.transcripts.remove(&key)))
            .ok_or(missing);
    }
    Err(missing)
}
