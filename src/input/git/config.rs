//! Reads the few settings of a repository that say where its working tree and its origin are.

use std::path::{Path, PathBuf};

use super::small_file;
use super::worktree::Worktree;
use crate::input::file;

/// The settings `core.bare` and `core.worktree`.
pub struct CoreConfig {
    pub is_bare: bool,
    /// An absolute path, with its links resolved.
    pub worktree: Option<PathBuf>,
}

impl CoreConfig {
    pub fn read(git_dir: &Path) -> Self {
        let mut config = small_file::read_text(&git_dir.join("config")).unwrap_or_default();
        if is_enabled(&config, "extensions", "worktreeConfig") {
            let overrides = small_file::read_text(&git_dir.join("config.worktree"));
            config.push('\n');
            config.push_str(&overrides.unwrap_or_default());
        }
        let worktree = last_value(&config, "core", "worktree");
        Self {
            is_bare: is_enabled(&config, "core", "bare"),
            worktree: worktree.map(|tree| file::resolve(&git_dir.join(tree))),
        }
    }
}

/// Whether two trees are of one repository, of two clones of one origin, or of a clone and its origin.
pub fn are_related(one: &Worktree, other: &Worktree) -> bool {
    if one.common_dir == other.common_dir {
        return true;
    }
    let [one_origin, other_origin] = [one, other].map(origin);
    (one_origin.is_some() && one_origin == other_origin)
        || one_origin.is_some_and(|origin| origin == other.repository)
        || other_origin.is_some_and(|origin| origin == one.repository)
}

/// The address that a repository was cloned from, without the ending that is optional.
fn origin(tree: &Worktree) -> Option<PathBuf> {
    let config = small_file::read_text(&tree.common_dir.join("config"))?;
    let url = last_value(&config, "remote \"origin\"", "url")?;
    Some(url.trim_end_matches(".git").into())
}

fn is_enabled(config: &str, section: &str, name: &str) -> bool {
    let Some(value) = last_value(config, section, name) else {
        return false;
    };
    ["true", "yes", "on", "1"]
        .iter()
        .any(|word| value.eq_ignore_ascii_case(word))
}

/// The last value that a config gives to a setting, which is the one that counts.
fn last_value<'a>(config: &'a str, section: &str, name: &str) -> Option<&'a str> {
    let mut is_in_section = false;
    let mut last = None;
    for line in config.lines().map(str::trim) {
        if let Some(header) = parse_section_header(line) {
            is_in_section = header.eq_ignore_ascii_case(section);
        } else if is_in_section {
            // A name without a value means `true`.
            let (key, value) = line.split_once('=').unwrap_or((line, "true"));
            if key.trim().eq_ignore_ascii_case(name) {
                last = strip_quotes_or_comment(value);
            }
        }
    }
    last
}

fn parse_section_header(line: &str) -> Option<&str> {
    let (section, _rest) = line.strip_prefix('[')?.split_once(']')?;
    Some(section)
}

fn strip_quotes_or_comment(value: &str) -> Option<&str> {
    match value.trim().strip_prefix('"') {
        Some(after_quote) => after_quote.split('"').next(),
        None => value.split(['#', ';']).next().map(str::trim),
    }
}
