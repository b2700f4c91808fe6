//! Passwords that have a fixed place in a URL, a header or a command line.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT as BASE64;

use super::value::{
    LONGEST_PASSWORD, is_passphrase, is_value, is_variable_name, literal, looks_like_password,
};
use super::word::{before, ends_in_any_case, has_mixed_run, is_in_word, run_end};

/// How the program that was named last takes a password.
#[derive(Clone, Copy)]
pub enum Program {
    /// `-u user:password`, where other letters may come before the `u`.
    Curl,
    /// `-ppassword`
    Mysql,
    Sshpass,
    /// In the word after this option, which other programs use for other things.
    Option(&'static str),
}

impl Program {
    pub fn named(word: &str) -> Option<Self> {
        Some(match word {
            "curl" => Self::Curl,
            "mysql" | "mysqldump" | "mysqladmin" | "mariadb" | "7z" => Self::Mysql,
            "sshpass" => Self::Sshpass,
            "login" | "mongo" | "mongosh" | "mongodump" | "cqlsh" | "cypher-shell" => {
                Self::Option("-p")
            }
            "sqlcmd" | "zip" | "unzip" | "mosquitto_pub" | "mosquitto_sub" => Self::Option("-P"),
            "redis-cli" => Self::Option("-a"),
            "ldapsearch" => Self::Option("-w"),
            _ => return None,
        })
    }
}

/// The password that the option `word` gives to a program.
pub fn password_option(text: &str, word: Range<usize>, program: Program) -> Option<Range<usize>> {
    let option = &text[word.clone()];
    let letters = option.strip_prefix('-')?;
    let next = || {
        literal(
            text,
            run_end(text, word.end, |byte| byte == b' ' || byte == b'='),
        )
    };
    let value = match program {
        Program::Curl
            if option == "--user" || letters.ends_with('u') && !letters.starts_with('-') =>
        {
            let both = next();
            // Some services take a key as the user, and no password.
            let (user, password) = text[both.clone()].split_once(':')?;
            if password.is_empty() {
                both.start..both.start + user.len()
            } else {
                both.end - password.len()..both.end
            }
        }
        Program::Sshpass if option == "-p" && text[..word.start].ends_with("sshpass ") => next(),
        Program::Mysql if option.starts_with("-p") => {
            let rest = literal(text, word.start + 2);
            // `-print` and `-p8080` are other programs'.
            let is_quoted = rest.start > word.start + 2;
            let value = &text[rest.clone()];
            (is_quoted || has_mixed_run(value, 2) || value.len() >= 8).then_some(rest)?
        }
        Program::Option(own) if option == own => {
            let value = next();
            let password = &text[value.clone()];
            ((looks_like_password(password) || is_passphrase(password))
                && !password.contains([':', '/']))
            .then_some(value)?
        }
        _ => return None,
    };
    is_value(&text[value.clone()]).then_some(value)
}

/// The password in `://user:password@`, behind the scheme that ends at `position`.
pub fn url_password(text: &str, position: usize) -> Option<Range<usize>> {
    let rest = text[position..].strip_prefix("://")?;
    let rest = &rest[..rest.floor_char_boundary(LONGEST_PASSWORD)];
    let rest = rest.split([' ', '\t', '\n', '"', '\'', '`', '<']).next()?;
    let user_start = position + "://".len();
    // Git hosts take a token in place of the user.
    if let Some((token, _)) = rest.split_once('@')
        && token.bytes().all(is_in_word)
    {
        return has_mixed_run(token, 20).then_some(user_start..user_start + token.len());
    }
    let (user, rest) = rest.split_once(':')?;
    let (first_part, _) = rest.split_once('/').unwrap_or((rest, ""));
    // A password may hold an `@` or a slash, but digits before a slash are a port.
    let is_port = first_part
        .split([',', ')', '?', '#'])
        .next()?
        .bytes()
        .all(|byte| byte.is_ascii_digit());
    let length = first_part
        .rfind('@')
        .or_else(|| rest.find('@').filter(|_| !is_port))?;
    let start = user_start + user.len() + 1;
    (!user.contains(['/', '[', '?']) && is_value(&rest[..length])).then_some(start..start + length)
}

/// The password in `user:password@tcp(host)`, if `word` is that `tcp`.
pub fn go_dsn_password(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    if !text[word.start..].starts_with("tcp(") {
        return None;
    }
    let login = before(text, word.start, LONGEST_PASSWORD).strip_suffix('@')?;
    let (_, password) = login
        .rsplit([' ', '\n', '"', '\'', '`'])
        .next()?
        .rsplit_once(':')?;
    let end = word.start - '@'.len_utf8();
    is_value(password).then_some(end - password.len()..end)
}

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
