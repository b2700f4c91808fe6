//! The value that is given to a telling name, in a setting, a flag, source code or a sentence.

use std::ops::Range;

use super::name::{self, Kind, Name};
use super::value::{
    has_ordinary_shape, is_passphrase, is_value, is_variable_name, literal, looks_like_password,
};
use super::word::{before, ends_in_any_case, has_mixed_run, is_hex, is_in_word, is_uuid, run_end};
use super::{phrase, random};

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    /// `NAME=value` and `--name=value`, in which the value is never a program's variable.
    Setting,
    /// `name=value`, which may also be a keyword argument.
    Joined,
    /// `--name value`, `ENV NAME value` and `<name>value</name>`.
    Argument,
    /// `name = value`, and the like in other languages.
    Assignment,
    Colon,
    /// `name is value`, and a name with no sign after it.
    Sentence,
}

pub fn value(text: &str, name: &Name) -> Option<Range<usize>> {
    let (link, start) = link(text, name)?;
    let mut range = literal(text, start);
    let is_quoted = range.start > start;
    if link != Link::Sentence
        && let Some(words) = phrase::at(text, range.start, name.kind)
    {
        return Some(words);
    }
    if !is_quoted {
        range.end = range.start + unquoted(text, range.clone(), name, link)?.len();
    }
    let value = &text[range.clone()];
    let rest = &text[range.end..];
    let is_count = name.kind != Kind::Password
        && value.len() < 12
        && value.bytes().all(|byte| byte.is_ascii_digit());
    let is_pattern = value.starts_with(".*") || value.starts_with(".+") || value.starts_with('|');
    let has_space = value.contains(char::is_whitespace);
    if !is_value(value)
        || is_count
        || is_pattern
        || rest.starts_with("...")
        || has_space && name.kind != Kind::Password
    {
        return None;
    }
    let is_secret = match name.kind {
        Kind::Key | Kind::NamedKey => is_key(value, name.kind, link),
        Kind::Login => link != Link::Sentence && is_password(value),
        _ if link == Link::Setting => true,
        _ if is_variable_name(value) => false,
        Kind::Password if is_quoted => is_quoted_password(text, start, value, link),
        Kind::Token if is_quoted && link != Link::Sentence && !text[start..].starts_with('`') => {
            true
        }
        _ if link == Link::Sentence && !follows_is(text, start) => false,
        _ if is_password(value) || is_uuid(value) => true,
        _ => is_plain_secret(value, rest, &text[name.place.clone()], name.kind, link),
    };
    is_secret.then_some(range)
}

/// How a value follows the name, and where it begins.
fn link(text: &str, name: &Name) -> Option<(Link, usize)> {
    let Range { start, end } = name.place;
    let word = &text[start..end];
    if text[..start].ends_with('<') && text[end..].starts_with('>') {
        return Some((Link::Argument, end + 1));
    }
    let closed = run_end(text, end, |byte| b"\\\"'`*]".contains(&byte));
    let sign_start = skip_blanks(text, closed);
    let rest = &text[sign_start..];
    let signs = [
        "==", "::", "=>", ":=", ":-", "?=", "=", ":", "：", "是", "is:", "is ",
    ];
    let Some(sign) = signs.into_iter().find(|sign| rest.starts_with(sign)) else {
        if name.kind == Kind::Password
            && is_variable_name(word)
            && closed > end
            && let Some(second) = quoted_after_comma(text, sign_start)
        {
            return Some((Link::Assignment, second));
        }
        let is_argument = word.starts_with("--")
            || is_variable_name(word) && text[..start].ends_with("ENV ")
            || word == "password" && is_in_netrc(text, start);
        let link = if is_argument {
            Link::Argument
        } else {
            Link::Sentence
        };
        return (closed == end && sign_start > end).then_some((link, sign_start));
    };
    let after_sign = sign_start + sign.len();
    let link = match sign {
        "==" | "::" => return None,
        "=" if sign_start == end && (word.starts_with('-') || is_variable_name(word)) => {
            return Some((Link::Setting, after_sign));
        }
        "=" if sign_start == end => return Some((Link::Joined, after_sign)),
        ":" | "：" | "是" | "is:" => Link::Colon,
        "is " => Link::Sentence,
        _ => Link::Assignment,
    };
    // Markdown's `**Name:**` closes after its colon.
    let after_bold = after_sign
        + if text[after_sign..].starts_with("** ") {
            2
        } else {
            0
        };
    let value_start = run_end(text, after_bold, |byte| byte.is_ascii_whitespace());
    if link == Link::Colon
        && let Some(after_type) = after_type(text, value_start)
    {
        return Some((Link::Assignment, after_type));
    }
    Some((link, value_start))
}

/// Where the next argument begins if it is in quotes, as in `define('DB_PASSWORD', 'value')`.
fn quoted_after_comma(text: &str, position: usize) -> Option<usize> {
    if !text[position..].starts_with(',') {
        return None;
    }
    let start = skip_blanks(text, position + 1);
    text[start..].starts_with(['"', '\'']).then_some(start)
}

/// Whether `machine HOST login USER` stands before a position.
fn is_in_netrc(text: &str, position: usize) -> bool {
    let earlier = || before(text, position, 128).split_whitespace().rev();
    earlier().nth(1) == Some("login") && earlier().nth(3) == Some("machine")
}

fn skip_blanks(text: &str, start: usize) -> usize {
    run_end(text, start, |byte| byte == b' ' || byte == b'\t')
}

/// Where the value begins in `name: Type = value`, if a type begins at `start`.
fn after_type(text: &str, start: usize) -> Option<usize> {
    let end = run_end(text, start, |byte| {
        is_in_word(byte) || b"&[]".contains(&byte)
    });
    text[end..].starts_with(" = ").then_some(end + " = ".len())
}

/// The value at the start of a shell word, without the punctuation around it. `None` for a call or an index.
fn unquoted<'a>(text: &'a str, word: Range<usize>, name: &Name, link: Link) -> Option<&'a str> {
    let whole = &text[word];
    let is_in_query = text[..name.place.start].ends_with(['?', '&']);
    // A password may hold any sign, and Django's keys have brackets.
    let ends = |c: char| {
        c == '&' && is_in_query || c == ',' && name.kind != Kind::Password || "，。、".contains(c)
    };
    let value = whole.split(ends).next()?.split("</").next()?;
    let bare = value.split(['(', '[', '{', '<']).next()?;
    if bare.len() < value.len()
        && !(random::looks_random(value) || link == Link::Setting && looks_like_password(value))
    {
        return None;
    }
    Some(value.trim_end_matches(['.', ',', ':', '?', ')', ']', '}', '>']))
}

fn follows_is(text: &str, value_start: usize) -> bool {
    before(text, value_start, 8).trim_end().ends_with(" is")
}

fn is_key(value: &str, kind: Kind, link: Link) -> bool {
    let is_id = is_uuid(value) || matches!(value.len(), 40 | 64) && is_hex(value);
    match link {
        Link::Setting => has_mixed_run(value, 8) && looks_like_password(value),
        Link::Sentence => false,
        _ if is_id => kind == Kind::NamedKey,
        _ => has_mixed_run(value, 20) && looks_like_password(value) && !value.contains(['.', ':']),
    }
}

/// Whether a word looks like a password, and not like a field such as `user2.password`.
fn is_password(value: &str) -> bool {
    looks_like_password(value) && !has_ordinary_shape(value)
}

fn is_quoted_password(text: &str, quote: usize, value: &str, link: Link) -> bool {
    let is_code = text[quote..].starts_with(['`', '*']);
    match link {
        Link::Setting | Link::Joined | Link::Argument => true,
        _ if value.contains(char::is_whitespace) => false,
        // SQL has no sign before the value.
        Link::Sentence
            if ["with password ", "identified by "]
                .iter()
                .any(|sql| ends_in_any_case(before(text, quote, 16), sql)) =>
        {
            true
        }
        Link::Sentence => is_password(value) || is_passphrase(value),
        _ => !is_code || is_password(value) || is_passphrase(value),
    }
}

/// A plain word is a value where no sentence goes on behind it, and it names no variable of the program.
fn is_plain_secret(value: &str, rest: &str, name: &str, kind: Kind, link: Link) -> bool {
    // A variable of the environment is set to a text, as in a Compose file, and never to a program's variable.
    let is_environment = link == Link::Colon && is_variable_name(name);
    let last_field = value.rsplit('.').next().unwrap_or(value);
    let is_variable =
        name::kind_of(last_field).is_some() && !is_passphrase(value) && !is_environment;
    if is_variable
        || !value.is_ascii()
        || value.contains('.') && (link != Link::Colon || value.contains(char::is_uppercase))
    {
        return false;
    }
    let is_pin = value.len() >= 4 && value.bytes().all(|byte| byte.is_ascii_digit());
    match link {
        Link::Setting | Link::Joined => true,
        _ if kind == Kind::Password && (is_passphrase(value) || is_pin) => true,
        Link::Argument => rest.starts_with("</") || ends_setting(rest),
        Link::Colon => kind == Kind::Password && ends_setting(rest),
        Link::Assignment | Link::Sentence => {
            kind == Kind::Password
                && phrase::is_noun(value)
                && (rest.is_empty() || rest.starts_with('\n'))
        }
    }
}

/// Whether the line ends here, or goes on with another flag or field.
fn ends_setting(rest: &str) -> bool {
    let next = rest.trim_start_matches(' ');
    let after_word = &next[run_end(next, 0, is_in_word)..];
    next.is_empty()
        || next.starts_with(['\n', '\r', '-', '&', '|', ';'])
        || after_word.starts_with(": ")
}
