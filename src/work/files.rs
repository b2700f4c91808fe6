//! The files in which a working tree or a commit differs from its base.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::git::{Commit, Git};
use crate::base::error::Error;
use crate::base::time;
use crate::input::file;
use crate::input::git::Worktree;
use crate::input::git_status::{self, FileState, StatusEntry};
use crate::os::normal_form;
use crate::transcript::Period;

/// How long before a file's last change a write still counts.
pub const REACH: SignedDuration = SignedDuration::from_hours(30 * 24);
/// Git tries each pathspec on each path, so with more it is faster to filter afterwards.
pub const MAX_PATHSPECS: usize = 300;
/// A commit's time is cut to whole seconds.
const COMMIT_PRECISION: SignedDuration = SignedDuration::from_secs(1);

/// The two versions in which a file differs.
#[derive(Debug)]
pub enum Comparison {
    /// The working tree and its last commit, if it has one.
    Uncommitted(Option<Commit>),
    /// The index and the last commit.
    Staged(Option<Commit>),
    /// The working tree and the index, with the last commit.
    Unstaged(Option<Commit>),
    /// Two commits of the repository of this tree. The first commit of all has no `base`.
    Committed {
        tree: Arc<Worktree>,
        base: Option<Commit>,
        tip: Commit,
        /// When the commit was first made, if it is just one.
        made_at: Option<Timestamp>,
    },
    /// Git can't tell what is uncommitted here. The file stands for all that running sessions have
    /// written at or under its path.
    Region,
}

impl Comparison {
    pub fn base(&self) -> Option<&Commit> {
        match self {
            Self::Uncommitted(base)
            | Self::Staged(base)
            | Self::Unstaged(base)
            | Self::Committed { base, .. } => base.as_ref(),
            Self::Region => None,
        }
    }

    pub fn base_time(&self) -> Option<Timestamp> {
        self.base().map(|commit| commit.time)
    }

    pub fn made_at(&self) -> Option<Timestamp> {
        match self {
            Self::Committed { made_at, .. } => *made_at,
            _ => None,
        }
    }

    pub fn committed_in(&self) -> Option<&Arc<Worktree>> {
        match self {
            Self::Committed { tree, .. } => Some(tree),
            _ => None,
        }
    }
}

/// The times of a file on disk. A file that is gone has its directory's, which are no earlier.
#[derive(Clone, Copy, Debug)]
pub struct FileTimes {
    pub written: Timestamp,
    /// When the file last changed in any way, as by a rename.
    pub changed: Timestamp,
    pub born: Option<Timestamp>,
}

impl FileTimes {
    pub fn at(path: &Path) -> Option<Self> {
        let found = path
            .ancestors()
            .find_map(|path| fs::symlink_metadata(path).ok())?;
        let [written, changed] = file::change_times(&found);
        let born = found.created().ok().and_then(time::from_system);
        Some(Self {
            written,
            changed,
            born,
        })
    }
}

#[derive(Clone, Debug)]
pub struct ChangedFile {
    /// The top of the file's working tree.
    pub tree: Arc<Path>,
    /// Absolute, and without links.
    pub path: PathBuf,
    pub status: StatusEntry,
    pub comparison: Arc<Comparison>,
    /// `None` for a file in a commit.
    pub times: Option<FileTimes>,
    /// No earlier write is looked for.
    pub since: Timestamp,
    /// No later write counts. This is set for a version of the file that is gone.
    pub until: Option<Timestamp>,
}

impl ChangedFile {
    pub fn on_disk(
        tree: &Arc<Path>,
        status: StatusEntry,
        comparison: &Arc<Comparison>,
        now: Timestamp,
    ) -> Self {
        let path = normal_form(tree.join(&status.path));
        let times = FileTimes::at(&path);
        let recently = time::before(now, REACH);
        let since = match (&**comparison, times) {
            // An ignored directory is mostly a compiler's, and would have every log read each time.
            _ if status.is_ignored && status.is_directory => {
                comparison.base_time().unwrap_or(recently).max(recently)
            }
            (Comparison::Uncommitted(_), Some(times)) if !status.is_ignored => {
                time::before(times.changed.min(now), REACH)
            }
            _ => recently,
        };
        Self {
            tree: Arc::clone(tree),
            path,
            status,
            comparison: Arc::clone(comparison),
            times,
            since,
            until: None,
        }
    }

    pub fn region(path: &Path, now: Timestamp) -> Self {
        let status = StatusEntry {
            state: FileState::Modified,
            ..StatusEntry::untracked(path.to_owned())
        };
        Self::on_disk(
            &Path::new("/").into(),
            status,
            &Arc::new(Comparison::Region),
            now,
        )
    }

    /// The same file, as far as it is staged.
    pub fn staged_part(&self) -> Self {
        Self {
            comparison: Arc::new(Comparison::Staged(self.comparison.base().cloned())),
            ..self.clone()
        }
    }

    pub fn is_region(&self) -> bool {
        matches!(*self.comparison, Comparison::Region)
    }

    pub fn is_deleted(&self) -> bool {
        self.status.state == FileState::Deleted
    }

    pub fn is_tracked(&self) -> bool {
        self.status.state != FileState::Untracked
    }

    /// The absolute path that a renamed file had.
    pub fn old_path(&self) -> Option<PathBuf> {
        Some(normal_form(self.tree.join(self.status.old_path.as_ref()?)))
    }

    /// When the file was last written, or committed.
    pub fn written_at(&self) -> Option<Timestamp> {
        match &*self.comparison {
            Comparison::Committed { tip, .. } => Some(tip.time),
            _ => self.times.map(|times| times.written),
        }
    }

    /// Whether the file is ignored, and has not changed within [`REACH`]. No log is read for it.
    pub fn is_long_ignored(&self) -> bool {
        self.status.is_ignored
            && !self.status.is_directory
            && self.times.is_some_and(|times| times.changed < self.since)
    }

    /// Whether the file's times show when somebody worked on it.
    pub fn has_own_times(&self) -> bool {
        !self.is_deleted() && !self.status.is_ignored && !self.is_region()
    }

    /// Whether a call in this period may have had a part in the change.
    pub fn is_in_reach(&self, period: Period) -> bool {
        let is_too_late = match &*self.comparison {
            Comparison::Committed { tip, .. } => period
                .start()
                .is_some_and(|start| start.duration_since(tip.time) >= COMMIT_PRECISION),
            _ => self.until.is_some_and(|until| {
                let made_file = self.times.is_some_and(|times| period.covers(times.written));
                !made_file && period.ended.is_none_or(|ended| ended > until)
            }),
        };
        !is_too_late && period.ended.is_none_or(|ended| ended >= self.since)
    }
}

pub struct GitStatus {
    pub entries: Vec<StatusEntry>,
    /// Why files may be missing.
    pub warning: Option<String>,
}

/// The uncommitted and the ignored files that the `pathspecs` match, as seen from `directory`. With
/// no pathspec, all of them.
pub fn status(
    git: Git<'_>,
    directory: &Path,
    pathspecs: &[impl AsRef<OsStr>],
) -> Result<GitStatus, Error> {
    status_with(git, directory, "-uall --ignored=matching", pathspecs)
}

/// Like [`status`], but only for the files that git tracks.
pub fn tracked_status(
    git: Git<'_>,
    directory: &Path,
    pathspecs: &[impl AsRef<OsStr>],
) -> Result<GitStatus, Error> {
    status_with(git, directory, "-uno", pathspecs)
}

fn status_with(
    git: Git<'_>,
    directory: &Path,
    options: &str,
    pathspecs: &[impl AsRef<OsStr>],
) -> Result<GitStatus, Error> {
    let words = &format!("status --porcelain=v2 -z {options} --ignore-submodules=none --");
    let (output, warning) = git.run_with_warning(directory, words, pathspecs)?;
    let entries = git_status::parse_status(&output)
        .ok_or_else(|| Error::failure("git's status can't be understood"))?;
    Ok(GitStatus { entries, warning })
}

/// The files for the `entries` of a tree's status.
pub fn from_status(
    git: Git<'_>,
    tree: &Worktree,
    entries: Vec<StatusEntry>,
    now: Timestamp,
) -> Vec<ChangedFile> {
    if entries.is_empty() {
        return Vec::new();
    }
    let root = Arc::from(tree.root.as_path());
    let comparison = Arc::new(Comparison::Uncommitted(head(git, tree)));
    let file = |entry| ChangedFile::on_disk(&root, entry, &comparison, now);
    entries.into_iter().map(file).collect()
}

/// The last commit, if there is one. Its time has whole seconds, and the reflog's has the rest.
fn head(git: Git<'_>, tree: &Worktree) -> Option<Commit> {
    let mut commit = git.commit(&tree.root, "HEAD").ok()?;
    if let Ok(reflog) = fs::metadata(tree.git_dir.join("logs/HEAD"))
        && let Some(moved) = file::modified(&reflog)
        && moved.as_second() == commit.time.as_second()
    {
        commit.time = moved;
    }
    Some(commit)
}
