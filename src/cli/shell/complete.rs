//! Answers the completion scripts, in the form that each shell takes.

use std::ffi::OsString;
use std::fmt::Write;

use percent_encoding::percent_decode_str;
use serde_json::json;

use super::suggest::{Suggestion, suggest};
use crate::base::{quote, text};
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
        ("powershell", [fragment, words @ ..]) => Some(for_powershell(context, fragment, words)),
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

/// PowerShell replaces only `fragment`, which in a list is the part of the word after a comma. The
/// answer is a line of JSON for each suggestion.
fn for_powershell(context: &Context, fragment: &str, words: &[String]) -> String {
    let words: Vec<_> = words.iter().map(|word| decode_word(word)).collect();
    let word = words.last().map_or("", String::as_str);
    let kept_start = word.strip_suffix(&decode_word(fragment)).unwrap_or("");

    let mut lines = String::new();
    for Suggestion { value, hint } in suggest(context, &words) {
        let replacement = value.strip_prefix(kept_start).unwrap_or_default();
        if replacement.is_empty() {
            continue;
        }
        let found = json!({
            "text": quote_for_powershell(replacement),
            "label": replacement,
            // PowerShell refuses an empty hint.
            "hint": if hint.is_empty() { &value } else { &hint },
        });
        let _ = writeln!(lines, "{}", text::json_in_ascii(&found.to_string()));
    }
    lines
}

/// The script for PowerShell sends each word percent-encoded, after an equals sign.
fn decode_word(argument: &str) -> String {
    let encoded = argument.strip_prefix('=').unwrap_or(argument);
    percent_decode_str(encoded).decode_utf8_lossy().into_owned()
}

fn quote_for_powershell(text: &str) -> String {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || "_-+=,./".contains(c);
    // A comma at either end would ask for another item of a list.
    if text.chars().all(is_bare) && text.trim_matches(',') == text {
        text.to_owned()
    } else {
        quote::powershell_string(text)
    }
}
