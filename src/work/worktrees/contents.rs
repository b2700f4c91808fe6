//! Finds the work in a tree that `git status` doesn't count as uncommitted.

use std::path::{Path, PathBuf};

use super::reason::KeepReason;
use super::{inner_repository, only_copy};
use crate::base::error::Error;
use crate::base::text;
use crate::input::git::Worktree;
use crate::input::git_diff::{self, FileVersion};
use crate::input::git_status::StatusEntry;
use crate::input::{Fault, file};
use crate::work::files::MAX_PATHSPECS;
use crate::work::git::Git;

/// The files that git keeps in its directory while a command is paused, each with that command.
const PAUSE_MARKS: &[(&str, &str)] = &[
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase or am"),
    ("MERGE_HEAD", "merge"),
    ("MERGE_AUTOSTASH", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("sequencer", "cherry-pick or revert"),
    ("BISECT_LOG", "bisect"),
];

/// The git command that is paused in a tree, if any. Such a command may hold work that no ref does,
/// such as an autostash.
pub fn find_paused_command(tree: &Worktree) -> Result<Option<KeepReason>, Error> {
    let names = file::names(&tree.git_dir).map_err(|fault| read_error(&tree.git_dir, &fault))?;
    for (mark, command) in PAUSE_MARKS {
        if names.iter().any(|name| name == mark) {
            return Ok(Some(KeepReason::Paused(command)));
        }
    }
    Ok(None)
}

/// Finds ignored files, edits that git was told to overlook, and unpushed commits of submodules in
/// the tree at `root`, whose `status` is given. A file that the `main_tree` has too is safe.
pub fn find_hidden_work(
    git: Git<'_>,
    root: &Path,
    status: &[StatusEntry],
    main_tree: Option<&Path>,
) -> Result<Vec<KeepReason>, Error> {
    let mut search = HiddenWorkSearch {
        git,
        root,
        outside_git: Vec::new(),
        reasons: Vec::new(),
    };
    search.visit_repository(Path::new(""), status)?;

    let mut only_copies = Vec::new();
    for path in &search.outside_git {
        let only_copy = only_copy::find(git, root, path, main_tree)
            .map_err(|fault| read_error(&root.join(path), &fault))?;
        only_copies.extend(only_copy);
    }
    let mut reasons = search.reasons;
    if !only_copies.is_empty() {
        reasons.push(KeepReason::OnlyCopy(only_copies));
    }
    Ok(reasons)
}

/// A walk through a tree's repository and its submodules. All paths are relative to `root`.
struct HiddenWorkSearch<'a> {
    git: Git<'a>,
    root: &'a Path,
    /// The files and directories that git has no copy of.
    outside_git: Vec<PathBuf>,
    reasons: Vec<KeepReason>,
}

impl HiddenWorkSearch<'_> {
    /// Searches the repository at `prefix`, whose `status` is given, and its submodules.
    fn visit_repository(&mut self, prefix: &Path, status: &[StatusEntry]) -> Result<(), Error> {
        for entry in status.iter().filter(|entry| entry.is_ignored) {
            self.outside_git.push(prefix.join(&entry.path));
        }

        let directory = self.root.join(prefix);
        let output = self.git.run(&directory, "ls-files --stage -v", &["-z"])?;
        let index = git_diff::parse_index_entries(&output)
            .ok_or_else(|| Error::failure("git's index can't be understood"))?;
        // These are the files that are marked as assume-unchanged or skip-worktree.
        let mut overlooked = Vec::new();
        for entry in index {
            let path = prefix.join(&entry.version.path);
            if entry.version.is_submodule() {
                self.visit_submodule(&path)?;
            } else if entry.is_unwatched && self.root.join(&path).is_file() {
                overlooked.push(entry.version);
            }
        }
        for path in find_edited(self.git, &directory, &overlooked)? {
            self.outside_git.push(prefix.join(path));
        }
        Ok(())
    }

    /// A linked tree has its own clone of each submodule, which is removed with the tree.
    fn visit_submodule(&mut self, path: &Path) -> Result<(), Error> {
        let directory = self.root.join(path);
        let is_checked_out = directory.join(".git").exists();
        if !is_checked_out {
            return Ok(());
        }
        if inner_repository::has_unpushed_commit(self.git, &directory)? {
            self.reasons
                .push(KeepReason::UnpushedSubmodule(path.to_owned()));
        }
        let status = inner_repository::status(self.git, &directory)?;
        if let Some(warning) = status.warning {
            self.reasons.push(KeepReason::CheckFailed(warning));
        }
        self.visit_repository(path, &status.entries)
    }
}

/// The paths of the files in `directory` that differ from their `versions` in the index.
fn find_edited<'a>(
    git: Git<'_>,
    directory: &Path,
    versions: &'a [FileVersion],
) -> Result<Vec<&'a Path>, Error> {
    let mut edited = Vec::new();
    for chunk in versions.chunks(MAX_PATHSPECS) {
        let paths: Vec<_> = chunk.iter().map(|version| &version.path).collect();
        let output = git.run(directory, "hash-object --", &paths)?;
        let output = text::lossy(&output);
        let mut actual_ids = output.lines();
        for version in chunk {
            if actual_ids.next() != Some(&version.id) {
                edited.push(version.path.as_path());
            }
        }
    }
    Ok(edited)
}

fn read_error(path: &Path, fault: &Fault) -> Error {
    Error::failure(format!("can't read {}: {fault}", text::show_path(path)))
}
