//! Tells whether a directory is the top of a working tree or a repository, as git would.

use std::fs;
use std::path::{Path, PathBuf};

use super::Worktree;
use super::config::Layout;
use super::refs::{is_commit, read_head, reference};
use super::small_file::read_path;
use crate::input::file;
use crate::os::files;

/// What git makes of one directory, on its way up from where it was started.
pub enum Discovery {
    Found(Worktree),
    /// A `.git` file that leads nowhere, at which git gives up.
    Broken,
    Nothing,
}

/// `directory` must have its links resolved.
pub fn discover(directory: &Path) -> Discovery {
    let dot_git = directory.join(".git");
    let found = match fs::symlink_metadata(&dot_git) {
        Ok(entry) if entry.is_dir() => open(dot_git, Some(directory)),
        Ok(entry) if entry.is_symlink() && dot_git.is_dir() => {
            open(file::resolve(&dot_git), Some(directory))
        }
        Ok(entry) if entry.is_file() || dot_git.is_file() => {
            let git_dir = read_path(&dot_git, "gitdir: ");
            let found = git_dir
                .and_then(|git_dir| open(file::resolve(&directory.join(git_dir)), Some(directory)));
            return found.map_or(Discovery::Broken, Discovery::Found);
        }
        _ => None,
    };
    // A `.git` belongs to the tree around it, which the next step up finds.
    let as_git_dir = || {
        if directory.ends_with(".git") {
            None
        } else {
            open(directory.to_owned(), None)
        }
    };
    found
        .or_else(as_git_dir)
        .map_or(Discovery::Nothing, Discovery::Found)
}

/// The repository in `git_dir`, if git would accept it. `top` is the directory whose `.git` led there.
fn open(git_dir: PathBuf, top: Option<&Path>) -> Option<Worktree> {
    read_head(&git_dir).filter(|head| reference(head).is_some() || is_commit(head))?;
    let has = |directory: &Path, name| files::may_execute(&directory.join(name));
    let has_store = |directory: &Path| has(directory, "objects") && has(directory, "refs");
    if has_store(&git_dir) {
        let layout = Layout::of(&git_dir);
        let tree = layout
            .worktree
            .or(top.map(Path::to_owned))
            .filter(|_| !layout.is_bare);
        let is_bare = tree.is_none();
        // With `.git` leading to a bare `.bare`, the directory that holds both is the project.
        let root = tree
            .or(top.map(Path::to_owned))
            .unwrap_or_else(|| git_dir.clone());
        return Some(Worktree {
            repository: root.clone(),
            root,
            is_bare,
            common_dir: git_dir.clone(),
            git_dir,
        });
    }
    // Only a linked worktree has these files. A submodule is a repository of its own.
    let common_dir = file::resolve(&git_dir.join(read_path(&git_dir.join("commondir"), "")?));
    let root = match top {
        Some(top) => top.to_owned(),
        None => file::resolve(
            git_dir
                .join(read_path(&git_dir.join("gitdir"), "")?)
                .parent()?,
        ),
    };
    has_store(&common_dir).then(|| Worktree {
        root,
        is_bare: false,
        repository: main_tree(&common_dir),
        git_dir,
        common_dir,
    })
}

fn main_tree(common_dir: &Path) -> PathBuf {
    let is_hidden = common_dir
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    match common_dir.parent() {
        Some(parent) if is_hidden => parent.to_owned(),
        // A submodule's files are under its superproject's, and say where its tree is.
        _ => Layout::of(common_dir)
            .worktree
            .unwrap_or_else(|| common_dir.to_owned()),
    }
}
