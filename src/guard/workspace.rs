//! Asks git about the places that a call reaches, and gathers the uncommitted files there.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use crate::base::error::Error;
use crate::collect::PathResolver;
use crate::input::git::Worktree;
use crate::input::git_status::StatusEntry;
use crate::os::context::Context;
use crate::work::files::{self, ChangedFile};
use crate::work::git::Git;

/// An agent waits for its hook.
const GIT_TIMEOUT: Duration = Duration::from_secs(2);

type Question = (PathBuf, Vec<OsString>);

pub struct GuardWorkspace<'a> {
    pub context: &'a Context,
    pub resolver: PathResolver,
    pub git: Git<'a>,
    answers: HashMap<Question, Rc<[StatusEntry]>>,
    /// What has been gathered in each tree.
    trees: BTreeMap<PathBuf, (Arc<Worktree>, Vec<StatusEntry>)>,
    /// Where git can't tell.
    regions: BTreeSet<PathBuf>,
    /// Once git has failed, it is not asked again.
    pub failure: Option<Error>,
}

impl<'a> GuardWorkspace<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self {
            context,
            resolver: PathResolver::default(),
            git: Git::within(context, GIT_TIMEOUT),
            answers: HashMap::new(),
            trees: BTreeMap::new(),
            regions: BTreeSet::new(),
            failure: None,
        }
    }

    /// The working tree that a directory is in.
    pub fn tree(&mut self, directory: &Path) -> Option<Arc<Worktree>> {
        self.resolver
            .place(directory)
            .worktree
            .clone()
            .filter(|tree| !tree.is_bare)
    }

    pub fn ask<T>(&mut self, question: impl FnOnce(Git<'a>) -> Result<T, Error>) -> Option<T> {
        if self.failure.is_some() {
            return None;
        }
        question(self.git)
            .map_err(|error| self.failure = Some(error))
            .ok()
    }

    pub fn is_commit(&self, directory: &Path, name: &str) -> bool {
        name == "-" || self.failure.is_none() && self.git.commit_id(directory, name).is_some()
    }

    /// The uncommitted files that the `pathspecs` match in `directory`. `None` if git has failed.
    pub fn status(
        &mut self,
        directory: &Path,
        pathspecs: Vec<OsString>,
    ) -> Option<Rc<[StatusEntry]>> {
        let question = (directory.to_owned(), pathspecs);
        if !self.answers.contains_key(&question) {
            let status = self.ask(|git| files::status(git, directory, &question.1))?;
            self.answers.insert(question.clone(), status.entries.into());
        }
        self.answers.get(&question).cloned()
    }

    pub fn gather(&mut self, tree: &Arc<Worktree>, entries: impl Iterator<Item = StatusEntry>) {
        self.trees
            .entry(tree.root.clone())
            .or_insert_with(|| (Arc::clone(tree), Vec::new()))
            .1
            .extend(entries);
    }

    pub fn gather_region(&mut self, path: &Path) {
        self.regions.insert(path.to_owned());
    }

    /// All that has been gathered.
    pub fn files(&mut self, now: Timestamp) -> Vec<ChangedFile> {
        let mut found = Vec::new();
        for (root, (tree, mut entries)) in std::mem::take(&mut self.trees) {
            entries.sort_by(|a, b| a.path.cmp(&b.path));
            entries.dedup();
            if self.failure.is_none() {
                found.extend(files::from_status(self.git, &tree, entries, now));
            } else {
                self.regions
                    .extend(entries.iter().map(|entry| root.join(&entry.path)));
            }
        }
        found.extend(
            self.regions
                .iter()
                .map(|path| ChangedFile::region(path, now)),
        );
        found
    }
}
