//! Whether the base has a tree's commits, or has had the same changes from a squash or a rebase.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::reason::Reason;
use super::tree::Tree;
use crate::base::error::Error;
use crate::base::text;
use crate::input::git_diff::{self, FileVersion};
use crate::input::git_status;
use crate::work::files::MAX_PATHSPECS;
use crate::work::git::{self, Git};

/// Adds to a tree what it has committed that `base` lacks. `directory` is any of the repository's.
pub fn compare(
    git: Git<'_>,
    directory: &Path,
    tree: &mut Tree,
    base: Option<&str>,
) -> Result<(), Error> {
    let Some(head) = &tree.listed.head else {
        return Ok(());
    };
    tree.committed_at = git_status::seconds(&git.run(directory, "log -1 --format=%ct", &[head])?);
    let Some(base) = base else {
        tree.reasons.push(Reason::NoBase);
        return Ok(());
    };
    let comparison = Comparison {
        git,
        directory,
        base,
        head,
    };
    let ahead = comparison.count("--right-only")?;
    tree.ahead = Some(ahead);
    tree.behind = Some(comparison.count("--left-only")?);
    if ahead == 0 {
        return Ok(());
    }
    tree.unmerged = comparison.unmerged_paths()?;
    if !tree.unmerged.is_empty() {
        tree.reasons.push(Reason::Unmerged(tree.unmerged.len()));
    }
    if tree.listed.branch.is_none() {
        tree.reasons.push(Reason::DetachedCommits);
    }
    Ok(())
}

struct Comparison<'a> {
    git: Git<'a>,
    directory: &'a Path,
    base: &'a str,
    head: &'a str,
}

impl Comparison<'_> {
    /// Counts the commits that only one side has. The base is on the left.
    fn count(&self, options: &str) -> Result<i64, Error> {
        let range = format!("{}...{}", self.base, self.head);
        let output = self.git.run(
            self.directory,
            &format!("rev-list --count {options}"),
            &[range],
        )?;
        text::lossy(&output)
            .trim()
            .parse()
            .map_err(|_| Error::failure("git's count can't be understood"))
    }

    fn unmerged_paths(&self) -> Result<BTreeSet<PathBuf>, Error> {
        let mut unmerged = self.changes_since(self.base)?;
        // Unrelated histories have no merge base, and then all that differs is unmerged.
        if let Ok(output) = self
            .git
            .run(self.directory, "merge-base", &[self.base, self.head])
        {
            let fork = text::lossy(output.trim_ascii());
            let own = self.changes_since(&fork)?;
            unmerged.retain(|version| own.contains(version));
            self.drop_what_the_base_has_had(&fork, &mut unmerged)?;
        }
        Ok(unmerged.into_iter().map(|version| version.path).collect())
    }

    /// The tree's version of each file in which it differs from a commit.
    fn changes_since(&self, commit: &str) -> Result<BTreeSet<FileVersion>, Error> {
        let output = self
            .git
            .run(self.directory, "diff-tree -r -z", &[commit, self.head])?;
        versions(&output)
    }

    /// A change stays merged when the base goes on to change the same file.
    fn drop_what_the_base_has_had(
        &self,
        fork: &str,
        unmerged: &mut BTreeSet<FileVersion>,
    ) -> Result<(), Error> {
        if unmerged.is_empty() {
            return Ok(());
        }
        let range = format!("{fork}..{}", self.base);
        let mut operands = vec![OsString::from(&range), "--".into()];
        if unmerged.len() <= MAX_PATHSPECS {
            operands.extend(unmerged.iter().map(|version| git::literal(&version.path)));
        }
        let words = "log --format= --raw -z --no-abbrev --no-renames --full-history";
        let on_base = versions(&self.git.run(self.directory, words, &operands)?)?;
        unmerged.retain(|version| !on_base.contains(version));

        // Where the base had changed a file before the merge too, it never had the tree's version of it.
        let changed_on_base: BTreeSet<_> = on_base.iter().map(|version| &version.path).collect();
        let may_be_merged = unmerged
            .iter()
            .all(|version| changed_on_base.contains(&version.path));
        if !unmerged.is_empty()
            && may_be_merged
            && (self.is_rebased()? || self.is_squashed(fork, &range, unmerged)?)
        {
            unmerged.clear();
        }
        Ok(())
    }

    /// Whether the base has an equivalent of each commit.
    fn is_rebased(&self) -> Result<bool, Error> {
        Ok(self.count("--right-only --cherry-pick")? == 0)
    }

    /// Whether a commit in the `range` changes the same lines as the tree does, for each of the files.
    fn is_squashed(
        &self,
        fork: &str,
        range: &str,
        files: &BTreeSet<FileVersion>,
    ) -> Result<bool, Error> {
        // A merge without a conflict keeps the line on each side of a change, and perhaps no more.
        const PATCH: &str = "-p -U1 --inter-hunk-context=0 --diff-algorithm=myers --no-color --no-ext-diff --no-textconv --no-renames";
        for file in files {
            let path = [git::literal(&file.path)];
            let patch = |command: String| {
                self.git
                    .run(self.directory, &format!("{command} {PATCH} --"), &path)
            };
            let own = git_diff::hunks(&patch(format!("diff-tree {fork} {}", self.head))?).concat();
            let on_base = git_diff::hunks(&patch(format!("log --format= --full-history {range}"))?);
            if own.is_empty() || !on_base.contains(&own) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn versions(output: &[u8]) -> Result<BTreeSet<FileVersion>, Error> {
    git_diff::versions(output).ok_or_else(|| Error::failure("git's diff can't be understood"))
}
