//! Plays one logged edit on a file's text.

use memchr::memmem;

use crate::base::diff;

#[derive(Debug, PartialEq, Eq)]
pub enum Replayed {
    Done(Vec<u8>),
    /// The text has the edit's result already.
    AlreadyThere,
    /// The text lacks what the edit takes out.
    Misfit,
}

/// Puts `new` in the place of `old`, or with no `old` at the end.
pub fn replace(text: &[u8], old: &str, new: &str) -> Replayed {
    let [old, new] = [old, new].map(|part| with_line_breaks_of(text, part.as_bytes()));
    let has = |part: &[u8]| memmem::find(text, part).is_some();
    if old.is_empty() {
        return if text.ends_with(&new) {
            Replayed::AlreadyThere
        } else {
            Replayed::Done([text, &new].concat())
        };
    }
    // An edit that only adds keeps its old text, and so would fit a second time.
    if memmem::find(&new, &old).is_some() && has(&new) {
        return Replayed::AlreadyThere;
    }
    match find(text, &old) {
        Some(span) => Replayed::Done([&text[..span.start], &new, &text[span.end..]].concat()),
        None if has(&new) => Replayed::AlreadyThere,
        None => Replayed::Misfit,
    }
}

/// The place of `old`: the first that is whole lines, or the first at all, or else lines that differ
/// only in their indentation.
fn find(text: &[u8], old: &[u8]) -> Option<std::ops::Range<usize>> {
    let starts_line = |start: &usize| *start == 0 || text[start - 1] == b'\n';
    let as_lines = memmem::find_iter(text, old)
        .find(starts_line)
        .filter(|_| old.ends_with(b"\n"));
    if let Some(start) = as_lines.or_else(|| memmem::find(text, old)) {
        return Some(start..start + old.len());
    }
    let (lines, wanted) = (diff::split_lines(text), diff::split_lines(old));
    let is_alike = |window: &[&[u8]]| {
        window
            .iter()
            .zip(&wanted)
            .all(|(a, b)| a.trim_ascii() == b.trim_ascii())
    };
    let first = lines.windows(wanted.len()).position(is_alike)?;
    let offset = |line: usize| lines[..line].iter().map(|line| line.len()).sum::<usize>();
    let mut end = offset(first + wanted.len());
    if !old.ends_with(b"\n") {
        end = text[..end].trim_ascii_end().len().max(offset(first));
    }
    Some(offset(first)..end)
}

/// `bytes` with Windows' line breaks, if `model` has those. Git and the agents' logs leave them out.
pub fn with_line_breaks_of(model: &[u8], bytes: &[u8]) -> Vec<u8> {
    let first_break = memchr::memchr(b'\n', model);
    let has_returns = first_break.is_some_and(|index| model[..index].ends_with(b"\r"));
    if !has_returns || bytes.contains(&b'\r') || bytes.contains(&0) {
        return bytes.to_vec();
    }
    Vec::from_iter(bytes.split(|byte| *byte == b'\n')).join(&b"\r\n"[..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_is_played_once_where_it_fits() {
        let done = |text: &str| Replayed::Done(text.into());
        for (text, old, new, expected) in [
            ("a b a", "a", "c", done("c b a")),
            ("xa\na\n", "a\n", "c\n", done("xa\nc\n")),
            ("a\n", "", "b\n", done("a\nb\n")),
            ("a\r\nb\r\n", "a\nb", "c\nd", done("c\r\nd\r\n")),
            ("\ta\n\tb\nc\n", "  a\n  b", "  d", done("  d\nc\n")),
            ("a\nb\n", "a\n", "a\nb\n", Replayed::AlreadyThere),
            ("c\n", "a", "c", Replayed::AlreadyThere),
            ("b\n", "a", "c", Replayed::Misfit),
        ] {
            assert_eq!(replace(text.as_bytes(), old, new), expected, "{text:?}");
        }
    }
}
