//! Splits a command line of Windows into words, as the C runtime does.
//!
//! `CommandLineToArgvW` does the same, but its library takes longer to load than a listing takes.

use std::iter::{self, Peekable};
use std::str::Chars;

pub fn split(line: &str) -> Vec<String> {
    let mut chars = line.chars().peekable();
    let mut words = Vec::new();
    loop {
        while chars.next_if(is_blank).is_some() {}
        if chars.peek().is_none() {
            return words;
        }
        if words.is_empty() {
            words.push(take_program(&mut chars));
        } else {
            words.push(take_argument(&mut chars));
        }
    }
}

fn is_blank(c: &char) -> bool {
    matches!(c, ' ' | '\t')
}

/// In the program's path, a backslash escapes nothing.
fn take_program(chars: &mut Peekable<Chars<'_>>) -> String {
    let mut word = String::new();
    let mut is_quoted = false;
    while let Some(c) = chars.next_if(|c| is_quoted || !is_blank(c)) {
        if c == '"' {
            is_quoted = !is_quoted;
        } else {
            word.push(c);
        }
    }
    word
}

fn take_argument(chars: &mut Peekable<Chars<'_>>) -> String {
    let mut word = String::new();
    let mut is_quoted = false;
    while let Some(c) = chars.next_if(|c| is_quoted || !is_blank(c)) {
        match c {
            '\\' => take_backslashes(chars, &mut word),
            '"' if is_quoted && chars.next_if_eq(&'"').is_some() => word.push('"'),
            '"' => is_quoted = !is_quoted,
            _ => word.push(c),
        }
    }
    word
}

/// Takes the rest of a run of backslashes. Before a quote, two stand for one, and one that is left
/// over escapes the quote.
fn take_backslashes(chars: &mut Peekable<Chars<'_>>, word: &mut String) {
    let mut count = 1;
    while chars.next_if_eq(&'\\').is_some() {
        count += 1;
    }
    if chars.peek() != Some(&'"') {
        word.extend(iter::repeat_n('\\', count));
        return;
    }
    word.extend(iter::repeat_n('\\', count / 2));
    if count % 2 == 1 {
        word.extend(chars.next());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_backslashes_mean_what_they_do_to_the_c_runtime() {
        #[rustfmt::skip]
        let cases: &[(&str, &[&str])] = &[
            (r#""C:\Program Files\node.exe"  cli.js "#, &[r"C:\Program Files\node.exe", "cli.js"]),
            (r#"x "a b"c "" d"#,                        &["x", "a bc", "", "d"]),
            (r#"x \\host\share "C:\a b\\" \"q\\\""#,    &["x", r"\\host\share", r"C:\a b\", r#""q\""#]),
            (r#"x "say ""hi""" "open"#,                 &["x", r#"say "hi""#, "open"]),
            ("",                                        &[]),
        ];
        for (line, words) in cases {
            assert_eq!(split(line), *words, "{line}");
        }
    }
}
