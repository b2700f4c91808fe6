//! Asks git which files one of its commands means, and makes steps of those.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::harm::{Harm, Step};
use super::inventory::Inventory;
use super::workspace::Workspace;
use crate::base::text;
use crate::copies::record::Intent;
use crate::input::git::Worktree;
use crate::input::git_patch;
use crate::input::git_status::{self, FileState, StatusEntry};
use crate::os::files::path_from_bytes;
use crate::os::normal_form;
use crate::shell::effect::{Autostash, Depth, Files, GitCommand, GitStep, Source, Verb};
use crate::work::files::MAX_PATHSPECS;
use crate::work::git;

pub struct GitSteps<'a, 'w> {
    pub inventory: &'a mut Inventory,
    pub workspace: &'a mut Workspace<'w>,
    pub steps: &'a mut Vec<Step>,
}

/// Where git runs.
struct Site {
    tree: Arc<Worktree>,
    directory: PathBuf,
}

impl GitSteps<'_, '_> {
    pub fn add(&mut self, command: &GitCommand) {
        let directory = self.workspace.resolve(&command.directory);
        let Some(tree) = self.workspace.tree(&directory) else {
            return;
        };
        let site = Site { tree, directory };
        for step in &command.steps {
            // In a directory that the call is yet to make, a pathspec matches nobody's work.
            if (site.directory.is_dir() || step.pathspecs.is_empty())
                && self.takes_place(step, &site)
                && let Some(step) = self.settle_source(step.clone(), &site)
            {
                self.add_step(&step, &site);
            }
        }
    }

    fn add_step(&mut self, step: &GitStep, site: &Site) {
        match &step.verb {
            Verb::Unstash | Verb::DropStash(_) => self.push_git(step, vec![site.tree.root.clone()]),
            Verb::RemoveTree { is_forced } => self.remove_trees(step, *is_forced, site),
            Verb::Clean(options) => self.clean(step, options, site),
            _ => self.on_pathspecs(step, site),
        }
    }

    fn push_git(&mut self, step: &GitStep, paths: Vec<PathBuf>) {
        self.steps.push(Step::Git {
            verb: step.verb.clone(),
            files: step.files,
            paths,
        });
    }

    fn push_removal(&mut self, path: PathBuf) {
        self.steps.push(Step::Write {
            path,
            harm: Harm::Discard,
            intent: Intent::Remove,
            is_recursive: true,
            source: None,
        });
    }

    /// Whether the repository's state and settings let a step happen at all.
    fn takes_place(&mut self, step: &GitStep, site: &Site) -> bool {
        match step.verb {
            Verb::Abort(marks) => marks
                .iter()
                .any(|mark| site.tree.git_dir.join(mark).exists()),
            Verb::Autostash(Autostash::Asked) => true,
            Verb::Autostash(autostash) => self.is_set_to_autostash(autostash, site),
            _ => true,
        }
    }

    fn is_set_to_autostash(&mut self, autostash: Autostash, site: &Site) -> bool {
        let pattern = [r"^((rebase|merge|pull)\.autostash|pull\.rebase)$"];
        // Git fails if none of those is set.
        let output = self.workspace.ask(&site.tree, |git| {
            Ok(git
                .run(&site.tree.root, "config --get-regexp", &pattern)
                .ok())
        });
        let settings = text::lossy(&output.flatten().unwrap_or_default()).to_lowercase();
        let is_on = |name: &str| {
            let value = settings
                .lines()
                .rev()
                .find_map(|line| line.strip_prefix(name));
            value.is_some_and(|value| !matches!(value.trim(), "false" | "no" | "off" | "0"))
        };
        match autostash {
            Autostash::ForPull if is_on("pull.autostash") => true,
            Autostash::ForPull if is_on("pull.rebase") => is_on("rebase.autostash"),
            Autostash::ForRebase => is_on("rebase.autostash"),
            _ => is_on("merge.autostash"),
        }
    }

    /// Settles whether a step's first word is a commit. `None` if the step only switches to that.
    fn settle_source(&mut self, mut step: GitStep, site: &Site) -> Option<GitStep> {
        let (Source::MaybeFirstPathspec, Some(first)) = (&step.source, step.pathspecs.first())
        else {
            return Some(step);
        };
        // A branch may be only a remote's so far, so a word that names no file is taken for one.
        let names_files = site.directory.join(first).exists()
            || first.contains(['*', '?', '['])
            || first.starts_with(':');
        let is_forced = step.verb == Verb::Discard && step.files == Files::Tracked;
        let is_commit = first == "-" || is_forced && !names_files || {
            let id = self
                .workspace
                .ask(&site.tree, |git| Ok(git.commit_id(&site.directory, first)));
            id.map_or(!names_files, |id| id.is_some())
        };
        step.source = Source::Usual;
        if is_commit {
            step.source = Source::Commit(step.pathspecs.remove(0));
            if step.files == Files::Unstaged {
                step.files = Files::Tracked;
                step.pathspecs.first()?;
            }
        }
        Some(step)
    }

    /// The paths that a step's pathspecs name, were they no patterns.
    fn named_paths(&mut self, step: &GitStep, site: &Site) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for name in &step.pathspecs {
            let path = self
                .workspace
                .context
                .resolve_from(&site.directory, Path::new(name));
            paths.push(self.workspace.resolver.resolve_keeping_file_link(&path));
        }
        paths
    }

    /// All that a step may mean, where git can't say. A pattern may match anything.
    fn at_most(&mut self, step: &GitStep, site: &Site) -> Vec<PathBuf> {
        let is_pattern = |name: &String| name.contains(['*', '?', '[', ':']);
        if step.pathspecs.is_empty() || step.pathspecs.iter().any(is_pattern) {
            vec![site.tree.root.clone()]
        } else {
            self.named_paths(step, site)
        }
    }

    fn on_pathspecs(&mut self, step: &GitStep, site: &Site) {
        let named = self.named_paths(step, site);
        // Git refuses the whole command for a path outside its tree.
        if named.iter().any(|path| !path.starts_with(&site.tree.root)) {
            return;
        }
        let is_many = step.pathspecs.len() > MAX_PATHSPECS;
        let pathspecs = if is_many { &[][..] } else { &step.pathspecs };
        let Some(status) = self
            .workspace
            .status_of(&site.tree, &site.directory, pathspecs)
        else {
            return self.without_git(step, site);
        };
        let named: HashSet<_> = named.iter().map(PathBuf::as_path).collect();
        let mut paths = Vec::new();
        let mut untracked = Vec::new();
        for (path, entry) in status.iter() {
            if is_many && !path.ancestors().any(|above| named.contains(above)) {
                continue;
            }
            if entry.is_directory && entry.state != FileState::Untracked {
                self.enter_submodule(step, path);
            } else if step.depth != Depth::Submodules && is_meant(entry, step.files) {
                self.inventory.add(Some(&site.tree), path, entry.clone());
                paths.push(path.clone());
                if entry.state == FileState::Untracked {
                    untracked.push(entry.path.as_path());
                }
            }
        }
        self.push_git(step, paths);
        if let (Verb::Discard, Source::Commit(commit)) = (&step.verb, &step.source) {
            self.overwrite_untracked(commit, &untracked, site);
        }
    }

    fn without_git(&mut self, step: &GitStep, site: &Site) {
        let paths = self.at_most(step, site);
        let is_destroyed = matches!(step.verb, Verb::Discard | Verb::Abort(_));
        for path in &paths {
            self.inventory
                .gather_outside(path, is_destroyed, self.workspace.deadlines.copying);
        }
        self.push_git(step, paths);
    }

    fn enter_submodule(&mut self, step: &GitStep, path: &Path) {
        let Some(tree) = self.workspace.tree(path).filter(|tree| tree.root == path) else {
            return;
        };
        if step.depth == Depth::Tree {
            return;
        }
        let inner = GitStep {
            depth: Depth::TreeAndSubmodules,
            ..GitStep::new(step.verb.clone(), step.files)
        };
        let directory = path.to_owned();
        self.add_step(&inner, &Site { tree, directory });
    }

    /// Git writes a commit's files over untracked ones of the same names.
    fn overwrite_untracked(&mut self, commit: &str, untracked: &[&Path], site: &Site) {
        if untracked.is_empty() || commit.starts_with('-') {
            return;
        }
        let mut operands = vec![commit.into()];
        operands.extend(git::pathspecs(untracked.iter().copied(), MAX_PATHSPECS));
        // The call may be about to fetch that commit.
        let listed = self.workspace.ask(&site.tree, |git| {
            Ok(git
                .run(&site.tree.root, "ls-tree -r -z --name-only", &operands)
                .ok())
        });
        let untracked: HashSet<_> = untracked.iter().copied().collect();
        for name in git_status::records(&listed.flatten().unwrap_or_default()).map(path_from_bytes)
        {
            if untracked.contains(name.as_path()) {
                self.push_removal(normal_form(site.tree.root.join(name)));
            }
        }
    }

    fn clean(&mut self, step: &GitStep, options: &[String], site: &Site) {
        if step.depth == Depth::Submodules {
            return self.on_pathspecs(step, site);
        }
        if !site.directory.is_dir() {
            return;
        }
        let operands = [options, &["--".to_owned()], &step.pathspecs].concat();
        let listed = self.workspace.ask(&site.tree, |git| {
            git.run(&site.directory, "clean -n", &operands)
        });
        let paths = match listed {
            Some(output) => cleaned(&output)
                .iter()
                .map(|name| site.directory.join(name).components().collect())
                .collect(),
            None if step.pathspecs.is_empty() => vec![site.directory.clone()],
            None => self.at_most(step, site),
        };
        for path in paths {
            self.push_removal(crate::base::path::normalize(&path));
        }
    }

    /// Git knows a tree by its path, or by the last parts of that.
    fn remove_trees(&mut self, step: &GitStep, is_forced: bool, site: &Site) {
        let named = self.named_paths(step, site);
        for tree in self.workspace.linked_trees(&site.tree) {
            let is_named = named.iter().any(|path| path.starts_with(&tree.root))
                || step.pathspecs.iter().any(|name| tree.root.ends_with(name));
            if is_named && (is_forced || self.is_clean(&tree)) {
                self.push_removal(tree.root.clone());
            }
        }
    }

    fn is_clean(&mut self, tree: &Worktree) -> bool {
        let status = self.workspace.status(tree);
        status.is_some_and(|status| status.values().all(|entry| entry.is_ignored))
    }
}

fn is_meant(entry: &StatusEntry, files: Files) -> bool {
    if entry.is_ignored {
        files == Files::AllAndIgnored
    } else {
        !entry.is_directory
    }
}

/// The names in what `git clean -n` prints.
fn cleaned(output: &[u8]) -> Vec<PathBuf> {
    let mut names = Vec::new();
    for line in output.split(|byte| *byte == b'\n') {
        names.extend(
            line.strip_prefix(b"Would remove ")
                .and_then(git_patch::parse_name),
        );
    }
    names
}
