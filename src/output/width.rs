//! Measures, cuts and wraps text by the cells that it takes on a terminal.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub fn of(text: &str) -> usize {
    text.width()
}

/// The start of `text`, with an ellipsis if it had to be cut.
pub fn cut_end(text: &str, width: usize) -> String {
    if of(text) <= width {
        return text.to_owned();
    }
    format!(
        "{}…",
        &text[..fitting(text.graphemes(true), width.saturating_sub(1))]
    )
}

/// The end of `text`, which is the telling part of a path.
pub fn cut_start(text: &str, width: usize) -> String {
    if of(text) <= width {
        return text.to_owned();
    }
    format!(
        "…{}",
        &text[text.len() - fitting(text.graphemes(true).rev(), width.saturating_sub(1))..]
    )
}

/// How many bytes of these graphemes fit.
fn fitting<'a>(graphemes: impl Iterator<Item = &'a str>, width: usize) -> usize {
    let mut bytes = 0;
    let mut used = 0;
    for grapheme in graphemes {
        used += of(grapheme);
        if used > width {
            break;
        }
        bytes += grapheme.len();
    }
    bytes
}

/// Breaks between words, and inside one that is longer than a line.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for mut word in text.split_whitespace() {
        if let Some(line) = lines
            .last_mut()
            .filter(|line| of(line) + 1 + of(word) <= width)
        {
            line.extend([" ", word]);
            continue;
        }
        while let Some(first) = word.graphemes(true).next() {
            let (line, rest) = word.split_at(fitting(word.graphemes(true), width).max(first.len()));
            lines.push(line.to_owned());
            word = rest;
        }
    }
    lines
}

/// Wraps each line by itself, under its own indentation.
pub fn wrap_lines(text: &str, width: usize) -> Vec<String> {
    let wrapped = |line: &str| {
        let line = line.replace('\t', "    ");
        let indent = (line.len() - line.trim_start_matches(' ').len()).min(width / 2);
        if of(&line) <= width {
            vec![line]
        } else {
            wrap(&line, width - indent)
                .iter()
                .map(|part| format!("{:indent$}{part}", ""))
                .collect()
        }
    };
    text.lines().flat_map(wrapped).collect()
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
        assert_eq!(wrap("in 結帳修正 x", 5), ["in", "結帳", "修正", "x"]);
    }
}
