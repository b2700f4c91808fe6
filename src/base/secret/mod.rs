//! Masks the secrets in free text, in one pass over its words.
//!
//! A secret is known by its own shape, as a key with a prefix is, or by what stands before it, as after `password=`.
//! Prose and source code use the same names, so the weaker the name, the more its value must look like a secret.

use std::borrow::Cow;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT as BASE64;

const MASK: &str = "***";
const SHORTEST_KEY: usize = 18;
/// No password is longer, and the bound keeps the search for its end linear.
const LONGEST_PASSWORD: usize = 256;

/// How providers' keys begin. Of two that fit, the longer stands first, since the prefix stays visible.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "sk-ant-", "sk-proj-", "sk-or-", "sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "ghp_", "gho_", "ghu_",
    "ghs_", "ghr_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-", "xapp-", "AIza",
    "GOCSPX-", "npm_", "pypi-", "hf_", "gsk_", "xai-", "pplx-", "nvapi-", "r8_", "dop_v1_", "shpat_", "lin_api_", "ntn_",
    "sbp_", "sb_secret_", "tskey-", "dckr_pat_", "tvly-", "figd_", "AGE-SECRET-KEY-",
];
/// These keys have further parts behind a dot or a slash. `eyJ` begins a JWT.
const LONG_PREFIXES: &[&str] =
    &["eyJ", "ya29.", "SG.", "hvs.", "hooks.slack.com/services/", "discord.com/api/webhooks/"];
/// With one of these before it, `key` is no index or column.
const KINDS_OF_KEY: &[&str] =
    &["api", "access", "secret", "private", "auth", "master", "signing", "encryption", "license", "account"];
/// What code and examples write where a value would be.
#[rustfmt::skip]
const NO_VALUES: &[&str] = &[
    "true", "false", "null", "nil", "none", "undefined", "yes", "no", "on", "off", "string", "str", "text", "bool", "boolean",
    "required", "optional", "include", "omit", "inherit", "read", "write", "token", "key", "secret", "password", "bearer",
    "basic",
];

/// The text with `***` in place of each secret.
pub fn mask(text: &str) -> Cow<'_, str> {
    // Most texts are a status, a version or a short name.
    if text.len() < SHORTEST_KEY && text.bytes().all(|byte| is_in_word(byte) || byte == b'.') {
        return text.into();
    }
    let (mut masked, mut copied, mut position) = (String::new(), 0, 0);
    let mut program = "";
    while let Some(word) = next_word(text, position) {
        position = word.end;
        if let known @ ("curl" | "mysql" | "mysqldump" | "mariadb" | "sshpass") = &text[word.clone()] {
            program = known;
        }
        let secret = known_key(text, word.clone())
            .or_else(|| private_key(text, word.clone()))
            .or_else(|| url_password(text, word.end))
            .or_else(|| credentials(text, word.clone()))
            .or_else(|| password_option(text, word.clone(), program))
            .or_else(|| named_value(text, word));
        if let Some(secret) = secret {
            masked.extend([&text[copied..secret.start], MASK]);
            (copied, position) = (secret.end, secret.end);
        }
    }
    if copied == 0 { text.into() } else { (masked + &text[copied..]).into() }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

/// Where the run of bytes that begins at `start` ends. `belongs` must treat all bytes beyond ASCII alike.
fn run_end(text: &str, start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    start + text.as_bytes()[start..].iter().take_while(|byte| belongs(**byte)).count()
}

fn next_word(text: &str, from: usize) -> Option<Range<usize>> {
    let mut start = run_end(text, from, |byte| !is_in_word(byte));
    // The letter of `\n`, and the digits of `%20`, are no part of the next word.
    match &text.as_bytes()[start.saturating_sub(1).max(from)..] {
        [b'\\', b'n' | b'r' | b't', ..] => start += 1,
        [b'%', b'2' | b'3', digit, ..] if digit.is_ascii_hexdigit() => start += 2,
        _ => {}
    }
    (start < text.len()).then(|| start..run_end(text, start, is_in_word))
}

/// Whether a text has a run of this many letters and digits that no word or name would be.
fn looks_random(text: &str, length: usize) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| run.len() >= length).any(|run| {
        let count = |test: fn(&u8) -> bool| run.bytes().filter(test).count();
        let (digits, upper) = (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase));
        digits > 0 && digits < run.len() || run.len() >= 20 && (run.len() / 4..run.len()).contains(&upper)
    })
}

/// A key that its prefix gives away. It may begin within a word, as in a name that was made of a prompt.
fn known_key(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let whole = &text[word.clone()];
    let rest = &text[word.start..];
    if let Some(prefix) = LONG_PREFIXES.iter().find(|prefix| rest.starts_with(**prefix)) {
        let start = word.start + prefix.len();
        let is_in_key = |byte| is_in_word(byte) || byte == b'.' || byte == b'/' && prefix.ends_with('/');
        let has_parts = *prefix != "eyJ" || text[word.end..].starts_with('.');
        // Only a key's beginning is tested, so that a run of prefixes is not read again for each.
        let beginning = &text[start..text.floor_char_boundary(start + 64)];
        if has_parts && looks_random(&beginning[..run_end(beginning, 0, is_in_key)], 16) {
            let key = text[start..run_end(text, start, is_in_key)].trim_end_matches('.');
            return Some(start..start + key.len());
        }
    }
    if whole.len() < SHORTEST_KEY {
        return None;
    }
    let is_amazons = whole.len() == 20 && (whole.starts_with("AKIA") || whole.starts_with("ASIA"));
    if is_amazons && whole.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit()) {
        return Some(word.start + 4..word.end);
    }
    let follows_bot_id = matches!(&text.as_bytes()[..word.start], [.., b'0'..=b'9', b':']);
    if follows_bot_id && whole.len() == 35 && whole.starts_with("AA") {
        return Some(word);
    }
    let starts = std::iter::once(0).chain(whole.match_indices(['-', '_']).map(|(at, _)| at + 1));
    let body = starts.take_while(|at| at + SHORTEST_KEY <= whole.len()).find_map(|at| {
        let mut fitting = PREFIXES.iter().filter(|prefix| prefix.as_bytes()[0] == whole.as_bytes()[at]);
        fitting.find_map(|prefix| whole[at..].strip_prefix(prefix))
    })?;
    (body.len() >= 16 && looks_random(body, 10)).then(|| word.end - body.len()..word.end)
}

/// What follows `-----BEGIN .. PRIVATE KEY-----`, up to its closing line or as far as it goes.
fn private_key(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let closer =
        ["KEY-----", "BLOCK-----"].into_iter().find(|closer| text[word.clone()].starts_with(closer))?;
    if !text[..word.start].trim_end_matches("KEY ").ends_with("PRIVATE ") {
        return None;
    }
    let start = word.start + closer.len();
    let (body, after) = text[start..].split_once("-----").unwrap_or((&text[start..], ""));
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=\\".contains(&byte);
    let is_data = |line: &str| line.trim().bytes().all(is_base64) && !(1..16).contains(&line.trim().len());
    let length = if after.starts_with("END ") {
        body.len()
    } else {
        body.split_inclusive(char::is_whitespace).take_while(|line| is_data(line)).map(str::len).sum()
    };
    looks_random(&body[..length], 10).then_some(start..start + length)
}

/// The password in `://user:password@`, behind the scheme that ends at `position`.
fn url_password(text: &str, position: usize) -> Option<Range<usize>> {
    let rest = text[position..].strip_prefix("://")?;
    let rest = &rest[..rest.floor_char_boundary(LONGEST_PASSWORD)];
    let (user, rest) = rest.split([' ', '\t', '\n', '"', '\'', '`', '<']).next()?.split_once(':')?;
    let (first_part, _) = rest.split_once('/').unwrap_or((rest, ""));
    // A password may hold an `@` or a slash, but digits before a slash are a port.
    let is_port = first_part.split([',', ')', '?', '#']).next()?.bytes().all(|byte| byte.is_ascii_digit());
    let length = first_part.rfind('@').or_else(|| rest.find('@').filter(|_| !is_port))?;
    let start = position + "://".len() + user.len() + 1;
    (!user.contains(['/', '[', '?']) && is_value(&rest[..length])).then_some(start..start + length)
}

/// The value after `Bearer` or `Basic`, or after any scheme in an `Authorization` header.
fn credentials(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let is = |scheme: &str| text[word.clone()].eq_ignore_ascii_case(scheme);
    if !(is("bearer") || is("basic") || is("token") || is("bot")) {
        return None;
    }
    let start = run_end(text, word.end, |byte| byte.is_ascii_whitespace());
    let end = run_end(text, start, |byte| is_in_word(byte) || b"._~+/=:|".contains(&byte));
    let value = text[start..end].trim_end_matches(['.', ':']);
    let before = text[..word.start].trim_end_matches([' ', ':', '=', '"', '\'', '\\']);
    let is_secret = if start == word.end || !is_value(value) {
        false
    } else if ends_in_any_case(before, "authorization") {
        value.len() >= 6 && !is_variable_name(value) || looks_random(value, 2)
    } else if is("basic") {
        let decoded = BASE64.decode(value).unwrap_or_default();
        decoded.contains(&b':') && decoded.iter().all(u8::is_ascii_graphic)
    } else {
        is("bearer") && value.len() >= 8 && looks_random(value, 6)
    };
    is_secret.then(|| start..start + value.len())
}

/// `curl -u user:password`, `mysql -ppassword` and `sshpass -p password`.
fn password_option(text: &str, word: Range<usize>, program: &str) -> Option<Range<usize>> {
    let next = || literal(text, run_end(text, word.end, |byte| byte == b' '));
    let value = match (program, &text[word.clone()]) {
        ("curl", "-u" | "--user") => {
            let both = next();
            both.start + text[both.clone()].find(':')? + 1..both.end
        }
        ("sshpass", "-p") if text[..word.start].ends_with("sshpass ") => next(),
        ("mysql" | "mysqldump" | "mariadb", option) if option.starts_with("-p") => {
            let rest = literal(text, word.start + 2);
            // `-print` and `-p8080` are other programs'.
            (rest.start > word.start + 2 || looks_random(&text[rest.clone()], 2)).then_some(rest)?
        }
        _ => return None,
    };
    is_value(&text[value.clone()]).then_some(value)
}

/// How surely a name is that of a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Name {
    Password,
    Token,
    /// A key of any kind, which may as well be a map's.
    Key,
}

impl Name {
    fn of(name: &str) -> Option<Self> {
        let ends_in = |endings: &[&str]| endings.iter().any(|ending| ends_in_any_case(name, ending));
        if ends_in(&["password", "passwd", "passphrase", "_pass", "_pwd"]) {
            return Some(Self::Password);
        }
        if ends_in(&["token", "secret", "secret_key_base"]) {
            return Some(Self::Token);
        }
        if !ends_in(&["key"]) {
            return ends_in(&["_auth", "_pat", "credential", "credentials", "cookie"]).then_some(Self::Key);
        }
        let kind = name[..name.len() - "key".len()].trim_end_matches(['_', '-']);
        Some(if KINDS_OF_KEY.iter().any(|known| ends_in_any_case(kind, known)) {
            Self::Token
        } else {
            Self::Key
        })
    }
}

/// The value of a variable, flag or field that is named like a secret.
fn named_value(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let name = &text[word.clone()];
    let kind = Name::of(name).filter(|_| !name.starts_with("--no-") && name != "Sec-WebSocket-Key")?;
    let after_name = run_end(text, word.end, |byte| b"\\\"']*".contains(&byte));
    let sign_start = run_end(text, after_name, |byte| byte.is_ascii_whitespace());
    let rest = &text[sign_start..];
    let sign = ["==", "::", "=>", ":=", "=", ":", "is "].into_iter().find(|sign| rest.starts_with(sign));
    let is_flag = name.starts_with("--") && sign.is_none() && after_name == word.end && sign_start > word.end;
    if matches!(sign, Some("==" | "::")) || sign.is_none() && !is_flag {
        return None;
    }
    let is_joined = sign == Some("=") && sign_start == word.end;
    let after_sign = sign_start + sign.map_or(0, str::len);
    let start =
        if is_joined { after_sign } else { run_end(text, after_sign, |byte| byte.is_ascii_whitespace()) };
    let mut range = literal(text, start);
    let is_quoted = range.start > start;
    if !is_quoted {
        // A password may hold any sign, but in a query or a call these end the value.
        let is_in_query = text[..word.start].ends_with(['?', '&']);
        let ends =
            |c| "()[]{}<>".contains(c) || c == ',' && kind != Name::Password || c == '&' && is_in_query;
        let value = text[range.clone()].split(ends).next()?;
        if text[range.start + value.len()..].starts_with(['(', '[', '<']) {
            return None;
        }
        range.end = range.start + value.trim_end_matches(['.', ',', ':', '?']).len();
    }
    let value = &text[range.clone()];
    let is_count =
        kind != Name::Password && value.len() < 12 && value.bytes().all(|byte| byte.is_ascii_digit());
    let is_example = text[range.end..].starts_with("...") || value.starts_with("YOUR_");
    let is_pattern = value.starts_with(".*") || value.starts_with(".+") || value.starts_with('|');
    if !is_value(value)
        || is_count
        || is_example
        || is_pattern
        || value.contains(char::is_whitespace) && kind != Name::Password
    {
        return None;
    }
    let is_setting = is_joined && (name.starts_with('-') || is_variable_name(name));
    let is_secret = match kind {
        Name::Key if is_setting => looks_random(value, 8),
        Name::Key => looks_random(value, 20) && !is_commit(value) && !value.contains(['.', ':']),
        _ if is_setting => true,
        _ if is_variable_name(value) => false,
        _ if is_quoted && sign != Some("is ") => !value.contains(char::is_whitespace) || is_flag || is_joined,
        _ if value.len() >= 6 && looks_random(value, 4) => true,
        // A plain word is a value where no sentence goes on behind it, and it names no variable of the program.
        _ => {
            (is_flag || is_joined || sign == Some(":") && kind == Name::Password)
                && Name::of(value).is_none()
                && !value.contains('.')
                && (is_joined || ends_setting(&text[range.end..]))
        }
    };
    is_secret.then_some(range)
}

/// The text in the quotes that open at `start`, or else the shell word there.
fn literal(text: &str, start: usize) -> Range<usize> {
    let rest = &text[start..text.floor_char_boundary(start + 16 * LONGEST_PASSWORD)];
    let quote = ["\\\"", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote));
    if let Some(quote) = quote
        && let Some(length) = rest[quote.len()..].find(quote)
    {
        return start + quote.len()..start + quote.len() + length;
    }
    let skipped = quote.map_or(0, str::len);
    let end = run_end(rest, skipped, |byte| !byte.is_ascii_whitespace() && !b"\"'`\\;".contains(&byte));
    start + skipped..start + end
}

/// Whether the line ends here, or goes on with another flag or field.
fn ends_setting(rest: &str) -> bool {
    let next = rest.trim_start_matches(' ');
    let after_word = &next[run_end(next, 0, is_in_word)..];
    next.is_empty() || next.starts_with(['\n', '\r', '-', '&', '|', ';']) || after_word.starts_with(": ")
}

/// Whether this is a value itself, and no path, placeholder or reference to one.
fn is_value(text: &str) -> bool {
    let is_path = ["./", "../", "~/"].iter().any(|start| text.starts_with(start))
        || text.starts_with('/') && (text.contains('.') || !looks_random(text, 10));
    let is_reference =
        text.strip_prefix('$').is_some_and(|name| !name.starts_with(|c: char| c.is_ascii_digit()));
    text.contains(|c: char| c.is_ascii_alphanumeric())
        && !(is_path || is_reference || text.starts_with(['<', '{', '[', '(', '%', '-', '*']))
        && !(text.contains(MASK) || text.contains("${") || text.ends_with("...") || text.ends_with('…'))
        && !NO_VALUES.iter().any(|word| text.eq_ignore_ascii_case(word))
}

fn is_variable_name(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
        && !looks_random(text, 8)
        && text.starts_with(|c: char| !c.is_ascii_digit())
}

fn is_commit(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn ends_in_any_case(text: &str, ending: &str) -> bool {
    let start = text.len().checked_sub(ending.len());
    start.is_some_and(|start| text.as_bytes()[start..].eq_ignore_ascii_case(ending.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stands in for `@@` in the cases, so that no line here looks like a real key to a scanner.
    const RANDOM: &str = "MADEUP0123456789abcdefMADEUP";

    #[test]
    fn each_kind_of_secret_is_masked() {
        for (text, expected) in [
            ("use sk-ant-api03-@@ now", "use sk-ant-*** now"),
            ("(ghp_@@), é\\nglpat-@@ a%20hf_@@", "(ghp_***), é\\nglpat-*** a%20hf_***"),
            ("deploy-with-sk-proj-@@", "deploy-with-sk-proj-***"),
            ("AKIAMADEUPMADEUPMADE, 12345678:AA@@01234", "AKIA***, 12345678:***"),
            ("it is eyJ@@.eyJ@@.a-b_c.", "it is eyJ***."),
            ("https://hooks.slack.com/services/T01/B02/@@", "https://hooks.slack.com/services/***"),
            (
                "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4\n@@\nab==\n-----END RSA PRIVATE KEY----- ok",
                "-----BEGIN RSA PRIVATE KEY-----***-----END RSA PRIVATE KEY----- ok",
            ),
            ("-----BEGIN PRIVATE KEY----- @@ @@ is cut", "-----BEGIN PRIVATE KEY-----***is cut"),
            ("-H 'Authorization: Bearer opaque' u", "-H 'Authorization: Bearer ***' u"),
            ("Authorization: token @@", "Authorization: token ***"),
            ("send bearer a1b2c3d4e5. Basic dXNlcjpwYXNz", "send bearer ***. Basic ***"),
            ("postgres://ada:p@ss@db/shop redis://:a/b@db", "postgres://ada:***@db/shop redis://:***@db"),
            ("PGPASSWORD=horse psql; export API_KEY='a-b'", "PGPASSWORD=*** psql; export API_KEY='***'"),
            ("DB_PASS=\"two words\" PIN_PASSWORD=1234", "DB_PASS=\"***\" PIN_PASSWORD=***"),
            ("AWS_SECRET_ACCESS_KEY=/@@/x+y STRIPE_KEY=@@", "AWS_SECRET_ACCESS_KEY=*** STRIPE_KEY=***"),
            ("--api-key @@ --token=abc --password horse", "--api-key *** --token=*** --password ***"),
            (
                r#"{"apiKey": "abc", \"client_secret\":\"x\"}"#,
                r#"{"apiKey": "***", \"client_secret\":\"***\"}"#,
            ),
            ("password: horse\nuser: ada\nx-api-key: @@", "password: ***\nuser: ada\nx-api-key: ***"),
            ("/cb?access_token=abc&key=@@&page=2", "/cb?access_token=***&key=***&page=2"),
            ("my password is hunter2, thanks", "my password is ***, thanks"),
            ("TOKEN=0b5a7c1e-5d0f-4a55-9a0e-3f1c2d7b8e64", "TOKEN=***"),
            ("curl -u ada:horse u; mysql -phunter2 shop", "curl -u ada:*** u; mysql -p*** shop"),
            ("sshpass -p horse ssh -p 22 box", "sshpass -p *** ssh -p 22 box"),
        ] {
            assert_eq!(mask(&text.replace("@@", RANDOM)), expected, "{text}");
            assert_eq!(mask(expected), expected, "a second time");
        }
    }

    #[test]
    fn prose_code_and_ids_stay_as_they_are() {
        for text in [
            "revert 3c6ef372a54ff53a510e527f9b05688c1f83d9ab in task-runner, key=0b5a7c1e-5d0f-4a55-9a0e-3f1c2d7b8e64",
            "max_tokens=4096 MAX_TOKEN=4096 sort_key=name SORT_KEY=created_at <li key={item.id}>",
            "sk-learn-0-24-upgrade-notes npm_config_cache_directory hf_hub_download",
            "Basic usage of a Bearer token, or Bearer authentication. Basic TypeScript",
            "TOKEN=$GITHUB_TOKEN PASSWORD=\"${PW}\" API_KEY=<yours> SECRET= next --token-file=/a",
            "SSH_PRIVATE_KEY=~/.ssh/id_ed25519 TLS_KEY=/etc/tls/a1b2c3d4.pem PWD=/srv",
            "const token = await getToken2(); f(api_key=api_key, password=self.password); token: string",
            "if password == 'x' then; the password: it is not shown; pass --token to the command",
            "http://localhost:3000/@vite/client ssh://git@host:22/a https://u:${PASS}@host",
            "a file that begins with -----BEGIN PRIVATE KEY----- is a key",
            "sed 's/^API_KEY=.*/x/'; grep -E '^API_KEY=|^B' API_KEY=YOUR_KEY SECRET_KEY=sk-...",
            "docker run -u 1000:1000 x; mysql -p shop; mkdir -p a",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
