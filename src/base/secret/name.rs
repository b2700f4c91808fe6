//! The names that tell of a secret, such as `DB_PASSWORD_PROD` and `apiKey`.

use std::ops::Range;

use super::word::{before, ends_in_any_case, is_among, is_in_word, next_word, run_end};

const PASSWORDS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "requirepass",
    "passwort",
    "kennwort",
    "senha",
    "wachtwoord",
    "storepass",
    "keypass",
];
const SHORT_PASSWORDS: &[&str] = &["pass", "pwd", "pw", "passe"];
const TOKENS: &[&str] = &[
    "token",
    "secret",
    "apikey",
    "secretkey",
    "accesskey",
    "privatekey",
    "authkey",
];
const LOGINS: &[&str] = &[
    "credential",
    "credentials",
    "creds",
    "auth",
    "login",
    "passwords",
    "chpasswd",
    "psk",
];
const KEYS: &[&str] = &[
    "key",
    "keys",
    "secrets",
    "pat",
    "cookie",
    "sig",
    "signature",
    "salt",
    "dsn",
    "sessionid",
    "mnemonic",
    "phrase",
];
/// With one of these before it, `key` is no index or column.
#[rustfmt::skip]
const KINDS_OF_KEY: &[&str] = &[
    "api", "access", "secret", "private", "auth", "master", "signing", "encryption", "license", "account", "subscription", "app",
];
/// After a telling word, these only say which secret is meant.
#[rustfmt::skip]
const QUALIFIERS: &[&str] = &[
    "prod", "production", "prd", "staging", "stage", "dev", "development", "test", "local", "live", "qa", "ci", "sandbox", "old",
    "new", "backup", "admin", "root", "db", "value", "base", "b64", "base64", "hex", "plain", "confirm", "confirmation",
];
/// After a telling word, these name something other than the secret.
#[rustfmt::skip]
const ATTRIBUTES: &[&str] = &[
    "file", "path", "dir", "url", "uri", "endpoint", "name", "id", "type", "kind", "format", "algorithm", "alg", "field", "header",
    "count", "length", "size", "limit", "ttl", "expiry", "expires", "version", "stdin", "env", "arn", "ref",
];
/// Without their first letter, which may be a capital.
const FOREIGN_PASSWORDS: &[&str] = &[
    "ароль",
    "ontraseña",
    "asło",
    "ösenord",
    "密码",
    "密碼",
    "パスワード",
    "비밀번호",
];
const FOREIGN_TOKENS: &[&str] = &["окен", "люч", "密钥", "令牌", "トークン", "キー", "토큰"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Its value may be any text, even a plain word.
    Password,
    Token,
    /// It may as well name something else, so its value must look like a password: `pass`, `login`, `PASSWORD_RESET`.
    Login,
    /// Such as `STRIPE_KEY`, and `SORT_KEY`. Its value must look random, or be a UUID or a hash.
    NamedKey,
    /// It may as well be a map's key, so its value must look random, and be no UUID or commit.
    Key,
}

pub struct Name {
    pub place: Range<usize>,
    pub kind: Kind,
}

/// The telling names in a text, in their order.
pub fn all(text: &str) -> Vec<Name> {
    let mut names = Vec::new();
    let mut position = 0;
    while let Some(word) = next_word(text, position) {
        position = word.end;
        names.extend(kind_at(text, word.clone()).map(|kind| Name { place: word, kind }));
    }
    if !text.is_ascii() {
        for (words, kind) in [
            (FOREIGN_PASSWORDS, Kind::Password),
            (FOREIGN_TOKENS, Kind::Token),
        ] {
            let found = words
                .iter()
                .filter(|word| text.contains(**word))
                .flat_map(|word| text.match_indices(word));
            names.extend(found.map(|(start, word)| Name {
                place: start..start + word.len(),
                kind,
            }));
        }
        names.sort_by_key(|name| name.place.start);
    }
    names
}

fn kind_at(text: &str, word: Range<usize>) -> Option<Kind> {
    let name = &text[word.clone()];
    // In prose, the word before `key` tells which kind is meant.
    let follows = |words: &[&str]| {
        let earlier = before(text, word.start, 16)
            .strip_suffix(' ')
            .unwrap_or_default();
        is_among(
            words,
            earlier.rsplit([' ', '\n']).next().unwrap_or_default(),
        )
    };
    match name {
        "key" | "Key" if follows(KINDS_OF_KEY) || follows(&["the", "my", "our", "this", "new"]) => {
            Some(Kind::Token)
        }
        "-S" if follows(&["sudo"]) => Some(Kind::Password),
        "BY" | "by" if follows(&["identified"]) => Some(Kind::Password),
        "Sec-WebSocket-Key" => None,
        _ if name.starts_with("--no-") => None,
        // In prose too, a `token count` is no token.
        _ => kind_of(name).filter(|_| !is_among(ATTRIBUTES, following_word(text, word.end))),
    }
}

fn following_word(text: &str, position: usize) -> &str {
    let rest = text[position..].strip_prefix(' ').unwrap_or_default();
    &rest[..run_end(rest, 0, is_in_word)]
}

pub fn kind_of(name: &str) -> Option<Kind> {
    let mut kind = None;
    let mut previous = "";
    for part in parts(name) {
        kind = match (kind_of_part(part, previous, name), kind) {
            (Some(Kind::NamedKey), Some(Kind::Token)) => kind,
            (Some(own), _) => Some(own),
            (None, None) => None,
            _ if is_among(QUALIFIERS, part) || part.bytes().all(|byte| byte.is_ascii_digit()) => {
                kind
            }
            _ if is_among(ATTRIBUTES, part) => None,
            (None, Some(Kind::Password | Kind::Login)) => Some(Kind::Login),
            (None, Some(Kind::Token | Kind::NamedKey | Kind::Key)) => Some(Kind::NamedKey),
        };
        previous = part;
    }
    kind
}

fn kind_of_part(part: &str, previous: &str, name: &str) -> Option<Kind> {
    let part = part.trim_end_matches(|c: char| c.is_ascii_digit());
    // `PGPASSWORD` and `authtoken` have no mark between their words.
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| ends_in_any_case(part, ending));
    if ends_in(PASSWORDS) {
        Some(Kind::Password)
    } else if is_among(SHORT_PASSWORDS, part) {
        let is_setting = !previous.is_empty() && !name.contains(|c: char| c.is_ascii_lowercase())
            || name == "Pwd";
        Some(if is_setting {
            Kind::Password
        } else {
            Kind::Login
        })
    } else if ends_in(TOKENS)
        || part.eq_ignore_ascii_case("key") && is_among(KINDS_OF_KEY, previous)
    {
        Some(Kind::Token)
    } else if is_among(LOGINS, part) {
        Some(Kind::Login)
    } else if is_among(KEYS, part) {
        Some(if previous.is_empty() {
            Kind::Key
        } else {
            Kind::NamedKey
        })
    } else {
        None
    }
}

/// The words of a name in any of the usual styles: `db_password`, `db-password` and `dbPassword`.
fn parts(name: &str) -> impl Iterator<Item = &str> {
    let pieces = name.split(['_', '-']).map(str::as_bytes);
    let parts = pieces.flat_map(|piece| {
        piece.chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase()))
    });
    parts.filter_map(|part| str::from_utf8(part).ok())
}
