//! Gathers the uncommitted files that a call's steps may reach.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use walkdir::WalkDir;

use super::workspace::Workspace;
use super::worth::{self, Worth};
use crate::copies::copy::MAX_FILES;
use crate::input::git::Worktree;
use crate::input::git_status::{FileState, StatusEntry};
use crate::os::normal_form;
use crate::work::files::{self, ChangedFile};
use crate::work::git::Git;

/// Of a temporary directory only this many files are copied, since most are of no use to anybody.
const MAX_TEMPORARY_FILES: usize = 200;

/// A file, or a directory of which only the logs can say which files matter.
pub struct Item {
    /// `None` where git can't tell what is uncommitted.
    pub tree: Option<Arc<Worktree>>,
    pub status: StatusEntry,
    /// The directory has more files than were listed.
    pub is_cut: bool,
    /// A session's tool has written the file.
    pub is_logged: bool,
}

pub struct Inventory {
    /// By their absolute paths, which have no links.
    pub items: BTreeMap<PathBuf, Item>,
    pub worth: Worth,
    known_trees: Option<Vec<Arc<Worktree>>>,
}

impl Inventory {
    pub fn new(workspace: &Workspace<'_>) -> Self {
        Self {
            items: BTreeMap::new(),
            worth: Worth::new(workspace.context),
            known_trees: None,
        }
    }

    pub fn add(
        &mut self,
        tree: Option<&Arc<Worktree>>,
        path: &Path,
        status: StatusEntry,
    ) -> &mut Item {
        let item = self.items.entry(path.to_owned()).or_insert(Item {
            tree: None,
            status: status.clone(),
            is_cut: false,
            is_logged: false,
        });
        // A tree's own account of a file is better than a walk's.
        if item.tree.is_none() && tree.is_some() {
            (item.tree, item.status) = (tree.cloned(), status);
        }
        item
    }

    /// Adds the files at or under a path that is about to be written.
    pub fn gather(
        &mut self,
        path: &Path,
        is_recursive: bool,
        is_destroyed: bool,
        workspace: &mut Workspace<'_>,
    ) {
        let Ok(found) = fs::symlink_metadata(path) else {
            return;
        };
        if found.is_dir() && !is_recursive {
            return;
        }
        if found.is_dir() {
            let mut trees = self
                .known_trees
                .get_or_insert_with(|| workspace.known_trees())
                .clone();
            trees.retain(|tree| tree.root.starts_with(path) && tree.root != path);
            for tree in trees {
                self.gather_in(&tree, &tree.root, is_destroyed, workspace);
            }
        }
        let directory = if found.is_dir() {
            path
        } else {
            path.parent().unwrap_or(path)
        };
        match workspace.tree(directory) {
            Some(tree) if !workspace.holds_home(&tree) => {
                self.gather_in(&tree, path, is_destroyed, workspace)
            }
            _ => self.gather_outside(path, is_destroyed, workspace.deadlines.copying),
        }
    }

    fn gather_in(
        &mut self,
        tree: &Arc<Worktree>,
        path: &Path,
        is_destroyed: bool,
        workspace: &mut Workspace<'_>,
    ) {
        let Some(status) = workspace.status(tree) else {
            return self.gather_outside(path, is_destroyed, workspace.deadlines.copying);
        };
        for (inner, entry) in status
            .range(path.to_owned()..)
            .take_while(|(inner, _)| inner.starts_with(path))
        {
            let is_own_tree = entry.is_directory && !entry.is_ignored;
            if is_own_tree
                && let Some(inner_tree) = workspace
                    .tree(inner)
                    .filter(|inner| inner.root != tree.root)
            {
                self.gather_in(&inner_tree, inner, is_destroyed, workspace);
            } else {
                self.add(Some(tree), inner, entry.clone());
            }
        }
        let is_ignored = |above| status.get(above).is_some_and(|entry| entry.is_ignored);
        if path.ancestors().skip(1).any(is_ignored) {
            let status = StatusEntry {
                is_ignored: true,
                is_directory: true,
                ..StatusEntry::untracked(path.strip_prefix(&tree.root).unwrap_or(path).to_owned())
            };
            self.add(Some(tree), path, status);
        }
    }

    /// Without git, any file may be uncommitted. The files in a directory are listed only for a copy.
    pub fn gather_outside(&mut self, top: &Path, is_destroyed: bool, deadline: Instant) {
        let is_directory = fs::symlink_metadata(top).is_ok_and(|found| found.is_dir());
        self.add(None, top, outside_status(top, is_directory));
        if !is_directory || !is_destroyed {
            return;
        }
        let limit = if self.worth.is_temporary(top) {
            MAX_TEMPORARY_FILES
        } else {
            MAX_FILES
        };
        let trees = self.known_trees.clone().unwrap_or_default();
        let mut walk = WalkDir::new(top).follow_root_links(false).into_iter();
        let mut files = Vec::new();
        while let Some(entry) = walk.next() {
            if files.len() >= limit || Instant::now() > deadline {
                self.add(None, top, outside_status(top, true)).is_cut = true;
                break;
            }
            let Ok(entry) = entry else { continue };
            let path = normal_form(entry.path().to_owned());
            let is_gathered = entry.depth() > 0 && trees.iter().any(|tree| tree.root == path);
            if !entry.file_type().is_dir() {
                files.push(path);
            } else if is_gathered
                || path.ends_with(".git")
                || self.worth.is_tools_directory(&path, top)
            {
                walk.skip_current_dir();
            }
        }
        for path in files {
            self.add(None, &path, outside_status(&path, false));
        }
    }

    /// Adds the files that the logs show in the directories. Says whether any of them is new here.
    pub fn add_logged(&mut self, files: &[ChangedFile]) -> bool {
        let mut has_new = false;
        for file in files
            .iter()
            .filter(|file| file.is_region() || file.status.is_ignored)
        {
            let above = file
                .path
                .ancestors()
                .find_map(|above| self.items.get(above));
            let tree = above
                .and_then(|item| item.tree.clone())
                .filter(|_| !file.is_region());
            let item = self.add(tree.as_ref(), &file.path, file.status.clone());
            if item.status.is_directory {
                item.status = file.status.clone();
            }
            has_new |= !item.is_logged && tree.is_some();
            item.is_logged = true;
        }
        has_new
    }

    /// Whether an item is made by a package manager or a build, and so is not even copied.
    pub fn is_regenerated(&mut self, path: &Path) -> bool {
        let item = &self.items[path];
        match &item.tree {
            _ if item.is_logged && item.status.is_ignored => false,
            Some(_) if item.status.is_ignored => {
                item.status.is_directory || worth::is_output(path, &item.status.path)
            }
            Some(tree) => is_in_tools_directory(&mut self.worth, tree, &item.status),
            None => false,
        }
    }

    /// Whether an item may be destroyed with no copy, and with no word of it, if it is nobody's.
    pub fn is_expendable(&mut self, path: &Path, is_copied: bool) -> bool {
        if self.worth.is_credential(path) {
            return false;
        }
        if self.is_regenerated(path) {
            return true;
        }
        let item = &self.items[path];
        match (&item.tree, item.status.state) {
            (None, _) => {
                self.worth.is_temporary(path)
                    || worth::is_output(path, path.file_name().unwrap_or_default().as_ref())
            }
            (Some(_), FileState::Untracked) if !is_copied && !item.is_logged => {
                worth::is_output(path, &item.status.path)
            }
            _ => false,
        }
    }

    /// Some of the items, as the logs are read for them.
    pub fn changed_files<'p>(
        &self,
        paths: impl Iterator<Item = &'p PathBuf>,
        git: Git<'_>,
        now: jiff::Timestamp,
    ) -> Vec<ChangedFile> {
        let mut found = Vec::new();
        let mut by_tree: BTreeMap<&Path, (&Worktree, Vec<StatusEntry>)> = BTreeMap::new();
        for path in paths {
            let item = &self.items[path];
            match &item.tree {
                Some(tree) => by_tree
                    .entry(&tree.root)
                    .or_insert((tree, Vec::new()))
                    .1
                    .push(item.status.clone()),
                None => found.push(ChangedFile::region(path, now)),
            }
        }
        for (tree, entries) in by_tree.into_values() {
            found.extend(files::from_status(git, tree, entries, now));
        }
        found
    }
}

/// Whether a file is untracked, and lies in a directory that git should have been told to ignore.
pub fn is_in_tools_directory(worth: &mut Worth, tree: &Worktree, status: &StatusEntry) -> bool {
    let (Some(top), Some(directory)) = (status.path.iter().next(), status.path.parent()) else {
        return false;
    };
    status.state == FileState::Untracked
        && worth.is_tools_directory(&tree.root.join(directory), &tree.root.join(top))
}

fn outside_status(path: &Path, is_directory: bool) -> StatusEntry {
    StatusEntry {
        state: FileState::Modified,
        is_directory,
        ..StatusEntry::untracked(path.to_owned())
    }
}
