//! Finds the names of the hosts in the user's ssh config.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::file::{self, MIB};

const MAX_FILES: usize = 256;
/// Any of these may stand between a keyword and its arguments.
const SEPARATORS: [char; 3] = [' ', '\t', '='];

/// The arguments of the `Host` and `Include` lines in one file.
#[derive(Debug, Default, PartialEq)]
pub struct SshConfig {
    pub hosts: Vec<String>,
    pub includes: Vec<String>,
}

/// The hosts that are named in `~/.ssh/config`, and in the files that it includes.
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
            pending.extend(find_included(home, &include));
        }
    }
    hosts
}

/// Parses one file. Patterns such as `*.corp` are left out, since they name no machine.
pub fn parse(text: &str) -> SshConfig {
    let mut config = SshConfig::default();
    for line in text.lines() {
        let Some((keyword, rest)) = line.trim().split_once(SEPARATORS) else {
            continue;
        };
        let mut words = shlex::split(rest.trim_start_matches(SEPARATORS)).unwrap_or_default();
        if keyword.eq_ignore_ascii_case("host") {
            words.retain(|word| !is_host_pattern(word));
            config.hosts.extend(words);
        } else if keyword.eq_ignore_ascii_case("include") {
            config.includes.extend(words);
        }
    }
    config
}

fn is_host_pattern(word: &str) -> bool {
    word.contains(['*', '?', '!'])
}

/// The files that an argument of `Include` matches. A relative one starts from `~/.ssh`.
fn find_included(home: &Path, include: &str) -> Vec<PathBuf> {
    match include.strip_prefix("~/") {
        Some(below_home) => expand_glob(home, below_home),
        None => expand_glob(&home.join(".ssh"), include),
    }
}

fn expand_glob(directory: &Path, pattern: &str) -> Vec<PathBuf> {
    let escaped_directory = glob::Pattern::escape(&directory.to_string_lossy());
    let full_pattern = Path::new(&escaped_directory).join(pattern);
    match glob::glob(&full_pattern.to_string_lossy()) {
        Ok(matches) => matches.flatten().take(MAX_FILES).collect(),
        Err(_) => Vec::new(),
    }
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
                "Include m?re*/[0-9].conf ~/team config\n\
                 Host a \"b\" *.corp !c # d\n  HostName e\n",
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
