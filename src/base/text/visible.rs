//! Reduces a text to the characters that a terminal would show.

use std::borrow::Cow;
use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::str::Chars;

use crate::base::byte_set::{ByteSet, just};

const BELL: char = '\u{7}';
const ESCAPE: char = '\u{1b}';
/// The one-character form of `ESC [`.
const CONTROL_SEQUENCE_INTRODUCER: char = '\u{9b}';
/// The one-character form of `ESC \`.
const STRING_TERMINATOR: char = '\u{9c}';

/// The characters between `ESC [` and the final one, such as the `1;31` of `ESC [ 1;31 m`.
const CONTROL_SEQUENCE_PARAMETERS: RangeInclusive<char> = ' '..='?';
/// The characters between a bare `ESC` and the final one, such as the `(` of `ESC ( B`.
const ESCAPE_INTERMEDIATES: RangeInclusive<char> = ' '..='/';

/// Whether a character can drive a terminal, reorder text or hide in it.
pub fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c,
            '\u{ad}' // soft hyphen
            | '\u{34f}' // combining grapheme joiner
            | '\u{61c}' // Arabic letter mark
            | '\u{180e}' // Mongolian vowel separator
            | '\u{200b}'..='\u{200f}' // zero-width characters and direction marks
            | '\u{2028}'..='\u{202e}' // line separators and direction overrides
            | '\u{2060}'..='\u{206f}' // invisible operators and direction isolates
            | '\u{feff}' // byte order mark
            | '\u{fff9}'..='\u{fffb}' // interlinear annotations
            | '\u{e0000}'..='\u{e007f}' // tags
        )
}

/// Whether a text is all printable ASCII. This quick test lets almost all text skip the slow paths.
pub fn is_plain(text: &str) -> bool {
    const PRINTABLE: ByteSet = ByteSet(&[b' '..=b'~']);
    PRINTABLE.covers(text.as_bytes())
}

/// Returns what a terminal would show of a text, with its lines and tabs. Secrets are not masked.
pub fn visible_lines(raw: &str) -> Cow<'_, str> {
    const KEPT: ByteSet = ByteSet(&[b' '..=b'~', just(b'\n'), just(b'\t')]);
    if KEPT.covers(raw.as_bytes()) {
        return raw.into();
    }
    let chars = raw.chars().peekable();
    VisibleChars { chars }.collect()
}

/// Iterates over a text without its escape sequences and unsafe characters.
struct VisibleChars<'a> {
    chars: Peekable<Chars<'a>>,
}

impl Iterator for VisibleChars<'_> {
    type Item = char;

    fn next(&mut self) -> Option<char> {
        loop {
            match self.chars.next()? {
                '\r' if self.chars.peek() == Some(&'\n') => {}
                c @ ('\t' | '\n') => return Some(c),
                // Any other kind of line break becomes a space.
                '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => return Some(' '),
                ESCAPE => self.skip_after_escape(),
                CONTROL_SEQUENCE_INTRODUCER => self.skip_sequence(CONTROL_SEQUENCE_PARAMETERS),
                // These are the one-character forms of `ESC P`, `ESC X`, `ESC ]`, `ESC ^`, `ESC _`.
                '\u{90}' | '\u{98}' | '\u{9d}'..='\u{9f}' => self.skip_control_string(),
                c if is_unsafe(c) => {}
                c => return Some(c),
            }
        }
    }
}

impl VisibleChars<'_> {
    fn skip_after_escape(&mut self) {
        match self.chars.next_if(|c| "[]PX^_".contains(*c)) {
            Some('[') => self.skip_sequence(CONTROL_SEQUENCE_PARAMETERS),
            Some(_) => self.skip_control_string(),
            None => self.skip_sequence(ESCAPE_INTERMEDIATES),
        }
    }

    /// Skips any number of `parameters`, and one final character.
    fn skip_sequence(&mut self, parameters: RangeInclusive<char>) {
        self.skip_while(|c| parameters.contains(c));
        self.chars.next_if(char::is_ascii_graphic);
    }

    /// Skips a title, a link or another payload, at most to the end of its line. The terminator is
    /// left for `next`, which drops it like any other control character.
    fn skip_control_string(&mut self) {
        self.skip_while(|c| !matches!(*c, BELL | ESCAPE | STRING_TERMINATOR | '\n'));
    }

    fn skip_while(&mut self, is_skipped: impl Fn(&char) -> bool) {
        while self.chars.next_if(&is_skipped).is_some() {}
    }
}
