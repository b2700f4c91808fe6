//! Answers the completion scripts, in the form that each shell takes.

use std::ffi::OsString;
use std::fmt::Write;

use serde_json::json;

use super::suggest::{Suggestion, suggest};
use crate::os::context::Context;
use crate::output::json;
use crate::shell::parse;

/// The first argument with which a script calls the program. This argument is no part of the public
/// interface.
const REQUEST: &str = "__complete";
/// bash's `COMP_TYPE` when it only lists the candidates.
const BASH_ONLY_LISTS: &str = "63";

/// The answer to a completion script, or `None` if `arguments` are no request of one.
pub fn reply(arguments: &[OsString], context: &Context) -> Option<String> {
    let [_program, request, dialect, rest @ ..] = arguments else {
        return None;
    };
    if request != REQUEST {
        return None;
    }
    let rest: Vec<String> = rest
        .iter()
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    match (dialect.to_str()?, &rest[..]) {
        ("words", words) => Some(as_lines(&suggest(context, words))),
        ("line", [line]) => Some(as_lines(&suggest(context, &split_words(line)))),
        ("bash", [line, fragment, comp_type]) => Some(for_bash(context, line, fragment, comp_type)),
        ("nushell", [line]) => Some(for_nushell(&suggest(context, &split_words(line)))),
        _ => None,
    }
}

fn split_words(line: &str) -> Vec<String> {
    let (words, _open_quote) = parse::unfinished(line);
    words
}

fn as_lines(suggestions: &[Suggestion]) -> String {
    let mut lines = String::new();
    for Suggestion { value, hint } in suggestions {
        let _ = writeln!(lines, "{value}\t{hint}");
    }
    lines
}

/// bash replaces only `fragment`, the part of the word after a quote, `=` or `:`. bash quotes
/// nothing itself.
fn for_bash(context: &Context, line: &str, fragment: &str, comp_type: &str) -> String {
    let (words, open_quote) = parse::unfinished(line);
    let before_fragment = line.strip_suffix(fragment).unwrap_or(line);
    let kept_start = split_words(before_fragment).pop().unwrap_or_default();
    let suggestions = suggest(context, &words);
    let shows_hints = comp_type == BASH_ONLY_LISTS && suggestions.len() > 1;

    let mut lines = String::new();
    for Suggestion { value, hint } in &suggestions {
        let Some(replacement) = value.strip_prefix(&kept_start) else {
            continue;
        };
        if shows_hints && !hint.is_empty() {
            let _ = writeln!(lines, "{replacement}  ({hint})");
        } else {
            let _ = writeln!(lines, "{}", quote_for_bash(replacement, open_quote));
        }
    }
    lines
}

fn quote_for_bash(text: &str, open_quote: Option<char>) -> String {
    let mut quoted = String::new();
    for (index, c) in text.char_indices() {
        let is_home = index == 0 && text.starts_with("~/");
        let is_special = c.is_ascii() && !c.is_ascii_alphanumeric() && !"_-+,./".contains(c);
        match (open_quote, c) {
            (Some('\''), '\'') => quoted.push_str(r"'\''"),
            // History expansion can't be escaped inside double quotes.
            (Some('"'), '!') => quoted.push_str(r#""\!""#),
            (Some('"'), '"' | '$' | '`' | '\\') => quoted.extend(['\\', c]),
            (None, _) if is_special && !is_home => quoted.extend(['\\', c]),
            _ => quoted.push(c),
        }
    }
    quoted
}

fn for_nushell(suggestions: &[Suggestion]) -> String {
    let records: Vec<_> = suggestions
        .iter()
        .map(|found| json!({"value": found.quoted_for_nushell(), "description": found.hint}))
        .collect();
    json::to_string(&records) + "\n"
}
