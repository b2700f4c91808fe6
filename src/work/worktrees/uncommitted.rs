//! Counts each tree's uncommitted files. An ignored file counts only if a session wrote it.

use std::path::Path;

use jiff::Timestamp;

use super::only_copy;
use super::reason::KeepReason;
use super::tree::Tree;
use crate::base::time;
use crate::work::attribution::{self, Attribution, Counting};
use crate::work::files::{ChangedFile, REACH};
use crate::work::git::Git;

/// Leaves in each tree only the files that count, and adds their number as a reason.
/// This adds the ended sessions that matter to the `attribution`.
pub fn count(
    git: Git<'_>,
    trees: &mut [Tree],
    attribution: &mut Attribution<'_>,
    main_tree: Option<&Path>,
    now: Timestamp,
) {
    let ignored: Vec<ChangedFile> = trees
        .iter()
        .flat_map(|tree| tree.files.iter().flatten())
        .filter(|file| file.status.is_ignored)
        .cloned()
        .collect();
    if let Some(since) = history_needed_since(trees, &ignored, attribution, now) {
        attribution.add_ended(since);
    }
    let ignored = attribution.prepare(&ignored);
    let written_by_sessions: Vec<ChangedFile> = attribution
        .attribute(git, &ignored, Counting::WhereNeeded)
        .into_iter()
        .map(|owned| owned.file)
        .collect();
    for tree in trees {
        count_in_tree(tree, &written_by_sessions, main_tree);
    }
}

/// How far back ended sessions matter. An ended session may have written an `ignored` file, or be
/// the session to resume in a tree where none runs.
fn history_needed_since(
    trees: &[Tree],
    ignored: &[ChangedFile],
    attribution: &Attribution<'_>,
    now: Timestamp,
) -> Option<Timestamp> {
    let mut times = Vec::new();
    times.extend(attribution::earliest(ignored));
    for tree in trees {
        let has_session = attribution
            .sessions()
            .iter()
            .any(|session| tree.contains_session(session));
        if !has_session {
            let last_change = tree.last_change().unwrap_or(now);
            times.push(time::before(last_change, REACH));
        }
    }
    times.into_iter().min()
}

/// `written_by_sessions` has the ignored files, of all trees, that a session wrote.
fn count_in_tree(tree: &mut Tree, written_by_sessions: &[ChangedFile], main_tree: Option<&Path>) {
    let Some(files) = &mut tree.files else {
        return;
    };
    files.retain(|file| !file.status.is_ignored);
    for file in written_by_sessions {
        if *file.tree != tree.listed.path {
            continue;
        }
        let is_copy = !tree.listed.is_main
            && only_copy::has_copy_in_main_tree(&file.tree, &file.status.path, main_tree);
        if !is_copy {
            files.push(file.clone());
        }
    }
    if !files.is_empty() {
        tree.reasons.push(KeepReason::Uncommitted(files.len()));
    }
}
