//! The check of git: is it new enough, and does it work where the sessions are?

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use super::check::{CheckState, DoctorCheck};
use crate::base::error::Error;
use crate::base::text;
use crate::collect::{Listing, PathResolver};
use crate::os::context::Context;
use crate::work::git::Git;

/// The first version that has `rev-parse --end-of-options`.
const MIN_VERSION: &str = "2.30";
/// The time that each run of git is given.
const TIMEOUT: Duration = Duration::from_secs(5);

/// Checks the version of git, and then that git works in each repository that is in use.
pub fn examine(context: &Context, listing: &Listing) -> DoctorCheck {
    let version = match installed_version(context) {
        Ok(version) => version,
        Err(error) => return failed(format!("{error}; install git")),
    };
    let number = version.strip_prefix("git version ").unwrap_or_default();
    if text::natural_order(number, MIN_VERSION).is_lt() {
        return failed(format!(
            "{version} is too old; install git {MIN_VERSION} or later"
        ));
    }
    match find_failure(context, listing) {
        Some(detail) => failed(detail),
        None => DoctorCheck::new("git", CheckState::Ok, version),
    }
}

fn failed(detail: String) -> DoctorCheck {
    DoctorCheck::new("git", CheckState::Failed, detail)
}

/// What `git version` prints.
fn installed_version(context: &Context) -> Result<String, Error> {
    let no_operands: &[&str] = &[];
    let output = Git::within(context, TIMEOUT).run(Path::new("/"), "version", no_operands)?;
    Ok(text::lossy(output.trim_ascii()).into_owned())
}

/// Runs git in the current repository and in each running session's, and explains any failure.
fn find_failure(context: &Context, listing: &Listing) -> Option<String> {
    let mut directories = Vec::new();
    if let Ok(cwd) = context.cwd() {
        directories.push((cwd, "this repository"));
    }
    for session in listing
        .all_sessions()
        .filter(|session| session.is_running())
    {
        if let Some(cwd) = session.cwd.as_deref() {
            directories.push((cwd, "a session's repository"));
        }
    }

    let mut resolver = PathResolver::default();
    let mut checked_roots = BTreeSet::new();
    for (directory, description) in directories {
        let Some(tree) = resolver.place(directory).worktree.clone() else {
            continue;
        };
        if tree.is_bare || !checked_roots.insert(tree.root.clone()) {
            continue;
        }
        let git = Git::within(context, TIMEOUT);
        if let Err(error) = git.run(&tree.root, "rev-parse", &["--git-dir"]) {
            return Some(explain_failure(&error, description));
        }
    }
    None
}

/// Git's own message would name the project, so it is not passed on.
fn explain_failure(error: &Error, repository: &str) -> String {
    if error.to_string().contains("dubious ownership") {
        format!(
            "git refuses {repository}, since another user owns it; add it to git's safe.directory"
        )
    } else {
        format!("git fails in {repository}; `git status` there says why")
    }
}
