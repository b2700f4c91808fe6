//! What `find`, `grep -l` and git's own listings would print.
//!
//! In a working tree they name only uncommitted files, since nothing else can be at risk.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use glob::Pattern;
use walkdir::WalkDir;

use super::globbing::MAX_NAMES;
use super::workspace::Workspace;
use crate::base::path::in_shell;
use crate::input::file::{self, MIB};
use crate::input::git_status::{FileState, StatusEntry};
use crate::shell::options::Options;
use crate::shell::program::Program;
use crate::shell::programs::filters::Search;
use crate::shell::programs::find::{Find, Node};
use crate::shell::programs::git::GitLine;
use crate::shell::value::texts;

/// The files under `top` that may be at risk, relative to it. A file stands for itself.
fn candidates(workspace: &mut Workspace<'_>, top: &Path) -> Vec<PathBuf> {
    let top = workspace.resolve(top);
    if !top.is_dir() {
        return vec![PathBuf::new()];
    }
    let below = |path: &Path| Some(path.strip_prefix(&top).ok()?.to_owned());
    if let Some(tree) = workspace.tree(&top)
        && !workspace.holds_home(&tree)
        && let Some(status) = workspace.status(&tree)
    {
        return status.keys().filter_map(|path| below(path)).collect();
    }
    let entries = WalkDir::new(&top).into_iter().flatten().take(MAX_NAMES);
    let in_time = entries.take_while(|_| !workspace.is_late());
    in_time.filter_map(|entry| below(entry.path())).collect()
}

pub fn find(workspace: &mut Workspace<'_>, arguments: &[&str], directory: &Path) -> Vec<String> {
    let find = Find::parse(arguments);
    let mut found = Vec::new();
    for top in &find.tops {
        let start = workspace.context.resolve_from(directory, Path::new(top));
        let candidates = candidates(workspace, &start);
        let visited: BTreeSet<_> = candidates
            .iter()
            .flat_map(|path| path.ancestors())
            .collect();
        let mut pruned: Option<&Path> = None;
        for below in visited {
            if pruned.is_some_and(|pruned| below.starts_with(pruned)) {
                continue;
            }
            let on_disk: PathBuf = start.join(below).components().collect();
            let Ok(metadata) = fs::symlink_metadata(on_disk) else {
                continue;
            };
            let path = spelled(top, below);
            let visit = find.visit(&Node {
                path: &path,
                depth: below.iter().count(),
                metadata: &metadata,
            });
            if visit.is_pruned {
                pruned = Some(below);
            }
            if visit.is_found {
                found.push(path);
            }
        }
    }
    found
}

/// `None` unless the search prints just the names of files.
pub fn search(
    workspace: &mut Workspace<'_>,
    program: &Program<'_>,
    directory: &Path,
) -> Option<Vec<String>> {
    let mut search = Search::parse(program)?;
    if !search.options.has("l files-with-matches files") {
        return None;
    }
    if search.paths.is_empty() {
        search.paths.push(".");
    }
    let mut globs = Vec::new();
    for glob in texts(search.options.values("include g glob")) {
        if !glob.starts_with('!') {
            globs.extend(Pattern::new(glob));
        }
    }
    let mut found = Vec::new();
    for top in &search.paths {
        let start = workspace.context.resolve_from(directory, Path::new(top));
        for below in candidates(workspace, &start) {
            let name = spelled(top, &below);
            let is_included = |glob: &Pattern| glob.matches(&name) || glob.matches_path(&below);
            if !globs.is_empty() && !globs.iter().any(is_included) || workspace.is_late() {
                continue;
            }
            let path = workspace.context.resolve_from(directory, Path::new(&name));
            if file::read(&path, 16 * MIB).is_ok_and(|contents| search.finds(&contents.text)) {
                found.push(name);
            }
        }
    }
    Some(found)
}

/// `None` unless git prints the names of files, or the top of its tree.
pub fn git(workspace: &mut Workspace<'_>, program: &Program<'_>) -> Option<Vec<String>> {
    let line = GitLine::parse(program)?;
    let options = line.options();
    let directory = workspace.resolve(line.directory.known()?);
    let tree = workspace.tree(&directory)?;
    let mut pathspecs = options.operand_texts();
    match &*line.subcommand {
        "rev-parse" if options.has("show-toplevel") => {
            return Some(vec![in_shell(&tree.root)]);
        }
        "grep" => {
            let grep = Program {
                name: "grep",
                arguments: &line.arguments,
                ..*program
            };
            return search(workspace, &grep, &directory);
        }
        "diff" if options.has("name-only") => {
            // Before `--`, an operand that is no file is a commit.
            let commits = pathspecs
                .iter()
                .take_while(|name| !directory.join(name).exists());
            pathspecs.drain(..options.dashes.unwrap_or(commits.count()));
        }
        "ls-files" | "status" => {}
        _ => return None,
    }
    let has_commit = pathspecs.len() < options.operands.len();
    let pathspecs: Vec<_> = pathspecs.into_iter().map(String::from).collect();
    let mut lines = Vec::new();
    for (path, entry) in workspace.status_of(&tree, &directory, &pathspecs)?.iter() {
        if entry.is_ignored || !is_listed(&line.subcommand, &options, has_commit, entry) {
            continue;
        }
        let name = in_shell(&entry.path);
        match (&*line.subcommand, entry.state) {
            ("ls-files", _) => lines.extend(path.strip_prefix(&directory).map(in_shell)),
            ("status", FileState::Untracked) => lines.push(format!("?? {name}")),
            ("status", _) => lines.push(format!(" M {name}")),
            _ => lines.push(name),
        }
    }
    Some(lines)
}

fn is_listed(
    subcommand: &str,
    options: &Options<'_>,
    has_commit: bool,
    entry: &StatusEntry,
) -> bool {
    let is_tracked = entry.state != FileState::Untracked;
    match subcommand {
        "ls-files" if options.has("o others") => !is_tracked || options.has("m modified c cached"),
        "ls-files" => is_tracked,
        "diff" if options.has("cached staged") => entry.is_staged,
        "diff" => is_tracked && (entry.is_unstaged || has_commit),
        _ => true,
    }
}

/// A found file, as a search that started at `top` prints it.
fn spelled(top: &str, below: &Path) -> String {
    if below.as_os_str().is_empty() {
        top.to_owned()
    } else {
        in_shell(&Path::new(top).join(below))
    }
}
