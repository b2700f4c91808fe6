//! The working trees that git lists, and the commit that they are compared with.

use std::path::PathBuf;

use crate::base::error::Error;
use crate::base::text;
use crate::input::file;
use crate::input::git::{self, Discovery, Worktree};
use crate::os::files::path_from_bytes;
use crate::work::git::Git;

/// An entry of `git worktree list`.
#[derive(Default)]
pub struct ListedTree {
    pub path: PathBuf,
    /// `None` if HEAD is detached.
    pub branch: Option<String>,
    /// The id of the commit that is checked out. `None` before the first commit.
    pub head: Option<String>,
    pub is_main: bool,
    pub is_bare: bool,
    pub is_locked: bool,
    /// The tree as it is on disk. `None` for a bare repository, or if no tree of this repository is
    /// at the path.
    pub worktree: Option<Worktree>,
}

/// The working trees of the repository that `here` belongs to, the main one first.
pub fn list(git: Git<'_>, here: &Worktree) -> Result<Vec<ListedTree>, Error> {
    let output = git.run(&here.root, "worktree list", &["--porcelain"])?;
    let mut trees = parse_list(&output);
    for tree in trees.iter_mut().filter(|tree| !tree.is_bare) {
        // For a submodule's main tree, git lists its git directory instead.
        if tree.is_main {
            tree.path.clone_from(&here.repository);
        }
        if let Discovery::Found(on_disk) = git::discover(&file::resolve(&tree.path))
            && on_disk.common_dir == here.common_dir
        {
            tree.path.clone_from(&on_disk.root);
            tree.worktree = Some(on_disk);
        }
    }
    Ok(trees)
}

/// Parses the output of `git worktree list --porcelain`.
pub fn parse_list(output: &[u8]) -> Vec<ListedTree> {
    let mut trees = Vec::new();
    let mut lines = output.split(|byte| *byte == b'\n').peekable();
    while let Some(line) = lines.next() {
        let Some(path) = line.strip_prefix(b"worktree ") else {
            continue;
        };
        // The option `-z` came only with git 2.36, so a path with a newline spans several lines.
        let mut path = path.to_vec();
        while let Some(more) = lines.next_if(|line| !is_first_attribute(line)) {
            path.push(b'\n');
            path.extend(more);
        }
        let mut tree = ListedTree {
            path: path_from_bytes(&path),
            is_main: trees.is_empty(),
            ..ListedTree::default()
        };
        while let Some(attribute) = lines.next_if(|line| !line.is_empty()) {
            add_attribute(&mut tree, &text::lossy(attribute));
        }
        trees.push(tree);
    }
    trees
}

/// Whether this is the line that follows a tree's path.
fn is_first_attribute(line: &[u8]) -> bool {
    line.starts_with(b"HEAD ") || line == b"bare"
}

fn add_attribute(tree: &mut ListedTree, line: &str) {
    let (name, value) = line.split_once(' ').unwrap_or((line, ""));
    match name {
        // Before the first commit, the id is all zeros.
        "HEAD" if value.contains(|digit| digit != '0') => tree.head = Some(value.to_owned()),
        "branch" => tree.branch = value.strip_prefix("refs/heads/").map(String::from),
        "bare" => tree.is_bare = true,
        "locked" => tree.is_locked = true,
        _ => {}
    }
}

/// The id of the commit that the user named with `--base`.
pub fn named_base(git: Git<'_>, here: &Worktree, name: &str) -> Result<String, Error> {
    git.commit_id(&here.root, name).ok_or_else(|| {
        let name = text::escape(name);
        let message = format!("--base '{name}' names no commit in this repository");
        Error::failure(message).with_argument("base")
    })
}

/// The id of the main tree's commit, if it has one.
pub fn default_base(git: Git<'_>, here: &Worktree, trees: &[ListedTree]) -> Option<String> {
    let main = trees.first()?;
    if main.is_bare {
        // Under `safe.bareRepository=explicit`, git refuses to run in a bare repository's own
        // directory, so it is asked from here.
        git.commit_id(&here.root, "main-worktree/HEAD")
    } else {
        main.head.clone()
    }
}
