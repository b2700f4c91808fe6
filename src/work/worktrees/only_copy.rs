//! Whether a file that git has no copy of exists anywhere else, or can be made again.

use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::inner_repository;
use crate::input::{Fault, file};
use crate::work::build_output;
use crate::work::git::Git;

/// Finds the first thing at or below `relative`, in the tree at `root`, that would be lost with the
/// tree. Build output would not be, nor a file that the `main_tree` has too.
///
/// The path that is returned is relative to `root`.
pub fn find(
    git: Git<'_>,
    root: &Path,
    relative: &Path,
    main_tree: Option<&Path>,
) -> Result<Option<PathBuf>, Fault> {
    let mut walk = WalkDir::new(root.join(relative))
        .follow_root_links(false)
        .into_iter();
    // The build's directory that the walk is in, if any.
    let mut output_directory: Option<PathBuf> = None;
    while let Some(entry) = walk.next() {
        let entry = entry.map_err(io::Error::from)?;
        let path = entry.path();
        let path_in_tree = path.strip_prefix(root).unwrap_or(path);
        output_directory = output_directory.filter(|directory| path.starts_with(directory));

        if !entry.file_type().is_dir() {
            if may_hold_work(&entry, output_directory.as_deref())?
                && !has_copy_in_main_tree(root, path_in_tree, main_tree)
            {
                return Ok(Some(path_in_tree.to_owned()));
            }
        } else if build_output::is_made_by_tool(path) {
            walk.skip_current_dir();
        } else if output_directory.is_none() {
            if is_output_directory(&entry) {
                output_directory = Some(path.to_owned());
            }
        } else if path.join(".git").is_dir() {
            // Builds clone their dependencies, and people mend those where they are.
            if !inner_repository::is_untouched(git, path) {
                return Ok(Some(path_in_tree.to_owned()));
            }
            walk.skip_current_dir();
        }
    }
    Ok(None)
}

/// A directory's name counts only if git ignores the directory by that name, so that the walk began
/// there. In an ignored `data`, the directory `data/target` may well hold labels.
fn is_output_directory(entry: &DirEntry) -> bool {
    let is_ignored_by_name = entry.depth() == 0;
    (is_ignored_by_name && build_output::is_named_as_output(entry.path()))
        || build_output::is_marked_as_output(entry.path())
}

/// Whether an entry is a file with contents that no build or tool made. A link, a socket and an
/// empty file have no contents to lose.
fn may_hold_work(entry: &DirEntry, output_directory: Option<&Path>) -> io::Result<bool> {
    if !entry.file_type().is_file()
        || build_output::is_output_file(entry.path(), output_directory)
        || build_output::is_made_by_tool(entry.path())
    {
        return Ok(false);
    }
    Ok(entry.metadata()?.len() > 0)
}

/// Whether the `main_tree` has the same file at `relative` as the tree at `root` has.
pub fn has_copy_in_main_tree(root: &Path, relative: &Path, main_tree: Option<&Path>) -> bool {
    let Some(main_tree) = main_tree else {
        return false;
    };
    let copy = main_tree.join(relative);
    // A link that leads back into the tree would dangle once the tree is gone.
    if file::resolve(&copy).starts_with(root) {
        return false;
    }
    have_same_contents(&root.join(relative), &copy).unwrap_or(false)
}

fn have_same_contents(left: &Path, right: &Path) -> Result<bool, Fault> {
    let (left, left_metadata) = file::open(left)?;
    let (right, right_metadata) = file::open(right)?;
    if left_metadata.len() != right_metadata.len() {
        return Ok(false);
    }
    let mut left = BufReader::new(left);
    let mut right = BufReader::new(right);
    loop {
        let left_bytes = left.fill_buf()?;
        let right_bytes = right.fill_buf()?;
        let length = left_bytes.len().min(right_bytes.len());
        if length == 0 {
            return Ok(left_bytes.is_empty() && right_bytes.is_empty());
        }
        if left_bytes[..length] != right_bytes[..length] {
            return Ok(false);
        }
        left.consume(length);
        right.consume(length);
    }
}
