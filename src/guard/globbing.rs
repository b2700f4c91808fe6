//! Matches a pattern of the shell against the file system. `**` follows no link.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use glob::{MatchOptions, Pattern};
use walkdir::WalkDir;

use crate::base::path::in_shell;
use crate::os::normal_form;

/// No command line has room for more names.
pub const MAX_NAMES: usize = 100_000;

const AS_THE_SHELL: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

pub struct Globber<'a> {
    /// Where a relative pattern starts.
    pub directory: &'a Path,
    /// Whether `**` goes into directories, as in zsh.
    pub has_globstar: bool,
    /// After this, the names that have been found are taken for all.
    pub deadline: Instant,
}

impl Globber<'_> {
    /// The matching names, spelled as the pattern is.
    pub fn matches(&self, pattern: &str) -> Vec<String> {
        let root = Path::new(pattern)
            .ancestors()
            .last()
            .unwrap_or(Path::new(""));
        let mut found = vec![root.to_owned()];
        let mut parts = pattern[root.as_os_str().len()..]
            .split('/')
            .filter(|part| !part.is_empty())
            .peekable();
        while let Some(part) = parts.next() {
            let mut next = Vec::new();
            for start in &found {
                if part == "**" && self.has_globstar {
                    self.descend(start, parts.peek().is_none(), &mut next);
                } else {
                    self.match_part(start, part, &mut next);
                }
            }
            found = next;
        }
        let ending = if pattern.ends_with('/') { "/" } else { "" };
        let mut names: Vec<_> = found
            .iter()
            .map(|path| format!("{}{ending}", in_shell(path)))
            .collect();
        names.retain(|name| fs::symlink_metadata(self.directory.join(name)).is_ok() && name != "/");
        names.sort();
        names
    }

    fn has_room(&self, found: &[PathBuf]) -> bool {
        found.len() < MAX_NAMES && Instant::now() < self.deadline
    }

    fn match_part(&self, start: &Path, part: &str, found: &mut Vec<PathBuf>) {
        if !part.contains(['*', '?', '[']) {
            return found.push(start.join(part));
        }
        let mut part = normal_form(part.into()).to_string_lossy().into_owned();
        while part.contains("**") {
            part = part.replace("**", "*");
        }
        let (Ok(pattern), true) = (Pattern::new(&part), self.has_room(found)) else {
            return;
        };
        for entry in fs::read_dir(self.directory.join(start))
            .into_iter()
            .flatten()
            .flatten()
        {
            let name = normal_form(entry.file_name().into());
            if pattern.matches_with(&name.to_string_lossy(), AS_THE_SHELL) {
                found.push(start.join(entry.file_name()));
            }
        }
    }

    /// Adds `start` and the directories under it, or at the end of a pattern the files too.
    fn descend(&self, start: &Path, takes_files: bool, found: &mut Vec<PathBuf>) {
        let top = self.directory.join(start);
        let is_hidden =
            |entry: &walkdir::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
        let entries = WalkDir::new(&top)
            .into_iter()
            .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry));
        for entry in entries.flatten() {
            if !self.has_room(found) {
                return;
            }
            let is_wanted = if takes_files {
                entry.depth() > 0
            } else {
                entry.file_type().is_dir()
            };
            if is_wanted && let Ok(below) = entry.path().strip_prefix(&top) {
                found.push(start.join(below));
            }
        }
    }
}
