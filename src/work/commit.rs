//! The files that a commit or a range of commits has changed.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::files::{ChangedFile, Comparison, REACH};
use super::git::{Commit, Git};
use crate::base::error::Error;
use crate::base::{text, time};
use crate::input::git::Worktree;
use crate::input::{git_diff, git_status};
use crate::os::normal_form;

/// `revision` is a commit, which is compared with its first parent, or a range `A..B`, for which
/// `B` is compared with the last commit that it has in common with `A`.
pub fn files(
    git: Git<'_>,
    tree: &Arc<Worktree>,
    revision: &str,
) -> Result<Vec<ChangedFile>, Error> {
    let root = &tree.root;
    let (base, tip) = resolve(git, root, revision.trim())?;
    let authored = author_times(git, root, base.as_ref(), &tip)?;
    let since = time::before(
        authored.iter().copied().fold(tip.time, Timestamp::min),
        REACH,
    );
    let ends = [git.base_id(root, base.as_ref())?, tip.id.clone()];
    let output = git.run(root, "diff-tree -r -z --raw --find-renames", &ends)?;
    let entries = git_diff::parse_changes(&output)
        .ok_or_else(|| Error::failure("git's list of changes can't be understood"))?;

    let root: Arc<Path> = root.as_path().into();
    let comparison = Arc::new(Comparison::Committed {
        tree: Arc::clone(tree),
        base,
        tip,
        made_at: if let [time] = authored[..] {
            Some(time)
        } else {
            None
        },
    });
    let file = |status: git_status::StatusEntry| ChangedFile {
        tree: Arc::clone(&root),
        path: normal_form(root.join(&status.path)),
        status,
        comparison: Arc::clone(&comparison),
        times: None,
        since,
        until: None,
    };
    Ok(entries.into_iter().map(file).collect())
}

/// The two commits to compare.
fn resolve(git: Git<'_>, root: &Path, revision: &str) -> Result<(Option<Commit>, Commit), Error> {
    let Some((from, to)) = revision.split_once("...").or(revision.split_once("..")) else {
        // `git blame` marks a commit at the boundary so.
        let tip = find(git, root, revision.strip_prefix('^').unwrap_or(revision))?;
        return Ok((parent(git, root, &tip)?, tip));
    };
    let [from, tip] =
        [from, to].map(|name| find(git, root, if name.is_empty() { "HEAD" } else { name }));
    let (from, tip) = (from?, tip?);
    let Ok(common) = git.run(root, "merge-base", &[&from.id, &tip.id]) else {
        let message = format!(
            "the two ends of {} have no commit in common",
            text::escape(revision)
        );
        return Err(Error::failure(message).with_argument("commit"));
    };
    Ok((Some(git.commit(root, text::lossy(&common).trim())?), tip))
}

fn find(git: Git<'_>, root: &Path, name: &str) -> Result<Commit, Error> {
    if let Some(id) = git.commit_id(root, name) {
        return git.commit(root, &id);
    }
    // If git refuses the whole repository, that is the cause.
    git.run(root, "rev-parse", &["--git-dir"])?;
    let message = if name.len() >= 4 && name.bytes().all(|digit| digit == b'0') {
        "`git blame` shows only zeros for a line that is not committed; leave out --commit"
            .to_owned()
    } else {
        format!("there is no commit called '{}'", text::escape(name))
    };
    Err(Error::failure(message).with_argument("commit"))
}

/// `None` for the first commit of all.
fn parent(git: Git<'_>, root: &Path, commit: &Commit) -> Result<Option<Commit>, Error> {
    if let Some(id) = git.commit_id(root, &format!("{}^", commit.id)) {
        return git.commit(root, &id).map(Some);
    }
    let stored = git.run(root, "cat-file commit", &[&commit.id])?;
    if text::lossy(&stored)
        .lines()
        .nth(1)
        .is_some_and(|line| line.starts_with("parent "))
    {
        let message = format!(
            "this shallow clone lacks the commit before {:.12}; `git fetch --deepen 1` gets it",
            commit.id
        );
        return Err(Error::failure(message).with_argument("commit"));
    }
    Ok(None)
}

/// When each of the commits was first made. A rebase keeps that time.
fn author_times(
    git: Git<'_>,
    root: &Path,
    base: Option<&Commit>,
    tip: &Commit,
) -> Result<Vec<Timestamp>, Error> {
    let mut range = vec![tip.id.clone()];
    range.extend(base.map(|base| format!("^{}", base.id)));
    range.push("--".to_owned());
    let output = git.run(root, "log --format=%at", &range)?;
    let times = output
        .split(|byte| *byte == b'\n')
        .filter_map(git_status::parse_seconds);
    Ok(times.collect())
}
