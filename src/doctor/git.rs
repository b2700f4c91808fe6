//! The check of git: is it new enough, and does it work where the sessions are?

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use super::check::{Check, State};
use crate::base::text;
use crate::collect::{Listing, PathResolver};
use crate::os::context::Context;
use crate::work::git::Git;

/// The first that has `rev-parse --end-of-options`.
const OLDEST: &str = "2.30";
const TIMEOUT: Duration = Duration::from_secs(5);

pub fn examine(context: &Context, listing: &Listing) -> Check {
    let failed = |detail: String| Check::new("git", State::Failed, detail);
    let version = match Git::within(context, TIMEOUT).run(Path::new("/"), "version", &[""; 0]) {
        Ok(output) => text::lossy(output.trim_ascii()).into_owned(),
        Err(error) => return failed(format!("{error}; install git")),
    };
    let number = version.strip_prefix("git version ").unwrap_or_default();
    if text::natural_order(number, OLDEST).is_lt() {
        return failed(format!(
            "{version} is too old; install git {OLDEST} or later"
        ));
    }
    match refusal(context, listing) {
        Some(cause) => failed(cause),
        None => Check::new("git", State::Ok, version),
    }
}

/// Why git fails in the current repository, or in a running session's. Its own message would name the project.
fn refusal(context: &Context, listing: &Listing) -> Option<String> {
    let running = listing.everyone().filter(|session| session.is_running());
    let directories = context
        .cwd()
        .ok()
        .map(|cwd| (cwd, "this repository"))
        .into_iter();
    let directories = directories.chain(
        running.filter_map(|session| Some((session.cwd.as_deref()?, "a session's repository"))),
    );
    let mut resolver = PathResolver::default();
    let mut checked = BTreeSet::new();
    for (directory, which) in directories {
        let Some(tree) = resolver.place(directory).worktree.clone() else {
            continue;
        };
        if !tree.is_bare
            && checked.insert(tree.root.clone())
            && let Err(error) =
                Git::within(context, TIMEOUT).run(&tree.root, "rev-parse", &["--git-dir"])
        {
            return Some(if error.to_string().contains("dubious ownership") {
                format!(
                    "git refuses {which}, since another user owns it; add it to git's safe.directory"
                )
            } else {
                format!("git fails in {which}; `git status` there says why")
            });
        }
    }
    None
}
