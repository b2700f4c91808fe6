//! Tells which of the paths in a log matter for a set of changed files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use jiff::Timestamp;

use super::files::ChangedFile;
use crate::collect::PathResolver;
use crate::input::git::{self, Worktree};
use crate::session::{Place, Session};
use crate::transcript::Period;

#[derive(Default)]
pub struct WantedPaths {
    files: HashSet<PathBuf>,
    /// The directories that hold those files.
    above: HashSet<PathBuf>,
    /// The directories in which any file matters.
    directories: HashSet<PathBuf>,
    /// When the files were last written, in order.
    write_times: Vec<Timestamp>,
    /// The tree whose commits are looked at. Their lines may have been written in any other
    /// checkout of its repository.
    committed_in: Option<Arc<Worktree>>,
    /// When the commit was first made, if just one is looked at.
    committed_at: Option<Timestamp>,
}

/// The changed file or directory that a path in a log stands for.
#[derive(Clone)]
pub struct WantedPath {
    pub path: PathBuf,
    /// The path is in a directory that is gone, and may have been another project's.
    pub is_guess: bool,
}

impl WantedPaths {
    pub fn new(files: &[ChangedFile]) -> Self {
        let mut wanted = Self::default();
        for file in files {
            wanted.add_file(file.path.clone());
            if let Some(old_path) = file.old_path() {
                wanted.add_file(old_path);
            }
            if file.is_region() || file.status.is_directory {
                wanted.directories.insert(file.path.clone());
            }
            wanted
                .write_times
                .extend(file.times.map(|times| times.written));
        }
        wanted.committed_in = files
            .first()
            .and_then(|file| file.comparison.committed_in().cloned());
        wanted.committed_at = files.first().and_then(|file| file.comparison.made_at());
        wanted.write_times.sort();
        wanted
    }

    fn add_file(&mut self, path: PathBuf) {
        for directory in path.ancestors().skip(1) {
            if !self.above.insert(directory.to_owned()) {
                break;
            }
        }
        self.files.insert(path);
    }

    pub fn has_file(&self, path: &Path) -> bool {
        self.files.contains(path)
    }

    /// Whether the path is a changed file, holds one, or lies in a directory that matters.
    pub fn has(&self, path: &Path) -> bool {
        self.has_file(path)
            || self.above.contains(path)
            || path
                .ancestors()
                .any(|above| self.directories.contains(above))
    }

    /// Whether one of the files was last written during the period.
    pub fn was_written_during(&self, period: Period) -> bool {
        let count = self
            .write_times
            .partition_point(|time| !period.has_ended_before(*time));
        self.write_times[..count]
            .last()
            .is_some_and(|time| period.covers(*time))
    }

    pub fn was_committed_during(&self, period: Period) -> bool {
        period.ended.is_some() && self.committed_at.is_some_and(|time| period.covers(time))
    }

    pub fn find(
        &self,
        path: PathBuf,
        session: &Session,
        resolver: &mut PathResolver,
    ) -> Option<WantedPath> {
        if self.has(&path) {
            return Some(WantedPath {
                path,
                is_guess: false,
            });
        }
        let tree = self.committed_in.as_ref()?;
        let mut roots: Vec<_> = path.ancestors().skip(1).collect();
        roots.reverse();
        for root in roots {
            let here = tree.root.join(path.strip_prefix(root).ok()?);
            if self.has(&here)
                && let Some(is_guess) = is_guessed_checkout(root, tree, session, resolver)
            {
                return Some(WantedPath {
                    path: here,
                    is_guess,
                });
            }
        }
        None
    }

    /// Whether a session that ran in this place may have worked on the commits.
    pub fn may_have_committed_from(&self, place: &Place) -> bool {
        self.committed_in
            .as_ref()
            .is_some_and(|tree| is_in_repository(place, tree) || !place.directory.exists())
    }
}

fn is_in_repository(place: &Place, tree: &Worktree) -> bool {
    place
        .worktree
        .as_ref()
        .is_some_and(|other| git::are_related(other, tree))
}

/// `None` if `root` is no checkout of the tree's repository. If it is gone, only its name or the
/// session's own directory can show that it was one.
fn is_guessed_checkout(
    root: &Path,
    tree: &Worktree,
    session: &Session,
    resolver: &mut PathResolver,
) -> Option<bool> {
    if root.exists() {
        let place = resolver.place(root);
        return (place.tree() == root && is_in_repository(&place, tree)).then_some(false);
    }
    let start = session.local.place.as_ref()?;
    // A directory below the session's own is a part of its project, unless it is named for a tree.
    if let Ok(below) = root.strip_prefix(&start.directory)
        && !below.as_os_str().is_empty()
        && !below.to_string_lossy().contains("worktree")
    {
        return None;
    }
    let name = tree.repository.file_name()?.to_string_lossy();
    Some(!root.to_string_lossy().contains(&*name) && !is_in_repository(start, tree))
}
