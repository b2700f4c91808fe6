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
    format!("{}…", &text[..fitting(text.graphemes(true), width.saturating_sub(1))])
}

/// The end of `text`, which is the telling part of a path.
pub fn cut_start(text: &str, width: usize) -> String {
    if of(text) <= width {
        return text.to_owned();
    }
    format!("…{}", &text[text.len() - fitting(text.graphemes(true).rev(), width.saturating_sub(1))..])
}

/// How many bytes of these graphemes fit.
fn fitting<'a>(graphemes: impl Iterator<Item = &'a str>, mut width: usize) -> usize {
    let fits = |grapheme: &&str| width.checked_sub(of(grapheme)).map(|left| width = left).is_some();
    graphemes.take_while(fits).map(str::len).sum()
}

/// Breaks between words. A word that is longer than a line is cut.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| of(line) + 1 + of(word) <= width) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(cut_end(word, width)),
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
    }
}
