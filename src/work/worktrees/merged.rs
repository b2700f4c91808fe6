//! Whether the base has a tree's commits, or has had the same changes from a squash or a rebase.
//!
//! The base is the commit that `--base` names, or else the one that the main tree has checked out.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::reason::KeepReason;
use super::tree::Tree;
use crate::base::error::Error;
use crate::base::text;
use crate::input::git_diff::{self, FileVersion};
use crate::input::git_status;
use crate::work::files::MAX_PATHSPECS;
use crate::work::git::{self, Git};

/// The options for patches that are compared. They have one line of context, since a merge without
/// a conflict keeps the line on each side of a change, and perhaps no more.
const PATCH_OPTIONS: &str = "-p -U1 --inter-hunk-context=0 --diff-algorithm=myers \
                             --no-color --no-ext-diff --no-textconv --no-renames";

/// Records in a tree what it has committed that `base` lacks. Git is run in `directory`, which may
/// be any of the repository's trees.
pub fn compare_with_base(
    git: Git<'_>,
    directory: &Path,
    tree: &mut Tree,
    base: Option<&str>,
) -> Result<(), Error> {
    let Some(head) = &tree.listed.head else {
        return Ok(());
    };
    let commit_time = git.run(directory, "log -1 --format=%ct", &[head])?;
    tree.committed_at = git_status::parse_seconds(&commit_time);
    let Some(base) = base else {
        tree.reasons.push(KeepReason::NoBase);
        return Ok(());
    };

    let comparison = BaseComparison {
        git,
        directory,
        base,
        head,
    };
    let ahead = comparison.count_ahead()?;
    tree.ahead = Some(ahead);
    tree.behind = Some(comparison.count_behind()?);
    if ahead == 0 {
        return Ok(());
    }
    tree.unmerged = comparison.unmerged_paths()?;
    if !tree.unmerged.is_empty() {
        tree.reasons.push(KeepReason::Unmerged(tree.unmerged.len()));
    }
    if tree.listed.branch.is_none() {
        tree.reasons.push(KeepReason::DetachedCommits);
    }
    Ok(())
}

/// A tree's `head` and the `base`, as commit ids. Their merge base is called the fork.
struct BaseComparison<'a> {
    git: Git<'a>,
    directory: &'a Path,
    base: &'a str,
    head: &'a str,
}

impl BaseComparison<'_> {
    /// The number of commits that only the tree has.
    fn count_ahead(&self) -> Result<i64, Error> {
        self.count_commits("--right-only")
    }

    /// The number of commits that only the base has.
    fn count_behind(&self) -> Result<i64, Error> {
        self.count_commits("--left-only")
    }

    /// Whether the base has an equivalent of each of the tree's commits.
    fn is_rebased(&self) -> Result<bool, Error> {
        Ok(self.count_commits("--right-only --cherry-pick")? == 0)
    }

    /// Counts the commits in `base...head` that these options of `rev-list` choose.
    fn count_commits(&self, options: &str) -> Result<i64, Error> {
        let command = format!("rev-list --count {options}");
        let range = format!("{}...{}", self.base, self.head);
        let output = self.git.run(self.directory, &command, &[range])?;
        let count = text::lossy(&output).trim().parse();
        count.map_err(|_| Error::failure("git's count can't be understood"))
    }

    /// The files that the tree has changed in a way that the base has never had.
    fn unmerged_paths(&self) -> Result<BTreeSet<PathBuf>, Error> {
        let mut unmerged = self.differences_from(self.base)?;
        // Unrelated histories have no fork, and then all that differs is unmerged.
        if let Some(fork) = self.find_fork() {
            let changed_by_tree = self.differences_from(&fork)?;
            unmerged.retain(|version| changed_by_tree.contains(version));
            self.remove_merged(&fork, &mut unmerged)?;
        }
        Ok(unmerged.into_iter().map(|version| version.path).collect())
    }

    fn find_fork(&self) -> Option<String> {
        let commits = [self.base, self.head];
        let output = self.git.run(self.directory, "merge-base", &commits).ok()?;
        Some(text::lossy(output.trim_ascii()).into_owned())
    }

    /// The tree's version of each file in which it differs from `commit`.
    fn differences_from(&self, commit: &str) -> Result<BTreeSet<FileVersion>, Error> {
        let commits = [commit, self.head];
        parse_versions(&self.git.run(self.directory, "diff-tree -r -z", &commits)?)
    }

    /// Removes the changes that the base has had since the fork. A change stays merged when the
    /// base goes on to change the same file.
    fn remove_merged(&self, fork: &str, unmerged: &mut BTreeSet<FileVersion>) -> Result<(), Error> {
        if unmerged.is_empty() {
            return Ok(());
        }
        let on_base = self.versions_on_base(fork, unmerged)?;
        unmerged.retain(|version| !on_base.contains(version));
        if unmerged.is_empty() {
            return Ok(());
        }

        // If the base had changed a file before the merge too, it never had the tree's version of
        // that file. Then only the patches can show the merge.
        let changed_on_base: BTreeSet<_> = on_base.iter().map(|version| &version.path).collect();
        let may_be_merged = unmerged
            .iter()
            .all(|version| changed_on_base.contains(&version.path));
        if may_be_merged && (self.is_rebased()? || self.is_squashed(fork, unmerged)?) {
            unmerged.clear();
        }
        Ok(())
    }

    /// Every version of these `files` that the base has had since the fork. If there are too many
    /// files to name, the versions of all others are there too.
    fn versions_on_base(
        &self,
        fork: &str,
        files: &BTreeSet<FileVersion>,
    ) -> Result<BTreeSet<FileVersion>, Error> {
        let range = format!("{fork}..{}", self.base);
        let paths = files.iter().map(|file| file.path.as_path());
        let mut operands = vec![OsString::from(range)];
        operands.extend(git::pathspecs(paths, MAX_PATHSPECS));
        let command = "log --format= --raw -z --no-abbrev --no-renames --full-history";
        parse_versions(&self.git.run(self.directory, command, &operands)?)
    }

    /// Whether, for each of the `files`, one commit of the base changes the same lines as all the
    /// tree's commits together.
    fn is_squashed(&self, fork: &str, files: &BTreeSet<FileVersion>) -> Result<bool, Error> {
        let diff_of_tree = format!("diff-tree {fork} {}", self.head);
        let log_of_base = format!("log --format= --full-history {fork}..{}", self.base);
        for file in files {
            let tree_change = git_diff::hunks(&self.patches(&diff_of_tree, &file.path)?).concat();
            let base_changes = git_diff::hunks(&self.patches(&log_of_base, &file.path)?);
            if tree_change.is_empty() || !base_changes.contains(&tree_change) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The patches that a git `command` prints for one file.
    fn patches(&self, command: &str, path: &Path) -> Result<Vec<u8>, Error> {
        let command = format!("{command} {PATCH_OPTIONS} --");
        let pathspec = git::literal(path);
        self.git.run(self.directory, &command, &[pathspec])
    }
}

fn parse_versions(output: &[u8]) -> Result<BTreeSet<FileVersion>, Error> {
    git_diff::parse_versions(output).ok_or_else(|| Error::failure("git's diff can't be understood"))
}
