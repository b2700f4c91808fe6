//! Reads both versions of each file from a patch that has all their lines as context.

use std::path::PathBuf;

use super::file::MIB;
use crate::base::text;
use crate::os::files::path_from_bytes;

/// A larger file, or one with more lines, is taken as a whole like a binary one.
pub const MAX_TEXT_BYTES: u64 = 8 * MIB;
const MAX_TEXT_LINES: usize = 200_000;
/// Git calls a file binary if a zero byte is this near its start.
const BINARY_PROBE_BYTES: usize = 8000;

pub const REGULAR_MODE: u32 = 0o100_644;
pub const EXECUTABLE_MODE: u32 = 0o100_755;
pub const LINK_MODE: u32 = 0o120_000;
pub const SUBMODULE_MODE: u32 = 0o160_000;

/// A file as git stores it, which is after its filters and its conversion of line breaks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Version {
    pub mode: u32,
    /// Empty if git has not said it.
    pub id: String,
    /// `None` for a binary or a large file, and for a submodule.
    pub text: Option<Vec<u8>>,
}

/// A file before and after a change. `None` stands for its absence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Versions {
    pub old: Option<Version>,
    pub new: Option<Version>,
}

impl Versions {
    pub fn text_bytes(&self) -> usize {
        let versions = self.old.iter().chain(&self.new);
        versions
            .flat_map(|version| &version.text)
            .map(Vec::len)
            .sum()
    }
}

impl Version {
    pub fn new(mode: u32, contents: Option<Vec<u8>>) -> Self {
        Self {
            mode,
            id: String::new(),
            text: contents.filter(|contents| mode != SUBMODULE_MODE && is_text(contents)),
        }
    }

    /// Whether both are files, links or submodules.
    pub fn has_kind_of(&self, other: &Self) -> bool {
        self.mode >> 12 == other.mode >> 12
    }
}

pub fn is_text(contents: &[u8]) -> bool {
    let start = &contents[..contents.len().min(BINARY_PROBE_BYTES)];
    contents.len() as u64 <= MAX_TEXT_BYTES
        && !start.contains(&0)
        && memchr::memchr_iter(b'\n', contents).count() <= MAX_TEXT_LINES
}

/// Takes the lines of `diff -p --no-renames --full-index`, and gives each file once it is complete.
#[derive(Default)]
pub struct PatchReader {
    path: Option<PathBuf>,
    versions: Versions,
    /// The mark of the last line of the hunk. `None` in a file's header.
    last_mark: Option<u8>,
    /// The file has changed its kind, which git shows as a deletion and then a creation.
    is_second_part: bool,
}

impl PatchReader {
    pub fn take_line(&mut self, line: &[u8]) -> Option<(PathBuf, Versions)> {
        if let Some(names) = line.strip_prefix(b"diff --git ") {
            return self.begin_file(parse_names(names.strip_suffix(b"\n").unwrap_or(names)));
        }
        if line.starts_with(b"@@") {
            self.last_mark = Some(b' ');
        } else if let Some(last_mark) = self.last_mark {
            self.take_hunk_line(line, last_mark);
        } else {
            self.take_header_line(text::lossy(line).trim_end());
        }
        None
    }

    /// Gives the file that was being read.
    pub fn finish(&mut self) -> Option<(PathBuf, Versions)> {
        let Versions { old, new } = std::mem::take(&mut self.versions);
        let checked = |version: Version| Version {
            id: version.id,
            ..Version::new(version.mode, version.text)
        };
        let versions = Versions {
            old: old.map(checked),
            new: new.map(checked),
        };
        Some((self.path.take()?, versions))
    }

    fn begin_file(&mut self, path: Option<PathBuf>) -> Option<(PathBuf, Versions)> {
        self.last_mark = None;
        self.is_second_part = path == self.path;
        let finished = if self.is_second_part {
            None
        } else {
            self.finish()
        };
        let empty = || Version::new(0, Some(Vec::new()));
        self.path = path;
        self.versions.old.get_or_insert_with(empty);
        self.versions.new = Some(empty());
        finished
    }

    fn take_header_line(&mut self, line: &str) {
        let Versions { old, new } = &mut self.versions;
        if let Some(mode) = line.strip_prefix("old mode ") {
            set_mode(old, mode);
        } else if let Some(mode) = line.strip_prefix("new mode ") {
            set_mode(new, mode);
        } else if let Some(mode) = line.strip_prefix("deleted file mode ") {
            set_mode(old, mode);
            *new = None;
        } else if let Some(mode) = line.strip_prefix("new file mode ") {
            set_mode(new, mode);
            if !self.is_second_part {
                *old = None;
            }
        } else if let Some((old_id, rest)) = line
            .strip_prefix("index ")
            .and_then(|ids| ids.split_once(".."))
        {
            let (new_id, mode) = rest.split_once(' ').unwrap_or((rest, ""));
            for (version, id) in [(old, old_id), (new, new_id)] {
                set_mode(version, mode);
                if let Some(version) = version
                    && version.id.is_empty()
                {
                    version.id = id.to_owned();
                }
            }
        } else if line.starts_with("Binary files ") {
            for version in [old, new].into_iter().flatten() {
                version.text = None;
            }
        }
    }

    fn take_hunk_line(&mut self, line: &[u8], last_mark: u8) {
        let Some((&mark, rest)) = line.split_first() else {
            return;
        };
        // `\ No newline at end of file` is about the line before it.
        let lacks_break = mark == b'\\';
        let mark = if lacks_break { last_mark } else { mark };
        self.last_mark = Some(mark);
        let Versions { old, new } = &mut self.versions;
        for (version, own_mark) in [(old, b'-'), (new, b'+')] {
            if (mark == b' ' || mark == own_mark)
                && let Some(version) = version
                && let Some(text) = &mut version.text
            {
                if lacks_break {
                    text.pop();
                } else if text.len() as u64 > MAX_TEXT_BYTES {
                    version.text = None;
                } else {
                    text.extend_from_slice(rest);
                }
            }
        }
    }
}

pub(super) fn parse_mode(octal: &str) -> Option<u32> {
    u32::from_str_radix(octal, 8).ok()
}

fn set_mode(version: &mut Option<Version>, octal: &str) {
    if let Some(version) = version
        && let Some(mode) = parse_mode(octal)
    {
        version.mode = mode;
    }
}

/// The path in `a/PATH b/PATH`. Both halves are the same, so the second begins in the middle.
fn parse_names(names: &[u8]) -> Option<PathBuf> {
    let name = parse_name(names.get(names.len() / 2 + 1..)?)?;
    Some(name.strip_prefix("b").ok()?.to_owned())
}

/// A name as git prints it, which is in quotes if it is odd.
pub fn parse_name(name: &[u8]) -> Option<PathBuf> {
    match name.strip_prefix(b"\"") {
        Some(quoted) => Some(path_from_bytes(&unquote(quoted.strip_suffix(b"\"")?)?)),
        None => Some(path_from_bytes(name)),
    }
}

/// Undoes the escapes of C, with which git writes an odd name.
fn unquote(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut name = Vec::new();
    while let Some(&byte) = rest.split_off_first() {
        if byte != b'\\' {
            name.push(byte);
        } else if rest.first()?.is_ascii_digit() {
            let digits = str::from_utf8(rest.split_off(..3)?).ok()?;
            name.push(u8::from_str_radix(digits, 8).ok()?);
        } else {
            let escaped = *rest.split_off_first()?;
            let control = b"abtnvfr"
                .iter()
                .zip(7..)
                .find(|(letter, _)| **letter == escaped);
            name.push(control.map_or(escaped, |(_, code)| code));
        }
    }
    Some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(patch: &str) -> Vec<(PathBuf, Versions)> {
        let mut reader = PatchReader::default();
        let lines = patch.as_bytes().split_inclusive(|byte| *byte == b'\n');
        let mut files: Vec<_> = lines.filter_map(|line| reader.take_line(line)).collect();
        files.extend(reader.finish());
        files
    }

    fn version(mode: u32, id: &str, text: Option<&str>) -> Option<Version> {
        let text = text.map(|text| text.as_bytes().to_vec());
        Some(Version {
            mode,
            id: id.to_owned(),
            text,
        })
    }

    #[test]
    fn both_versions_of_each_file_are_read() {
        let files = read(
            "diff --git a/a b/c b/a b/c\nindex 1..2 100644\n--- a/a b/c\t\n+++ b/a b/c\t\n\
             @@ -1,2 +1,2 @@\n x\r\n--- y\n\\ No newline at end of file\n+diff --git z\n\
             diff --git \"a/\\t\\\"\\001\" \"b/\\t\\\"\\001\"\nnew file mode 100755\nindex 0..3\n\
             Binary files /dev/null and b/x differ\n\
             diff --git a/l b/l\ndeleted file mode 100644\nindex 4..0\n@@ -1 +0,0 @@\n-x\n\
             diff --git a/l b/l\nnew file mode 120000\nindex 0..5\n@@ -0,0 +1 @@\n+y\n\\ No\n",
        );
        let expected = [
            (
                "a b/c",
                version(REGULAR_MODE, "1", Some("x\r\n-- y")),
                version(REGULAR_MODE, "2", Some("x\r\ndiff --git z\n")),
            ),
            ("\t\"\u{1}", None, version(EXECUTABLE_MODE, "3", None)),
            (
                "l",
                version(REGULAR_MODE, "4", Some("x\n")),
                version(LINK_MODE, "5", Some("y")),
            ),
        ];
        assert_eq!(
            files,
            expected.map(|(path, old, new)| (path.into(), Versions { old, new }))
        );
    }
}
