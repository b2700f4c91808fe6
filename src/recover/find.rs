//! Goes through each file's drafts, and finds those whose work is lost.

use std::collections::HashMap;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::draft::{Draft, Site, Source, Timelines};
use super::loss::{Inquiry, Loss};
use super::misfit::Misfit;
use super::rebuild::Rebuilder;
use super::repository::{Repository, SKEW};
use super::saved::{self, Scope};
use super::witness::Witness;
use crate::base::error::Warning;
use crate::base::time;
use crate::collect::PathResolver;
use crate::copies::Store;
use crate::input::Fault;
use crate::os::context::Context;
use crate::session::Session;
use crate::work::git::Git;

pub struct Findings {
    /// The newest first.
    pub losses: Vec<Loss>,
    /// The lost edits that no draft has.
    pub misfits: Vec<Misfit>,
    /// The sessions that the losses' indices mean.
    pub sessions: Vec<Session>,
    pub warnings: Vec<String>,
    /// Git has failed, so work that is committed may seem lost.
    pub is_unsure: bool,
}

impl Findings {
    /// The files that have lost work, some of them several times.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let of_misfits = self.misfits.iter().map(|misfit| &misfit.path);
        self.losses.iter().map(|loss| &loss.path).chain(of_misfits)
    }
}

pub struct Finder<'a> {
    git: Git<'a>,
    store: Option<&'a Store>,
    timelines: Timelines,
    misfits: Vec<Misfit>,
    witness: Witness<'a>,
    repositories: HashMap<Option<PathBuf>, Repository<'a>>,
    /// No draft is older.
    oldest: Timestamp,
    warnings: Vec<Warning>,
}

impl<'a> Finder<'a> {
    /// Looks at just these drafts. Logs are read back to `since`, and only if something has vanished.
    pub fn among(
        context: &'a Context,
        git: Git<'a>,
        store: &'a Store,
        timelines: Timelines,
        since: Timestamp,
    ) -> Self {
        Self::new(context, git, Some(store), timelines, &[], since)
    }

    /// Looks at all copies and logged edits in a scope since a time. No edit after `until` is played.
    pub fn in_scope(
        context: &'a Context,
        store: Option<&'a Store>,
        scope: &Scope,
        since: Timestamp,
        until: Option<Timestamp>,
    ) -> Self {
        let mut warnings = Vec::new();
        let timelines = store.map(|store| saved::timelines(store, scope, since, &mut warnings));
        let git = Git::new(context);
        let mut finder = Self::new(
            context,
            git,
            store,
            timelines.unwrap_or_default(),
            scope.tops(),
            since,
        );
        finder.oldest = finder.oldest.min(since);
        finder.warnings = warnings;
        finder.add_rebuilt(scope, until);
        finder
    }

    fn new(
        context: &'a Context,
        git: Git<'a>,
        store: Option<&'a Store>,
        timelines: Timelines,
        tops: &[PathBuf],
        since: Timestamp,
    ) -> Self {
        let times = timelines.values().flatten().map(|draft| draft.written_at);
        Self {
            git,
            store,
            oldest: times.min().unwrap_or(Timestamp::MAX),
            witness: Witness::new(context, &timelines, tops, since),
            timelines,
            misfits: Vec::new(),
            repositories: HashMap::new(),
            warnings: Vec::new(),
        }
    }

    fn add_rebuilt(&mut self, scope: &Scope, until: Option<Timestamp>) {
        let mut resolver = PathResolver::default();
        let own_site = scope.site();
        let attribution = self.witness.everyone();
        for (path, writes) in scope
            .tops()
            .iter()
            .flat_map(|top| attribution.writes_under(top))
        {
            let copies = self.timelines.entry(path.clone()).or_default();
            let site = match copies.first() {
                Some(copy) => Arc::clone(&copy.site),
                None if is_in_own_tree(path, scope, &mut resolver) => Arc::clone(&own_site),
                None => continue,
            };
            if copies.iter().any(|copy| copy.source == Source::Log) {
                continue;
            }
            let mut rebuilder = Rebuilder {
                path,
                site: &site,
                store: self.store,
                repository: repository(&mut self.repositories, self.git, &site, self.oldest),
                until,
                misfit: None,
            };
            *copies = rebuilder.interleave(mem::take(copies), writes);
            self.misfits.extend(rebuilder.misfit);
        }
    }

    fn inquiry<'i>(&'i mut self, path: &'i Path, draft: &'i Draft) -> Inquiry<'i, 'a> {
        Inquiry {
            path,
            draft,
            store: self.store,
            repository: repository(&mut self.repositories, self.git, &draft.site, self.oldest),
            witness: &mut self.witness,
        }
    }

    pub fn losses(mut self) -> Findings {
        let mut losses = Vec::new();
        for (path, drafts) in &mem::take(&mut self.timelines) {
            for index in 0..drafts.len() {
                match self
                    .inquiry(path, &drafts[index])
                    .loss(&drafts[index + 1..])
                {
                    Ok(loss) => losses.extend(loss),
                    // The file has grown too large to be copied.
                    Err(Fault::TooLarge { .. }) => {}
                    Err(fault) => self.warnings.extend(fault.warning(path)),
                }
            }
        }
        let mut misfits = mem::take(&mut self.misfits);
        misfits.retain(|misfit| {
            let (git, site) = (self.git, &misfit.site);
            misfit.is_lost(repository(&mut self.repositories, git, site, self.oldest))
        });
        Findings {
            misfits,
            ..self.finish(losses)
        }
    }

    /// The uncommitted draft that each file had at a time, lost or not.
    pub fn versions_at(mut self, time: Timestamp) -> Findings {
        let mut versions = Vec::new();
        for (path, drafts) in &mem::take(&mut self.timelines) {
            let Some(draft) = drafts.iter().rfind(|draft| draft.written_at <= time) else {
                continue;
            };
            match self.inquiry(path, draft).version_at(time) {
                Ok(version) => versions.extend(version),
                Err(fault) => self.warnings.extend(fault.warning(path)),
            }
        }
        self.finish(versions)
    }

    fn finish(self, mut losses: Vec<Loss>) -> Findings {
        losses.reverse();
        losses.sort_by(|a, b| {
            b.draft
                .seen_at
                .cmp(&a.draft.seen_at)
                .then(a.path.cmp(&b.path))
        });
        let mut findings = Findings {
            losses,
            misfits: Vec::new(),
            sessions: Vec::new(),
            warnings: self.warnings.iter().map(Warning::to_string).collect(),
            is_unsure: false,
        };
        for failure in self
            .repositories
            .into_values()
            .filter_map(|repository| repository.failure)
        {
            findings.is_unsure = true;
            findings
                .warnings
                .push(format!("committed work may be listed too, as {failure}"));
        }
        if let Some(attribution) = self.witness.into_attribution() {
            findings
                .warnings
                .extend(attribution.listing.warnings.iter().map(Warning::to_string));
            findings.sessions = attribution.listing.sessions;
        }
        findings.warnings.dedup();
        findings
    }
}

fn repository<'r, 'a>(
    repositories: &'r mut HashMap<Option<PathBuf>, Repository<'a>>,
    git: Git<'a>,
    site: &Site,
    since: Timestamp,
) -> &'r mut Repository<'a> {
    let directory = &site.git_directory;
    let new = || Repository::new(git, directory.clone(), time::before(since, SKEW));
    repositories.entry(directory.clone()).or_insert_with(new)
}

/// Whether a logged path is of the scope's own tree, and not of one inside it that is or was there.
fn is_in_own_tree(path: &Path, scope: &Scope, resolver: &mut PathResolver) -> bool {
    let place = resolver.place(path.parent().unwrap_or(path));
    let root = place.worktree.as_ref().map(|tree| &tree.root);
    let below = path.strip_prefix(&scope.root).unwrap_or(Path::new(""));
    let is_for_trees =
        |name: &std::ffi::OsStr| name == ".git" || name == "worktrees" || name == ".worktrees";
    root == scope.tree.as_ref().map(|tree| &tree.root) && !below.iter().any(is_for_trees)
}
