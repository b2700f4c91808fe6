//! One change to a file's text, in a shape that fits every agent's tools.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// As the log spells it.
    pub path: PathBuf,
    pub change: TextChange,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TextChange {
    /// `old` was taken out and `new` put in its place. Both may have unchanged lines too, and may
    /// begin or end inside a line. With no `old`, the text was added.
    Replace {
        old: String,
        new: String,
    },
    /// The file got this text in place of whatever it had.
    Overwrite(String),
    Delete,
    /// The file was moved here from this path.
    MoveFrom(PathBuf),
}

impl Edit {
    pub fn new(path: &Path, change: TextChange) -> Self {
        Self {
            path: path.to_owned(),
            change,
        }
    }

    /// The two edits that a move is.
    pub fn moved(from: &Path, to: &Path) -> [Self; 2] {
        [
            Self::new(from, TextChange::Delete),
            Self::new(to, TextChange::MoveFrom(from.to_owned())),
        ]
    }
}

impl TextChange {
    pub fn add(new: String) -> Self {
        Self::Replace {
            old: String::new(),
            new,
        }
    }

    /// The number of bytes of text.
    pub fn size(&self) -> usize {
        match self {
            Self::Replace { old, new } => old.len() + new.len(),
            Self::Overwrite(text) => text.len(),
            Self::Delete | Self::MoveFrom(_) => 0,
        }
    }
}

/// An edit for each hunk in the lines of one file's patch. A line that starts with `@@` begins a
/// hunk, and the others start with a space, `-` or `+`.
pub fn from_hunks<'a>(path: &Path, lines: impl IntoIterator<Item = &'a str>) -> Vec<Edit> {
    let mut hunks = vec![(String::new(), String::new())];
    for line in lines {
        if line.starts_with("@@") {
            hunks.push(Default::default());
        }
        let Some((old, new)) = hunks.last_mut() else {
            continue;
        };
        // Models often leave out the space in front of an empty line.
        let (mark, text) = line.split_at_checked(1).unwrap_or((" ", line));
        if matches!(mark, " " | "-") {
            old.extend([text, "\n"]);
        }
        if matches!(mark, " " | "+") {
            new.extend([text, "\n"]);
        }
    }
    hunks
        .into_iter()
        .filter(|(old, new)| old != new)
        .map(|(old, new)| Edit::new(path, TextChange::Replace { old, new }))
        .collect()
}

/// The edits in a unified diff of one file, which may have a header.
pub fn from_unified_diff(path: &Path, diff: &str) -> Vec<Edit> {
    from_hunks(
        path,
        diff.lines().skip_while(|line| !line.starts_with("@@")),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_hunk_of_a_diff_is_an_edit() {
        let diff = "--- a\n+++ a\n@@ -1,3 +1,3 @@\n x\n\n--y\n+z\n\\ No newline\n@@ -9 +9 @@\n+é\n";
        let changes: Vec<_> = from_unified_diff(Path::new("a"), diff)
            .into_iter()
            .map(|edit| edit.change)
            .collect();
        let replace = TextChange::Replace {
            old: "x\n\n-y\n".into(),
            new: "x\n\nz\n".into(),
        };
        assert_eq!(changes, [replace, TextChange::add("é\n".into())]);
    }
}
