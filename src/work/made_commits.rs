//! The commits that a session's own calls have made.
//!
//! Git's output names most of them. For a quiet call, the repository has a commit of that moment.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::git::Git;
use crate::base::error::Error;
use crate::base::text;
use crate::input::git_status;
use crate::shell::effect::{Effect, Verb};
use crate::transcript::{JoinedCall, Period};

/// The other git commands that report a commit as `git commit` does.
const ALSO_COMMIT: [&str; 2] = ["git revert", "git cherry-pick"];
/// The subjects of a stash's commits begin so.
const STASH_SUBJECTS: [&str; 4] = ["WIP on ", "On ", "index on ", "untracked files on "];

/// A call that may have made a commit.
pub struct CommitCall {
    pub directory: PathBuf,
    pub period: Period,
    kind: CallKind,
    command: String,
    has_succeeded: bool,
    /// The commits in its output, each as its short id and subject.
    reported: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum CallKind {
    Commit,
    /// Git doesn't report a merge commit, and makes none for a fast-forward.
    Merge,
    /// A script or an alias whose output names a commit, which it may only have quoted.
    Other,
}

/// A commit in a repository.
pub struct KnownCommit {
    short_id: String,
    time: Timestamp,
    subject: String,
}

impl CommitCall {
    /// The directory is as the log spells it.
    pub fn of(joined: &JoinedCall<'_>, period: Period) -> Option<Self> {
        let command = joined.call.command.as_ref()?;
        let output = joined.output.as_deref();
        let (kind, directory) = match git_call(&joined.call.effects().list) {
            Some(found) => found,
            None if !joined.call.is_posix() && command.contains("git commit") => {
                (CallKind::Commit, joined.call.start_directory())
            }
            // A wrapper that squadrant doesn't know may run git.
            None if output.is_some() && command.contains("git commit") => {
                (CallKind::Commit, Path::new(""))
            }
            None if output.is_some() => (CallKind::Other, Path::new("")),
            None => return None,
        };
        Some(Self {
            directory: directory.to_owned(),
            period,
            kind,
            command: command.clone(),
            has_succeeded: joined.failed() == Some(false),
            reported: output
                .unwrap_or_default()
                .lines()
                .map(str::to_owned)
                .collect(),
        })
    }

    /// Whether it runs git to commit, and its output doesn't tell what came of that.
    pub fn is_quiet(&self) -> bool {
        self.kind == CallKind::Commit && self.reported.is_empty()
    }

    pub fn needs_repository(&self) -> bool {
        self.kind != CallKind::Commit || self.is_quiet()
    }

    /// The call's commits, oldest first. `known` are the repository's, newest first.
    pub fn commits(&self, known: &[KnownCommit]) -> Vec<String> {
        if !self.needs_repository() {
            return self.reported.clone();
        }
        let mut meanwhile: Vec<_> = known.iter().rev().collect();
        meanwhile.retain(|commit| self.period.covers(commit.time) && !commit.is_stash());
        let mut made = meanwhile.clone();
        made.retain(|commit| self.names(commit));
        // The message may have come from a file, a variable or a hook.
        meanwhile.retain(|commit| self.may_have_made(commit));
        if made.is_empty() && meanwhile.len() == 1 {
            made = meanwhile;
        }
        let describe = |commit: &KnownCommit| format!("{} {}", commit.short_id, commit.subject);
        made.into_iter().map(describe).collect()
    }

    fn names(&self, commit: &KnownCommit) -> bool {
        let is_reported = self
            .reported
            .iter()
            .any(|line| line.starts_with(&commit.short_id));
        let is_in_command = letters(&self.command).contains(&letters(&commit.subject));
        is_reported || (is_in_command && self.kind != CallKind::Other)
    }

    /// For a commit of the call's time whose subject the call doesn't name.
    fn may_have_made(&self, commit: &KnownCommit) -> bool {
        let (_, arguments) = self.command.split_once("commit").unwrap_or_default();
        let may_hide_failure = arguments.contains([';', '|', '\n']);
        self.has_succeeded
            && match self.kind {
                CallKind::Commit => !may_hide_failure || !has_literal_message(arguments),
                CallKind::Merge => commit.subject.starts_with("Merge "),
                CallKind::Other => false,
            }
    }
}

/// The first git command that commits, or else the first that merges, with its directory.
fn git_call(effects: &[Effect]) -> Option<(CallKind, &Path)> {
    let mut merge = None;
    for effect in effects {
        let Effect::Git(git) = effect else { continue };
        let commits = git.steps.iter().any(|step| step.verb == Verb::Commit);
        if commits || ALSO_COMMIT.contains(&&*git.name) {
            return Some((CallKind::Commit, &git.directory));
        }
        if git.name == "git merge" {
            merge = merge.or(Some((CallKind::Merge, git.directory.as_path())));
        }
    }
    merge
}

fn has_literal_message(arguments: &str) -> bool {
    let is_message_flag = |word: &str| {
        word.starts_with("--message") || (word.starts_with('-') && word.ends_with('m'))
    };
    !arguments.contains('$') && arguments.split_whitespace().any(is_message_flag)
}

impl KnownCommit {
    fn is_stash(&self) -> bool {
        let mut openings = STASH_SUBJECTS.iter();
        self.subject.contains(": ") && openings.any(|start| self.subject.starts_with(start))
    }

    fn parse(line: &str) -> Option<Self> {
        let (short_id, rest) = line.split_once(' ')?;
        let (seconds, subject) = rest.split_once(' ')?;
        Some(Self {
            short_id: short_id.to_owned(),
            time: git_status::parse_seconds(seconds.as_bytes())?,
            subject: subject.to_owned(),
        })
    }
}

/// A text without the signs that a shell's quoting may add or change.
fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

/// A repository's commits since then, newest first, with those that an amend or a rebase has left.
pub fn list(git: Git<'_>, tree: &Path, since: Timestamp) -> Result<Vec<KnownCommit>, Error> {
    let since = format!("--max-age={}", since.as_second() - 1);
    let output = git.run(
        tree,
        "log --all --reflog",
        &["--format=%h %ct %s", &since, "--"],
    )?;
    Ok(text::lossy(&output)
        .lines()
        .filter_map(KnownCommit::parse)
        .collect())
}

/// The commits of some calls, which come oldest first, as the column has them.
pub fn newest_first(commits: Vec<(&CommitCall, String)>) -> Vec<String> {
    let subject = |commit: &str| {
        commit
            .split_once(' ')
            .map(|(_, subject)| subject.to_owned())
    };
    let mut made: Vec<String> = Vec::new();
    for (call, commit) in commits {
        let is_amended = |earlier: &String| subject(earlier) == subject(&commit);
        if call.command.contains("--amend") && made.last().is_some_and(is_amended) {
            made.pop();
        }
        if !made.contains(&commit) {
            made.push(commit);
        }
    }
    let cleaned = made.iter().rev().filter_map(|commit| text::clean(commit));
    cleaned.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(command: &str, began: i64, ended: i64) -> CommitCall {
        CommitCall {
            directory: PathBuf::new(),
            period: Period {
                began: Timestamp::from_second(began).ok(),
                ended: Timestamp::from_second(ended).ok(),
            },
            kind: CallKind::Commit,
            command: command.to_owned(),
            has_succeeded: true,
            reported: Vec::new(),
        }
    }

    #[test]
    fn a_quiet_call_has_only_the_commits_that_are_surely_its_own() {
        let log =
            "e5 51 WIP on main: x\nd4 50 Tidy\nc3 31 Theirs\nb2 30 It's mine\na1 10 It's mine";
        let known: Vec<_> = log.lines().filter_map(KnownCommit::parse).collect();
        for (call, expected) in [
            (
                call(r"git commit -qm 'It'\''s mine'", 29, 32),
                &["b2 It's mine"][..],
            ),
            (call("git commit -qF note", 29, 32), &[]),
            (call("git commit -qF note", 49, 52), &["d4 Tidy"]),
            (call("git commit -qm Reworded", 49, 52), &["d4 Tidy"]),
            (call("git commit -qm Other || true", 49, 52), &[]),
        ] {
            assert_eq!(call.commits(&known), expected, "{}", call.command);
        }
    }

    #[test]
    fn an_amended_commit_stands_once() {
        let (plain, amend) = (call("git commit", 0, 0), call("git commit --amend", 0, 0));
        let commits = [(&plain, "a1 One"), (&plain, "b2 Two"), (&amend, "c3 Two")];
        let commits = commits.map(|(call, commit)| (call, commit.to_owned()));
        assert_eq!(newest_first(commits.into()), ["c3 Two", "a1 One"]);
    }
}
