//! Text without its layout, which stays the same whatever a formatter does.

use std::ops::Range;

/// Formatters add, drop and exchange these.
const LAYOUT: &[u8] = b"'\"`\\,;(){}";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// A text with this many letters and digits is unlikely to have been written twice by chance.
const DISTINCTIVE_LETTERS: usize = 12;

/// The tokens of a text, each followed by a space. A token is a word or one sign such as `=`.
pub struct BareText {
    pub bytes: Vec<u8>,
    /// Where each line begins, and then the end of the text.
    line_starts: Vec<usize>,
}

impl BareText {
    pub fn new(lines: &[&[u8]]) -> Self {
        let mut bytes = Vec::new();
        let mut line_starts = vec![0];
        for line in lines {
            push_tokens(
                &mut bytes,
                line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line),
            );
            line_starts.push(bytes.len());
        }
        Self { bytes, line_starts }
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len() - 1
    }

    /// The place of these lines in [`Self::bytes`], with the space that follows them.
    pub fn span(&self, lines: Range<usize>) -> Range<usize> {
        self.line_starts[lines.start]..self.line_starts[lines.end]
    }

    /// The tokens of these lines, with no space after the last.
    pub fn text(&self, lines: Range<usize>) -> &[u8] {
        self.bytes[self.span(lines)].trim_ascii_end()
    }

    pub fn line(&self, line: usize) -> &[u8] {
        self.text(line..line + 1)
    }

    /// The line that has the byte at this offset.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset) - 1
    }

    pub fn starts_line(&self, offset: usize) -> bool {
        self.line_starts.binary_search(&offset).is_ok()
    }
}

fn push_tokens(out: &mut Vec<u8>, line: &[u8]) {
    for run in line.chunk_by(|a, b| is_letter(*a) && is_letter(*b)) {
        if !run[0].is_ascii_whitespace() && !LAYOUT.contains(&run[0]) {
            out.extend_from_slice(run);
            out.push(b' ');
        }
    }
}

/// Whether a byte is part of a word. Every byte beyond ASCII is.
fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Each token of a bare text, with its offset.
pub fn tokens(bare: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut end = 0;
    let pieces = bare.split(|byte| *byte == b' ').map(move |token| {
        let start = end;
        end += token.len() + 1;
        (start, token)
    });
    pieces.filter(|(_, token)| !token.is_empty())
}

pub fn is_word(token: &[u8]) -> bool {
    token.first().is_some_and(|byte| is_letter(*byte))
}

pub fn words(bare: &[u8]) -> impl Iterator<Item = &[u8]> {
    bare.split(|byte| *byte == b' ')
        .filter(|token| is_word(token))
}

pub fn has_words(bare: &[u8]) -> bool {
    bare.iter().any(|byte| is_letter(*byte))
}

pub fn is_distinctive(bare: &[u8]) -> bool {
    let mut letters = bare.iter().filter(|byte| is_letter(**byte));
    letters.nth(DISTINCTIVE_LETTERS - 1).is_some()
}

/// Whether at least half of a line's letters are in words that `has_word` accepts.
pub fn is_mostly(line: &[u8], has_word: impl Fn(&[u8]) -> bool) -> bool {
    let all: usize = words(line).map(<[u8]>::len).sum();
    let known: usize = words(line)
        .filter(|word| has_word(word))
        .map(<[u8]>::len)
        .sum();
    known > 0 && 2 * known >= all
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::diff::split_lines;

    fn bare(text: &str) -> String {
        String::from_utf8(BareText::new(&split_lines(text.as_bytes())).bytes).unwrap()
    }

    #[test]
    fn only_the_layout_is_left_out() {
        let expected = "f x = > a : é + 1 ";
        assert_eq!(bare("f(x=>({a:'é'+1}))"), expected);
        assert_eq!(
            bare("\u{feff}f((x) => ({\r\n\ta: \"é\" + 1,\r\n}));"),
            expected
        );
        assert_ne!(bare("f(x=>({a:'é'-1}))"), expected);
    }
}
