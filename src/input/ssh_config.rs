//! The names of the hosts in the user's ssh config.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::file::{self, MIB};

const MAX_FILES: usize = 256;

/// What one file says.
#[derive(Debug, Default, PartialEq)]
pub struct Config {
    pub hosts: Vec<String>,
    pub includes: Vec<String>,
}

/// Those of `~/.ssh/config` and of the files that it includes.
pub fn hosts(home: &Path) -> BTreeSet<String> {
    let mut hosts = BTreeSet::new();
    let mut pending = vec![home.join(".ssh/config")];
    let mut seen = HashSet::new();
    while let Some(path) = pending.pop() {
        if seen.len() == MAX_FILES || !seen.insert(path.clone()) {
            continue;
        }
        let Ok(contents) = file::read(&path, MIB) else {
            continue;
        };
        let config = parse(&contents.text);
        hosts.extend(config.hosts);
        for include in config.includes {
            match include.strip_prefix("~/") {
                Some(rest) => pending.extend(expand(home, rest)),
                None => pending.extend(expand(&home.join(".ssh"), &include)),
            }
        }
    }
    hosts
}

pub fn parse(text: &str) -> Config {
    let mut config = Config::default();
    for line in text.lines() {
        let Some((keyword, rest)) = line.trim().split_once([' ', '\t', '=']) else {
            continue;
        };
        let words = shlex::split(rest.trim_start_matches([' ', '\t', '='])).unwrap_or_default();
        if keyword.eq_ignore_ascii_case("host") {
            // A pattern names no machine.
            config.hosts.extend(
                words
                    .into_iter()
                    .filter(|word| !word.contains(['*', '?', '!'])),
            );
        } else if keyword.eq_ignore_ascii_case("include") {
            config.includes.extend(words);
        }
    }
    config
}

/// The files that a pattern means in a directory.
fn expand(directory: &Path, pattern: &str) -> impl Iterator<Item = PathBuf> {
    let whole = Path::new(&glob::Pattern::escape(&directory.to_string_lossy())).join(pattern);
    glob::glob(&whole.to_string_lossy())
        .into_iter()
        .flatten()
        .flatten()
        .take(MAX_FILES)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn names_come_from_every_included_file_and_patterns_from_none() {
        let home = tempfile::tempdir().unwrap();
        fs::create_dir_all(home.path().join(".ssh/more")).unwrap();
        for (name, text) in [
            (
                ".ssh/config",
                "Include m?re*/[0-9].conf ~/team config\nHost a \"b\" *.corp !c # d\n  HostName e\n",
            ),
            (".ssh/more/1.conf", "\thost=f\r\n#Host g\nHost \"h"),
            (".ssh/more/2.old", "Host i"),
            ("team", "HOST = j"),
        ] {
            fs::write(home.path().join(name), text).unwrap();
        }
        assert_eq!(Vec::from_iter(hosts(home.path())), ["a", "b", "f", "j"]);
    }
}
