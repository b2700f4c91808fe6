//! The rows of `changes`: one for each uncommitted file and each session whose it is.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::files::{self, File, Status};
use super::git::Git;
use super::owners::Basis;
use super::survey::OwnedFile;
use crate::base::error::Error;
use crate::input::git::{self, Discovery, Worktree};
use crate::input::git_status::{FileState, StatusEntry};
use crate::session::Session;
use crate::session::column::{Column, Fit, Group, Type, Value};

pub struct Change {
    pub tree: Arc<Path>,
    pub status: StatusEntry,
    pub session: Option<Arc<Session>>,
    pub written_at: Option<Timestamp>,
    pub is_inferred: bool,
    /// It is another session's too.
    pub is_shared: bool,
}

#[rustfmt::skip]
pub static CHANGE_COLUMNS: &[Column<Change>] = &[
    Column::<Change>::new("path", Type::Text, "the file, relative to its working tree", |c| Value::path(Some(&c.status.path))).fit(Fit::PATH),
    Column::<Change>::new("state", Type::Text, "modified, added, deleted, renamed, untracked or conflicted", |c| Value::word(c.status.state)).one_of::<FileState>(),
    Column::new("staged", Type::Bool, "whether the index has a change of it", |c| Value::Bool(c.status.is_staged)),
    Column::new("name", Type::Text, "the session that wrote it, if one is known to", |c| Value::text(c.session.as_ref().and_then(|s| s.name.as_ref()))),
    Column::new("agent", Type::Text, "that session's agent", |c| Value::text(c.session.as_ref().map(|s| &*s.agent))),
    Column::new("id", Type::Text, "that session's id", |c| Value::text(c.session.as_ref().and_then(|s| s.id.as_ref()))),
    Column::new("running", Type::Bool, "whether that session still runs", |c| c.session.as_ref().map_or(Value::Null, |s| Value::Bool(s.is_running()))),
    Column::new("written_at", Type::Time, "when that session last wrote it", |c| Value::time(c.written_at)),
    Column::new("inferred", Type::Bool, "whether it is only likely to be that session's", |c| Value::Bool(c.is_inferred)),
    Column::<Change>::new("worktree", Type::Text, "the top of its working tree", |c| Value::path(Some(&*c.tree))).fit(Fit::PATH),
    Column::<Change>::new("shared", Type::Bool, "whether it is another session's too", |c| Value::Bool(c.is_shared)).group(Group::Long),
    Column::<Change>::new("ignored", Type::Bool, "whether git ignores it", |c| Value::Bool(c.status.is_ignored)).group(Group::Long),
    Column::<Change>::new("old_path", Type::Text, "the path that a renamed file had", |c| Value::path(c.status.old_path.as_ref())).fit(Fit::PATH).group(Group::Long),
];

pub struct Uncommitted {
    pub files: Vec<File>,
    /// Why files may be missing.
    pub warning: Option<String>,
}

/// The uncommitted files of a tree that `keep` accepts, and the directories that may hold such files.
pub fn uncommitted(
    git: Git<'_>,
    tree: &Worktree,
    keep: impl Fn(&Path) -> bool,
    now: Timestamp,
) -> Result<Uncommitted, Error> {
    let Status {
        mut entries,
        warning,
    } = files::status(git, &tree.root, &[""; 0])?;
    entries.retain(|entry| {
        let path = tree.root.join(&entry.path);
        (keep(&path) || entry.is_directory) && !(entry.is_directory && is_sibling(tree, &path))
    });
    Ok(Uncommitted {
        files: files::dated(git, tree, entries, now)?,
        warning,
    })
}

/// Git takes a linked working tree inside another for an untracked directory.
fn is_sibling(tree: &Worktree, directory: &Path) -> bool {
    matches!(git::discover(directory), Discovery::Found(other) if other.common_dir == tree.common_dir)
}

pub fn rows(files: Vec<OwnedFile>, sessions: Vec<Session>) -> Vec<Change> {
    let sessions: Vec<_> = sessions.into_iter().map(Arc::new).collect();
    let mut rows = Vec::new();
    for OwnedFile { file, owners } in files {
        let nobodys = || Change {
            tree: Arc::clone(&file.tree),
            status: file.status.clone(),
            session: None,
            written_at: None,
            is_inferred: false,
            is_shared: owners.len() > 1,
        };
        rows.extend(owners.is_empty().then(nobodys));
        rows.extend(owners.iter().map(|owner| Change {
            session: Some(Arc::clone(&sessions[owner.session])),
            written_at: Some(owner.written_at),
            is_inferred: owner.basis < Basis::Certain,
            ..nobodys()
        }));
    }
    rows.sort_by(|a, b| (&a.tree, &a.status.path).cmp(&(&b.tree, &b.status.path)));
    rows
}
