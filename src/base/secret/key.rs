//! Keys that their own beginning gives away.

use std::ops::Range;

use super::password::ODD_FOR_A_PASSWORD;
use super::randomness;
use super::word::{has_mixed_run, is_in_word, run_end};

pub const SHORTEST_KEY: usize = 18;

/// How providers' keys begin. Of two that fit, the longer stands first, since the prefix stays visible.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "sk-ant-", "sk-proj-", "sk-or-", "sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "ghp_", "gho_", "ghu_",
    "ghs_", "ghr_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-", "xapp-", "AIza",
    "GOCSPX-", "npm_", "pypi-", "hf_", "gsk_", "xai-", "pplx-", "nvapi-", "r8_", "dop_v1_", "shpat_", "lin_api_", "ntn_",
    "sbp_", "sb_secret_", "tskey-", "dckr_pat_", "tvly-", "figd_", "AGE-SECRET-KEY-",
];
/// These keys have further parts behind a dot or a slash. `eyJ` begins a JWT.
const LONG_PREFIXES: &[&str] = &[
    "eyJ",
    "ya29.",
    "SG.",
    "hvs.",
    "hooks.slack.com/services/",
    "discord.com/api/webhooks/",
];

/// A key that its prefix gives away. It may begin within a word, as in a name that was made of a prompt.
pub fn with_prefix(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let whole = &text[word.clone()];
    let rest = &text[word.start..];
    if let Some(prefix) = LONG_PREFIXES
        .iter()
        .find(|prefix| rest.starts_with(**prefix))
    {
        let start = word.start + prefix.len();
        let is_in_key =
            |byte| is_in_word(byte) || byte == b'.' || byte == b'/' && prefix.ends_with('/');
        let has_parts = *prefix != "eyJ" || text[word.end..].starts_with('.');
        // Only a key's beginning is tested, so that a run of prefixes is not read again for each.
        let beginning = &text[start..text.floor_char_boundary(start + 64)];
        if has_parts && has_mixed_run(&beginning[..run_end(beginning, 0, is_in_key)], 16) {
            let key = text[start..run_end(text, start, is_in_key)].trim_end_matches('.');
            return Some(start..start + key.len());
        }
    }
    // Django's keys have signs and brackets.
    if let Some(key) = rest.strip_prefix("django-insecure-") {
        let start = text.len() - key.len();
        let end = run_end(text, start, |byte| {
            !byte.is_ascii_whitespace() && !b"\"'`\\<".contains(&byte)
        });
        return (end - start >= SHORTEST_KEY).then_some(start..end);
    }
    if whole.len() < SHORTEST_KEY {
        return None;
    }
    let is_amazons = whole.len() == 20 && (whole.starts_with("AKIA") || whole.starts_with("ASIA"));
    if is_amazons
        && whole
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
    {
        return Some(word.start + 4..word.end);
    }
    let follows_bot_id = matches!(&text.as_bytes()[..word.start], [.., b'0'..=b'9', b':']);
    if follows_bot_id && whole.len() == 35 && whole.starts_with("AA") {
        return Some(word);
    }
    let starts = std::iter::once(0).chain(whole.match_indices(['-', '_']).map(|(at, _)| at + 1));
    let body = starts
        .take_while(|at| at + SHORTEST_KEY <= whole.len())
        .find_map(|at| {
            let mut fitting = PREFIXES
                .iter()
                .filter(|prefix| prefix.as_bytes()[0] == whole.as_bytes()[at]);
            fitting.find_map(|prefix| whole[at..].strip_prefix(prefix))
        })?;
    (body.len() >= 16 && (has_mixed_run(body, 16) || randomness::score(body) >= ODD_FOR_A_PASSWORD))
        .then(|| word.end - body.len()..word.end)
}

/// What follows `-----BEGIN .. PRIVATE KEY-----`, up to its closing line or as far as it goes.
pub fn private_key(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let closer = ["KEY-----", "BLOCK-----"]
        .into_iter()
        .find(|closer| text[word.clone()].starts_with(closer))?;
    if !text[..word.start]
        .trim_end_matches("KEY ")
        .ends_with("PRIVATE ")
    {
        return None;
    }
    let start = word.start + closer.len();
    let (body, after) = text[start..]
        .split_once("-----")
        .unwrap_or((&text[start..], ""));
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=\\".contains(&byte);
    let is_data =
        |line: &str| line.trim().bytes().all(is_base64) && !(1..16).contains(&line.trim().len());
    let length = if after.starts_with("END ") {
        body.len()
    } else {
        body.split_inclusive(char::is_whitespace)
            .take_while(|line| is_data(line))
            .map(str::len)
            .sum()
    };
    has_mixed_run(&body[..length], 10).then_some(start..start + length)
}
