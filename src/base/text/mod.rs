//! Helpers for text, most of which make untrusted text safe to show.

mod clean;
mod escape;
mod visible;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::path::Path;

pub use clean::{
    clamp, clean, clean_file_name, clean_keeping_end, clean_lines, clean_prose, clean_within,
};
#[cfg(test)]
pub use escape::push_unicode_escape;
pub use escape::{escape, json_in_ascii, show_path};
pub use visible::{is_plain, is_unsafe, visible_lines};

/// Like `String::from_utf8_lossy`, but several times faster on valid text.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    let (text, _had_errors) = encoding_rs::UTF_8.decode_without_bom_handling(bytes);
    text
}

/// Returns the name of the folder that agents written in JavaScript keep for a path. Each UTF-16
/// unit that is not an ASCII letter or digit becomes a dash.
pub fn dashed_folder_name(path: &Path) -> String {
    let mut name = String::with_capacity(path.as_os_str().len());
    for c in lossy(path.as_os_str().as_encoded_bytes()).chars() {
        if c.is_ascii_alphanumeric() {
            name.push(c);
        } else {
            name.extend(std::iter::repeat_n('-', c.len_utf16()));
        }
    }
    name
}

/// Splits the text between two commas of a list into words. A blank text gives one empty word, so
/// that the caller reports it as an unknown word.
pub fn split_list_words(text: &str) -> impl Iterator<Item = &str> {
    let mut words = text.split_whitespace();
    let first = words.next().unwrap_or("");
    std::iter::once(first).chain(words)
}

/// Compares two texts so that `a2` comes before `a10`. The case of ASCII letters is ignored.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    natural_sort_keys(a).cmp(natural_sort_keys(b))
}

/// The sort key of a run of digits, or of any other single byte. The fields are compared in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NaturalSortKey<'a> {
    /// The byte in lowercase. Every number has `0` here.
    byte: u8,
    /// A number with more digits is greater.
    digit_count: usize,
    /// The digits of a number, without leading zeros.
    digits: &'a [u8],
}

impl<'a> NaturalSortKey<'a> {
    fn new(run: &'a [u8]) -> Self {
        if !run[0].is_ascii_digit() {
            return Self {
                byte: run[0].to_ascii_lowercase(),
                digit_count: 0,
                digits: &[],
            };
        }
        let leading_zeros = run.iter().take_while(|byte| **byte == b'0').count();
        let digits = &run[leading_zeros..];
        Self {
            byte: b'0',
            digit_count: digits.len(),
            digits,
        }
    }
}

fn natural_sort_keys(text: &str) -> impl Iterator<Item = NaturalSortKey<'_>> {
    text.as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit())
        .map(NaturalSortKey::new)
}
