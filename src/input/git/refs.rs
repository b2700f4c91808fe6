//! Reads HEAD, and follows it to a branch and a commit.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use super::Worktree;
use super::small_file::{self, SingleRead};
use crate::base::error::Warning;
use crate::base::text;
use crate::input::file::{self, MIB};
use crate::input::lines;

const PACKED_REFS_LIMIT: u64 = 64 * MIB;
/// The placeholder in a repository that keeps its refs in a reftable.
const REFTABLE_HEAD: &str = "ref: refs/heads/.invalid";
/// A ref may stand for another ref. Git follows this many.
const MAX_SYMBOLIC_REFS: usize = 5;
const SHA1_DIGITS: usize = 40;
const SHA256_DIGITS: usize = 64;

/// The branch that is checked out. `None` if HEAD is detached, or can't be read.
pub fn branch(worktree: &Worktree) -> Option<String> {
    let head = read_head(&worktree.git_dir)?;
    if head == REFTABLE_HEAD {
        return None;
    }
    let branch = parse_symbolic_ref(&head)?.strip_prefix("refs/heads/")?;
    text::clean(branch)
}

/// The commit that HEAD is at. `None` on a branch that has no commit yet.
pub fn head(worktree: &Worktree) -> Result<Option<String>, Warning> {
    let warning = |cause| Warning::new(&worktree.git_dir.join("HEAD"), cause);
    let Some(mut value) = read_head(&worktree.git_dir) else {
        return Err(warning("it can't be read"));
    };
    if value == REFTABLE_HEAD {
        return Err(warning(
            "the refs are in a reftable, which squadrant can't read",
        ));
    }
    for _ in 0..MAX_SYMBOLIC_REFS {
        let Some(name) = parse_symbolic_ref(&value) else {
            break;
        };
        match read_ref(&worktree.common_dir, name) {
            Some(next) => value = next,
            None => return Ok(None),
        }
    }
    if is_commit_id(&value) {
        Ok(Some(value))
    } else {
        Err(warning("it leads to no commit"))
    }
}

/// Whether `git_dir` has a HEAD that names a ref or a commit, as git demands of a repository.
pub(super) fn has_valid_head(git_dir: &Path) -> bool {
    match read_head(git_dir) {
        Some(head) => parse_symbolic_ref(&head).is_some() || is_commit_id(&head),
        None => false,
    }
}

fn read_head(git_dir: &Path) -> Option<String> {
    let path = git_dir.join("HEAD");
    match small_file::read_once(&path) {
        SingleRead::Whole(bytes) => Some(text::lossy(&bytes).into_owned()),
        // With `core.preferSymlinkRefs`, HEAD is a link to its branch.
        SingleRead::Link => {
            let target = fs::read_link(&path).ok()?;
            Some(format!("ref: {}", target.display()))
        }
        SingleRead::TooLong | SingleRead::Failed => None,
    }
}

pub(super) fn is_commit_id(text: &str) -> bool {
    matches!(text.len(), SHA1_DIGITS | SHA256_DIGITS)
        && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The name in `ref: NAME`, if it is safe to use as a path in a git directory.
fn parse_symbolic_ref(value: &str) -> Option<&str> {
    let name = value.strip_prefix("ref:")?.trim_start();
    let is_safe = name.starts_with("refs/") && name.split('/').all(file::is_file_name);
    if is_safe { Some(name) } else { None }
}

/// The value of a ref, from its own file or else from `packed-refs`.
fn read_ref(common_dir: &Path, name: &str) -> Option<String> {
    small_file::read_text(&common_dir.join(name)).or_else(|| find_packed_ref(common_dir, name))
}

fn find_packed_ref(common_dir: &Path, name: &str) -> Option<String> {
    // Each line reads `COMMIT NAME`.
    let line_end = format!(" {name}");
    let mut found = None;
    let scanned = lines::backwards(&common_dir.join("packed-refs"), PACKED_REFS_LIMIT, |line| {
        let Some(commit) = line.strip_suffix(line_end.as_bytes()) else {
            return ControlFlow::Continue(());
        };
        found = Some(String::from_utf8_lossy(commit).into_owned());
        ControlFlow::Break(())
    });
    if scanned.is_ok() { found } else { None }
}
