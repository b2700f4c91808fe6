//! The rows of `worktrees`: what each working tree of a repository holds that the base doesn't.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::files::File;
use super::git::Git;
use crate::base::error::Error;
use crate::base::text;
use crate::base::vocabulary::vocabulary;
use crate::input::git::{self, Discovery, Worktree};
use crate::input::git_status;
use crate::session::Session;
use crate::session::column::{Column, Fit, Type, Value};

vocabulary! {
    #[derive(Default, PartialOrd, Ord)]
    pub enum TreeState {
        Unfinished = "unfinished", "no session runs there, and it has uncommitted or unmerged work";
        Active = "active", "a session runs there";
        #[default]
        Clean = "clean", "no session runs there, and the base has all its work";
    }
}

#[derive(Default)]
pub struct Tree {
    pub path: PathBuf,
    pub branch: Option<String>,
    /// `None` before the first commit.
    head: Option<String>,
    /// `None` if its directory is gone, or it is a bare repository.
    pub worktree: Option<Worktree>,
    pub is_bare: bool,
    pub state: TreeState,
    pub sessions: Vec<String>,
    /// `None` if git could not tell.
    pub changes: Option<usize>,
    ahead: Option<i64>,
    behind: Option<i64>,
    /// The files that it changes, committed or not.
    paths: BTreeSet<PathBuf>,
    pub overlaps: BTreeSet<String>,
    overlap_paths: BTreeSet<PathBuf>,
    pub updated_at: Option<Timestamp>,
    resume_command: Option<String>,
}

#[rustfmt::skip]
pub static TREE_COLUMNS: &[Column<Tree>] = &[
    Column::<Tree>::new("path", Type::Text, "the top of the working tree", |t| Value::path(Some(&t.path))).fit(Fit::PATH),
    Column::new("branch", Type::Text, "its branch, unless HEAD is detached", |t| Value::text(t.branch.as_ref())),
    Column::<Tree>::new("state", Type::Text, "active, unfinished or clean", |t| Value::word(t.state)).one_of::<TreeState>(),
    Column::new("sessions", Type::List, "the names of the sessions that run there", |t| Value::list(&t.sessions)),
    Column::new("changes", Type::Int, "how many files are uncommitted", |t| Value::int(t.changes.and_then(|count| i64::try_from(count).ok()))),
    Column::new("ahead", Type::Int, "how many commits it has that the base lacks", |t| Value::int(t.ahead)),
    Column::new("behind", Type::Int, "how many commits of the base it lacks", |t| Value::int(t.behind)),
    Column::new("overlaps", Type::List, "the other trees' branches that change a file that it changes", |t| Value::list(&t.overlaps)),
    Column::<Tree>::new("overlap_paths", Type::List, "those files", |t| Value::list(t.overlap_paths.iter().map(|path| path.to_string_lossy())))
        .fit(Fit::Prose("also changed elsewhere: ")),
    Column::new("updated_at", Type::Time, "its last commit, change or session's activity", |t| Value::time(t.updated_at)),
    Column::<Tree>::new("resume_command", Type::Text, "the shell line that resumes its last session", |t| Value::text(t.resume_command.as_ref()))
        .fit(Fit::Line),
];

/// The working trees of the repository that `here` belongs to, the main one first.
pub fn list(git: Git<'_>, here: &Worktree) -> Result<Vec<Tree>, Error> {
    let mut trees = parse(&git.run(&here.root, "worktree list", &["--porcelain"])?);
    // Of a submodule, git names its own directory.
    if let Some(main) = trees.first_mut().filter(|main| !main.is_bare) {
        main.path.clone_from(&here.repository);
    }
    for tree in trees.iter_mut().filter(|tree| !tree.is_bare) {
        if let Discovery::Found(found) = git::discover(&crate::input::file::resolve(&tree.path)) {
            tree.path.clone_from(&found.root);
            tree.worktree = Some(found);
        }
    }
    Ok(trees)
}

pub fn parse(output: &[u8]) -> Vec<Tree> {
    let mut trees: Vec<Tree> = Vec::new();
    for line in output.split(|byte| *byte == b'\n') {
        let text =
            |name: &str| line.strip_prefix(name.as_bytes()).map(|value| text::lossy(value).into_owned());
        if let Some(path) = line.strip_prefix(b"worktree ") {
            trees.push(Tree { path: git_status::path(path), ..Tree::default() });
        } else if let Some(tree) = trees.last_mut() {
            tree.branch = tree.branch.take().or(text("branch refs/heads/"));
            tree.head = tree.head.take().or(text("HEAD ").filter(|id| id.bytes().any(|digit| digit != b'0')));
            tree.is_bare |= line == b"bare";
        }
    }
    trees
}

/// The commit that `named` means, or else the main tree's.
pub fn base(
    git: Git<'_>,
    here: &Worktree,
    main: &Tree,
    named: Option<&str>,
) -> Result<Option<String>, Error> {
    let resolve = |directory: &Path, name: &str| {
        let output = git.run(
            directory,
            "rev-parse --verify --quiet --end-of-options",
            &[format!("{name}^{{commit}}")],
        );
        output.ok().map(|id| text::lossy(id.trim_ascii()).into_owned())
    };
    match named {
        Some(name) => resolve(&here.root, name).map(Some).ok_or_else(|| {
            Error::failure(format!("--base '{}' names no commit in this repository", text::escape(name)))
                .blame("base")
        }),
        None if main.is_bare => Ok(resolve(&here.common_dir, "HEAD")),
        None => Ok(main.head.clone()),
    }
}

impl Tree {
    /// Finds what it has committed that `base` lacks. `directory` is any of the repository's.
    pub fn compare(&mut self, git: Git<'_>, directory: &Path, base: &str) -> Result<(), Error> {
        let Some(head) = &self.head else { return Ok(()) };
        self.updated_at = git_status::seconds(&git.run(directory, "log -1 --format=%ct", &[head])?);
        let counts = git.run(directory, "rev-list --left-right --count", &[format!("{base}...{head}")])?;
        let mut counts = text::lossy(&counts)
            .split_whitespace()
            .map(|count| count.parse().ok())
            .collect::<Vec<_>>()
            .into_iter();
        (self.behind, self.ahead) = (counts.next().flatten(), counts.next().flatten());
        if self.ahead != Some(0) {
            let differing = |words| {
                git.run(directory, words, &[base, head])
                    .map(|output| git_status::paths(&output).collect::<BTreeSet<_>>())
            };
            self.paths = differing("diff-tree -r -z --name-only")?;
            // What the base has as well, as after a squashed merge, is no unmerged work. Unrelated histories have no merge base.
            if let Ok(own) = differing("diff-tree -r -z --name-only --merge-base") {
                self.paths.retain(|path| own.contains(path));
            }
        }
        Ok(())
    }

    pub fn add_changes(&mut self, files: &[File]) {
        let own: Vec<_> = files.iter().filter(|file| *file.tree == self.path).collect();
        self.changes = self.changes.map(|_| own.len());
        self.paths
            .extend(own.iter().filter(|file| !file.status.is_ignored).map(|file| file.status.path.clone()));
        self.updated_at = self.updated_at.max(own.iter().map(|file| file.written).max());
    }

    pub fn has(&self, session: &Session) -> bool {
        session.local.place.as_ref().is_some_and(|place| place.tree() == self.path)
    }

    /// Settles its state.
    pub fn add_sessions(&mut self, sessions: &[Session]) {
        let own: Vec<_> = sessions.iter().filter(|session| self.has(session)).collect();
        self.sessions = own
            .iter()
            .filter(|session| session.is_running())
            .map(|session| session.label().into_owned())
            .collect();
        self.sessions.sort();
        let last =
            own.iter().filter(|session| session.parent.is_none()).max_by_key(|session| session.updated_at);
        self.updated_at = self.updated_at.max(last.and_then(|session| session.updated_at));
        self.resume_command =
            last.and_then(|session| Some(session.resume_command.as_ref()?.as_str().to_owned()));
        // A tree that git could not read must not be taken for one that can go.
        let has_work = !self.paths.is_empty() || self.changes != Some(0);
        self.state = match (self.sessions.is_empty(), has_work) {
            (false, _) => TreeState::Active,
            (true, true) => TreeState::Unfinished,
            (true, false) => TreeState::Clean,
        };
    }
}

pub fn add_overlaps(trees: &mut [Tree]) {
    let names: Vec<_> = trees
        .iter()
        .map(|tree| tree.branch.clone().or_else(|| text::last_part(&tree.path)).unwrap_or_default())
        .collect();
    let mut changers: BTreeMap<PathBuf, Vec<usize>> = BTreeMap::new();
    for (index, tree) in trees.iter().enumerate() {
        tree.paths.iter().for_each(|path| changers.entry(path.clone()).or_default().push(index));
    }
    for (path, changers) in changers.iter().filter(|(_, changers)| changers.len() > 1) {
        for &own in changers {
            trees[own].overlap_paths.insert(path.clone());
            trees[own]
                .overlaps
                .extend(changers.iter().filter(|other| **other != own).map(|other| names[*other].clone()));
        }
    }
}

/// Abandoned work first, then what will conflict, then the most recent.
pub fn by_urgency(a: &Tree, b: &Tree) -> std::cmp::Ordering {
    (a.state, a.overlaps.is_empty(), b.updated_at, &a.path).cmp(&(
        b.state,
        b.overlaps.is_empty(),
        a.updated_at,
        &b.path,
    ))
}
