//! The rows of `changes`: one for each uncommitted file and each session that changed it.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::attribution::OwnedFile;
use super::files::{self, GitStatus, UncommittedFile};
use super::git::Git;
use super::owners::Confidence;
use crate::base::error::Error;
use crate::input::git::{self, Discovery, Worktree};
use crate::input::git_status::StatusEntry;
use crate::session::Session;
use crate::session::column::{Fit, Group, Value, columns, computed, field};

/// A row of `changes`: an uncommitted file, and one session that changed it.
pub struct Change {
    pub tree: Arc<Path>,
    pub status: StatusEntry,
    /// `None` if no session is known to have changed the file.
    pub session: Option<Arc<Session>>,
    pub written_at: Option<Timestamp>,
    pub is_inferred: bool,
    /// Whether another session changed the file too.
    pub is_shared: bool,
}

impl Change {
    fn without_owner(file: &UncommittedFile) -> Self {
        Self {
            tree: Arc::clone(&file.tree),
            status: file.status.clone(),
            session: None,
            written_at: None,
            is_inferred: false,
            is_shared: false,
        }
    }
}

columns! {
    pub static CHANGE_COLUMNS for Change;

    PATH = field!(path = status.path, "the file, relative to its working tree").fit(Fit::PATH),
    STATE = field!(state = status.state,
        "modified, added, deleted, renamed, untracked or conflicted"),
    STAGED = field!(staged = status.is_staged, "whether the index has a change of it"),
    NAME = field!(session?.name, "the session that wrote it, if one is known to"),
    AGENT = field!(session?.agent, "that session's agent"),
    ID = field!(session?.id, "that session's id"),
    RUNNING = computed!(running: Bool, "whether that session still runs",
        |change| match &change.session {
            Some(session) => Value::Bool(session.is_running()),
            None => Value::Null,
        }),
    WRITTEN_AT = field!(written_at, "when that session last wrote it"),
    INFERRED = field!(inferred = is_inferred, "whether it is only likely to be that session's"),
    WORKTREE = computed!(worktree: Text, "the top of its working tree",
        |change| Value::path(Some(&*change.tree)))
        .fit(Fit::PATH),
    SHARED = field!(shared = is_shared, "whether it is another session's too").group(Group::Long),
    IGNORED = field!(ignored = status.is_ignored, "whether git ignores it").group(Group::Long),
    OLD_PATH = field!(old_path = status.old_path, "the path that a renamed file had")
        .fit(Fit::PATH).group(Group::Long),
}

pub struct Uncommitted {
    pub files: Vec<UncommittedFile>,
    /// Why files may be missing.
    pub warning: Option<String>,
}

/// Finds the uncommitted and the ignored files that `keep` accepts. A directory that git lists as a
/// whole may hold such files, so it stays whatever `keep` says, unless it is a linked worktree.
pub fn uncommitted(
    git: Git<'_>,
    tree: &Worktree,
    keep: impl Fn(&Path) -> bool,
    now: Timestamp,
) -> Result<Uncommitted, Error> {
    let no_pathspecs: &[&str] = &[];
    let GitStatus {
        mut entries,
        warning,
    } = files::status(git, &tree.root, no_pathspecs)?;
    entries.retain(|entry| {
        let path = tree.root.join(&entry.path);
        if entry.is_directory {
            !is_linked_worktree(tree, &path)
        } else {
            keep(&path)
        }
    });
    Ok(Uncommitted {
        files: files::dated(git, tree, entries, now)?,
        warning,
    })
}

/// Git takes a linked working tree inside another for an untracked directory.
fn is_linked_worktree(tree: &Worktree, directory: &Path) -> bool {
    match git::discover(directory) {
        Discovery::Found(other) => other.common_dir == tree.common_dir,
        Discovery::Broken | Discovery::Nothing => false,
    }
}

/// Makes the rows, in the order of their paths. Each file's owners are indices into `sessions`.
pub fn rows(files: Vec<OwnedFile>, sessions: Vec<Session>) -> Vec<Change> {
    let sessions: Vec<_> = sessions.into_iter().map(Arc::new).collect();
    let mut rows = Vec::new();
    for OwnedFile { file, owners } in files {
        if owners.is_empty() {
            rows.push(Change::without_owner(&file));
        }
        for owner in &owners {
            rows.push(Change {
                session: Some(Arc::clone(&sessions[owner.session])),
                written_at: Some(owner.written_at),
                is_inferred: owner.confidence < Confidence::Certain,
                is_shared: owners.len() > 1,
                ..Change::without_owner(&file)
            });
        }
    }
    rows.sort_by(|a, b| (&a.tree, &a.status.path).cmp(&(&b.tree, &b.status.path)));
    rows
}
