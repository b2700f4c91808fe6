//! Tells whether a directory is the top of a working tree or a repository, as git would.

use std::fs;
use std::path::{Path, PathBuf};

use super::config::CoreConfig;
use super::{Worktree, refs, small_file};
use crate::input::file;
use crate::os::files;

/// The result of looking at one directory, on the way up from where git would be started.
pub enum Discovery {
    Found(Worktree),
    /// The directory has a `.git` file that leads nowhere. Git gives up here.
    Broken,
    /// Git would go on to the parent directory.
    Nothing,
}

/// Looks for a repository in `directory` itself, whose links must be resolved.
pub fn discover(directory: &Path) -> Discovery {
    let dot_git = directory.join(".git");
    let worktree = match fs::symlink_metadata(&dot_git) {
        Ok(entry) if entry.is_dir() => open(dot_git, Some(directory)),
        Ok(entry) if entry.is_symlink() && dot_git.is_dir() => {
            open(file::resolve(&dot_git), Some(directory))
        }
        Ok(entry) if entry.is_file() || dot_git.is_file() => {
            return follow_git_file(&dot_git, directory);
        }
        _ => None,
    };
    if let Some(worktree) = worktree {
        return Discovery::Found(worktree);
    }
    // A `.git` directory belongs to the tree around it, which the next step up finds.
    if directory.ends_with(".git") {
        return Discovery::Nothing;
    }
    // The directory may itself be a git directory, such as a bare repository.
    match open(directory.to_owned(), None) {
        Some(worktree) => Discovery::Found(worktree),
        None => Discovery::Nothing,
    }
}

/// Opens the git directory that a `.git` file in `directory` names.
fn follow_git_file(git_file: &Path, directory: &Path) -> Discovery {
    let Some(target) = small_file::read_path(git_file, "gitdir: ") else {
        return Discovery::Broken;
    };
    let git_dir = file::resolve(&directory.join(target));
    match open(git_dir, Some(directory)) {
        Some(worktree) => Discovery::Found(worktree),
        None => Discovery::Broken,
    }
}

/// Opens `git_dir`, if git would accept it. `top` is the directory whose `.git` led there, if any.
fn open(git_dir: PathBuf, top: Option<&Path>) -> Option<Worktree> {
    if !refs::has_valid_head(&git_dir) {
        return None;
    }
    // A submodule has objects and refs too, since it is a repository of its own.
    if has_objects_and_refs(&git_dir) {
        Some(open_main_worktree(git_dir, top))
    } else {
        open_linked_worktree(git_dir, top)
    }
}

fn has_objects_and_refs(git_dir: &Path) -> bool {
    files::may_execute(&git_dir.join("objects")) && files::may_execute(&git_dir.join("refs"))
}

fn open_main_worktree(git_dir: PathBuf, top: Option<&Path>) -> Worktree {
    let config = CoreConfig::read(&git_dir);
    let is_bare = config.is_bare || (config.worktree.is_none() && top.is_none());
    let root = match config.worktree {
        Some(configured) if !is_bare => configured,
        // Where `.git` leads to a bare `.bare`, the directory that holds both is the project.
        _ => top.unwrap_or(&git_dir).to_owned(),
    };
    Worktree {
        repository: root.clone(),
        root,
        is_bare,
        common_dir: git_dir.clone(),
        git_dir,
    }
}

/// Opens a tree that `git worktree add` has made. Only those have `commondir` and `gitdir` files.
fn open_linked_worktree(git_dir: PathBuf, top: Option<&Path>) -> Option<Worktree> {
    let common_dir = file::resolve(&read_pointer(&git_dir, "commondir")?);
    let root = match top {
        Some(top) => top.to_owned(),
        None => {
            let git_file = read_pointer(&git_dir, "gitdir")?;
            file::resolve(git_file.parent()?)
        }
    };
    if !has_objects_and_refs(&common_dir) {
        return None;
    }
    Some(Worktree {
        root,
        is_bare: false,
        repository: find_main_tree(&common_dir),
        git_dir,
        common_dir,
    })
}

/// Reads a file in `git_dir` that holds a path, which may be relative to `git_dir`.
fn read_pointer(git_dir: &Path, name: &str) -> Option<PathBuf> {
    let target = small_file::read_path(&git_dir.join(name), "")?;
    Some(git_dir.join(target))
}

fn find_main_tree(common_dir: &Path) -> PathBuf {
    let is_hidden = common_dir
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    if is_hidden && let Some(parent) = common_dir.parent() {
        return parent.to_owned();
    }
    // A submodule's git directory lies in its superproject's, and its config names its tree.
    let config = CoreConfig::read(common_dir);
    config.worktree.unwrap_or_else(|| common_dir.to_owned())
}
