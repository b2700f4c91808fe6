//! Turns a call's effects into steps on real paths, and gathers the uncommitted files there.

use std::fs;
use std::path::{Path, PathBuf};

use super::git_steps::GitSteps;
use super::harm::{Harm, Step};
use super::inventory::Inventory;
use super::workspace::Workspace;
use crate::copies::record::Intent;
use crate::os::files::inode;
use crate::os::normal_form;
use crate::shell::effect::Effect;
use crate::shell::target::{Action, Target};

pub fn of(
    effects: &[Effect],
    inventory: &mut Inventory,
    workspace: &mut Workspace<'_>,
) -> Vec<Step> {
    let mut steps = Vec::new();
    for effect in effects {
        match effect {
            Effect::File(target) => steps.extend(write(target, workspace)),
            Effect::Move { from, to } => steps.extend(moving(from, to, workspace)),
            Effect::Git(command) => {
                let mut git_steps = GitSteps {
                    inventory,
                    workspace,
                    steps: &mut steps,
                };
                git_steps.add(command);
            }
            _ => {}
        }
    }
    for step in &steps {
        match step {
            Step::Write {
                path,
                harm,
                is_recursive,
                ..
            } => inventory.gather(path, *is_recursive, harm.destroys(), workspace),
            Step::Rename { from, .. } => inventory.gather(from, true, false, workspace),
            Step::Git { .. } => {}
        }
    }
    steps
}

fn write(target: &Target, workspace: &mut Workspace<'_>) -> Option<Step> {
    let (harm, intent) = match target.action {
        Action::Read => return None,
        Action::Edit => (Harm::Edit, Intent::Edit),
        Action::Blind => (Harm::Edit, Intent::Rewrite),
        Action::Replace if target.removes() => (Harm::Replace, Intent::Remove),
        Action::Replace => (Harm::Replace, Intent::Overwrite),
    };
    let source = target
        .source
        .as_deref()
        .map(|source| workspace.absolute(source));
    let copies_one_file = source.as_ref().is_some_and(|source| source.is_file());
    Some(Step::Write {
        path: resolve(target, workspace)?,
        harm,
        // A removal that git would refuse for a changed file is no edit of it.
        intent: if target.removes() {
            Intent::Remove
        } else {
            intent
        },
        is_recursive: target.is_recursive && !copies_one_file,
        source: source.filter(|source| source.is_dir()),
    })
}

/// A file that stays in its tree, or outside git, is only renamed.
fn moving(from: &Target, to: &Target, workspace: &mut Workspace<'_>) -> Vec<Step> {
    let mut steps = Vec::from_iter(write(to, workspace));
    let (Some(old), Some(new)) = (resolve(from, workspace), resolve(to, workspace)) else {
        steps.extend(write(from, workspace));
        return steps;
    };
    let [old_tree, new_tree] = [&old, &new].map(|path| {
        let tree = workspace.tree(path.parent().unwrap_or(path));
        tree.map(|tree| tree.root.clone())
    });
    if old == new {
        steps.clear();
    } else if old_tree == new_tree {
        steps.push(Step::Rename { from: old, to: new });
    } else {
        steps.extend(write(from, workspace));
    }
    steps
}

fn resolve(target: &Target, workspace: &mut Workspace<'_>) -> Option<PathBuf> {
    let absolute = Target {
        path: workspace.absolute(&target.path),
        ..target.clone()
    };
    let path = workspace.resolver.resolve_target(&absolute)?;
    Some(as_spelled_on_disk(&path).unwrap_or(path))
}

/// A file system that ignores case finds a file under any spelling, and git under just one. `None`
/// on any other.
fn as_spelled_on_disk(path: &Path) -> Option<PathBuf> {
    let inode_of = |path: &Path| Some(inode(&fs::symlink_metadata(path).ok()?));
    let name = path.file_name()?;
    let spellings = [name.to_ascii_uppercase(), name.to_ascii_lowercase()];
    let other = spellings.into_iter().find(|other| other != name)?;
    if inode_of(path)? != inode_of(&path.with_file_name(other))? {
        return None;
    }
    let entries = fs::read_dir(path.parent()?).ok()?.flatten();
    let mut siblings = entries.map(|entry| normal_form(entry.path()));
    siblings.find(|sibling| sibling.as_os_str().eq_ignore_ascii_case(path))
}
