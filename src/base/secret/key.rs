//! Finds keys by the way that they begin.
//!
//! The ranges that are returned leave out the prefix, which shows whose key it is.

use std::ops::Range;

use super::randomness::looks_somewhat_random;
use super::word::{has_mixed_run, is_word_byte, leading_run, run_end, text_after};

/// The length of the shortest key, with its prefix.
const MIN_KEY_LENGTH: usize = 18;
/// The length of the shortest key, without its prefix.
const MIN_BODY_LENGTH: usize = 16;

/// The prefixes of keys that are one word. The first that matches stays visible, so a longer prefix
/// stands before a shorter one.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "sk-ant-", "sk-proj-", "sk-or-", "sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_",
    "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xoxb-", "xoxp-",
    "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-", "xapp-", "AIza", "GOCSPX-", "npm_", "pypi-", "hf_",
    "gsk_", "xai-", "pplx-", "nvapi-", "r8_", "dop_v1_", "shpat_", "lin_api_", "ntn_", "sbp_",
    "sb_secret_", "tskey-", "dckr_pat_", "tvly-", "figd_", "AGE-SECRET-KEY-",
];
/// The prefixes of keys that have further parts, after a dot or a slash.
const MULTIPART_PREFIXES: &[&str] = &[
    JWT_PREFIX,
    "ya29.",
    "SG.",
    "hvs.",
    "hooks.slack.com/services/",
    "discord.com/api/webhooks/",
];
const JWT_PREFIX: &str = "eyJ";
const DJANGO_PREFIX: &str = "django-insecure-";

/// Finds a key with a known prefix that starts at `word`, or within it.
pub fn find_prefixed_key(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    if let Some(key) = find_multipart_key(text, word.clone()) {
        return Some(key);
    }
    if text[word.start..].starts_with(DJANGO_PREFIX) {
        return find_django_key(text, word.start + DJANGO_PREFIX.len());
    }
    let candidate = &text[word.clone()];
    if candidate.len() < MIN_KEY_LENGTH {
        return None;
    }
    if is_aws_key_id(candidate) {
        return Some(word.start + "AKIA".len()..word.end);
    }
    if is_telegram_token(text, word.clone()) {
        return Some(word);
    }
    let body = strip_known_prefix(candidate)?;
    if is_key_body(body) {
        Some(word.end - body.len()..word.end)
    } else {
        None
    }
}

fn find_multipart_key(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    /// Only this much of a key is tested, so that a run of prefixes is not read again for each.
    const SAMPLE_LENGTH: usize = 64;

    let rest = &text[word.start..];
    let prefix = *MULTIPART_PREFIXES
        .iter()
        .find(|prefix| rest.starts_with(**prefix))?;
    if prefix == JWT_PREFIX && !text[word.end..].starts_with('.') {
        return None;
    }
    let is_url = prefix.ends_with('/');
    let is_in_key = |byte| is_word_byte(byte) || byte == b'.' || (is_url && byte == b'/');
    let start = word.start + prefix.len();
    let sample = leading_run(text_after(text, start, SAMPLE_LENGTH), is_in_key);
    if !has_mixed_run(sample, MIN_BODY_LENGTH) {
        return None;
    }
    let key = leading_run(&text[start..], is_in_key).trim_end_matches('.');
    Some(start..start + key.len())
}

/// Finds the body of a Django key, which may have symbols and brackets.
fn find_django_key(text: &str, start: usize) -> Option<Range<usize>> {
    let is_in_key = |byte: u8| !byte.is_ascii_whitespace() && !b"\"'`\\<".contains(&byte);
    let key = start..run_end(text, start, is_in_key);
    if key.len() >= MIN_KEY_LENGTH {
        Some(key)
    } else {
        None
    }
}

fn is_aws_key_id(word: &str) -> bool {
    const LENGTH: usize = 20;
    word.len() == LENGTH
        && (word.starts_with("AKIA") || word.starts_with("ASIA"))
        && word
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
}

/// Whether `word` is the second half of a Telegram bot's token, `12345678:AA...`.
fn is_telegram_token(text: &str, word: Range<usize>) -> bool {
    const LENGTH: usize = 35;
    let follows_bot_id = matches!(&text.as_bytes()[..word.start], [.., b'0'..=b'9', b':']);
    follows_bot_id && word.len() == LENGTH && text[word].starts_with("AA")
}

/// Returns the part of a word after a known prefix. The prefix may also follow a `-` or `_`, as in
/// a name that was made from a prompt.
fn strip_known_prefix(word: &str) -> Option<&str> {
    let later_starts = word.match_indices(['-', '_']).map(|(index, _)| index + 1);
    for start in std::iter::once(0).chain(later_starts) {
        let rest = &word[start..];
        if rest.len() < MIN_KEY_LENGTH {
            break;
        }
        for prefix in PREFIXES {
            // The first byte rules out most prefixes faster than a full comparison does.
            if prefix.as_bytes()[0] == rest.as_bytes()[0]
                && let Some(body) = rest.strip_prefix(prefix)
            {
                return Some(body);
            }
        }
    }
    None
}

fn is_key_body(body: &str) -> bool {
    body.len() >= MIN_BODY_LENGTH
        && (has_mixed_run(body, MIN_BODY_LENGTH) || looks_somewhat_random(body))
}

/// Finds the data after `-----BEGIN .. PRIVATE KEY-----`, if `word` is the end of that line.
pub fn find_private_key(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    // PGP's line ends with `PRIVATE KEY BLOCK-----`.
    let header_end = ["KEY-----", "BLOCK-----"]
        .into_iter()
        .find(|header_end| text[word.clone()].starts_with(header_end))?;
    let header_start = text[..word.start].trim_end_matches("KEY ");
    if !header_start.ends_with("PRIVATE ") {
        return None;
    }
    let start = word.start + header_end.len();
    let data = private_key_data(&text[start..]);
    if has_mixed_run(data, 10) {
        Some(start..start + data.len())
    } else {
        None
    }
}

/// Returns the text up to the key's closing line, or, if that is cut off, as far as it is base64.
fn private_key_data(rest: &str) -> &str {
    let (body, after_dashes) = rest.split_once("-----").unwrap_or((rest, ""));
    if after_dashes.starts_with("END ") {
        return body;
    }
    let length: usize = body
        .split_inclusive(char::is_whitespace)
        .take_while(|line| is_private_key_line(line.trim()))
        .map(str::len)
        .sum();
    &body[..length]
}

fn is_private_key_line(line: &str) -> bool {
    /// A shorter run of letters is a word of the text that follows the key.
    const MIN_LINE_LENGTH: usize = 16;
    // A key within JSON has `\n` for its line ends.
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=\\".contains(&byte);
    line.is_empty() || (line.len() >= MIN_LINE_LENGTH && line.bytes().all(is_base64))
}
