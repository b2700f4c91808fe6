//! Helpers for text, most of which make untrusted text safe to show.

mod clean;
mod escape;
mod visible;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::path::Path;

pub use clean::{clamp, clean, clean_end, clean_lines, clean_prose, clean_within, last_part};
#[cfg(any(test, fuzzing))]
pub use escape::push_unicode_escape;
pub use escape::{escape, show_path};
pub use visible::{is_plain, is_unsafe, visible_lines};

/// Like `String::from_utf8_lossy`, but several times faster on valid text.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// A path as agents in JavaScript name a folder for it: each UTF-16 unit that is no ASCII letter or digit is a dash.
pub fn dashed(path: &Path) -> String {
    let mut name = String::with_capacity(path.as_os_str().len());
    for c in lossy(path.as_os_str().as_encoded_bytes()).chars() {
        name.push(if c.is_ascii_alphanumeric() { c } else { '-' });
        if c.len_utf16() == 2 {
            name.push('-');
        }
    }
    name
}

/// The words in one piece of a list. A blank piece is one empty word, so that it is refused by name.
pub fn items(piece: &str) -> impl Iterator<Item = &str> {
    piece
        .split_whitespace()
        .chain(piece.trim().is_empty().then_some(""))
}

/// The order of two texts, in which a run of digits counts as a number.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn runs(text: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        text.as_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit())
            .map(|run| {
                let digits = &run[run.iter().take_while(|byte| **byte == b'0').count()..];
                if run[0].is_ascii_digit() {
                    (b'0', digits.len(), digits)
                } else {
                    (run[0].to_ascii_lowercase(), 0, &[][..])
                }
            })
    }
    runs(a).cmp(runs(b))
}
