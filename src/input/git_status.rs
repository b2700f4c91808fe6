//! Parses the output of `git status`, and git's times.

use std::path::PathBuf;

use jiff::Timestamp;

use crate::base::vocabulary::vocabulary;
use crate::os::files;

vocabulary! {
    pub enum FileState {
        Modified = "modified", "it differs from the last commit";
        Added = "added", "it is new, and git knows of it";
        Deleted = "deleted", "it is gone";
        Renamed = "renamed", "it is staged under a new name";
        Untracked = "untracked", "it is new, and git doesn't know of it";
        Conflicted = "conflicted", "a merge has left it unresolved";
    }
}

/// One uncommitted file. Its paths are relative to the top of the working tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatusEntry {
    pub path: PathBuf,
    /// The path before a rename.
    pub old_path: Option<PathBuf>,
    pub state: FileState,
    pub is_staged: bool,
    /// The file differs from the index.
    pub is_unstaged: bool,
    pub is_ignored: bool,
    /// The path is a submodule, a nested repository or an ignored directory. Git doesn't list the
    /// files in those.
    pub is_directory: bool,
}

impl StatusEntry {
    pub fn untracked(path: PathBuf) -> Self {
        Self {
            path,
            old_path: None,
            state: FileState::Untracked,
            is_staged: false,
            is_unstaged: true,
            is_ignored: false,
            is_directory: false,
        }
    }
}

/// Parses the output of `status --porcelain=v2 -z`. `None` if it is malformed.
pub fn parse_status(output: &[u8]) -> Option<Vec<StatusEntry>> {
    let mut records = records(output);
    let mut entries = Vec::new();
    while let Some(record) = records.next() {
        let is_header = record.starts_with(b"#");
        if !is_header {
            entries.push(parse_entry(record, &mut records)?);
        }
    }
    Some(entries)
}

/// Parses the record of one file. A rename or a copy also takes the `following` record, which is
/// the path that the file came from.
fn parse_entry<'a>(
    record: &[u8],
    following: &mut impl Iterator<Item = &'a [u8]>,
) -> Option<StatusEntry> {
    const RENAMED_OR_COPIED: &[u8] = b"2";
    const UNMERGED: &[u8] = b"u";
    const UNCHANGED: u8 = b'.';

    // The path is the last field, and may have spaces.
    let field_count = field_count(record[0])?;
    let fields: Vec<_> = record.splitn(field_count, |byte| *byte == b' ').collect();
    let path = *fields.get(field_count - 1)?;
    let without_slash = path.strip_suffix(b"/").unwrap_or(path);
    let mut entry = StatusEntry::untracked(files::path_from_bytes(without_slash));

    // Only a tracked file has the two letters for its staged and its unstaged change.
    let [kind, &[staged, unstaged], submodule, ..] = fields[..] else {
        entry.is_ignored = record.starts_with(b"!");
        entry.is_directory = path.ends_with(b"/");
        return Some(entry);
    };
    if kind == RENAMED_OR_COPIED {
        let source = following.next()?;
        let is_copy = staged == b'C' || unstaged == b'C';
        if !is_copy {
            entry.old_path = Some(files::path_from_bytes(source));
        }
    }
    if kind == UNMERGED {
        entry.state = FileState::Conflicted;
    } else {
        entry.state = state_from_letters(staged, unstaged);
        entry.is_staged = staged != UNCHANGED;
    }
    entry.is_unstaged = unstaged != UNCHANGED;
    entry.is_directory = submodule.starts_with(b"S");
    Some(entry)
}

/// The number of fields in a record that starts with `kind`, as git-status(1) lists them.
fn field_count(kind: u8) -> Option<usize> {
    match kind {
        b'?' | b'!' => Some(2), // untracked, ignored
        b'1' => Some(9),        // changed
        b'2' => Some(10),       // renamed or copied
        b'u' => Some(11),       // unmerged
        _ => None,
    }
}

pub(super) fn state_from_letters(staged: u8, unstaged: u8) -> FileState {
    match (staged, unstaged) {
        (b'D', _) | (_, b'D') => FileState::Deleted,
        (b'R', _) | (_, b'R') => FileState::Renamed,
        (b'A' | b'C', _) | (_, b'A' | b'C') => FileState::Added,
        _ => FileState::Modified,
    }
}

/// Parses a time in seconds since the epoch, as `%ct` prints it.
pub fn parse_seconds(digits: &[u8]) -> Option<Timestamp> {
    let seconds = str::from_utf8(digits).ok()?.trim().parse().ok()?;
    Timestamp::from_second(seconds).ok()
}

/// Splits the output of a command that was given `-z`. No record is empty.
pub fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|byte| *byte == 0)
        .filter(|record| !record.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_look_like_a_record() {
        let output = b"2 R. N... 1 1 1 a a R100 new name\0? old\0? ? x\0! target/\0\
              u UU N... 1 1 1 1 a b c both\0";
        let found = parse_status(output).unwrap();
        let paths: Vec<_> = found
            .iter()
            .map(|entry| entry.path.to_str().unwrap())
            .collect();
        assert_eq!(paths, ["new name", "? x", "target", "both"]);
        assert_eq!(found[0].old_path, Some("? old".into()));
        assert!(found[2].is_ignored);
        assert!(found[2].is_directory);
        assert_eq!(found[3].state, FileState::Conflicted);
        assert_eq!(parse_status(b"1 .M\0"), None);
    }
}
