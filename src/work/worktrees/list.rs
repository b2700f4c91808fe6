//! The working trees that git lists, and the commit that they are compared with.

use std::path::PathBuf;

use crate::base::error::Error;
use crate::base::text;
use crate::input::file;
use crate::input::git::{self, Discovery, Worktree};
use crate::os::files::path_from_bytes;
use crate::work::git::Git;

#[derive(Default)]
pub struct ListedTree {
    pub path: PathBuf,
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub head: Option<String>,
    pub is_main: bool,
    pub is_bare: bool,
    pub is_locked: bool,
    /// `None` if it is a bare repository, or if no tree of this repository is at its path.
    pub worktree: Option<Worktree>,
}

/// The working trees of the repository that `here` belongs to, the main one first.
pub fn list(git: Git<'_>, here: &Worktree) -> Result<Vec<ListedTree>, Error> {
    let mut trees = parse(&git.run(&here.root, "worktree list", &["--porcelain"])?);
    for tree in trees.iter_mut().filter(|tree| !tree.is_bare) {
        // Of a submodule, git names its own directory.
        if tree.is_main {
            tree.path.clone_from(&here.repository);
        }
        if let Discovery::Found(found) = git::discover(&file::resolve(&tree.path))
            && found.common_dir == here.common_dir
        {
            tree.path.clone_from(&found.root);
            tree.worktree = Some(found);
        }
    }
    Ok(trees)
}

/// Parses `worktree list --porcelain`. Its `-z` came only with git 2.36, so a path may go on over several lines.
pub fn parse(output: &[u8]) -> Vec<ListedTree> {
    let mut trees = Vec::new();
    let mut lines = output.split(|byte| *byte == b'\n').peekable();
    while let Some(first) = lines.next() {
        let Some(start) = first.strip_prefix(b"worktree ") else {
            continue;
        };
        let mut path = start.to_vec();
        while let Some(rest) = lines.next_if(|line| !line.starts_with(b"HEAD ") && *line != b"bare")
        {
            path.push(b'\n');
            path.extend(rest);
        }
        let mut tree = ListedTree {
            path: path_from_bytes(&path),
            is_main: trees.is_empty(),
            ..ListedTree::default()
        };
        while let Some(line) = lines.next_if(|line| !line.is_empty()) {
            add_attribute(&mut tree, &text::lossy(line));
        }
        trees.push(tree);
    }
    trees
}

fn add_attribute(tree: &mut ListedTree, line: &str) {
    let (name, value) = line.split_once(' ').unwrap_or((line, ""));
    match name {
        "HEAD" if value.contains(|digit| digit != '0') => tree.head = Some(value.to_owned()),
        "branch" => tree.branch = value.strip_prefix("refs/heads/").map(String::from),
        "bare" => tree.is_bare = true,
        "locked" => tree.is_locked = true,
        _ => {}
    }
}

/// The commit that `named` means, or else the main tree's. `None` if that has none.
pub fn base(
    git: Git<'_>,
    here: &Worktree,
    trees: &[ListedTree],
    named: Option<&str>,
) -> Result<Option<String>, Error> {
    if let Some(name) = named {
        let unknown = || {
            format!(
                "--base '{}' names no commit in this repository",
                text::escape(name)
            )
        };
        let commit = git
            .commit(&here.root, name)
            .ok_or_else(|| Error::failure(unknown()).blame("base"))?;
        return Ok(Some(commit));
    }
    Ok(match trees.first() {
        // Under `safe.bareRepository=explicit`, git refuses to run in a bare repository's own directory.
        Some(main) if main.is_bare => git.commit(&here.root, "main-worktree/HEAD"),
        Some(main) => main.head.clone(),
        None => None,
    })
}
