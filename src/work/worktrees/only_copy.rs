//! Whether a file that git has no copy of exists anywhere else, or can be made again.

use std::io::{self, BufRead, BufReader};
use std::path::Path;

use walkdir::WalkDir;

use super::build_output;
use crate::input::{Fault, file};

/// Whether the file or directory at `relative` below `root` has something that is neither build output nor in `original`.
pub fn is_in(root: &Path, relative: &Path, original: Option<&Path>) -> Result<bool, Fault> {
    let top = root.join(relative);
    let mut walk = WalkDir::new(&top).follow_root_links(false).into_iter();
    while let Some(entry) = walk.next() {
        let entry = entry.map_err(io::Error::from)?;
        let path = entry.path();
        if entry.file_type().is_dir() && build_output::is_tool_directory(path) {
            walk.skip_current_dir();
        }
        // A link, a socket and an empty file have no contents to lose.
        if !entry.file_type().is_file() || entry.metadata().map_err(io::Error::from)?.len() == 0 {
            continue;
        }
        let is_copy = || path.strip_prefix(root).is_ok_and(|inside| has_original(root, inside, original));
        if !build_output::is_output_file(path, &top) && !is_copy() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the directory `original` has the same file at `relative` as `root` has.
pub fn has_original(root: &Path, relative: &Path, original: Option<&Path>) -> bool {
    let Some(original) = original.map(|directory| directory.join(relative)) else { return false };
    // A link that leads back into the tree would dangle once that is gone.
    !file::resolve(&original).starts_with(root) && are_equal(&root.join(relative), &original) == Ok(true)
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
