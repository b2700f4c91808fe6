//! Writes the difference between two states of a file as git does.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use crate::base::diff::{self, Block};
use crate::base::path::spelled;

const CONTEXT_LINES: usize = 3;
/// Git cuts the line that names a hunk's function to this length.
const MAX_HEADING_BYTES: usize = 80;

/// A file at one moment.
#[derive(PartialEq, Eq)]
pub struct FileState<'a> {
    /// Relative to the top of the working tree.
    pub path: &'a Path,
    pub mode: u32,
    pub text: Vec<u8>,
}

/// The patch from `old` to `new`, where `None` is an absent file. Empty if the two are the same.
pub fn patch(old: Option<&FileState<'_>>, new: Option<&FileState<'_>>) -> Vec<u8> {
    let mut out = header(old, new);
    let [old_lines, new_lines] =
        [old, new].map(|state| diff::split_lines(state.map_or(&[], |state| &state.text)));
    if old_lines != new_lines {
        push_name(
            &mut out,
            b"--- ",
            old.map(|old| quote("a/", old.path)).as_deref(),
        );
        push_name(
            &mut out,
            b"+++ ",
            new.map(|new| quote("b/", new.path)).as_deref(),
        );
        push_hunks(&mut out, &old_lines, &new_lines);
    }
    out
}

/// The lines of a patch that give the file's names and modes.
pub fn header(old: Option<&FileState<'_>>, new: Option<&FileState<'_>>) -> Vec<u8> {
    let mut out = Vec::new();
    let (Some(from), Some(to)) = (old.or(new), new.or(old)) else {
        return out;
    };
    if old == new {
        return out;
    }
    let old_name = quote("a/", from.path);
    let new_name = quote("b/", to.path);
    push_line(&mut out, &[b"diff --git ", &old_name, b" ", &new_name]);
    let _ = match (old, new) {
        (None, _) => writeln!(out, "new file mode {:o}", to.mode),
        (_, None) => writeln!(out, "deleted file mode {:o}", from.mode),
        _ if from.mode != to.mode => {
            writeln!(out, "old mode {:o}\nnew mode {:o}", from.mode, to.mode)
        }
        _ => Ok(()),
    };
    if from.path != to.path {
        push_line(&mut out, &[b"rename from ", &quote("", from.path)]);
        push_line(&mut out, &[b"rename to ", &quote("", to.path)]);
    }
    out
}

fn push_line(out: &mut Vec<u8>, parts: &[&[u8]]) {
    out.extend(parts.concat());
    out.push(b'\n');
}

/// A tab ends a name that has spaces, or `patch` would take the rest for a time.
fn push_name(out: &mut Vec<u8>, mark: &[u8], name: Option<&[u8]>) {
    let name = name.unwrap_or(b"/dev/null");
    let end: &[u8] = if name.contains(&b' ') { b"\t" } else { b"" };
    push_line(out, &[mark, name, end]);
}

/// A name with a control character, a quote or a backslash is written as a string in C.
fn quote(prefix: &str, path: &Path) -> Vec<u8> {
    let path = spelled(path);
    let name = [prefix.as_bytes(), path.as_os_str().as_encoded_bytes()].concat();
    if !name
        .iter()
        .any(|byte| byte.is_ascii_control() || b"\"\\".contains(byte))
    {
        return name;
    }
    let mut quoted = vec![b'"'];
    for byte in name {
        match byte {
            b'"' | b'\\' | b'\t' | b'\n' | b'\r' => quoted.extend(byte.escape_ascii()),
            _ if byte.is_ascii_control() => quoted.extend(format!("\\{byte:03o}").bytes()),
            _ => quoted.push(byte),
        }
    }
    quoted.push(b'"');
    quoted
}

fn push_hunks(out: &mut Vec<u8>, old: &[&[u8]], new: &[&[u8]]) {
    let blocks = diff::compare(old, new);
    let is_near = |a: &Block, b: &Block| b.removed.start - a.removed.end <= 2 * CONTEXT_LINES;
    let mut heading: &[u8] = &[];
    let mut searched = 0;
    for hunk in blocks.chunk_by(is_near) {
        let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
        let before = CONTEXT_LINES.min(first.removed.start);
        let after = CONTEXT_LINES.min(old.len() - last.removed.end);
        let old_range = first.removed.start - before..last.removed.end + after;
        let new_range = first.added.start - before..last.added.end + after;
        heading = find_heading(&old[searched..old_range.start]).unwrap_or(heading);
        searched = old_range.start;
        let numbers = format!("@@ -{} +{} @@", describe(&old_range), describe(&new_range));
        push_line(
            out,
            &[
                numbers.as_bytes(),
                if heading.is_empty() { b"" } else { b" " },
                heading,
            ],
        );

        let mut next = old_range.start;
        for block in hunk {
            push_marked(out, b' ', &old[next..block.removed.start]);
            push_marked(out, b'-', &old[block.removed.clone()]);
            push_marked(out, b'+', &new[block.added.clone()]);
            next = block.removed.end;
        }
        push_marked(out, b' ', &old[next..old_range.end]);
    }
}

/// The last line that begins with a letter, which is usually the start of a function.
fn find_heading<'a>(lines: &[&'a [u8]]) -> Option<&'a [u8]> {
    let line = lines
        .iter()
        .rfind(|line| line[0].is_ascii_alphabetic() || b"_$".contains(&line[0]))?;
    let start = line[..line.len().min(MAX_HEADING_BYTES)]
        .utf8_chunks()
        .next()?;
    Some(start.valid().trim_end().as_bytes())
}

fn describe(lines: &Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => format!("{}", lines.start + 1),
        count => format!("{},{count}", lines.start + 1),
    }
}

fn push_marked(out: &mut Vec<u8>, mark: u8, lines: &[&[u8]]) {
    for line in lines {
        out.push(mark);
        out.extend_from_slice(line);
        if !line.ends_with(b"\n") {
            out.extend_from_slice(b"\n\\ No newline at end of file\n");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn state(path: &'static str, mode: u32, text: &str) -> FileState<'static> {
        let path = Path::new(path);
        FileState {
            path,
            mode,
            text: text.into(),
        }
    }

    #[test]
    fn a_patch_reads_as_gits_does() {
        let old = state("a b", 0o100_644, "fn f\n 1\n 2\n 3\n 4\r\n 5");
        let new = state("c\"\u{1}", 0o100_755, "fn f\n 1\n 2\n 3\n 4\r\n 6\n");
        let expected = "diff --git a/a b \"b/c\\\"\\001\"\nold mode 100644\nnew mode 100755\n\
            rename from a b\nrename to \"c\\\"\\001\"\n--- a/a b\t\n+++ \"b/c\\\"\\001\"\n\
            @@ -3,4 +3,4 @@ fn f\n  2\n  3\n  4\r\n- 5\n\\ No newline at end of file\n+ 6\n";
        assert_eq!(
            String::from_utf8(patch(Some(&old), Some(&new))).unwrap(),
            expected
        );
        assert_eq!(patch(Some(&old), Some(&old)), b"");
        let empty = state("e", 0o100_644, "");
        assert_eq!(
            patch(None, Some(&empty)),
            b"diff --git a/e b/e\nnew file mode 100644\n"
        );
    }
}
