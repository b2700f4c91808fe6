//! Puts files, their owners and commands into a sentence.

use std::collections::HashSet;

use crate::base::text;
use crate::os::System;
use crate::session::Dialect;

/// These limits keep a crowded repository from filling the model's context. `MAX_SESSIONS` also
/// limits the messages and the doubts.
pub const MAX_SESSIONS: usize = 5;
const MAX_FILES: usize = 5;
const MAX_PATH_LENGTH: usize = 120;

/// A file with one owner's lines, as a sentence names them.
pub struct OwnedPath {
    pub path: String,
    pub owner: String,
    /// Zero if the lines were not counted.
    pub lines: usize,
}

/// Names each owner once, after its files and before the number of its lines.
pub fn by_owner(files: impl Iterator<Item = OwnedPath>) -> String {
    let mut groups: Vec<Vec<OwnedPath>> = Vec::new();
    for file in files {
        match groups.iter_mut().find(|group| group[0].owner == file.owner) {
            Some(group) => group.push(file),
            None => groups.push(vec![file]),
        }
    }
    let mut phrases = Vec::new();
    for group in groups {
        let paths = group
            .iter()
            .map(|file| text::clamp(&file.path, MAX_PATH_LENGTH).into_owned());
        let mut phrase = format!(
            "{} of {}",
            shortened_list(paths, MAX_FILES, ", "),
            group[0].owner
        );
        match group.iter().map(|file| file.lines).sum::<usize>() {
            0 => {}
            1 => phrase += ", 1 line",
            lines => phrase += &format!(", {lines} lines"),
        }
        phrases.push(phrase);
    }
    shortened_list(phrases, MAX_SESSIONS, "; ")
}

/// Joins the first `limit` distinct items, and says how many more there are.
pub fn shortened_list(
    items: impl IntoIterator<Item = String>,
    limit: usize,
    separator: &str,
) -> String {
    let mut items: Vec<_> = items.into_iter().collect();
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(item.clone()));
    if items.len() <= limit {
        return items.join(separator);
    }
    let shown = items[..limit].join(separator);
    format!("{shown} and {} more", items.len() - limit)
}

/// A command for the model to run. On Windows the model may have either shell, so it gets both.
pub fn command(system: System, line: impl Fn(Dialect) -> String) -> String {
    let posix = line(Dialect::Posix);
    if system != System::Windows {
        return format!("`{posix}`");
    }
    let powershell = line(Dialect::PowerShell);
    format!("`{powershell}` in PowerShell or `{posix}` in Git Bash")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_on_windows_gets_a_command_for_each_shell() {
        let line = |shell: Dialect| shell.chain("a && b");
        assert_eq!(command(System::MacOs, line), "`a && b`");
        assert_eq!(
            command(System::Windows, line),
            "`a; if ($?) { b }` in PowerShell or `a && b` in Git Bash"
        );
    }
}
