//! The rows of `worktrees`: what each working tree of a repository holds, and whether it can be removed.
//!
//! People delete the trees that are called clean. So a check that fails is a [`Reason`] like any finding.

mod build_output;
mod contents;
mod list;
mod merged;
mod only_copy;
mod reason;
mod tree;
mod users;

pub use list::list;
pub use tree::{TREE_COLUMNS, Tree, TreeState};

#[cfg(fuzzing)]
pub use list::parse;

use std::path::Path;

use jiff::Timestamp;

use self::reason::Reason;
use super::changes;
use super::files::{File, REACH};
use super::git::Git;
use super::survey::{self, Survey};
use crate::base::error::{Error, Warning};
use crate::base::{parallel, time};
use crate::input::git::Worktree;
use crate::os::context::Context;
use crate::session::{Query, column};

/// The trees of the repository that `here` belongs to, the most urgent first, with the warnings about sessions.
pub fn examine(
    context: &Context,
    here: &Worktree,
    named_base: Option<&str>,
) -> Result<(Vec<Tree>, Vec<Warning>), Error> {
    let git = Git::new(context);
    let now = (context.clock)();
    let listed = list(git, here)?;
    let base = list::base(git, here, &listed, named_base)?;
    let mut trees: Vec<Tree> = listed
        .into_iter()
        .filter(|tree| !tree.is_bare)
        .map(Tree::new)
        .collect();
    let main = trees
        .iter()
        .find(|tree| tree.listed.is_main)
        .map(|tree| tree.listed.path.clone());

    parallel::for_each(&mut trees, 1, |tree| {
        if let Err(error) = check_files(git, tree, main.as_deref(), now) {
            tree.reasons.push(Reason::Unreadable(error.to_string()));
        }
        if let Err(error) = merged::compare(git, &here.root, tree, base.as_deref()) {
            tree.reasons.push(Reason::Unreadable(error.to_string()));
        }
    });

    let survey = count_changes(context, &mut trees, main.as_deref(), now);
    users::add(context, &mut trees, &survey.listing);
    tree::add_nesting(&mut trees);
    tree::add_overlaps(&mut trees);
    trees.sort_by(tree::by_urgency);
    Ok((trees, survey.listing.warnings))
}

/// Looks at what is in a tree's directory. `main` is the main tree's, unless the repository is bare.
fn check_files(
    git: Git<'_>,
    tree: &mut Tree,
    main: Option<&Path>,
    now: Timestamp,
) -> Result<(), Error> {
    if tree.listed.is_locked {
        tree.reasons.push(Reason::Locked);
    }
    let Some(worktree) = &tree.listed.worktree else {
        tree.reasons.push(Reason::Missing);
        return Ok(());
    };
    tree.reasons.extend(contents::paused_operation(worktree)?);
    let uncommitted = changes::uncommitted(git, worktree, |_| true, now)?;
    tree.reasons
        .extend(uncommitted.warning.map(Reason::Unreadable));
    let files = tree.files.insert(uncommitted.files);
    // Git never removes the main tree, so what lies only there is in no danger.
    if !tree.listed.is_main {
        let entries: Vec<_> = files.iter().map(|file| file.status.clone()).collect();
        tree.reasons.extend(contents::unseen_by_status(
            git,
            &worktree.root,
            &entries,
            main,
        )?);
    }
    Ok(())
}

/// Counts each tree's uncommitted files. An ignored one counts if a session wrote it, so this reads the sessions.
fn count_changes<'a>(
    context: &'a Context,
    trees: &mut [Tree],
    main: Option<&Path>,
    now: Timestamp,
) -> Survey<'a> {
    let columns = vec![column::NAME, column::UPDATED_AT, column::RESUME_COMMAND];
    let mut survey = Survey::of_running(
        context,
        Query {
            columns,
            ..Query::default()
        },
    );
    let all_files = trees.iter().flat_map(|tree| tree.files.iter().flatten());
    let ignored: Vec<File> = all_files
        .filter(|file| file.status.is_ignored)
        .cloned()
        .collect();

    // An ended session matters if it may have written an ignored file, or is the one to resume.
    let mut times = Vec::from_iter(survey::earliest(&ignored));
    for tree in trees.iter() {
        if !survey.sessions().iter().any(|session| tree.has(session)) {
            times.push(time::before(tree.last_change().unwrap_or(now), REACH));
        }
    }
    if let Some(since) = times.into_iter().min() {
        survey.add_ended(since);
    }

    let written: Vec<File> = survey
        .attribute(&ignored)
        .into_iter()
        .map(|owned| owned.file)
        .collect();
    for tree in trees {
        let Some(files) = &mut tree.files else {
            continue;
        };
        files.retain(|file| !file.status.is_ignored);
        let original = main.filter(|_| !tree.listed.is_main);
        for file in written.iter().filter(|file| *file.tree == tree.listed.path) {
            if !only_copy::has_original(&file.tree, &file.status.path, original) {
                files.push(file.clone());
            }
        }
        if !files.is_empty() {
            tree.reasons.push(Reason::Uncommitted(files.len()));
        }
    }
    survey
}
