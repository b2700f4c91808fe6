//! Recognises how a value is attached to a secret's name, and finds where the value starts.

use std::ops::Range;

use super::name::{NameKind, SecretName};
use super::value::is_env_name;
use super::word::{is_word_byte, run_end, text_before};

/// How a value is attached to its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ValueSyntax {
    /// `NAME=value` or `--name=value`, in which the value is never a program's variable.
    Setting,
    /// `name=value`, which may also be a keyword argument.
    Joined,
    /// `--name value`, `ENV NAME value` or `<name>value</name>`.
    Argument,
    /// `name = value`, or the like in another language.
    Assignment,
    /// `name: value`.
    Colon,
    /// `name is value`, or a name with only a space after it.
    Sentence,
}

/// Where the value of a name starts, and how it is attached.
pub struct ValueStart {
    pub syntax: ValueSyntax,
    /// The position of the value, or of its opening quote.
    pub position: usize,
}

impl ValueStart {
    fn new(syntax: ValueSyntax, position: usize) -> Self {
        Self { syntax, position }
    }
}

/// The operators that may follow a name. The first that matches counts, so longer ones come first.
/// `是` is Chinese for "is".
const OPERATORS: [&str; 12] = [
    "==", "::", "=>", ":=", ":-", "?=", "=", ":", "：", "是", "is:", "is ",
];

pub fn find_value_start(text: &str, name: &SecretName) -> Option<ValueStart> {
    let Range { start, end } = name.range;
    if text[..start].ends_with('<') && text[end..].starts_with('>') {
        return Some(ValueStart::new(ValueSyntax::Argument, end + ">".len()));
    }
    // The name may be in quotes, in brackets or in bold.
    let after_quotes = run_end(text, end, |byte| b"\\\"'`*]".contains(&byte));
    let next = skip_blanks(text, after_quotes);
    let rest = &text[next..];
    if let Some(operator) = OPERATORS.iter().find(|op| rest.starts_with(**op)) {
        return find_after_operator(text, name, next..next + operator.len());
    }
    if after_quotes > end {
        return find_second_argument(text, name, next);
    }
    if next == end {
        return None;
    }
    let syntax = if takes_next_word(text, name) {
        ValueSyntax::Argument
    } else {
        ValueSyntax::Sentence
    };
    Some(ValueStart::new(syntax, next))
}

fn find_after_operator(
    text: &str,
    name: &SecretName,
    operator: Range<usize>,
) -> Option<ValueStart> {
    let syntax = match &text[operator.clone()] {
        "==" | "::" => return None,
        "=" if operator.start == name.range.end => {
            let word = &text[name.range.clone()];
            let syntax = if word.starts_with('-') || is_env_name(word) {
                ValueSyntax::Setting
            } else {
                ValueSyntax::Joined
            };
            // No space is skipped here: in `NAME= word`, the value is empty.
            return Some(ValueStart::new(syntax, operator.end));
        }
        ":" | "：" | "是" | "is:" => ValueSyntax::Colon,
        "is " => ValueSyntax::Sentence,
        _ => ValueSyntax::Assignment,
    };
    let mut position = operator.end;
    // Markdown's `**Name:**` closes after its colon.
    if text[position..].starts_with("** ") {
        position += "**".len();
    }
    position = run_end(text, position, |byte| byte.is_ascii_whitespace());
    if syntax == ValueSyntax::Colon
        && let Some(after_type) = skip_type_annotation(text, position)
    {
        return Some(ValueStart::new(ValueSyntax::Assignment, after_type));
    }
    Some(ValueStart::new(syntax, position))
}

/// Finds the value in `define('DB_PASSWORD', 'value')`, if `position` is at that comma.
fn find_second_argument(text: &str, name: &SecretName, position: usize) -> Option<ValueStart> {
    if name.kind != NameKind::Password
        || !is_env_name(&text[name.range.clone()])
        || !text[position..].starts_with(',')
    {
        return None;
    }
    let start = skip_blanks(text, position + ",".len());
    if !text[start..].starts_with(['"', '\'']) {
        return None;
    }
    Some(ValueStart::new(ValueSyntax::Assignment, start))
}

/// Whether a name is a flag, a variable in a Dockerfile or the `password` of a `.netrc` file.
fn takes_next_word(text: &str, name: &SecretName) -> bool {
    let word = &text[name.range.clone()];
    word.starts_with("--")
        || (is_env_name(word) && text[..name.range.start].ends_with("ENV "))
        || (word == "password" && follows_netrc_login(text, name.range.start))
}

/// Whether `machine HOST login USER` stands before a position.
fn follows_netrc_login(text: &str, position: usize) -> bool {
    const LOOK_BEHIND: usize = 128;
    let before = text_before(text, position, LOOK_BEHIND);
    let mut keywords = before.split_whitespace().rev().skip(1).step_by(2);
    keywords.next() == Some("login") && keywords.next() == Some("machine")
}

fn skip_blanks(text: &str, start: usize) -> usize {
    run_end(text, start, |byte| byte == b' ' || byte == b'\t')
}

/// Returns where the value begins in `name: Type = value`, if that type begins at `start`.
fn skip_type_annotation(text: &str, start: usize) -> Option<usize> {
    let is_in_type = |byte| is_word_byte(byte) || b"&[]".contains(&byte);
    let end = run_end(text, start, is_in_type);
    text[end..].starts_with(" = ").then_some(end + " = ".len())
}
