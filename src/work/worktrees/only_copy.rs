//! Whether a file that git has no copy of exists anywhere else, or can be made again.

use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::build_output;
use crate::base::error::Error;
use crate::input::{Fault, file};
use crate::work::files::{self, Status};
use crate::work::git::Git;

/// The first thing at or under `relative` below `root` that is neither build output nor in `original`.
pub fn find(
    git: Git<'_>,
    root: &Path,
    relative: &Path,
    original: Option<&Path>,
) -> Result<Option<PathBuf>, Fault> {
    let mut walk = WalkDir::new(root.join(relative))
        .follow_root_links(false)
        .into_iter();
    let mut output: Option<PathBuf> = None;
    while let Some(entry) = walk.next() {
        let entry = entry.map_err(io::Error::from)?;
        let (path, kind) = (entry.path(), entry.file_type());
        let inside = path.strip_prefix(root).unwrap_or(path);
        output = output.filter(|output| path.starts_with(output));
        if kind.is_dir() {
            if build_output::is_from_a_tool(path) {
                walk.skip_current_dir();
            } else if output.is_some() && path.join(".git").is_dir() {
                // Builds clone their dependencies, and people mend those where they are.
                if !is_untouched_clone(git, path) {
                    return Ok(Some(inside.to_owned()));
                }
                walk.skip_current_dir();
            } else if output.is_none()
                && build_output::is_output_directory(path, entry.depth() == 0)
            {
                output = Some(path.to_owned());
            }
        } else if kind.is_file()
            && !build_output::is_output_file(path, output.as_deref())
            && !build_output::is_from_a_tool(path)
            // Like a link and a socket, an empty file has no contents to lose.
            && entry.metadata().map_err(io::Error::from)?.len() > 0
            && !has_original(root, inside, original)
        {
            return Ok(Some(inside.to_owned()));
        }
    }
    Ok(None)
}

/// Whether a repository has a commit that no remote has.
pub fn has_own_commit(git: Git<'_>, repository: &Path) -> Result<bool, Error> {
    Ok(!git
        .run(repository, "rev-list -1 --all --not --remotes", &["--tags"])?
        .is_empty())
}

fn is_untouched_clone(git: Git<'_>, repository: &Path) -> bool {
    let is_unchanged = |status: Status| {
        status.warning.is_none() && status.entries.iter().all(|entry| entry.is_ignored)
    };
    has_own_commit(git, repository).is_ok_and(|has_one| !has_one)
        && files::status(git, repository, &[""; 0]).is_ok_and(is_unchanged)
}

/// Whether the directory `original` has the same file at `relative` as `root` has.
pub fn has_original(root: &Path, relative: &Path, original: Option<&Path>) -> bool {
    let Some(original) = original.map(|directory| directory.join(relative)) else {
        return false;
    };
    // A link that leads back into the tree would dangle once that is gone.
    !file::resolve(&original).starts_with(root)
        && are_equal(&root.join(relative), &original) == Ok(true)
}

fn are_equal(one: &Path, other: &Path) -> Result<bool, Fault> {
    let (one, one_metadata) = file::open(one)?;
    let (other, other_metadata) = file::open(other)?;
    if one_metadata.len() != other_metadata.len() {
        return Ok(false);
    }
    let mut one = BufReader::new(one);
    let mut other = BufReader::new(other);
    loop {
        let ours = one.fill_buf()?;
        let theirs = other.fill_buf()?;
        let length = ours.len().min(theirs.len());
        if length == 0 || ours[..length] != theirs[..length] {
            return Ok(ours.is_empty() && theirs.is_empty());
        }
        one.consume(length);
        other.consume(length);
    }
}
