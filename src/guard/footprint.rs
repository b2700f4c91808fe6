//! The paths that are about to be written, and which of a peer's paths they touch.

use glob::{MatchOptions, Pattern};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

/// Each pattern is tried on each of a peer's paths.
const MAX_PATTERNS: usize = 64;
const AS_THE_SHELL: MatchOptions =
    MatchOptions { case_sensitive: true, require_literal_separator: true, require_literal_leading_dot: true };

/// A directory covers all that is under it. Every path is resolved, so its bytes can stand for it, and hash much faster.
#[derive(Default)]
pub struct Footprint {
    /// Each with its place in the order in which they were named.
    paths: HashMap<OsString, usize>,
    patterns: Vec<Pattern>,
}

impl Footprint {
    pub fn add(&mut self, path: PathBuf) {
        let next = self.paths.len();
        self.paths.entry(path.into()).or_insert(next);
    }

    pub fn add_pattern(&mut self, pattern: PathBuf) {
        if self.patterns.len() < MAX_PATTERNS {
            self.patterns.extend(Pattern::new(&pattern.to_string_lossy()));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.patterns.is_empty()
    }

    pub fn covers(&self, path: &Path) -> bool {
        let bytes = path.as_os_str().as_bytes();
        // As `Path::ancestors`, without parsing each part. The root is its own slash.
        let mut ends = memchr::memchr_iter(b'/', bytes).map(|slash| slash.max(1)).chain([bytes.len()]);
        ends.any(|end| self.paths.contains_key(OsStr::from_bytes(&bytes[..end])))
            || self
                .patterns
                .iter()
                .any(|pattern| path.ancestors().any(|path| pattern.matches_path_with(path, AS_THE_SHELL)))
    }

    /// The paths that are in both: of a directory and a file under it, the file.
    pub fn overlap<'a>(&'a self, theirs: impl Iterator<Item = &'a Path>) -> Vec<&'a Path> {
        let theirs: HashSet<&OsStr> = theirs.map(Path::as_os_str).collect();
        let is_theirs = |path: &Path| theirs.contains(path.as_os_str());
        let mut both: Vec<_> =
            theirs.iter().map(|path| Path::new(*path)).filter(|path| self.covers(path)).collect();
        both.extend(
            self.paths
                .keys()
                .map(Path::new)
                .filter(|path| !is_theirs(path) && path.ancestors().any(is_theirs)),
        );
        both
    }

    /// Sorts paths in the order in which they, or their directories, were named.
    pub fn rank<'a>(&self, path: &'a Path) -> (usize, &'a Path) {
        let named = path.ancestors().find_map(|ancestor| self.paths.get(ancestor.as_os_str()));
        (named.copied().unwrap_or(usize::MAX), path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_directory_or_a_pattern_covers_what_is_under_it() {
        let mut footprint = Footprint::default();
        footprint.add("/r/src".into());
        footprint.add("/r/out/a".into());
        footprint.add_pattern("/r/*.m?".into());
        footprint.add_pattern("/r/t/*".into());
        let theirs = ["/r/src/a/b", "/r/src2", "/r/out", "/r/x.md", "/r/d/x.md", "/r/t/d/e", "/r/t/.hidden"];
        let mut both = footprint.overlap(theirs.iter().map(Path::new));
        both.sort_by_key(|path| footprint.rank(path));
        assert_eq!(both, ["/r/src/a/b", "/r/out/a", "/r/t/d/e", "/r/x.md"].map(Path::new));
    }
}
