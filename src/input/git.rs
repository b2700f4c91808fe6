//! Reads working trees, branches and commits from git's files.

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use crate::base::text;
use crate::input::file::{self, MIB};
use crate::input::lines;

const PACKED_REFS_LIMIT: u64 = 64 * MIB;

/// One git working tree.
#[derive(Debug)]
pub struct Worktree {
    pub root: PathBuf,
    /// The main working tree, or a bare repository's own directory.
    pub repository: PathBuf,
    /// Holds this tree's `HEAD`.
    pub git_dir: PathBuf,
    /// Holds the refs that all trees share.
    pub common_dir: PathBuf,
}

/// The working tree whose top is `root`, if it is one.
pub fn worktree_at(root: &Path) -> Option<Worktree> {
    let dot_git = root.join(".git");
    let (git_dir, shared) = if fs::metadata(&dot_git).ok()?.is_dir() {
        (dot_git, None)
    } else {
        let git_dir = file::resolve(&root.join(read(&dot_git)?.strip_prefix("gitdir:")?.trim_start()));
        // Only a linked worktree has this file. A submodule is a repository of its own.
        let shared = read(&git_dir.join("commondir")).map(|common| file::resolve(&git_dir.join(common)));
        (git_dir, shared)
    };
    Some(Worktree {
        root: root.to_owned(),
        repository: shared.as_deref().map_or_else(|| root.to_owned(), main_repository),
        common_dir: shared.unwrap_or_else(|| git_dir.clone()),
        git_dir,
    })
}

fn main_repository(common_dir: &Path) -> PathBuf {
    let is_hidden = common_dir.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    if let Some(parent) = common_dir.parent().filter(|_| is_hidden) {
        return parent.to_owned();
    }
    // A submodule's files are under its superproject's, and say where its tree is. A bare repository has none.
    let config = read(&common_dir.join("config")).unwrap_or_default();
    let tree =
        config.lines().filter_map(|line| line.split_once('=')).find(|(key, _)| key.trim() == "worktree");
    tree.map_or_else(|| common_dir.to_owned(), |(_, tree)| file::resolve(&common_dir.join(tree.trim())))
}

/// `None` on a detached HEAD, or if it can't be read.
pub fn branch(worktree: &Worktree) -> Option<String> {
    let head = read(&worktree.git_dir.join("HEAD"))?;
    // A repository that keeps its refs in a reftable has this placeholder.
    let name = reference(&head)?.strip_prefix("refs/heads/").filter(|name| *name != ".invalid")?;
    text::clean(name)
}

/// The commit that HEAD is at. `None` before the first one, or if it can't be read.
pub fn head(worktree: &Worktree) -> Option<String> {
    let head = read(&worktree.git_dir.join("HEAD"))?;
    let commit = match reference(&head) {
        Some(name) => read(&worktree.common_dir.join(name)).or_else(|| packed(&worktree.common_dir, name))?,
        None => head,
    };
    (matches!(commit.len(), 40 | 64) && commit.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(commit)
}

fn reference(head: &str) -> Option<&str> {
    let name = head.strip_prefix("ref:")?.trim_start();
    (name.starts_with("refs/") && name.split('/').all(file::is_file_name)).then_some(name)
}

fn packed(common_dir: &Path, name: &str) -> Option<String> {
    let (ending, mut commit) = (format!(" {name}"), None);
    let scanned = lines::backwards(&common_dir.join("packed-refs"), PACKED_REFS_LIMIT, |line| {
        commit =
            line.strip_suffix(ending.as_bytes()).map(|commit| String::from_utf8_lossy(commit).into_owned());
        if commit.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    scanned.ok().and(commit)
}

fn read(path: &Path) -> Option<String> {
    Some(file::read(path, MIB).ok()?.text.trim_end().to_owned())
}
