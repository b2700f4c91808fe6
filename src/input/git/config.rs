//! Reads the few settings of a repository that say where its working tree is.

use std::path::{Path, PathBuf};

use super::small_file::read;
use crate::input::file;

/// What a repository's settings say of its main working tree.
#[derive(Default)]
pub(super) struct Layout {
    pub(super) is_bare: bool,
    pub(super) worktree: Option<PathBuf>,
}

impl Layout {
    pub(super) fn of(git_dir: &Path) -> Self {
        let mut config = read(&git_dir.join("config")).unwrap_or_default();
        if setting(&config, "extensions", "worktreeConfig").is_some_and(is_true) {
            config = format!(
                "{config}\n{}",
                read(&git_dir.join("config.worktree")).unwrap_or_default()
            );
        }
        Self {
            is_bare: setting(&config, "core", "bare").is_some_and(is_true),
            worktree: setting(&config, "core", "worktree")
                .map(|tree| file::resolve(&git_dir.join(tree))),
        }
    }
}

/// The last value of a setting. A name alone means `true`.
fn setting<'a>(config: &'a str, section: &str, name: &str) -> Option<&'a str> {
    let (mut is_in_section, mut found) = (false, None);
    for line in config.lines().map(str::trim) {
        if let Some((header, _)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            is_in_section = header.eq_ignore_ascii_case(section);
        } else if is_in_section {
            let (key, value) = line.split_once('=').unwrap_or((line, "true"));
            if key.trim().eq_ignore_ascii_case(name) {
                found = match value.trim().strip_prefix('"') {
                    Some(quoted) => quoted.split('"').next(),
                    None => value.split(['#', ';']).next().map(str::trim),
                };
            }
        }
    }
    found
}

fn is_true(value: &str) -> bool {
    ["true", "yes", "on", "1"]
        .iter()
        .any(|word| value.eq_ignore_ascii_case(word))
}
