//! Questions about a repository inside a working tree: a submodule, or a clone that a build made.

use std::path::Path;

use crate::base::error::Error;
use crate::work::files::{self, GitStatus};
use crate::work::git::Git;

/// Whether a repository has a commit that no remote has.
pub fn has_unpushed_commit(git: Git<'_>, repository: &Path) -> Result<bool, Error> {
    let first_unpushed = git.run(repository, "rev-list -1 --all --not --remotes", &["--tags"])?;
    Ok(!first_unpushed.is_empty())
}

/// The status of all of a repository's files.
pub fn status(git: Git<'_>, repository: &Path) -> Result<GitStatus, Error> {
    let no_pathspecs: &[&str] = &[];
    files::status(git, repository, no_pathspecs)
}

/// Whether git can show that a repository has no unpushed commit and no uncommitted file.
pub fn is_untouched(git: Git<'_>, repository: &Path) -> bool {
    if !matches!(has_unpushed_commit(git, repository), Ok(false)) {
        return false;
    }
    let Ok(status) = status(git, repository) else {
        return false;
    };
    status.warning.is_none() && status.entries.iter().all(|entry| entry.is_ignored)
}
