//! A row of `worktrees`.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::Timestamp;

use super::list::ListedTree;
use super::reason::Reason;
use crate::base::text;
use crate::base::vocabulary::vocabulary;
use crate::session::column::{Column, Fit, Type, Value};
use crate::session::{Key, Session};
use crate::work::files::File;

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
    pub(super) reasons: Vec<Reason>,
    /// The sessions that work there, by name.
    pub(super) sessions: BTreeSet<(String, Key)>,
    /// The uncommitted files. `None` if git could not tell.
    pub(super) files: Option<Vec<File>>,
    pub(super) ahead: Option<i64>,
    pub(super) behind: Option<i64>,
    /// The files to which it has committed changes that the base lacks.
    pub(super) unmerged: BTreeSet<PathBuf>,
    pub(super) committed_at: Option<Timestamp>,
    pub(super) last_session: Option<Session>,
    overlaps: BTreeSet<String>,
    overlap_paths: BTreeSet<PathBuf>,
}

#[rustfmt::skip]
pub static TREE_COLUMNS: &[Column<Tree>] = &[
    Column::<Tree>::new("path", Type::Text, "the top of the working tree", |t| Value::path(Some(&t.listed.path))).fit(Fit::PATH),
    Column::new("branch", Type::Text, "its branch, unless HEAD is detached", |t| Value::text(t.listed.branch.as_ref())),
    Column::<Tree>::new("state", Type::Text, "active, unfinished or clean", |t| Value::word(t.state())).one_of::<TreeState>(),
    Column::new("sessions", Type::List, "the names of the sessions that work there", |t| Value::list(t.sessions.iter().map(|(name, _)| name))),
    Column::new("changes", Type::Int, "how many files are uncommitted", |t| Value::int(t.files.as_ref().map(|files| files.len() as i64))),
    Column::new("ahead", Type::Int, "how many commits it has that the base lacks", |t| Value::int(t.ahead)),
    Column::new("behind", Type::Int, "how many commits of the base it lacks", |t| Value::int(t.behind)),
    Column::new("overlaps", Type::List, "the other trees' branches that change a file that it changes", |t| Value::list(&t.overlaps)),
    Column::<Tree>::new("overlap_paths", Type::List, "those files", |t| Value::list(t.overlap_paths.iter().map(|path| path.to_string_lossy())))
        .fit(Fit::Prose("also changed elsewhere: ")),
    Column::new("updated_at", Type::Time, "its last commit, change or session's activity", |t| Value::time(t.updated_at())),
    Column::<Tree>::new("resume_command", Type::Text, "the shell line that resumes its last session", |t| Value::text(t.resume_command()))
        .fit(Fit::Line),
    Column::<Tree>::new("reason", Type::Text, "why it is not clean", |t| Value::text(t.reason())).fit(Fit::Prose("")),
];

impl Tree {
    pub(super) fn new(listed: ListedTree) -> Self {
        Self {
            listed,
            ..Self::default()
        }
    }

    pub fn state(&self) -> TreeState {
        if self.reasons.contains(&Reason::Session) {
            TreeState::Active
        } else if self.reasons.is_empty() {
            TreeState::Clean
        } else {
            TreeState::Unfinished
        }
    }

    fn reason(&self) -> Option<String> {
        let distinct = BTreeSet::from_iter(&self.reasons);
        let sentences: Vec<_> = distinct.iter().map(ToString::to_string).collect();
        (!sentences.is_empty()).then(|| sentences.join("; "))
    }

    /// The messages of the checks that failed.
    pub fn failures(&self) -> impl Iterator<Item = &str> {
        self.reasons.iter().filter_map(|reason| match reason {
            Reason::Unreadable(message) => Some(message.as_str()),
            _ => None,
        })
    }

    pub(super) fn has(&self, session: &Session) -> bool {
        session
            .local
            .place
            .as_ref()
            .is_some_and(|place| place.tree() == self.listed.path)
    }

    /// Its last commit, or the last write to an uncommitted file that git doesn't ignore as a whole directory.
    pub(super) fn last_change(&self) -> Option<Timestamp> {
        let files = self.files.iter().flatten();
        let dated = files.filter(|file| !(file.status.is_ignored && file.status.is_directory));
        self.committed_at.max(dated.map(|file| file.written).max())
    }

    pub fn updated_at(&self) -> Option<Timestamp> {
        self.last_change().max(
            self.last_session
                .as_ref()
                .and_then(|session| session.updated_at),
        )
    }

    fn resume_command(&self) -> Option<&str> {
        Some(
            self.last_session
                .as_ref()?
                .resume_command
                .as_ref()?
                .as_str(),
        )
    }

    fn label(&self) -> String {
        self.listed
            .branch
            .clone()
            .or_else(|| text::last_part(&self.listed.path))
            .unwrap_or_default()
    }

    /// The files that it changes, committed or not.
    fn changed_paths(&self) -> BTreeSet<PathBuf> {
        let uncommitted = self
            .files
            .iter()
            .flatten()
            .filter(|file| !file.status.is_ignored);
        uncommitted
            .map(|file| &file.status.path)
            .chain(&self.unmerged)
            .cloned()
            .collect()
    }
}

/// Removing a tree would remove the trees inside it too.
pub fn add_nesting(trees: &mut [Tree]) {
    let paths: Vec<_> = trees.iter().map(|tree| tree.listed.path.clone()).collect();
    for tree in trees.iter_mut().filter(|tree| !tree.listed.is_main) {
        for path in paths.iter().filter(|path| **path != tree.listed.path) {
            if let Ok(inside) = path.strip_prefix(&tree.listed.path) {
                tree.reasons.push(Reason::Contains(inside.to_owned()));
            }
        }
    }
}

pub fn add_overlaps(trees: &mut [Tree]) {
    let labels: Vec<_> = trees.iter().map(Tree::label).collect();
    let mut changers: BTreeMap<PathBuf, Vec<usize>> = BTreeMap::new();
    for (index, tree) in trees.iter().enumerate() {
        for path in tree.changed_paths() {
            changers.entry(path).or_default().push(index);
        }
    }
    for (path, changers) in changers.iter().filter(|(_, changers)| changers.len() > 1) {
        for &own in changers {
            let others = changers.iter().filter(|other| **other != own);
            trees[own]
                .overlaps
                .extend(others.map(|other| labels[*other].clone()));
            trees[own].overlap_paths.insert(path.clone());
        }
    }
}

/// Abandoned work first, then what will conflict, then the most recent.
pub fn by_urgency(a: &Tree, b: &Tree) -> Ordering {
    let need = |tree: &Tree| (tree.state(), tree.overlaps.is_empty());
    need(a)
        .cmp(&need(b))
        .then(b.updated_at().cmp(&a.updated_at()))
        .then(a.listed.path.cmp(&b.listed.path))
}
