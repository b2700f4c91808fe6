//! Reads the JavaScript literals that a script gives to Codex's tools.

use crate::input::json::{self, MAX_DEPTH};

/// The literal that `source` starts with, as JSON. A variable or another expression in it
/// becomes null.
pub fn to_json(source: &str) -> Option<String> {
    let mut converted = String::new();
    let mut depth = 0;
    let mut rest = source.trim_start();
    loop {
        let first = rest.chars().next()?;
        let length = match first {
            '{' | '[' if depth < MAX_DEPTH => {
                depth += 1;
                converted.push(first);
                1
            }
            '}' | ']' if depth > 0 => {
                depth -= 1;
                // JSON allows no comma at the end.
                converted.truncate(converted.trim_end_matches(',').len());
                converted.push(first);
                1
            }
            ',' | ':' if depth > 0 => {
                converted.push(first);
                1
            }
            '"' | '\'' | '`' => {
                let (string, length) = leading_string(rest)?;
                converted += &serde_json::to_string(&string).ok()?;
                length
            }
            _ => push_word(rest, &mut converted)?,
        };
        if depth == 0 {
            return Some(converted);
        }
        rest = rest[length..].trim_start();
    }
}

/// Adds the key, number or name that `source` starts with, and returns its length.
fn push_word(source: &str, converted: &mut String) -> Option<usize> {
    let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '.' | '-');
    let (word, rest) = source.split_at(source.find(|c| !is_in_word(c))?);
    if word.is_empty() {
        return None;
    }
    if rest.trim_start().starts_with(':') {
        *converted += &format!("\"{word}\"");
    } else if word.parse::<i64>().is_ok() || matches!(word, "true" | "false") {
        *converted += word;
    } else {
        *converted += "null";
    }
    Some(word.len())
}

/// The string that `source` starts with, and the length of its source.
pub fn leading_string(source: &str) -> Option<(String, usize)> {
    if let Some((string, length)) = json::leading_string(source) {
        return Some((string.exact()?.into_owned(), length));
    }
    let mut chars = source.char_indices();
    let (_, quote) = chars.next()?;
    if !matches!(quote, '"' | '\'' | '`') {
        return None;
    }
    let mut string = String::new();
    loop {
        match chars.next()? {
            (_, '\\') => match chars.next()?.1 {
                'n' => string.push('\n'),
                't' => string.push('\t'),
                escaped => string.push(escaped),
            },
            (index, c) if c == quote => return Some((string, index + 1)),
            (_, c) => string.push(c),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_becomes_json() {
        for (source, expected) in [
            (
                "{plan: [{step: 'it\\'s', n: 2,},], \"on\": true}); more",
                Some(r#"{"plan":[{"step":"it's","n":2}],"on":true}"#),
            ),
            ("{cmd: run.next})", Some(r#"{"cmd":null}"#)),
            ("`a\nb`)", Some(r#""a\nb""#)),
            ("{a: f(1)})", None),
            ("{a: 'open", None),
        ] {
            assert_eq!(to_json(source).as_deref(), expected, "{source}");
        }
    }
}
