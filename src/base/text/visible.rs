//! Reduces a text to the characters that a terminal would show.

use std::borrow::Cow;
use std::iter::Peekable;
use std::str::Chars;

/// Whether a character can drive a terminal, reorder text or hide in it.
pub fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}'
            | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}'
            | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e007f}')
}

/// The quick test that lets almost all text skip the slow paths.
pub fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

/// What a terminal would show of a text, with its lines and tabs. Its secrets are still there.
pub fn visible_lines(raw: &str) -> Cow<'_, str> {
    if raw
        .bytes()
        .all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t'))
    {
        return raw.into();
    }
    Visible(raw.chars().peekable()).collect()
}

/// The characters that a terminal would show.
struct Visible<'a>(Peekable<Chars<'a>>);

impl Iterator for Visible<'_> {
    type Item = char;

    fn next(&mut self) -> Option<char> {
        loop {
            match self.0.next()? {
                '\r' if self.0.peek() == Some(&'\n') => {}
                c @ ('\t' | '\n') => return Some(c),
                '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => return Some(' '),
                '\u{1b}' => self.skip_escape(),
                '\u{9b}' => self.skip_sequence('?'),
                '\u{90}' | '\u{98}' | '\u{9d}'..='\u{9f}' => self.skip_string(),
                c if is_unsafe(c) => {}
                c => return Some(c),
            }
        }
    }
}

impl Visible<'_> {
    fn skip_escape(&mut self) {
        match self.0.next_if(|c| "[]PX^_".contains(*c)) {
            Some('[') => self.skip_sequence('?'),
            Some(_) => self.skip_string(),
            None => self.skip_sequence('/'),
        }
    }

    /// Skips parameters, which run from the space to `last_parameter`, and one final character.
    fn skip_sequence(&mut self, last_parameter: char) {
        while self
            .0
            .next_if(|c| (' '..=last_parameter).contains(c))
            .is_some()
        {}
        self.0.next_if(char::is_ascii_graphic);
    }

    /// Skips a title, link or other payload, at most to the end of its line. Its terminator is dropped as any control is.
    fn skip_string(&mut self) {
        while self
            .0
            .next_if(|c| !matches!(c, '\u{7}' | '\u{1b}' | '\u{9c}' | '\n'))
            .is_some()
        {}
    }
}
