//! Asks git where a draft's lines may still be: in commits, branches and stashes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::replay;
use crate::base::error::Error;
use crate::base::text;
use crate::input::git_status::{self, FileState};
use crate::os::files::path_from_bytes;
use crate::work::blobs::BlobReader;
use crate::work::files;
use crate::work::git::Git;

/// Clocks may differ by this much, as between a container and its host.
pub const SKEW: SignedDuration = SignedDuration::from_secs(2);

/// Only the newest of the stashes and branches are looked into.
const MAX_TIPS: usize = 30;

/// A file that a commit has changed.
#[derive(Clone)]
pub struct CommittedFile {
    pub commit: Arc<str>,
    pub time: Timestamp,
    pub path: PathBuf,
}

#[derive(Default)]
struct Commits {
    by_path: HashMap<PathBuf, Vec<CommittedFile>>,
    /// The files that the commits have made, oldest first.
    added: Vec<CommittedFile>,
}

/// Each question is put to git once, and only when its answer is needed.
pub struct Repository<'a> {
    git: Git<'a>,
    /// `None` outside git, where nothing is ever committed.
    directory: Option<PathBuf>,
    /// No older commit is listed.
    since: Timestamp,
    blobs: Option<BlobReader<'a>>,
    commits: Option<Commits>,
    tips: Option<Vec<String>>,
    heads: Option<Vec<(Timestamp, String)>>,
    new_files: Option<Vec<PathBuf>>,
    /// Once git has failed, it is not asked again.
    pub failure: Option<Error>,
}

impl<'a> Repository<'a> {
    pub fn new(git: Git<'a>, directory: Option<PathBuf>, since: Timestamp) -> Self {
        Self {
            git,
            directory,
            since,
            blobs: None,
            commits: None,
            tips: None,
            heads: None,
            new_files: None,
            failure: None,
        }
    }

    fn ask<T: Default>(
        &mut self,
        question: impl FnOnce(&mut Self, &Path) -> Result<T, Error>,
    ) -> T {
        let (Some(directory), None) = (self.directory.clone(), &self.failure) else {
            return T::default();
        };
        question(self, &directory).unwrap_or_else(|error| {
            self.failure = Some(error);
            T::default()
        })
    }

    fn output(&mut self, words: &str, operands: &[&str]) -> Vec<u8> {
        self.ask(|repository, directory| repository.git.run(directory, words, operands))
    }

    /// A file in a commit. `None` if it is not there, or there is no commit.
    pub fn file_in(&mut self, commit: Option<&str>, path: &Path) -> Option<Vec<u8>> {
        let commit = commit?;
        self.ask(|repository, directory| {
            let blobs = match &mut repository.blobs {
                Some(blobs) => blobs,
                slot => slot.insert(BlobReader::start(repository.git, directory)?),
            };
            blobs.read(commit, path)
        })
    }

    /// A file in a commit, with the line breaks that `model` has from the working tree.
    pub fn checked_out(
        &mut self,
        commit: Option<&str>,
        path: &Path,
        model: Option<&[u8]>,
    ) -> Option<Vec<u8>> {
        let text = self.file_in(commit, path)?;
        Some(replay::with_line_breaks_of(
            model.unwrap_or_default(),
            &text,
        ))
    }

    fn commits(&mut self) -> &Commits {
        if self.commits.is_none() {
            let words = "log -z --name-status --no-renames --reflog --branches --tags --remotes";
            let since = format!("--since=@{}", self.since.as_second().max(0));
            let output = self.output(words, &["--format=%x01%H %ct", &since, "--"]);
            self.commits = Some(parse_commits(&output));
        }
        self.commits.get_or_insert_default()
    }

    /// The commits since a time that have changed a path, of any branch or of none.
    pub fn commits_of(&mut self, path: &Path, since: Timestamp) -> Vec<CommittedFile> {
        let mut commits = self
            .commits()
            .by_path
            .get(path)
            .cloned()
            .unwrap_or_default();
        commits.retain(|file| file.time.as_second() >= since.as_second());
        commits.sort_by_key(|file| file.time);
        commits
    }

    /// The first few files that commits have made since a time.
    pub fn added_since(&mut self, since: Timestamp, limit: usize) -> Vec<CommittedFile> {
        let added = &self.commits().added;
        let start = added.partition_point(|file| file.time.as_second() < since.as_second());
        added[start..].iter().take(limit).cloned().collect()
    }

    /// Whether a branch, a tag, HEAD or the commit `other` has a commit in its history.
    pub fn is_reachable(&mut self, commit: &str, other: Option<&str>) -> bool {
        let operands = [
            commit,
            "--not",
            "--branches",
            "--tags",
            "--remotes",
            "HEAD",
            other.unwrap_or("HEAD"),
            "--",
        ];
        self.output("rev-list -1 --ignore-missing", &operands)
            .is_empty()
    }

    /// The stashes, with their untracked files, and the newest branches.
    pub fn tips(&mut self) -> Vec<String> {
        if self.tips.is_none() {
            let count = format!("--count={MAX_TIPS}");
            let words = "for-each-ref --sort=-committerdate --format=%(objectname)";
            let branches = self.output(words, &[&count, "refs/heads", "refs/remotes"]);
            let stashes = self.output("stash list", &["--format=%H"]);
            let mut tips = Vec::new();
            for stash in text::lossy(&stashes).lines().take(MAX_TIPS) {
                tips.extend([stash.to_owned(), format!("{stash}^3")]);
            }
            tips.extend(text::lossy(&branches).lines().map(String::from));
            self.tips = Some(tips);
        }
        self.tips.clone().unwrap_or_default()
    }

    /// The commit that the tree was at, by git's reflog.
    pub fn head_at(&mut self, time: Timestamp) -> String {
        if self.heads.is_none() {
            let operands = ["--format=%H %gd", "--ignore-missing", "HEAD", "--"];
            // A branch that has no commit yet has no reflog either.
            let output = self.ask(|repository, directory| {
                Ok(repository
                    .git
                    .run(directory, "log -g --date=unix", &operands)
                    .unwrap_or_default())
            });
            self.heads = Some(
                text::lossy(&output)
                    .lines()
                    .filter_map(parse_head)
                    .collect(),
            );
        }
        let newest_first = self.heads.as_deref().unwrap_or_default();
        let then = newest_first.iter().find(|(moved, _)| *moved <= time);
        then.or(newest_first.last())
            .map_or("HEAD", |(_, commit)| commit)
            .to_owned()
    }

    /// The files that are in the working tree now, and not in its last commit.
    pub fn new_files(&mut self) -> &[PathBuf] {
        if self.new_files.is_none() {
            let found = self.ask(|repository, directory| {
                let no_pathspecs: &[&str] = &[];
                let mut paths = Vec::new();
                for entry in files::status(repository.git, directory, no_pathspecs)?.entries {
                    let is_new = !matches!(entry.state, FileState::Modified | FileState::Deleted);
                    if is_new && !entry.is_directory {
                        paths.push(directory.join(entry.path));
                    }
                }
                Ok(paths)
            });
            self.new_files = Some(found);
        }
        self.new_files.as_deref().unwrap_or_default()
    }
}

/// Parses the output of `log -z --name-status`, in which each commit begins with a byte 1.
fn parse_commits(output: &[u8]) -> Commits {
    let mut commits = Commits::default();
    let mut current: Option<(Arc<str>, Timestamp)> = None;
    let mut records = git_status::records(output);
    while let Some(record) = records.next() {
        let record = text::lossy(record.trim_ascii());
        if let Some(header) = record.strip_prefix('\u{1}') {
            current = header.split_once(' ').and_then(|(commit, seconds)| {
                Some((
                    commit.into(),
                    git_status::parse_seconds(seconds.as_bytes())?,
                ))
            });
        } else if let (Some((commit, time)), Some(path)) = (&current, records.next()) {
            let file = CommittedFile {
                commit: Arc::clone(commit),
                time: *time,
                path: path_from_bytes(path),
            };
            if record == "A" {
                commits.added.push(file.clone());
            }
            commits
                .by_path
                .entry(file.path.clone())
                .or_default()
                .push(file);
        }
    }
    commits.added.sort_by_key(|file| file.time);
    commits
}

/// Parses `COMMIT HEAD@{SECONDS}`.
fn parse_head(line: &str) -> Option<(Timestamp, String)> {
    let (commit, rest) = line.split_once(' ')?;
    let (_, seconds) = rest.strip_suffix('}')?.split_once('{')?;
    Some((
        git_status::parse_seconds(seconds.as_bytes())?,
        commit.to_owned(),
    ))
}

#[cfg(fuzzing)]
pub fn fuzz(bytes: &[u8]) {
    parse_commits(bytes);
    parse_head(&text::lossy(bytes));
}
