//! Looks up the sessions that an intent concerns, and has it judged.

use std::path::PathBuf;

use super::intent::Intent;
use super::judge::{self, Finding, Kind, Tier};
use crate::base::error::Warning;
use crate::collect::{Collector, Listing};
use crate::os::context::Context;
use crate::session::peers::Reach;
use crate::session::{Order, Query, Scope, Session, column};

/// `caller` is the caller's session id, where that is known better than by its ancestors.
pub fn check(
    context: &Context,
    intent: &Intent,
    caller: Option<&str>,
    tier: Tier,
) -> (Vec<Finding>, Vec<Warning>) {
    let reads_writes = tier > Tier::Passive && !intent.writes.is_empty();
    let mut listing = look_around(context, intent, reads_writes);
    // Of two sessions with the caller's id, the other is a peer, but only the ancestry can tell which.
    let unplaced =
        caller.filter(|id| !listing.everyone().any(|session| session.is_self && session.has_id(id)));
    let is_own = |session: &Session| unplaced.is_some_and(|id| session.has_id(id));
    let mut own: Vec<_> = listing.sessions.extract_if(.., |session| is_own(session)).collect();

    let mut findings = judge::judge(intent, &listing.sessions, &own, tier);
    // The caller's own writes can only end a collision, so its log is read only if there is one.
    let has_row = listing.beyond.iter().any(|session| session.is_self);
    if has_row && own.is_empty() && findings.iter().any(|finding| finding.kind == Kind::FileCollision) {
        own = Collector::once(context, &query(Scope::Caller, true)).sessions;
        findings = judge::judge(intent, &listing.sessions, &own, tier);
    }
    (findings, listing.warnings)
}

fn look_around(context: &Context, intent: &Intent, reads_writes: bool) -> Listing {
    let places = intent.trees.values().chain(intent.git.iter().map(|change| &change.place));
    let mut directories: Vec<PathBuf> = places.map(|place| place.directory.clone()).collect();
    let is_shared = intent.git.iter().any(|change| change.reach == Reach::Repository);
    let reach = if is_shared { Reach::Repository } else { Reach::Worktree };
    let look_in =
        |directories| Collector::once(context, &query(Scope::Peers(directories, reach), reads_writes));

    let listing = look_in(directories.clone());
    // Which working trees lie under a directory is known only from the sessions in them.
    let buried = listing.beyond.iter().filter(|session| intent.may_disturb(session));
    let count = directories.len();
    directories.extend(buried.filter_map(|session| Some(session.local.place.as_ref()?.directory.clone())));
    if directories.len() == count { listing } else { look_in(directories) }
}

fn query(scope: Scope, reads_writes: bool) -> Query {
    let mut columns = vec![column::NAME, column::STATUS];
    columns.extend(reads_writes.then_some(column::PATHS_WRITTEN));
    Query { scope, columns, order: Some(Order::default()), ..Query::default() }
}
