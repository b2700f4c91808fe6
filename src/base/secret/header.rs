//! Finds the credentials in an HTTP `Authorization` header.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT as BASE64;

use super::value::{is_value, is_variable_name};
use super::word::{before, ends_in_any_case, has_mixed_run, is_in_word, run_end};

/// The value after `Bearer` or `Basic`, or after any scheme in an `Authorization` header.
pub fn credentials(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let is = |scheme: &str| text[word.clone()].eq_ignore_ascii_case(scheme);
    if !(is("bearer") || is("basic") || is("token") || is("bot")) {
        return None;
    }
    let start = run_end(text, word.end, |byte| byte.is_ascii_whitespace());
    if start == word.end {
        return None;
    }
    let end = run_end(text, start, |byte| {
        is_in_word(byte) || b"._~+/=:|".contains(&byte)
    });
    let value = text[start..end].trim_end_matches(['.', ':']);
    let before = before(text, word.start, 32).trim_end_matches([' ', ':', '=', '"', '\'', '\\']);
    let is_secret = if !is_value(value) {
        false
    } else if ends_in_any_case(before, "authorization") {
        value.len() >= 6 && !is_variable_name(value) || has_mixed_run(value, 2)
    } else if is("basic") {
        let decoded = BASE64.decode(value).unwrap_or_default();
        decoded.contains(&b':') && decoded.iter().all(u8::is_ascii_graphic)
    } else {
        is("bearer") && value.len() >= 8 && has_mixed_run(value, 6)
    };
    is_secret.then(|| start..start + value.len())
}
