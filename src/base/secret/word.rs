//! The words of a text, and the characters that they are made of.

use std::ops::Range;

pub const MASK: &str = "***";

pub fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

/// Where the run of bytes that begins at `start` ends. `belongs` must treat all bytes beyond ASCII alike.
pub fn run_end(text: &str, start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    start
        + text.as_bytes()[start..]
            .iter()
            .take_while(|byte| belongs(**byte))
            .count()
}

/// Where the run of bytes begins that reaches to the end of the `stretch`.
pub fn run_start(text: &str, stretch: Range<usize>, belongs: impl Fn(u8) -> bool) -> usize {
    stretch.end
        - text.as_bytes()[stretch]
            .iter()
            .rev()
            .take_while(|byte| belongs(**byte))
            .count()
}

/// The next run of ASCII letters, digits, `_` and `-`.
pub fn next_word(text: &str, from: usize) -> Option<Range<usize>> {
    let mut start = run_end(text, from, |byte| !is_in_word(byte));
    // The letter of `\n`, and the digits of `%20`, are no part of the next word.
    match &text.as_bytes()[start.saturating_sub(1).max(from)..] {
        [b'\\', b'n' | b'r' | b't', ..] => start += 1,
        [b'%', b'2' | b'3', digit, ..] if digit.is_ascii_hexdigit() => start += 2,
        _ => {}
    }
    (start < text.len()).then(|| start..run_end(text, start, is_in_word))
}

/// At most `length` bytes of the text before `position`.
pub fn before(text: &str, position: usize, length: usize) -> &str {
    &text[text.ceil_char_boundary(position.saturating_sub(length))..position]
}

pub fn is_among(words: &[&str], word: &str) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known))
}

pub fn ends_in_any_case(text: &str, ending: &str) -> bool {
    let start = text.len().checked_sub(ending.len());
    start.is_some_and(|start| text.as_bytes()[start..].eq_ignore_ascii_case(ending.as_bytes()))
}

/// Whether a text has a run of this many letters and digits that mixes the two, or the two cases.
pub fn has_mixed_run(text: &str, length: usize) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|run| run.len() >= length)
        .any(|run| {
            let count = |test: fn(&u8) -> bool| run.bytes().filter(test).count();
            let (digits, upper) = (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase));
            digits > 0 && digits < run.len()
                || run.len() >= 20 && (run.len() / 4..run.len()).contains(&upper)
        })
}

pub fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && text.split('-').all(is_hex)
}
