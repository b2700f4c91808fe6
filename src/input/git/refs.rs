//! Reads HEAD, and follows it to a branch and a commit.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use super::Worktree;
use super::small_file::{read, read_short};
use crate::base::error::Warning;
use crate::base::text;
use crate::input::file::{self, MIB};
use crate::input::lines;
use crate::os::files::OpenError;

const PACKED_REFS_LIMIT: u64 = 64 * MIB;
/// The placeholder in a repository that keeps its refs in a reftable.
const REFTABLE_HEAD: &str = "ref: refs/heads/.invalid";

/// `None` on a detached HEAD, or if it can't be read.
pub fn branch(worktree: &Worktree) -> Option<String> {
    let head = read_head(&worktree.git_dir).filter(|head| head != REFTABLE_HEAD)?;
    text::clean(reference(&head)?.strip_prefix("refs/heads/")?)
}

/// The commit that HEAD is at. `None` before the first one.
pub fn head(worktree: &Worktree) -> Result<Option<String>, Warning> {
    let unreadable = |cause| Warning::new(&worktree.git_dir.join("HEAD"), cause);
    let mut value = read_head(&worktree.git_dir).ok_or_else(|| unreadable("it can't be read"))?;
    if value == REFTABLE_HEAD {
        return Err(unreadable(
            "the refs are in a reftable, which squadrant can't read",
        ));
    }
    // A branch may stand for another, as deep as git follows that.
    for _ in 0..5 {
        let Some(name) = reference(&value) else { break };
        match read(&worktree.common_dir.join(name)).or_else(|| packed(&worktree.common_dir, name)) {
            Some(next) => value = next,
            None => return Ok(None),
        }
    }
    if is_commit(&value) {
        Ok(Some(value))
    } else {
        Err(unreadable("it leads to no commit"))
    }
}

pub(super) fn read_head(git_dir: &Path) -> Option<String> {
    let path = git_dir.join("HEAD");
    match read_short(&path) {
        // With `core.preferSymlinkRefs`, it is a link to its branch.
        Err(OpenError::Link) => Some(format!("ref: {}", fs::read_link(&path).ok()?.display())),
        head => Some(text::lossy(&head.ok()??).into_owned()),
    }
}

pub(super) fn is_commit(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub(super) fn reference(head: &str) -> Option<&str> {
    let name = head.strip_prefix("ref:")?.trim_start();
    (name.starts_with("refs/") && name.split('/').all(file::is_file_name)).then_some(name)
}

fn packed(common_dir: &Path, name: &str) -> Option<String> {
    let (ending, mut commit) = (format!(" {name}"), None);
    let scanned = lines::backwards(&common_dir.join("packed-refs"), PACKED_REFS_LIMIT, |line| {
        commit = line
            .strip_suffix(ending.as_bytes())
            .map(|commit| String::from_utf8_lossy(commit).into_owned());
        if commit.is_some() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    scanned.ok().and(commit)
}
