//! Reads the old and the new version of changed files.

use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::mem;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::files::{ChangedFile, Comparison};
use super::git::{self, Git};
use super::ownership::FileChange;
use crate::base::error::Error;
use crate::base::parallel;
use crate::input::git_patch::{
    EXECUTABLE_MODE, LINK_MODE, MAX_TEXT_BYTES, PatchReader, REGULAR_MODE, Version, Versions,
};
use crate::input::git_status::FileState;
use crate::os;

/// The options with which a patch holds both versions of each file, whole.
pub const WHOLE_FILES: &str = "-p -U9999999 --no-renames --full-index";

/// Git tries each pathspec on each path, so with more it is faster to compare every file.
const MAX_DIFF_PATHSPECS: usize = 64;
/// Files are held back until they have this much text.
const BATCH_BYTES: usize = 1 << 20;

/// Calls `visit` on each file with its versions, or with `None` where it has none or they can't be
/// read. Returns the results in the order of the files, and why git failed in some trees.
///
/// Only a few files are in memory at a time.
pub fn map<T: Send>(
    git: Git<'_>,
    files: &[&ChangedFile],
    visit: impl Fn(&ChangedFile, Option<Versions>) -> T + Sync,
) -> (Vec<T>, Vec<(PathBuf, Error)>) {
    let mut results: Vec<(&ChangedFile, Option<T>)> =
        files.iter().map(|file| (*file, None)).collect();
    let mut failures = Vec::new();
    for same_tree in results.chunk_by_mut(|(a, _), (b, _)| a.tree == b.tree) {
        let files: Vec<_> = same_tree.iter().map(|(file, _)| *file).collect();
        let mut visit_batch = |batch: Vec<(usize, Versions)>| {
            let visited = parallel::map_owned(batch, |(index, versions)| {
                (index, visit(files[index], Some(versions)))
            });
            for (index, result) in visited {
                same_tree[index].1 = Some(result);
            }
        };
        if let Err(error) = read_in_batches(git, &files, &mut visit_batch) {
            failures.push((files[0].tree.to_path_buf(), error));
        }
    }
    parallel::for_each(&mut results, 4, |(file, result)| {
        if result.is_none() {
            *result = Some(visit(file, read_untracked(file)));
        }
    });
    (
        results
            .into_iter()
            .filter_map(|(_, result)| result)
            .collect(),
        failures,
    )
}

/// Like [`read_tracked`], for as many files at a time as are worth sharing among the cores.
fn read_in_batches(
    git: Git<'_>,
    files: &[&ChangedFile],
    visit: &mut dyn FnMut(Vec<(usize, Versions)>),
) -> Result<(), Error> {
    let mut batch = Vec::new();
    let mut bytes = 0;
    let outcome = read_tracked(git, files, &mut |index, versions| {
        bytes += versions.text_bytes();
        batch.push((index, versions));
        if bytes >= BATCH_BYTES {
            visit(mem::take(&mut batch));
            bytes = 0;
        }
    });
    visit(batch);
    outcome
}

/// Asks git for the files of one tree, so that its filters and line breaks are as in a commit.
fn read_tracked(
    git: Git<'_>,
    files: &[&ChangedFile],
    visit: &mut dyn FnMut(usize, Versions),
) -> Result<(), Error> {
    let mut index_of: HashMap<&Path, usize> = HashMap::default();
    for (index, file) in files.iter().enumerate() {
        if file.is_region() || file.status.is_directory {
            continue;
        }
        if file.is_tracked() {
            index_of.insert(&file.status.path, index);
        }
        index_of.extend(file.status.old_path.as_deref().map(|old| (old, index)));
    }
    let Some(first) = index_of.values().next().map(|index| files[*index]) else {
        return Ok(());
    };
    let (command, mut operands) = diff_command(git, first)?;
    operands.extend(git::pathspecs(index_of.keys().copied(), MAX_DIFF_PATHSPECS));

    let mut halves = HashMap::default();
    let mut take = |path: PathBuf, versions| {
        if let Some(&index) = index_of.get(path.as_path())
            && let Some(versions) = complete(files[index], versions, &mut halves)
        {
            visit(index, versions);
        }
    };
    let words = format!("{command} {WHOLE_FILES} --ignore-submodules");
    read_patch(git, &first.tree, &words, &operands, &mut take)
}

/// Both versions of a file, from its `part` of a patch. A renamed file has two parts, the old name's
/// deletion and the new name's creation, and the first waits in `halves` for the second.
fn complete<'f>(
    file: &'f ChangedFile,
    part: Versions,
    halves: &mut HashMap<&'f Path, Versions>,
) -> Option<Versions> {
    if let Some(on_disk) = read_untracked(file) {
        return Some(Versions {
            old: part.old,
            new: on_disk.new,
        });
    }
    if file.status.old_path.is_none() || file.is_deleted() {
        return Some(part);
    }
    let Some(other) = halves.remove(file.path.as_path()) else {
        halves.insert(&file.path, part);
        return None;
    };
    Some(Versions {
        old: part.old.or(other.old),
        new: part.new.or(other.new),
    })
}

/// Git's subcommand that compares the two versions of a file, and the operands before its paths.
pub fn diff_command(
    git: Git<'_>,
    file: &ChangedFile,
) -> Result<(&'static str, Vec<OsString>), Error> {
    let base = git.base_id(&file.tree, file.comparison.base())?.into();
    Ok(match &*file.comparison {
        Comparison::Committed { tip, .. } => ("diff-tree -r", vec![base, tip.id.clone().into()]),
        Comparison::Staged(_) => ("diff-index --cached", vec![base]),
        Comparison::Unstaged(_) => ("diff-files", Vec::new()),
        _ => ("diff-index", vec![base]),
    })
}

/// Runs a git command that has the options [`WHOLE_FILES`], and visits each file in its patch.
fn read_patch(
    git: Git<'_>,
    tree: &Path,
    words: &str,
    operands: &[OsString],
    visit: &mut dyn FnMut(PathBuf, Versions),
) -> Result<(), Error> {
    let mut reader = PatchReader::default();
    git.for_each_line(tree, words, operands, &mut |line| {
        if let Some((path, versions)) = reader.take_line(line) {
            visit(path, versions);
        }
    })?;
    if let Some((path, versions)) = reader.finish() {
        visit(path, versions);
    }
    Ok(())
}

/// `None` for any file that is not new on disk.
fn read_untracked(file: &ChangedFile) -> Option<Versions> {
    if file.is_tracked() || file.status.is_directory {
        return None;
    }
    let metadata = fs::symlink_metadata(&file.path).ok()?;
    let new = if metadata.is_symlink() {
        let target = fs::read_link(&file.path).ok()?;
        Version::new(
            LINK_MODE,
            Some(target.into_os_string().into_encoded_bytes()),
        )
    } else {
        let is_executable = os::files::is_executable(&metadata);
        let mode = if is_executable {
            EXECUTABLE_MODE
        } else {
            REGULAR_MODE
        };
        let may_be_text = metadata.is_file() && metadata.len() <= MAX_TEXT_BYTES;
        Version::new(
            mode,
            if may_be_text {
                Some(read_file(&file.path)?)
            } else {
                None
            },
        )
    };
    Some(Versions {
        old: None,
        new: Some(new),
    })
}

fn read_file(path: &Path) -> Option<Vec<u8>> {
    let file = os::files::open_no_follow(path).ok()?;
    let mut contents = Vec::new();
    file.take(MAX_TEXT_BYTES + 1)
        .read_to_end(&mut contents)
        .ok()?;
    Some(contents)
}

/// How a file has changed, by its versions if those are known.
pub fn describe<'a>(file: &ChangedFile, versions: Option<&'a Versions>) -> FileChange<'a> {
    let mut change = FileChange {
        has_new_contents: true,
        is_new: file.is_region()
            || matches!(file.status.state, FileState::Untracked | FileState::Added),
        is_deleted: file.is_deleted(),
        is_renamed: file.status.old_path.is_some() && !file.is_deleted(),
        ..FileChange::default()
    };
    let Some(Versions { old, new }) = versions else {
        return change;
    };
    let text_of = |version: &'a Option<Version>| match version {
        Some(version) => version.text.as_deref(),
        None => Some(&[][..]),
    };
    change.is_new = old.is_none();
    change.is_deleted = new.is_none();
    change.texts = text_of(old).zip(text_of(new));
    match (old, new) {
        (Some(old), Some(new)) if old.has_kind_of(new) => {
            change.has_new_contents = change
                .texts
                .map_or(old.id != new.id, |(old, new)| old != new);
            change.has_new_mode = old.mode != new.mode;
        }
        (Some(_), Some(_)) => change.texts = None,
        _ => {}
    }
    change
}
