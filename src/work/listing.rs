//! A listing with the columns that need git: `commits` and `uncommitted`.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::attribution::{self, Attribution, Counting};
use super::changes;
use super::files::ChangedFile;
use super::footprint::Footprint;
use super::git::Git;
use super::made_commits::{self, KnownCommit};
use crate::agents;
use crate::base::error::Warning;
use crate::base::parallel;
use crate::collect::subagents::SubagentSessions;
use crate::collect::{self, Collector, Listing};
use crate::os::context::Context;
use crate::session::{Lookups, Query, Session, default_order};

/// Like [`Collector::once`], with any of those columns that the query needs.
pub fn list(context: &Context, query: &Query) -> Listing {
    let lookups = query.needs().lookups & Lookups::GIT;
    if lookups.is_empty() {
        return Collector::once(context, query);
    }
    // The collector can't test or sort by the columns that it lacks.
    let mut early = query.clone();
    early.extra_needs = query.needs();
    let conditions = &mut early.filter.conditions;
    conditions.retain(|test| !test.column.heading.needs.lookups.intersects(Lookups::GIT));
    let mut listing = Collector::once(context, &early);

    let footprints = read_footprints(context, &mut listing);
    if lookups.contains(Lookups::COMMITS) {
        add_commits(context, &footprints, &mut listing);
    }
    if lookups.contains(Lookups::UNCOMMITTED) {
        add_uncommitted(context, &footprints, &mut listing);
    }

    let fails = |session: &mut Session| {
        !query
            .filter
            .conditions
            .iter()
            .all(|test| test.holds(session))
    };
    listing
        .filtered_out
        .extend(listing.sessions.extract_if(.., fails));
    if let Some(order) = &query.order {
        let sessions = &mut listing.sessions;
        sessions.sort_by(|a, b| order.compare(a, b).then_with(|| default_order(a, b)));
    }
    listing
}

/// The footprints by their sessions' indices. A session whose calls are not known has none.
fn read_footprints(context: &Context, listing: &mut Listing) -> Vec<(usize, Footprint)> {
    let is_readable = |session: &Session| {
        let agent = agents::find(&session.agent);
        session.other_host().is_none()
            && agent.is_some_and(|agent| !agent.spec().tools.list.is_empty())
    };
    let readable = listing
        .sessions
        .iter()
        .filter(|session| is_readable(session));
    let subagents = SubagentSessions::find(context, readable, Timestamp::UNIX_EPOCH);
    let indices: Vec<_> = (0..listing.sessions.len()).collect();
    let mut footprints = parallel::filter_map(&indices, 1, |&index| {
        let session = &listing.sessions[index];
        if !is_readable(session) {
            return None;
        }
        let mut logs = vec![(session, listing.transcripts.get(&session.key)?.as_ref())];
        // A sub-agent that runs has a row of its own.
        for subagent in subagents.of(session) {
            if !subagent.session.is_running() {
                logs.push((&subagent.session, subagent.transcript.as_ref()));
            }
        }
        Some((index, Footprint::read(context, &logs)))
    });
    for (_, incomplete) in
        footprints.extract_if(.., |(_, footprint)| !footprint.warnings.is_empty())
    {
        warn_all(listing, incomplete.warnings);
    }
    footprints
}

fn add_commits(context: &Context, footprints: &[(usize, Footprint)], listing: &mut Listing) {
    let known = list_commits(context, footprints, listing);
    for (index, footprint) in footprints {
        let session = &mut listing.sessions[*index];
        let transcript = listing.transcripts.get(&session.key).map(AsRef::as_ref);
        let activity = Arc::make_mut(session.activity.get_or_insert_default());
        activity.commits = commits_of(footprint, &known);
        // The collector has masked all else, and masking may read the log again.
        if activity
            .commits
            .as_ref()
            .is_some_and(|made| !made.is_empty())
        {
            collect::mask_activity(activity, None, transcript);
        }
    }
}

/// `None` if a quiet call's repository can't be asked, and no other call has a commit to show.
fn commits_of(footprint: &Footprint, known: &CommitsByTree) -> Option<Vec<String>> {
    let mut commits = Vec::new();
    let mut has_gap = false;
    for (call, tree) in &footprint.commit_calls {
        let in_tree = tree.as_ref().and_then(|tree| known.get(&tree.root));
        has_gap |= call.is_quiet() && in_tree.is_none();
        let made = call.commits(in_tree.map_or(&[], Vec::as_slice));
        commits.extend(made.into_iter().map(|commit| (call, commit)));
    }
    if commits.is_empty() && has_gap {
        return None;
    }
    Some(made_commits::newest_first(commits))
}

type CommitsByTree = HashMap<PathBuf, Vec<KnownCommit>>;

/// The commits of each tree in which a call has not reported its own.
fn list_commits(
    context: &Context,
    footprints: &[(usize, Footprint)],
    listing: &mut Listing,
) -> CommitsByTree {
    let mut earliest: BTreeMap<&Path, Timestamp> = BTreeMap::new();
    for (call, tree) in footprints
        .iter()
        .flat_map(|(_, footprint)| &footprint.commit_calls)
    {
        if let Some(tree) = tree
            && call.needs_repository()
        {
            let began = call.period.start().unwrap_or(listing.now);
            let since = earliest.entry(&tree.root).or_insert(began);
            *since = began.min(*since);
        }
    }
    let results = parallel::filter_map(&Vec::from_iter(earliest), 1, |&(root, since)| {
        Some((root, made_commits::list(Git::new(context), root, since)))
    });
    let mut known = HashMap::new();
    for (root, result) in results {
        match result {
            Ok(commits) => {
                known.insert(root.to_owned(), commits);
            }
            Err(error) => warn_all(listing, [Warning::new(root, error)]),
        }
    }
    known
}

fn add_uncommitted(context: &Context, footprints: &[(usize, Footprint)], listing: &mut Listing) {
    let (files, failed_trees) = list_changed_files(context, footprints, listing);
    let mut by_owner = HashMap::new();
    if !files.is_empty() {
        by_owner = find_owners(context, &files, listing);
    }
    for (index, footprint) in footprints {
        if failed_trees
            .iter()
            .any(|root| footprint.trees.contains_key(root))
        {
            continue;
        }
        let session = &mut listing.sessions[*index];
        let mut paths: Vec<PathBuf> = by_owner
            .get(&identity(session))
            .cloned()
            .unwrap_or_default();
        paths.retain(|path| footprint.trees.keys().any(|root| path.starts_with(root)));
        if let Some(place) = &session.local.place {
            for path in &mut paths {
                *path = path.strip_prefix(place.tree()).unwrap_or(path).to_owned();
            }
        }
        Arc::make_mut(session.activity.get_or_insert_default()).uncommitted = Some(paths);
    }
}

/// The uncommitted files of all the footprints' trees, and the trees that git could not list.
fn list_changed_files(
    context: &Context,
    footprints: &[(usize, Footprint)],
    listing: &mut Listing,
) -> (Vec<ChangedFile>, Vec<PathBuf>) {
    let trees = footprints
        .iter()
        .flat_map(|(_, footprint)| &footprint.trees);
    let mut trees = Vec::from_iter(BTreeMap::from_iter(trees).into_values());
    trees.retain(|tree| !tree.is_bare);
    let results = parallel::filter_map(&trees, 1, |tree| {
        Some(changes::uncommitted(Git::new(context), tree, listing.now))
    });
    let mut files = Vec::new();
    let mut failed_trees = Vec::new();
    for (tree, result) in trees.iter().zip(results) {
        match result {
            Ok(found) => {
                files.extend(
                    found
                        .files
                        .into_iter()
                        .filter(|file| !file.status.is_ignored),
                );
                warn_all(
                    listing,
                    found.warning.map(|gap| Warning::new(&tree.root, gap)),
                );
            }
            Err(error) => {
                failed_trees.push(tree.root.clone());
                warn_all(listing, [Warning::new(&tree.root, error)]);
            }
        }
    }
    (files, failed_trees)
}

/// For each session, the files in which it has lines for certain.
fn find_owners(
    context: &Context,
    files: &[ChangedFile],
    listing: &mut Listing,
) -> HashMap<Identity, Vec<PathBuf>> {
    // All sessions count, or a line might seem to be one's that another has written since.
    let mut attribution = Attribution::of_running(context, Query::default());
    if let Some(since) = attribution::earliest(files) {
        attribution.add_ended(since);
    }
    let files = attribution.prepare(files);
    let mut by_owner: HashMap<_, Vec<_>> = HashMap::new();
    for owned in attribution.attribute(Git::new(context), &files, Counting::WhereNeeded) {
        for owner in owned
            .owners
            .sessions
            .iter()
            .filter(|owner| !owner.is_inferred)
        {
            let session = &attribution.sessions()[owner.session];
            by_owner
                .entry(identity(session))
                .or_default()
                .push(owned.file.path.clone());
        }
    }
    warn_all(listing, attribution.listing.warnings);
    by_owner
}

/// A session's agent and id. Its key differs between a dead leftover and the log of that.
type Identity = (String, Option<String>);

fn identity(session: &Session) -> Identity {
    (session.agent.to_string(), session.id.clone())
}

fn warn_all(listing: &mut Listing, warnings: impl IntoIterator<Item = Warning>) {
    for warning in warnings {
        if listing
            .warnings
            .iter()
            .all(|known| known.path != warning.path)
        {
            listing.warnings.push(warning);
        }
    }
}
