//! What a working tree holds that `git status` doesn't count as uncommitted.

use std::path::{Path, PathBuf};

use super::only_copy;
use super::reason::Reason;
use crate::base::error::Error;
use crate::base::text;
use crate::input::git::Worktree;
use crate::input::git_diff::{self, FileVersion};
use crate::input::git_status::StatusEntry;
use crate::input::{Fault, file};
use crate::work::files::{self, MAX_PATHSPECS};
use crate::work::git::Git;

/// What git keeps in its directory while a command is paused, with that command.
const PAUSED: &[(&str, &str)] = &[
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase or am"),
    ("MERGE_HEAD", "merge"),
    ("MERGE_AUTOSTASH", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("sequencer", "cherry-pick or revert"),
    ("BISECT_LOG", "bisect"),
];

/// A paused command may hold work that no ref does, such as an autostash.
pub fn paused_operation(tree: &Worktree) -> Result<Option<Reason>, Error> {
    let names = file::names(&tree.git_dir).map_err(|fault| unreadable(&tree.git_dir, &fault))?;
    let paused = PAUSED
        .iter()
        .find(|(mark, _)| names.iter().any(|name| name == mark));
    Ok(paused.map(|(_, command)| Reason::Paused(command)))
}

/// Ignored files, edits that git was told to overlook, and submodules' commits. `status` is the tree's own.
/// A file that the directory `original` has as well is safe.
pub fn unseen_by_status(
    git: Git<'_>,
    root: &Path,
    status: &[StatusEntry],
    original: Option<&Path>,
) -> Result<Vec<Reason>, Error> {
    let mut found = Found::default();
    found.search(git, root, Path::new(""), status)?;
    let mut only_copies = Vec::new();
    for path in found.candidates {
        let only_copy = only_copy::find(git, root, &path, original);
        only_copies.extend(only_copy.map_err(|fault| unreadable(&root.join(path), &fault))?);
    }
    if !only_copies.is_empty() {
        found.reasons.push(Reason::OnlyCopy(only_copies));
    }
    Ok(found.reasons)
}

#[derive(Default)]
struct Found {
    /// The files and directories that git has no copy of.
    candidates: Vec<PathBuf>,
    reasons: Vec<Reason>,
}

impl Found {
    /// Searches the repository at `prefix` below `root`, and its submodules.
    fn search(
        &mut self,
        git: Git<'_>,
        root: &Path,
        prefix: &Path,
        status: &[StatusEntry],
    ) -> Result<(), Error> {
        let directory = root.join(prefix);
        let ignored = status.iter().filter(|entry| entry.is_ignored);
        self.candidates
            .extend(ignored.map(|entry| prefix.join(&entry.path)));

        let output = git.run(&directory, "ls-files --stage -v", &["-z"])?;
        let index = git_diff::index_entries(&output)
            .ok_or_else(|| Error::failure("git's index can't be understood"))?;
        let mut unwatched = Vec::new();
        for entry in index {
            let relative = prefix.join(&entry.version.path);
            if entry.version.is_submodule() {
                self.search_submodule(git, root, &relative)?;
            } else if entry.is_unwatched && root.join(&relative).is_file() {
                unwatched.push(entry.version);
            }
        }
        for path in edited(git, &directory, &unwatched)? {
            self.candidates.push(prefix.join(path));
        }
        Ok(())
    }

    /// A linked tree has its own clone of each submodule, which goes with the tree.
    fn search_submodule(
        &mut self,
        git: Git<'_>,
        root: &Path,
        relative: &Path,
    ) -> Result<(), Error> {
        let directory = root.join(relative);
        if !directory.join(".git").exists() {
            return Ok(());
        }
        if only_copy::has_own_commit(git, &directory)? {
            self.reasons.push(Reason::Unpushed(relative.to_owned()));
        }
        let status = files::status(git, &directory, &[""; 0])?;
        self.reasons.extend(status.warning.map(Reason::Unreadable));
        self.search(git, root, relative, &status.entries)
    }
}

/// The paths of those `versions` that the files in `directory` differ from.
fn edited<'a>(
    git: Git<'_>,
    directory: &Path,
    versions: &'a [FileVersion],
) -> Result<Vec<&'a Path>, Error> {
    let mut edited = Vec::new();
    for chunk in versions.chunks(MAX_PATHSPECS) {
        let paths: Vec<_> = chunk.iter().map(|version| &version.path).collect();
        let output = git.run(directory, "hash-object --", &paths)?;
        let output = text::lossy(&output);
        let mut ids = output.lines();
        for version in chunk {
            if ids.next() != Some(&version.id) {
                edited.push(version.path.as_path());
            }
        }
    }
    Ok(edited)
}

fn unreadable(path: &Path, fault: &Fault) -> Error {
    Error::failure(format!("can't read {}: {fault}", text::show_path(path)))
}
