//! A row of `worktrees`.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::Timestamp;

use super::list::ListedTree;
use super::reason::KeepReason;
use crate::base::path::spelled;
use crate::base::text;
use crate::base::vocabulary::vocabulary;
use crate::session::column::{Fit, Value, columns, computed, field};
use crate::session::{Key, Session};
use crate::work::files::ChangedFile;

vocabulary! {
    #[derive(PartialOrd, Ord)]
    pub enum TreeState {
        Unfinished = "unfinished", "no session works there, and removing it could lose something";
        Active = "active", "a session works there";
        Clean = "clean", "every check has shown that removing it loses nothing";
    }
}

#[derive(Default)]
pub struct Tree {
    pub(super) listed: ListedTree,
    /// The findings of all checks, and their failures.
    pub(super) reasons: Vec<KeepReason>,
    /// The sessions that work there, by name.
    pub(super) sessions: BTreeSet<(String, Key)>,
    /// The uncommitted files. `None` if git could not tell.
    pub(super) files: Option<Vec<ChangedFile>>,
    pub(super) ahead: Option<i64>,
    pub(super) behind: Option<i64>,
    /// The files in which the tree has committed changes that the base lacks.
    pub(super) unmerged: BTreeSet<PathBuf>,
    pub(super) committed_at: Option<Timestamp>,
    pub(super) last_session: Option<Session>,
    /// The other trees that change a file which this one changes, by their labels.
    overlaps: BTreeSet<String>,
    /// The files that other trees change too.
    overlap_paths: BTreeSet<PathBuf>,
}

columns! {
    pub static TREE_COLUMNS for Tree;

    PATH = field!(path = listed.path, "the top of the working tree").fit(Fit::PATH),
    BRANCH = field!(branch = listed.branch, "its branch, unless HEAD is detached"),
    STATE = computed!(state: Text, "active, unfinished or clean", |tree| Value::word(tree.state()))
        .one_of::<TreeState>(),
    SESSIONS = computed!(sessions: List, "the names of the sessions that work there",
        |tree| Value::list(tree.sessions.iter().map(|(name, _)| name))),
    CHANGES = computed!(changes: Int, "how many files are uncommitted",
        |tree| Value::int(tree.files.as_ref().map(|files| files.len() as i64))),
    AHEAD = field!(ahead, "how many commits it has that the base lacks"),
    BEHIND = field!(behind, "how many commits of the base it lacks"),
    OVERLAPS = computed!(overlaps: List,
        "the other trees' branches that change a file that it changes",
        |tree| Value::list(&tree.overlaps)),
    OVERLAP_PATHS = computed!(overlap_paths: List, "those files",
        |tree| Value::list(tree.overlap_paths.iter().map(|path| spelled(path).to_string_lossy().into_owned())))
        .fit(Fit::Prose("also changed elsewhere: ")),
    UPDATED_AT = computed!(updated_at: Time, "its last commit, change or session's activity",
        |tree| Value::time(tree.updated_at())),
    RESUME_COMMAND = computed!(resume_command: Text, "the shell line that resumes its last session",
        |tree| Value::text(tree.resume_command()))
        .fit(Fit::Line),
    REASON = computed!(reason: Text, "why it is not clean", |tree| Value::text(tree.reason()))
        .fit(Fit::Prose("")),
}

impl Tree {
    pub(super) fn new(listed: ListedTree) -> Self {
        Self {
            listed,
            ..Self::default()
        }
    }

    pub fn state(&self) -> TreeState {
        if self.reasons.contains(&KeepReason::Session) {
            TreeState::Active
        } else if self.reasons.is_empty() {
            TreeState::Clean
        } else {
            TreeState::Unfinished
        }
    }

    fn reason(&self) -> Option<String> {
        if self.reasons.is_empty() {
            return None;
        }
        let distinct = BTreeSet::from_iter(&self.reasons);
        let sentences: Vec<_> = distinct.iter().map(ToString::to_string).collect();
        Some(sentences.join("; "))
    }

    /// The messages of the checks that failed.
    pub fn failures(&self) -> impl Iterator<Item = &str> {
        self.reasons.iter().filter_map(|reason| match reason {
            KeepReason::CheckFailed(message) => Some(message.as_str()),
            _ => None,
        })
    }

    /// Whether the session's working directory is in this tree.
    pub(super) fn contains_session(&self, session: &Session) -> bool {
        let place = session.local.place.as_ref();
        place.is_some_and(|place| place.tree() == self.listed.path)
    }

    /// The time of the last commit, or of a later write to an uncommitted file. A directory that
    /// git ignores as a whole doesn't count.
    pub(super) fn last_change(&self) -> Option<Timestamp> {
        let last_write = self
            .uncommitted_files()
            .filter(|file| !(file.status.is_ignored && file.status.is_directory))
            .filter_map(ChangedFile::written_at)
            .max();
        self.committed_at.max(last_write)
    }

    pub fn updated_at(&self) -> Option<Timestamp> {
        let last_session = self.last_session.as_ref();
        let last_activity = last_session.and_then(|session| session.updated_at);
        self.last_change().max(last_activity)
    }

    fn resume_command(&self) -> Option<&str> {
        let line = self.last_session.as_ref()?.resume_command.as_ref()?;
        Some(line.as_str())
    }

    /// The tree's branch, or else the name of its directory.
    fn label(&self) -> String {
        match &self.listed.branch {
            Some(branch) => branch.clone(),
            None => text::clean_file_name(&self.listed.path).unwrap_or_default(),
        }
    }

    fn uncommitted_files(&self) -> impl Iterator<Item = &ChangedFile> {
        self.files.iter().flatten()
    }

    /// The files that the tree changes, committed or not.
    fn changed_paths(&self) -> BTreeSet<PathBuf> {
        let mut paths = self.unmerged.clone();
        for file in self.uncommitted_files() {
            if !file.status.is_ignored {
                paths.insert(file.status.path.clone());
            }
        }
        paths
    }
}

/// Gives a reason to each tree that has another inside it, since removing it would remove both.
pub fn add_nesting(trees: &mut [Tree]) {
    let paths: Vec<_> = trees.iter().map(|tree| tree.listed.path.clone()).collect();
    for tree in trees.iter_mut().filter(|tree| !tree.listed.is_main) {
        for path in paths.iter().filter(|path| **path != tree.listed.path) {
            if let Ok(inside) = path.strip_prefix(&tree.listed.path) {
                tree.reasons.push(KeepReason::Contains(inside.to_owned()));
            }
        }
    }
}

/// Notes in each tree which of its changed files other trees change too.
pub fn add_overlaps(trees: &mut [Tree]) {
    let labels: Vec<_> = trees.iter().map(Tree::label).collect();
    let mut trees_by_path: BTreeMap<PathBuf, Vec<usize>> = BTreeMap::new();
    for (index, tree) in trees.iter().enumerate() {
        for path in tree.changed_paths() {
            trees_by_path.entry(path).or_default().push(index);
        }
    }
    trees_by_path.retain(|_, indices| indices.len() > 1);
    for (path, indices) in &trees_by_path {
        for &index in indices {
            let tree = &mut trees[index];
            tree.overlap_paths.insert(path.clone());
            for &other in indices.iter().filter(|other| **other != index) {
                tree.overlaps.insert(labels[other].clone());
            }
        }
    }
}

/// Puts abandoned work first, then the trees that will conflict, then the most recent.
pub fn by_urgency(a: &Tree, b: &Tree) -> Ordering {
    a.state()
        .cmp(&b.state())
        .then(a.overlaps.is_empty().cmp(&b.overlaps.is_empty()))
        .then(b.updated_at().cmp(&a.updated_at()))
        .then(a.listed.path.cmp(&b.listed.path))
}
