//! The rows of `worktrees`: what each tree of a repository holds, and whether it can be removed.
//!
//! People delete the trees that are called clean. So a check that fails gives a [`KeepReason`],
//! just like one that finds work.

mod contents;
mod inner_repository;
mod list;
mod merged;
mod only_copy;
mod reason;
mod tree;
mod uncommitted;
mod users;

pub use list::list;
pub use tree::{TREE_COLUMNS, Tree, TreeState};

#[cfg(fuzzing)]
pub use list::parse_list;

use std::path::Path;

use jiff::Timestamp;

use self::reason::KeepReason;
use super::attribution::Attribution;
use super::changes;
use super::git::Git;
use crate::base::error::{Error, Warning};
use crate::base::parallel;
use crate::input::git::Worktree;
use crate::os::context::Context;
use crate::session::{Query, column};

/// Examines the trees of the repository that `here` belongs to. Returns them with the most urgent
/// first, and the warnings from reading the sessions.
pub fn examine(
    context: &Context,
    here: &Worktree,
    base_name: Option<&str>,
) -> Result<(Vec<Tree>, Vec<Warning>), Error> {
    let git = Git::new(context);
    let now = (context.clock)();
    let listed = list(git, here)?;
    let base = match base_name {
        Some(name) => Some(list::named_base(git, here, name)?),
        None => list::default_base(git, here, &listed),
    };
    let mut trees: Vec<Tree> = listed
        .into_iter()
        .filter(|tree| !tree.is_bare)
        .map(Tree::new)
        .collect();
    let main_tree = trees
        .iter()
        .find(|tree| tree.listed.is_main)
        .map(|tree| tree.listed.path.clone());
    let main_tree = main_tree.as_deref();

    parallel::for_each(&mut trees, 1, |tree| {
        if let Err(error) = check_files(git, tree, main_tree, now) {
            tree.reasons
                .push(KeepReason::CheckFailed(error.to_string()));
        }
        if let Err(error) = merged::compare_with_base(git, &here.root, tree, base.as_deref()) {
            tree.reasons
                .push(KeepReason::CheckFailed(error.to_string()));
        }
    });

    let query = Query {
        columns: vec![column::NAME, column::UPDATED_AT, column::RESUME_COMMAND],
        ..Query::default()
    };
    let mut attribution = Attribution::of_running(context, query);
    uncommitted::count(git, &mut trees, &mut attribution, main_tree, now);
    users::add_all(context, &mut trees, &attribution.listing);
    tree::add_nesting(&mut trees);
    tree::add_overlaps(&mut trees);
    trees.sort_by(tree::by_urgency);
    Ok((trees, attribution.listing.warnings))
}

/// Records what is in a tree's directory. A bare repository has no `main_tree`.
fn check_files(
    git: Git<'_>,
    tree: &mut Tree,
    main_tree: Option<&Path>,
    now: Timestamp,
) -> Result<(), Error> {
    if tree.listed.is_locked {
        tree.reasons.push(KeepReason::Locked);
    }
    let Some(worktree) = &tree.listed.worktree else {
        tree.reasons.push(KeepReason::Missing);
        return Ok(());
    };
    if let Some(reason) = contents::find_paused_command(worktree)? {
        tree.reasons.push(reason);
    }
    let uncommitted = changes::uncommitted(git, worktree, now)?;
    if let Some(warning) = uncommitted.warning {
        tree.reasons.push(KeepReason::CheckFailed(warning));
    }
    let files = tree.files.insert(uncommitted.files);
    // Git never removes the main tree, so a file that exists only there is in no danger.
    if !tree.listed.is_main {
        let status: Vec<_> = files.iter().map(|file| file.status.clone()).collect();
        let reasons = contents::find_hidden_work(git, &worktree.root, &status, main_tree)?;
        tree.reasons.extend(reasons);
    }
    Ok(())
}
