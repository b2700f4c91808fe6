//! Finds the value that is given to a secret's name, in a setting, a flag, code or a sentence.

use std::ops::Range;

use super::harmless::has_ordinary_shape;
use super::name::{self, Kind, Name};
use super::password::{is_passphrase, looks_like_password};
use super::syntax::{Link, link};
use super::value::{is_value, is_variable_name, literal};
use super::word::{before, ends_in_any_case, has_mixed_run, is_hex, is_in_word, is_uuid, run_end};
use super::{phrase, randomness};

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
        && !(randomness::looks_random(value) || link == Link::Setting && looks_like_password(value))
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
