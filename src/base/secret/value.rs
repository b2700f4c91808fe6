//! What a value looks like: a placeholder, a name from a program, or a secret.

use std::ops::Range;

use super::random;
use super::word::{MASK, has_mixed_run, is_among, run_end};

/// No password is longer, and the bound keeps the search for its end linear.
pub const LONGEST_PASSWORD: usize = 256;
const SHORTEST_PASSWORD: usize = 6;
/// A word that is near a name need not be as random as one that stands alone.
pub const ODD_FOR_A_PASSWORD: i32 = random::THRESHOLD - 2;
/// The signs that passwords have, and names in programs don't.
pub const PASSWORD_SIGNS: [char; 9] = ['!', '@', '#', '$', '%', '^', '&', '*', '?'];

/// What code and examples write where a value would be.
#[rustfmt::skip]
const NO_VALUES: &[&str] = &[
    "true", "false", "null", "nil", "none", "undefined", "yes", "no", "on", "off", "string", "str", "text", "bool", "boolean",
    "required", "optional", "include", "omit", "inherit", "read", "write", "token", "key", "secret", "password", "bearer",
    "basic",
];
/// A number after one of these makes a technical term, as in `base64` and `Uint8Array`.
#[rustfmt::skip]
const TERMS: &[&str] = &[
    "base", "b", "utf", "int", "uint", "float", "f", "i", "u", "sha", "md", "crc", "blake", "aes", "rsa", "ed", "ecdsa", "secp", "curve",
    "chacha", "poly", "argon", "pbkdf", "pkcs", "hs", "rs", "es", "x", "p", "erc", "eip", "bip", "rfc", "iso", "oauth", "auth", "fido",
    "saml", "tls", "http", "ipv", "v", "s", "ec", "k", "e", "h", "web", "win", "arm", "amd", "python", "sqlite", "psycopg", "gpt", "neo",
    "log", "step", "line", "phase", "round", "pass", "user", "test", "token", "key",
];

/// The text in the quotes that open at `start`, or else the shell word there.
pub fn literal(text: &str, start: usize) -> Range<usize> {
    let rest = &text[start..text.floor_char_boundary(start + LONGEST_PASSWORD)];
    let quotes = [
        ("\\\"", "\\\""),
        ("\"", "\""),
        ("'", "'"),
        ("`", "`"),
        ("“", "”"),
        ("«", "»"),
        ("**", "**"),
    ];
    let mut skipped = 0;
    if let Some((opening, closing)) = quotes
        .into_iter()
        .find(|(opening, _)| rest.starts_with(opening))
    {
        skipped = opening.len();
        if let Some(length) = rest[skipped..]
            .lines()
            .next()
            .and_then(|line| line.find(closing))
        {
            return start + skipped..start + skipped + length;
        }
    }
    let is_in_value = |byte: u8| !byte.is_ascii_whitespace() && !b"\"'`\\;".contains(&byte);
    let end = start + run_end(rest, skipped, is_in_value);
    // Only a key is this long, and it is then masked whole, so nothing is read twice.
    let is_cut = end == start + rest.len() && random::looks_random(rest);
    start + skipped..if is_cut {
        run_end(text, end, is_in_value)
    } else {
        end
    }
}

/// Whether this is a value itself, and no path, placeholder or reference to one.
pub fn is_value(text: &str) -> bool {
    let is_path = ["./", "../", "~/"]
        .iter()
        .any(|start| text.starts_with(start))
        || text.starts_with('/') && (text.contains('.') || !has_mixed_run(text, 10));
    let is_reference = text.starts_with(['<', '{', '[', '('])
        && text.contains(['>', '}', ']', ')'])
        || text.starts_with(['$', '-', '*']) && !looks_like_password(&text[1..])
        || text.starts_with('%')
            && (text.len() < SHORTEST_PASSWORD
                || text[1..].contains(['%', '(', '{']) && !looks_like_password(text))
        || text.strip_prefix('$').is_some_and(is_variable_name)
        || text.contains("${")
        || text.starts_with("$(")
        || text.starts_with(')');
    let is_example = text.contains(MASK)
        || text.ends_with("...")
        || text.ends_with('…')
        || text.starts_with("YOUR_");
    text.contains(char::is_alphanumeric)
        && !is_path
        && !is_reference
        && !is_example
        && !is_among(NO_VALUES, text)
}

/// Whether a word mixes letters with digits or signs as a password does, and no term or name in a program would.
pub fn looks_like_password(word: &str) -> bool {
    if word.len() < SHORTEST_PASSWORD || !word.contains(|c: char| c.is_ascii_alphabetic()) {
        return false;
    }
    let has_inner_sign = word.trim_matches(PASSWORD_SIGNS).contains(PASSWORD_SIGNS);
    // Such as `Summer-2024`.
    let is_word_and_number = matches!(
        word.as_bytes(),
        [
            b'A'..=b'Z',
            b'a'..=b'z',
            _,
            _,
            _,
            _,
            ..,
            b'0'..=b'9',
            b'0'..=b'9',
            b'0'..=b'9'
        ]
    );
    if has_inner_sign && has_both_cases(word) || is_word_and_number {
        return true;
    }
    if !word.contains(|c: char| c.is_ascii_digit()) {
        return random::score(word) >= ODD_FOR_A_PASSWORD;
    }
    word.contains(PASSWORD_SIGNS)
        || without_terms(word).is_none_or(|rest| random::score(&rest) >= ODD_FOR_A_PASSWORD / 2)
}

pub fn has_both_cases(word: &str) -> bool {
    word.contains(char::is_uppercase) && word.contains(char::is_lowercase)
}

/// Whether a word with digits has a shape that explains them: a path, a field, a version, an address or a date.
pub fn has_ordinary_shape(word: &str) -> bool {
    let last_part = word
        .rsplit_once('.')
        .map_or("", |(_, last)| last.split(':').next().unwrap_or(last));
    let is_name = last_part.len() >= 2 && last_part.starts_with(char::is_alphabetic);
    let is_extension = is_name && last_part.len() <= 4 && !last_part.contains(char::is_uppercase);
    let is_field = is_name
        && last_part
            .bytes()
            .all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    let has_dotted_number = word
        .as_bytes()
        .windows(3)
        .any(|part| matches!(part, [b'0'..=b'9', b'.', b'0'..=b'9' | b'.']));
    let is_date = matches!(
        word.as_bytes(),
        [b'1' | b'2', _, _, _, b'-', b'0' | b'1', _, b'-', ..]
    );
    let words = word
        .split(['-', '_'])
        .filter(|part| part.len() >= 3 && part.bytes().all(|byte| byte.is_ascii_lowercase()));
    let is_slug = words.filter(|part| random::score(part) <= 1).count() >= 2
        && !word.contains(char::is_uppercase);
    is_extension
        || is_date
        || random::has_ordinary_directory(word)
        || word.contains("**")
        || (is_field || has_dotted_number || is_slug || word.contains('/'))
            && !random::looks_random(word)
}

/// What is left of a word without its technical terms, versions and sizes. `None` if it has any other number.
fn without_terms(word: &str) -> Option<String> {
    const MAX_NUMBERS: usize = 3;
    let is_one_piece = |a: &u8, b: &u8| {
        a.is_ascii_digit() && b.is_ascii_digit()
            || a.is_ascii_alphabetic() && b.is_ascii_lowercase()
            || a.is_ascii_uppercase() && b.is_ascii_uppercase()
    };
    let mut kept: Vec<&[u8]> = Vec::new();
    let mut numbers = 0;
    for piece in word.as_bytes().chunk_by(is_one_piece) {
        if !piece[0].is_ascii_digit() {
            kept.push(piece);
            continue;
        }
        numbers += 1;
        let is_explained = match kept.pop() {
            Some(b"-" | b"_" | b".") => true,
            Some(letters) => TERMS
                .iter()
                .any(|term| letters.eq_ignore_ascii_case(term.as_bytes())),
            // A size has its unit after it.
            None => piece.len() <= 4 && word.len() - piece.len() <= SHORTEST_PASSWORD,
        };
        if !is_explained || numbers > MAX_NUMBERS {
            return None;
        }
        kept.push(b" ");
    }
    Some(String::from_utf8_lossy(&kept.concat()).into_owned())
}

/// Whether a secret is unlike any ordinary word, so that it is the same secret wherever it occurs.
pub fn is_distinctive(secret: &str) -> bool {
    looks_like_password(secret) || is_passphrase(secret)
}

/// Such as `correct-horse-battery`, with or without its dashes.
pub fn is_passphrase(word: &str) -> bool {
    let is_word =
        |part: &str| part.len() >= 3 && part.bytes().all(|byte| byte.is_ascii_alphabetic());
    let is_long_word = word.len() >= 16 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    is_long_word || word.split('-').count() >= 3 && word.split('-').all(is_word)
}

pub fn is_variable_name(text: &str) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
        && !has_mixed_run(text, 8)
        && text.starts_with(|c: char| !c.is_ascii_digit())
}
