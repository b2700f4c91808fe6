//! Recognises how a value is attached to a secret's name, and finds where the value starts.

use std::ops::Range;

use super::name::{Kind, Name};
use super::value::is_variable_name;
use super::word::{before, is_in_word, run_end};

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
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

/// How a value follows the name, and where it begins.
pub fn link(text: &str, name: &Name) -> Option<(Link, usize)> {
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
