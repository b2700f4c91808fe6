//! Finds the names that suggest a secret, such as `DB_PASSWORD_PROD` and `apiKey`.

use std::ops::Range;

use super::word::{
    ends_with_any, is_all_digits, is_one_of, is_word_byte, leading_run, next_word, text_before,
};
use crate::base::byte_set::{ByteSet, just};

#[rustfmt::skip]
const PASSWORD_WORDS: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "requirepass", "passwort", "kennwort", "senha",
    "wachtwoord", "storepass", "keypass",
];
const SHORT_PASSWORD_WORDS: &[&str] = &["pass", "pwd", "pw", "passe"];
#[rustfmt::skip]
const TOKEN_WORDS: &[&str] = &[
    "token", "secret", "apikey", "secretkey", "accesskey", "privatekey", "authkey",
];
#[rustfmt::skip]
const LOGIN_WORDS: &[&str] = &[
    "credential", "credentials", "creds", "auth", "login", "passwords", "chpasswd", "psk",
];
#[rustfmt::skip]
const KEY_WORDS: &[&str] = &[
    "key", "keys", "secrets", "pat", "cookie", "sig", "signature", "salt", "dsn", "sessionid",
    "mnemonic", "phrase",
];
/// After one of these words, `key` is a secret, and not an index or a column.
#[rustfmt::skip]
const KEY_PURPOSES: &[&str] = &[
    "api", "access", "secret", "private", "auth", "master", "signing", "encryption", "license",
    "account", "subscription", "app",
];
/// In prose, `key` is a secret after one of these words too.
const DETERMINERS: &[&str] = &["the", "my", "our", "this", "new"];
/// These words only say which secret is meant, as in `PASSWORD_PROD`.
#[rustfmt::skip]
const QUALIFIERS: &[&str] = &[
    "prod", "production", "prd", "staging", "stage", "dev", "development", "test", "local", "live",
    "qa", "ci", "sandbox", "old", "new", "backup", "admin", "root", "db", "value", "base", "b64",
    "base64", "hex", "plain", "confirm", "confirmation",
];
/// These words name something other than the secret, as in `PASSWORD_FILE`.
#[rustfmt::skip]
const ATTRIBUTES: &[&str] = &[
    "file", "path", "dir", "url", "uri", "endpoint", "name", "id", "type", "kind", "format",
    "algorithm", "alg", "field", "header", "count", "length", "size", "limit", "ttl", "expiry",
    "expires", "version", "stdin", "env", "arn", "ref",
];
/// "Password" in other languages. A first letter that may be a capital is left out.
#[rustfmt::skip]
const FOREIGN_PASSWORD_WORDS: &[&str] = &[
    "ароль", "ontraseña", "asło", "ösenord", "密码", "密碼", "パスワード", "비밀번호",
];
/// "Token" and "key" in other languages, written in the same way.
const FOREIGN_TOKEN_WORDS: &[&str] = &["окен", "люч", "密钥", "令牌", "トークン", "キー", "토큰"];

/// The kind of secret that a name suggests, which decides what its value must look like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    /// Such as `DB_PASSWORD`. The value may be any text, even a plain word.
    Password,
    /// Such as `GITHUB_TOKEN` or `apiKey`. The value has no spaces, and is not a count.
    Token,
    /// Such as `pass`, `login` or `PASSWORD_RESET`. These names have other uses, so the value must
    /// look like a password.
    Login,
    /// Such as `STRIPE_KEY`, but also `SORT_KEY`. The value must look random, or be a UUID or a
    /// hash.
    NamedKey,
    /// Such as `key` alone, which may be a map's key. The value must look random, and be neither a
    /// UUID nor a commit.
    BareKey,
}

/// A word in a text that suggests a secret.
pub struct SecretName {
    pub range: Range<usize>,
    pub kind: NameKind,
}

/// Returns the names in a text, in their order.
pub fn find_names(text: &str) -> Vec<SecretName> {
    let mut names = Vec::new();
    let mut position = 0;
    while let Some(range) = next_word(text, position) {
        position = range.end;
        if let Some(kind) = classify_in_context(text, range.clone()) {
            names.push(SecretName { range, kind });
        }
    }
    if !text.is_ascii() {
        push_occurrences(text, FOREIGN_PASSWORD_WORDS, NameKind::Password, &mut names);
        push_occurrences(text, FOREIGN_TOKEN_WORDS, NameKind::Token, &mut names);
        names.sort_by_key(|name| name.range.start);
    }
    names
}

fn push_occurrences(text: &str, words: &[&str], kind: NameKind, names: &mut Vec<SecretName>) {
    for word in words {
        // `contains` is faster than `match_indices`, and most texts have none of the words.
        if !text.contains(word) {
            continue;
        }
        for (start, _) in text.match_indices(word) {
            let range = start..start + word.len();
            names.push(SecretName { range, kind });
        }
    }
}

/// Like [`classify`], but also takes the words before and after the name into account.
fn classify_in_context(text: &str, range: Range<usize>) -> Option<NameKind> {
    let name = &text[range.clone()];
    let follows = |words: &[&str]| is_one_of(previous_word(text, range.start), words);
    match name {
        "key" | "Key" if follows(KEY_PURPOSES) || follows(DETERMINERS) => Some(NameKind::Token),
        // `sudo -S` reads a password from a pipe, and SQL has `IDENTIFIED BY 'password'`.
        "-S" if follows(&["sudo"]) => Some(NameKind::Password),
        "BY" | "by" if follows(&["identified"]) => Some(NameKind::Password),
        "Sec-WebSocket-Key" => None,
        _ if name.starts_with("--no-") => None,
        _ => {
            let kind = classify(name)?;
            // A `token count` is not a token.
            if is_one_of(following_word(text, range.end), ATTRIBUTES) {
                return None;
            }
            Some(kind)
        }
    }
}

/// Returns the word that ends one space before `position`, which is empty if there is none.
fn previous_word(text: &str, position: usize) -> &str {
    const LOOK_BEHIND: usize = 16;
    let before = text_before(text, position, LOOK_BEHIND);
    let before_space = before.strip_suffix(' ').unwrap_or_default();
    before_space.rsplit([' ', '\n']).next().unwrap_or_default()
}

/// Returns the word that starts one space after `position`, which is empty if there is none.
fn following_word(text: &str, position: usize) -> &str {
    let after_space = text[position..].strip_prefix(' ').unwrap_or_default();
    leading_run(after_space, is_word_byte)
}

/// Returns the kind of secret that a name suggests. A later part overrides an earlier one.
pub fn classify(name: &str) -> Option<NameKind> {
    let mut kind = None;
    let mut previous_part = "";
    for part in split_name(name) {
        kind = match (kind, classify_part(part, previous_part, name)) {
            // `TOKEN_KEY` is still a token.
            (Some(NameKind::Token), Some(NameKind::NamedKey)) => Some(NameKind::Token),
            (_, Some(part_kind)) => Some(part_kind),
            (Some(earlier), None) => apply_suffix(earlier, part),
            (None, None) => None,
        };
        previous_part = part;
    }
    kind
}

/// Returns the kind of a name that goes on with `suffix`, a part that suggests no secret itself.
fn apply_suffix(kind: NameKind, suffix: &str) -> Option<NameKind> {
    if is_one_of(suffix, QUALIFIERS) || is_all_digits(suffix) {
        return Some(kind);
    }
    if is_one_of(suffix, ATTRIBUTES) {
        return None;
    }
    // An unknown suffix, as in `PASSWORD_RESET`, makes the name weaker evidence.
    match kind {
        NameKind::Password | NameKind::Login => Some(NameKind::Login),
        NameKind::Token | NameKind::NamedKey | NameKind::BareKey => Some(NameKind::NamedKey),
    }
}

fn classify_part(part: &str, previous_part: &str, name: &str) -> Option<NameKind> {
    let part = part.trim_end_matches(|c: char| c.is_ascii_digit());
    let has_word_before = !previous_part.is_empty();
    // Endings count, because `PGPASSWORD` and `authtoken` have no mark between their words.
    if ends_with_any(part, PASSWORD_WORDS) {
        return Some(NameKind::Password);
    }
    if is_one_of(part, SHORT_PASSWORD_WORDS) {
        // `DB_PASS` and a connection string's `Pwd` are passwords. `PWD` and `test_pass` are not.
        let is_uppercase = !name.contains(|c: char| c.is_ascii_lowercase());
        if (has_word_before && is_uppercase) || name == "Pwd" {
            return Some(NameKind::Password);
        }
        return Some(NameKind::Login);
    }
    if ends_with_any(part, TOKEN_WORDS)
        || (part.eq_ignore_ascii_case("key") && is_one_of(previous_part, KEY_PURPOSES))
    {
        return Some(NameKind::Token);
    }
    if is_one_of(part, LOGIN_WORDS) {
        return Some(NameKind::Login);
    }
    if !is_one_of(part, KEY_WORDS) {
        return None;
    }
    if has_word_before {
        Some(NameKind::NamedKey)
    } else {
        Some(NameKind::BareKey)
    }
}

/// Splits a name in any of the usual styles: `db_password`, `db-password` or `dbPassword`.
fn split_name(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(['_', '-']);
        let (part, after) = rest.split_at(part_length(rest.as_bytes()));
        rest = after;
        Some(part).filter(|part| !part.is_empty())
    })
}

/// A part ends at a separator, or before a capital that follows a small letter.
fn part_length(name: &[u8]) -> usize {
    const POSSIBLE_ENDS: ByteSet = ByteSet(&[just(b'_'), just(b'-'), b'A'..=b'Z']);
    let mut length = 0;
    loop {
        length += POSSIBLE_ENDS.gap_length(&name[length..]);
        let is_capital = name.get(length).is_some_and(u8::is_ascii_uppercase);
        if !is_capital || name[..length].last().is_some_and(u8::is_ascii_lowercase) {
            return length;
        }
        length += 1;
    }
}
