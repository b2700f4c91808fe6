//! Measures, cuts and wraps text by the cells that it takes on a terminal.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub fn measure(text: &str) -> usize {
    text.width()
}

/// Keeps the start of `text`, with an ellipsis if the end had to be cut.
pub fn cut_end(text: &str, width: usize) -> String {
    if measure(text) <= width {
        return text.to_owned();
    }
    let kept = fitting_bytes(text.graphemes(true), width.saturating_sub(1));
    format!("{}…", &text[..kept])
}

/// Keeps the end of `text`, which is the telling part of a path.
pub fn cut_start(text: &str, width: usize) -> String {
    if measure(text) <= width {
        return text.to_owned();
    }
    let kept = fitting_bytes(text.graphemes(true).rev(), width.saturating_sub(1));
    format!("…{}", &text[text.len() - kept..])
}

/// The length in bytes of as many of these graphemes as fit in `width`.
fn fitting_bytes<'a>(graphemes: impl Iterator<Item = &'a str>, width: usize) -> usize {
    let mut bytes = 0;
    let mut used = 0;
    for grapheme in graphemes {
        used += measure(grapheme);
        if used > width {
            break;
        }
        bytes += grapheme.len();
    }
    bytes
}

/// Breaks the text between words, and inside a word that is longer than a line.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        let mut gap = " ";
        for piece in split_at_wide_letters(word) {
            match lines.last_mut() {
                Some(line) if measure(line) + gap.len() + measure(piece) <= width => {
                    line.extend([gap, piece]);
                }
                _ => push_on_new_lines(&mut lines, piece, width),
            }
            gap = "";
        }
    }
    lines
}

/// Chinese and Japanese have no spaces, and a line may break before any letter of theirs.
fn split_at_wide_letters(word: &str) -> Vec<&str> {
    if word.is_ascii() {
        return vec![word];
    }
    let mut pieces = Vec::new();
    let mut start = 0;
    for (index, grapheme) in word.grapheme_indices(true).skip(1) {
        if measure(grapheme) > 1 && grapheme.starts_with(char::is_alphabetic) {
            pieces.push(&word[start..index]);
            start = index;
        }
    }
    pieces.push(&word[start..]);
    pieces
}

fn push_on_new_lines(lines: &mut Vec<String>, word: &str, width: usize) {
    let mut rest = word;
    while let Some(first) = rest.graphemes(true).next() {
        // Each line takes at least one grapheme, even one that doesn't fit.
        let length = fitting_bytes(rest.graphemes(true), width).max(first.len());
        lines.push(rest[..length].to_owned());
        rest = &rest[length..];
    }
}

/// Wraps each line by itself, under its own indentation.
pub fn wrap_lines(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for line in text.lines() {
        let line = line.replace('\t', "    ");
        if measure(&line) <= width {
            lines.push(line);
            continue;
        }
        let leading_spaces = line.len() - line.trim_start_matches(' ').len();
        let indent = leading_spaces.min(width / 2);
        for part in wrap(&line, width - indent) {
            lines.push(format!("{:indent$}{part}", ""));
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_fall_between_graphemes() {
        assert_eq!(cut_end("結帳修正", 6), "結帳…");
        assert_eq!(cut_end("e\u{301}e\u{301}e\u{301}", 2), "e\u{301}…");
        assert_eq!(cut_start("/a/🇯🇵🇫🇷", 4), "…🇫🇷");
        assert_eq!(wrap("pid 7 is gone", 6), ["pid 7", "is", "gone"]);
        assert_eq!(wrap("in 結帳修正 x", 5), ["in 結", "帳修", "正 x"]);
        assert_eq!(wrap("直した。次は", 7), ["直し", "た。次", "は"]);
    }
}
