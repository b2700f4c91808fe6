//! Finds the credentials in an HTTP `Authorization` header.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT as BASE64;

use super::password::MIN_PASSWORD_LENGTH;
use super::value::{is_env_name, is_real_value};
use super::word::{ends_with_any, has_mixed_run, is_word_byte, leading_run, run_end, text_before};

#[derive(Clone, Copy)]
enum AuthScheme {
    Bearer,
    Basic,
    /// `token` or `Bot`. These are common words, so they count only after `Authorization`.
    Other,
}

impl AuthScheme {
    fn parse(word: &str) -> Option<Self> {
        if word.eq_ignore_ascii_case("bearer") {
            Some(Self::Bearer)
        } else if word.eq_ignore_ascii_case("basic") {
            Some(Self::Basic)
        } else if word.eq_ignore_ascii_case("token") || word.eq_ignore_ascii_case("bot") {
            Some(Self::Other)
        } else {
            None
        }
    }
}

/// Finds the credentials that follow `word`, if it is a scheme such as `Bearer`.
pub fn find_credentials(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let scheme = AuthScheme::parse(&text[word.clone()])?;
    let start = run_end(text, word.end, |byte| byte.is_ascii_whitespace());
    if start == word.end {
        return None;
    }
    let is_in_value = |byte| is_word_byte(byte) || b"._~+/=:|".contains(&byte);
    let value = leading_run(&text[start..], is_in_value).trim_end_matches(['.', ':']);
    if !is_real_value(value) {
        return None;
    }
    let is_secret = if follows_header_name(text, word.start) {
        (value.len() >= MIN_PASSWORD_LENGTH && !is_env_name(value)) || has_mixed_run(value, 2)
    } else {
        // Without the header's name this may be prose, as in "Basic usage of a Bearer token".
        match scheme {
            AuthScheme::Bearer => value.len() >= 8 && has_mixed_run(value, 6),
            AuthScheme::Basic => is_encoded_login(value),
            AuthScheme::Other => false,
        }
    };
    is_secret.then_some(start..start + value.len())
}

fn follows_header_name(text: &str, position: usize) -> bool {
    const LOOK_BEHIND: usize = 32;
    let before = text_before(text, position, LOOK_BEHIND);
    let name = before.trim_end_matches([' ', ':', '=', '"', '\'', '\\']);
    ends_with_any(name, &["authorization"])
}

/// Whether a value is `user:password` in base64.
fn is_encoded_login(value: &str) -> bool {
    let Ok(decoded) = BASE64.decode(value) else {
        return false;
    };
    decoded.contains(&b':') && decoded.iter().all(u8::is_ascii_graphic)
}
