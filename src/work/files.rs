//! The uncommitted files of a working tree, with the times that tell who wrote them.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::git::{self, Git};
use crate::base::error::Error;
use crate::base::time;
use crate::input::git::Worktree;
use crate::input::git_status::{self, FileState, StatusEntry};
use crate::input::{file, git_index};

/// How long before a file's last change a write still counts.
pub const REACH: SignedDuration = SignedDuration::from_hours(30 * 24);
/// A log rounds its times down, so a write may seem to end before its file was written.
const LOG_PRECISION: SignedDuration = SignedDuration::from_millis(1);
/// Git tries each pathspec on each path, so with more it is faster to filter afterwards.
pub const MAX_PATHSPECS: usize = 300;

#[derive(Clone, Debug)]
pub struct UncommittedFile {
    /// The top of its working tree.
    pub tree: Arc<Path>,
    /// Absolute, and without links.
    pub path: PathBuf,
    pub status: StatusEntry,
    /// When it was last written. For a file that is gone, when its directory last changed, which is no earlier.
    pub written: Timestamp,
    /// When it last changed in any way, as by a rename.
    pub changed: Timestamp,
    /// To the second.
    pub committed: Option<Timestamp>,
    /// When it was last known to hold no uncommitted work: it was as in the commit, or was just being created.
    pub last_clean: Option<Timestamp>,
    /// No earlier write is looked for.
    pub since: Timestamp,
    /// Git can't tell what is uncommitted here, so it stands for all that running sessions wrote at or under its path.
    pub is_region: bool,
}

impl UncommittedFile {
    pub fn new(tree: &Arc<Path>, status: StatusEntry) -> Self {
        let path = tree.join(&status.path);
        let found = path
            .ancestors()
            .find_map(|path| fs::symlink_metadata(path).ok());
        let [written, changed] = found.as_ref().map(file::change_times).unwrap_or_default();
        let born = found.and_then(|found| time::from_system(found.created().ok()?));
        Self {
            tree: Arc::clone(tree),
            path,
            written,
            changed,
            committed: None,
            last_clean: born.filter(|born| {
                status.state == FileState::Untracked && !status.is_directory && *born <= written
            }),
            since: time::before(changed, REACH),
            status,
            is_region: false,
        }
    }

    pub fn region(path: &Path, now: Timestamp) -> Self {
        let status = StatusEntry {
            state: FileState::Modified,
            ..StatusEntry::untracked(path.to_owned())
        };
        Self {
            is_region: true,
            since: time::before(now, REACH),
            ..Self::new(&Path::new("/").into(), status)
        }
    }

    pub fn is_deleted(&self) -> bool {
        self.status.state == FileState::Deleted
    }

    pub fn is_tracked(&self) -> bool {
        self.status.state != FileState::Untracked
    }
}

pub struct GitStatus {
    pub entries: Vec<StatusEntry>,
    /// Why files may be missing.
    pub warning: Option<String>,
}

/// The uncommitted and the ignored files that the `pathspecs` match, as seen from `directory`. With none, all of them.
pub fn status(
    git: Git<'_>,
    directory: &Path,
    pathspecs: &[impl AsRef<OsStr>],
) -> Result<GitStatus, Error> {
    let words = "status --porcelain=v2 -z -uall --ignored=matching --ignore-submodules=none --";
    let (output, warning) = git.run_with_warning(directory, words, pathspecs)?;
    let entries = git_status::parse_status(&output)
        .ok_or_else(|| Error::failure("git's status can't be understood"))?;
    Ok(GitStatus { entries, warning })
}

/// Adds the times to the `entries` of a tree.
pub fn dated(
    git: Git<'_>,
    tree: &Worktree,
    entries: Vec<StatusEntry>,
    now: Timestamp,
) -> Result<Vec<UncommittedFile>, Error> {
    let root = Arc::from(tree.root.as_path());
    let mut files: Vec<_> = entries
        .into_iter()
        .map(|entry| UncommittedFile::new(&root, entry))
        .collect();
    let Some((head, hash)) = (!files.is_empty()).then(|| head(git, &tree.root)).flatten() else {
        return Ok(files);
    };
    let commits = last_commits(git, &tree.root, &files, head)?;
    for file in &mut files {
        file.committed = commits.get(&file.status.path).copied();
        file.since = match file.status.state {
            // Only a write tool makes an ignored file count, and most are old or a compiler's.
            _ if file.status.is_ignored && file.status.is_directory => {
                file.written = now;
                head.max(time::before(now, REACH))
            }
            _ if file.status.is_ignored => {
                time::before(file.written, LOG_PRECISION).max(time::before(now, REACH))
            }
            // A program that saves by renaming makes a file look newer than it is.
            FileState::Untracked => file
                .since
                .max(head.min(file.last_clean.unwrap_or(file.written))),
            _ => file
                .since
                .max(file.committed.unwrap_or_default().min(file.changed)),
        };
    }
    add_index_times(tree, hash, &mut files);
    Ok(files)
}

/// The time of the last commit, and how many bytes an id has here. `None` before the first commit.
pub fn head(git: Git<'_>, root: &Path) -> Option<(Timestamp, usize)> {
    let output = git.run(root, "log -1", &["--format=%H %ct"]).ok()?;
    let space = memchr::memchr(b' ', &output)?;
    Some((git_status::parse_seconds(&output[space..])?, space / 2))
}

fn last_commits(
    git: Git<'_>,
    root: &Path,
    files: &[UncommittedFile],
    head: Timestamp,
) -> Result<HashMap<PathBuf, Timestamp>, Error> {
    let tracked: Vec<_> = files.iter().filter(|file| file.is_tracked()).collect();
    let Some(since) = tracked
        .iter()
        .map(|file| file.since)
        .min()
        .filter(|since| *since <= head)
    else {
        return Ok(HashMap::new());
    };
    let named = tracked.iter().filter(|_| tracked.len() <= MAX_PATHSPECS);
    let pathspecs: Vec<_> = named.map(|file| git::literal(&file.status.path)).collect();
    let words = format!(
        "log -z -c --name-only --no-renames {} --max-age={} --",
        git_status::LOG_FORMAT,
        since.as_second()
    );
    Ok(git_status::last_commits(
        &git.run(root, &words, &pathspecs)?,
    ))
}

/// Where nothing is staged, the index tells when a file was last as in the commit, such as after `git restore`.
fn add_index_times(tree: &Worktree, hash: usize, files: &mut [UncommittedFile]) {
    let mut unstaged: foldhash::HashMap<Vec<u8>, &mut UncommittedFile> = files
        .iter_mut()
        .filter(|file| file.is_tracked() && !file.status.is_staged && !file.status.is_directory)
        .map(|file| {
            (
                file.status.path.as_os_str().as_encoded_bytes().to_vec(),
                file,
            )
        })
        .collect();
    let mut index = Vec::new();
    if !unstaged.is_empty()
        && let Ok((mut file, _)) = file::open(&tree.git_dir.join("index"))
    {
        let _ = file.read_to_end(&mut index);
    }
    git_index::visit_entries(&index, hash, |path, seconds, nanoseconds| {
        if let Some(file) = unstaged.get_mut(path) {
            file.last_clean =
                git_index::entry_time(seconds, nanoseconds).filter(|time| *time <= file.written);
        }
    });
}
