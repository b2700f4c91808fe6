//! The rows of `changes`: one for each changed file and each owner of lines in it.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::attribution::OwnedFile;
use super::files::{self, ChangedFile, GitStatus};
use super::git::Git;
use super::ownership::LineCounts;
use crate::base::error::Error;
use crate::input::git::{self, Discovery, Worktree};
use crate::input::git_status::StatusEntry;
use crate::session::Session;
use crate::session::column::{Fit, Group, Value, columns, computed, field};

/// A row of `changes`: one owner's part of a changed file.
pub struct Change {
    pub tree: Arc<Path>,
    pub status: StatusEntry,
    /// `None` for the part that no session is known to have changed.
    pub session: Option<Arc<Session>>,
    pub written_at: Option<Timestamp>,
    pub is_inferred: bool,
    /// Whether the file has another owner's work too.
    pub is_shared: bool,
    /// `None` if the file has no lines, or they were not counted.
    pub lines: Option<LineCounts>,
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
    SHARED = field!(shared = is_shared, "whether it has another owner's work too").group(Group::Long),
    IGNORED = field!(ignored = status.is_ignored, "whether git ignores it").group(Group::Long),
    OLD_PATH = field!(old_path = status.old_path, "the path that a renamed file had")
        .fit(Fit::PATH).group(Group::Long),
    ADDED = computed!(added: Int, "how many lines that owner has added, if the file is text",
        |change| count(change.lines.map(|lines| lines.added))).fit(Fit::Number),
    REMOVED = computed!(removed: Int, "how many lines that owner has removed",
        |change| count(change.lines.map(|lines| lines.removed))).fit(Fit::Number),
}

fn count(lines: Option<usize>) -> Value<'static> {
    lines.map_or(Value::Null, |lines| Value::Int(lines as i64))
}

pub struct Uncommitted {
    pub files: Vec<ChangedFile>,
    /// Why files may be missing.
    pub warning: Option<String>,
}

/// Finds the uncommitted and the ignored files of a tree.
pub fn uncommitted(git: Git<'_>, tree: &Worktree, now: Timestamp) -> Result<Uncommitted, Error> {
    let no_pathspecs: &[&str] = &[];
    let GitStatus {
        mut entries,
        warning,
    } = files::status(git, &tree.root, no_pathspecs)?;
    entries.retain(|entry| {
        !entry.is_directory || !is_linked_worktree(tree, &tree.root.join(&entry.path))
    });
    Ok(Uncommitted {
        files: files::from_status(git, tree, entries, now),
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
        let row = |lines| Change {
            tree: Arc::clone(&file.tree),
            status: file.status.clone(),
            session: None,
            written_at: None,
            is_inferred: false,
            is_shared: owners.sessions.len() + usize::from(owners.has_unowned_work) > 1,
            lines: owners.is_text.then_some(lines),
        };
        for owner in &owners.sessions {
            rows.push(Change {
                session: Some(Arc::clone(&sessions[owner.session])),
                written_at: Some(owner.written_at),
                is_inferred: owner.is_inferred,
                ..row(owner.lines)
            });
        }
        rows.extend(owners.unowned.map(row));
    }
    rows.sort_by(|a, b| (&a.tree, &a.status.path).cmp(&(&b.tree, &b.status.path)));
    rows
}
