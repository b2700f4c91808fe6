//! Turns a call's effects into steps on real paths, and has the uncommitted files there gathered.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::harm::{FileStep, Harm};
use super::workspace::GuardWorkspace;
use crate::input::git::Worktree;
use crate::input::git_status::StatusEntry;
use crate::os::files::inode;
use crate::shell::effect::Effect;
use crate::shell::git::{Files, GitRequest, Verb};
use crate::shell::target::{Action, Target};
use crate::shell::word::{self, is_known};
use crate::work::files::MAX_PATHSPECS;
use crate::work::git;

/// `trees` are the working trees that sessions run in, since a directory that goes may hold some.
pub fn of(
    effects: &[Effect],
    command: &str,
    trees: &[Arc<Worktree>],
    workspace: &mut GuardWorkspace<'_>,
) -> Vec<FileStep> {
    let mut steps = Vec::new();
    for effect in effects {
        match effect {
            Effect::File(target) if target.is_known() => steps.extend(on_target(target, workspace)),
            Effect::Git(request) => {
                steps.extend(on_request(request, command, workspace).unwrap_or_default())
            }
            _ => {}
        }
    }
    gather(&steps, trees, workspace);
    steps
}

fn on_target(target: &Target, workspace: &mut GuardWorkspace<'_>) -> Option<FileStep> {
    let harm = match target.action {
        Action::Read => return None,
        Action::Edit => Harm::Edit,
        Action::Blind => Harm::Blind,
        Action::Replace => Harm::Replace,
    };
    let absolute = |path: &Path| workspace.context.resolve_from(Path::new("/"), path);
    let source = target
        .source
        .as_deref()
        .map(absolute)
        .filter(|source| source.is_dir());
    let path = workspace.resolver.resolve_target(&Target {
        path: absolute(&target.path),
        ..target.clone()
    });
    is_known(&path).then(|| FileStep::Write {
        path: as_spelled_on_disk(path),
        harm,
        is_recursive: target.is_recursive,
        source,
    })
}

/// A file system that ignores case finds a file under any spelling, and git under just one.
fn as_spelled_on_disk(path: PathBuf) -> PathBuf {
    let inode = |path: &Path| Some(inode(&fs::symlink_metadata(path).ok()?));
    let real = || {
        let (name, own) = (path.file_name()?, inode(&path)?);
        let other = [name.to_ascii_uppercase(), name.to_ascii_lowercase()]
            .into_iter()
            .find(|other| other != name)?;
        let siblings = fs::read_dir(
            path.parent()
                .filter(|_| inode(&path.with_file_name(other)) == Some(own))?,
        )
        .ok()?;
        Some(
            siblings
                .flatten()
                .find(|entry| entry.file_name().eq_ignore_ascii_case(name))?
                .path(),
        )
    };
    real().unwrap_or(path)
}

fn on_request(
    request: &GitRequest,
    command: &str,
    workspace: &mut GuardWorkspace<'_>,
) -> Option<Vec<FileStep>> {
    let directory = workspace.resolver.resolve(
        &workspace
            .context
            .resolve_from(Path::new("/"), &word::known_part(&request.directory)),
    );
    // A directory that is not there yet is a clone's, or a new repository's.
    let tree = workspace.tree(&directory).filter(|_| directory.is_dir())?;
    let (files, pathspecs) = without_commit(request, &directory, workspace)?;
    let known: Vec<_> = pathspecs
        .iter()
        .filter(|pathspec| is_known(Path::new(pathspec)) && !pathspec.is_empty())
        .collect();
    if known.is_empty() && !pathspecs.is_empty() {
        return None;
    }
    let named: Vec<_> = known
        .iter()
        .map(|name| {
            workspace.resolver.resolve_keeping_file_link(
                &workspace.context.resolve_from(&directory, Path::new(name)),
            )
        })
        .collect();
    let removal = |path, harm| FileStep::Write {
        path,
        harm,
        is_recursive: true,
        source: None,
    };
    let step = |paths, named| FileStep::Git {
        verb: request.verb.clone(),
        files,
        paths,
        named,
    };
    // Where git can't say what a pathspec matches, a pattern may match anything.
    let at_most = || {
        if known.is_empty() || known.iter().any(|name| name.contains(['*', '?', '[', ':'])) {
            vec![tree.root.clone()]
        } else {
            named.clone()
        }
    };
    Some(match &request.verb {
        Verb::Unstash | Verb::DropStash => vec![step(vec![tree.root.clone()], Vec::new())],
        Verb::RemoveTree => named
            .into_iter()
            .map(|path| removal(path, Harm::Discard))
            .collect(),
        Verb::Clean(options) => {
            let operands: Vec<_> = options
                .iter()
                .map(String::as_str)
                .chain(["--"])
                .chain(known.iter().map(|name| name.as_str()))
                .collect();
            let listed = workspace
                .ask(|git| git.run(&directory, "clean -n", &operands))
                .map(|output| cleaned(&output));
            let paths = listed.map_or_else(at_most, |names| {
                names
                    .iter()
                    .map(|name| workspace.resolver.resolve(&directory.join(name)))
                    .collect()
            });
            paths
                .into_iter()
                .map(|path| removal(path, Harm::Discard))
                .collect()
        }
        _ => {
            // Git refuses the whole command for a path outside its tree.
            named
                .iter()
                .all(|path| path.starts_with(&tree.root))
                .then_some(())?;
            let paths = match workspace.status(&directory, known.iter().map(Into::into).collect()) {
                Some(entries) => {
                    let is_meant = |entry: &&StatusEntry| {
                        if entry.is_ignored {
                            files == Files::AllAndIgnored
                        } else {
                            !entry.is_directory
                        }
                    };
                    workspace.gather(&tree, entries.iter().filter(is_meant).cloned());
                    entries
                        .iter()
                        .filter(is_meant)
                        .map(|entry| tree.root.join(&entry.path))
                        .collect()
                }
                None => at_most()
                    .into_iter()
                    .inspect(|path| workspace.gather_region(path))
                    .collect(),
            };
            // What a pattern or a substitution came to is not named.
            let is_spelled = |path: &PathBuf| {
                path.file_name()
                    .is_some_and(|name| command.contains(&*name.to_string_lossy()))
            };
            vec![step(paths, named.into_iter().filter(is_spelled).collect())]
        }
    })
}

/// Which files a request means, once it is settled whether its first word is a commit. `None` if it only switches to that.
fn without_commit<'a>(
    request: &'a GitRequest,
    directory: &Path,
    workspace: &GuardWorkspace<'_>,
) -> Option<(Files, &'a [String])> {
    let is_forced = request.verb == Verb::Discard && request.files == Files::Tracked;
    match request.pathspecs.as_slice() {
        [first, rest @ ..]
            if request.may_name_commit
                && (is_forced && !directory.join(first).exists() && !first.contains('*')
                    || workspace.is_commit(directory, first)) =>
        {
            match request.files {
                Files::Unstaged if rest.is_empty() => None,
                Files::Unstaged => Some((Files::Tracked, rest)),
                files => Some((files, rest)),
            }
        }
        pathspecs => Some((request.files, pathspecs)),
    }
}

/// The names in what `git clean -n` prints. It quotes an odd one much as JSON does.
fn cleaned(output: &[u8]) -> Vec<String> {
    let name = |line: &str| {
        line.strip_prefix("Would remove ")
            .map(|name| serde_json::from_str(name).unwrap_or_else(|_| name.to_owned()))
    };
    String::from_utf8_lossy(output)
        .lines()
        .filter_map(name)
        .collect()
}

/// Asks git once in each tree about the paths that are written there.
fn gather(steps: &[FileStep], trees: &[Arc<Worktree>], workspace: &mut GuardWorkspace<'_>) {
    let mut asked: BTreeMap<PathBuf, (Arc<Worktree>, Vec<PathBuf>)> = BTreeMap::new();
    let mut ask = |tree: &Arc<Worktree>, path: &Path| {
        asked
            .entry(tree.root.clone())
            .or_insert_with(|| (Arc::clone(tree), Vec::new()))
            .1
            .push(path.to_owned())
    };
    for step in steps {
        let FileStep::Write {
            path, is_recursive, ..
        } = step
        else {
            continue;
        };
        let Some(found) = fs::symlink_metadata(path)
            .ok()
            .filter(|found| *is_recursive || !found.is_dir())
        else {
            continue;
        };
        match workspace.tree(if found.is_dir() {
            path
        } else {
            path.parent().unwrap_or(path)
        }) {
            Some(tree) => ask(&tree, path),
            None => workspace.gather_region(path),
        }
        trees
            .iter()
            .filter(|tree| found.is_dir() && tree.root.starts_with(path))
            .for_each(|tree| ask(tree, &tree.root));
    }
    for (root, (tree, mut paths)) in asked {
        paths.sort();
        paths.dedup();
        let pathspecs: Vec<OsString> = paths
            .iter()
            .filter(|_| paths.len() <= MAX_PATHSPECS)
            .map(|path| git::literal(path))
            .collect();
        let Some(entries) = workspace.status(&root, pathspecs) else {
            paths.iter().for_each(|path| workspace.gather_region(path));
            continue;
        };
        let is_reached = |entry: &&StatusEntry| {
            entry.is_directory
                || root.join(&entry.path).ancestors().any(|above| {
                    paths
                        .binary_search_by(|path| path.as_path().cmp(above))
                        .is_ok()
                })
        };
        workspace.gather(&tree, entries.iter().filter(is_reached).cloned());
    }
}
