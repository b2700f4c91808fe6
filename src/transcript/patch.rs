//! Shows the edits of a call as a diff.

use std::fmt::Write;

use crate::base::{diff, text};
use crate::input::edit::{Edit, TextChange};

/// The words that a heading may have, which are in no log.
pub const HEADING_WORDS: &str = "(deleted) (moved from)";
/// How many unchanged lines are shown on each side of a change.
const CONTEXT: usize = 3;

/// Each edit stands under a line `@@ PATH`. `mask` is given each text as it is in the file, since
/// a secret may not be recognised once its lines have signs in front.
pub fn render(edits: &[Edit], mask: &mut dyn FnMut(&str) -> String) -> String {
    let mut out = String::new();
    for edit in edits {
        let _ = write!(out, "@@ {}", mask(&text::show_path(&edit.path)));
        match &edit.change {
            TextChange::Replace { old, new } => {
                out.push('\n');
                push_changes(&mut out, &mask(old), &mask(new));
            }
            TextChange::Overwrite(new) => {
                out.push('\n');
                push_changes(&mut out, "", &mask(new));
            }
            TextChange::Delete => out.push_str(" (deleted)\n"),
            TextChange::MoveFrom(from) => {
                let _ = writeln!(out, " (moved from {})", mask(&text::show_path(from)));
            }
        }
    }
    out.pop();
    out
}

fn push_changes(out: &mut String, old: &str, new: &str) {
    let old: Vec<_> = old.lines().map(str::as_bytes).collect();
    let new: Vec<_> = new.lines().map(str::as_bytes).collect();
    let blocks = diff::compare(&old, &new);
    // The change was all in a secret, or in what can't be seen.
    if blocks.is_empty() {
        push_lines(out, '-', &old);
        return push_lines(out, '+', &new);
    }
    let mut shown_up_to = 0;
    for (index, block) in blocks.iter().enumerate() {
        let start = block.removed.start.saturating_sub(CONTEXT).max(shown_up_to);
        if index > 0 && start > shown_up_to {
            out.push_str("@@\n");
        }
        let next_change = blocks
            .get(index + 1)
            .map_or(old.len(), |next| next.removed.start);
        shown_up_to = next_change.min(block.removed.end + CONTEXT);
        push_lines(out, ' ', &old[start..block.removed.start]);
        push_lines(out, '-', &old[block.removed.clone()]);
        push_lines(out, '+', &new[block.added.clone()]);
        push_lines(out, ' ', &old[block.removed.end..shown_up_to]);
    }
}

fn push_lines(out: &mut String, sign: char, lines: &[&[u8]]) {
    for line in lines {
        let _ = writeln!(out, "{sign}{}", text::lossy(line));
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn a_change_has_three_lines_around_it() {
        let lines = |letters: &str| letters.replace(' ', "\n");
        let change = TextChange::Replace {
            old: lines("a b c d e f g h i j k l m n"),
            new: lines("a b c d E f g h i j k l m"),
        };
        let edits = [
            Edit::new(Path::new("x"), change),
            Edit::new(Path::new("y"), TextChange::Delete),
        ];
        assert_eq!(
            render(&edits, &mut str::to_owned).replace('\n', ","),
            "@@ x, b, c, d,-e,+E, f, g, h,@@, k, l, m,-n,@@ y (deleted)"
        );
    }
}
