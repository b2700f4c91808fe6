//! Finds the question that a reply ends with.
//!
//! A false question costs the user more than a missed one, so each rule needs a question mark or a
//! fixed phrase. docs/recap.md says how well they do.

/// A remark after a question, such as a recommendation, is at most this many characters long.
const MAX_REMARK: usize = 300;
const QUESTION_MARKS: [char; 3] = ['?', '？', '؟'];

/// A question with one of these words is put to the user, and is not rhetorical.
const ADDRESSING_WORDS: &[&str] = &[
    "you", "your", "i", "me", "we", "want", "shall", "should", "which", "ready", "proceed",
];
/// A question with one of these phrases asks for nothing in particular.
const COURTESIES: &[&str] = &[
    "anything else",
    "something else you",
    "how can i help",
    "how can i assist",
    "how may i",
    "what can i help",
    "what can i do for",
    "what else",
    "what would you like to work on",
    "what would you like me to work on",
    "what would you like help",
    "what are we working on",
    "what's next",
    "any other question",
    "any questions",
    "make sense?",
    "does that help",
];
/// A sentence with one of these openings asks without a question mark.
const REQUESTS: &[&str] = &[
    "please confirm",
    "please choose",
    "please provide",
    "please tell me",
    "please let me know which",
    "please let me know how",
    "let me know which",
    "let me know how you",
    "tell me which",
    "would you like me to",
    "do you want me to",
    "want me to",
    "should i",
    "shall i",
];

/// The question as it is written, which is not safe to show.
pub fn closing_question(reply: &str) -> Option<String> {
    let mut lines: Vec<_> = reply.lines().map(str::trim).collect();
    lines.retain(|line| !line.is_empty());
    let question = match (before_block(&lines), list_at_end(&lines)) {
        (Some(line), _) => in_line(line, 0).filter(|question| is_addressed(question))?,
        (None, []) => in_last_lines(&lines)?,
        (None, list) => around_list(&lines[..lines.len() - list.len()], list)?,
    };
    let lower = question.to_lowercase();
    let has_alternative = lower.contains(", or ");
    if !has_alternative && COURTESIES.iter().any(|phrase| lower.contains(phrase)) {
        return None;
    }
    Some(question)
}

/// The line before the code or the table with which the lines end, if they do.
fn before_block<'a>(lines: &[&'a str]) -> Option<&'a str> {
    let (last, before) = lines.split_last()?;
    let mut before = before.iter().rev().copied();
    if last.starts_with("```") {
        before.skip_while(|line| !line.starts_with("```")).nth(1)
    } else if last.starts_with('|') {
        before.find(|line| !line.starts_with('|'))
    } else {
        None
    }
}

/// The question in the last line, or in the line before a short last one.
fn in_last_lines(lines: &[&str]) -> Option<String> {
    let (last, before) = lines.split_last()?;
    if !is_prose(last) {
        return None;
    }
    if let Some(question) = in_line(last, 0) {
        return Some(question);
    }
    in_line(before.last()?, last.chars().count())
}

/// A list may have the options of the question before it, or be a list of questions.
fn around_list(before: &[&str], list: &[&str]) -> Option<String> {
    if let Some(question) = before.last().and_then(|line| in_line(line, 0)) {
        return Some(question);
    }
    let last_item = without_bullet(list.last()?)?;
    in_line(last_item, 0).filter(|question| is_addressed(question) || has_request_heading(before))
}

fn has_request_heading(before: &[&str]) -> bool {
    let heading = before.last().map(|line| line.to_lowercase());
    heading.is_some_and(|line| line.contains("question") || is_addressed(&line))
}

fn list_at_end<'a>(lines: &'a [&'a str]) -> &'a [&'a str] {
    let items = lines.iter().rev().map_while(|line| without_bullet(line));
    &lines[lines.len() - items.count()..]
}

/// The text of a list's item, which follows a mark such as `-`, `2.` or `**B)**`.
fn without_bullet(line: &str) -> Option<&str> {
    let (mark, text) = line.split_once(' ')?;
    let is_counter = |mark: &str| mark.len() == 1 || mark.bytes().all(|b| b.is_ascii_digit());
    let counter = mark.trim_matches('*').strip_suffix(['.', ')']);
    if matches!(mark, "-" | "*" | "•") || counter.is_some_and(is_counter) {
        return Some(text);
    }
    None
}

/// Whether a line is no code fence, quotation or row of a table.
fn is_prose(line: &str) -> bool {
    !line.starts_with(['|', '>']) && !line.starts_with("```")
}

/// The last questions in a line, after which the reply has `following` more characters.
fn in_line(line: &str, following: usize) -> Option<String> {
    if !is_prose(line) {
        return None;
    }
    let line = line.replace("**", "");
    let sentences = sentences(&line);
    let last = sentences.iter().rposition(|sentence| asks(sentence))?;
    let run = sentences[..=last].iter().rev();
    let first = last + 1 - run.take_while(|sentence| asks(sentence)).count();
    let question = sentences[first..=last].concat().trim().to_owned();

    let remark = following + sentences[last + 1..].concat().chars().count();
    // An answer may follow a question that the model puts to itself.
    if remark > MAX_REMARK || (remark > 0 && !is_addressed(&question)) {
        return None;
    }
    Some(question)
}

/// Splits a line after each sentence. No sentence ends within code or quotation marks.
fn sentences(line: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut start = 0;
    let mut is_in_code = false;
    let mut is_in_quotes = false;
    for (index, c) in line.char_indices() {
        let end = index + c.len_utf8();
        let is_end = match c {
            '`' => {
                is_in_code = !is_in_code;
                false
            }
            '"' | '“' | '”' if !is_in_code => {
                is_in_quotes = !is_in_quotes;
                false
            }
            '.' | '!' | '?' | '؟' => line[end..].starts_with(' ') && !is_abbreviated(&line[..end]),
            _ => matches!(c, '。' | '！' | '？'),
        };
        if is_end && !is_in_code && !is_in_quotes {
            sentences.push(&line[start..end]);
            start = end;
        }
    }
    if start < line.len() {
        sentences.push(&line[start..]);
    }
    sentences
}

fn is_abbreviated(text: &str) -> bool {
    ["e.g.", "i.e.", " vs.", "etc."]
        .iter()
        .any(|short| text.ends_with(short))
}

fn asks(sentence: &str) -> bool {
    let sentence = sentence.trim().trim_end_matches(['*', '_']);
    let lower = sentence.to_lowercase();
    sentence.ends_with(QUESTION_MARKS)
        || REQUESTS.iter().any(|opening| has_opening(&lower, opening))
}

fn has_opening(sentence: &str, opening: &str) -> bool {
    let rest = sentence.strip_prefix(opening);
    rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}

fn is_addressed(question: &str) -> bool {
    let lower = question.to_lowercase();
    let mut words = lower.split(|c: char| !c.is_alphanumeric());
    lower.starts_with("please") || words.any(|word| ADDRESSING_WORDS.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_that_leaves_the_next_move_to_the_user_has_a_question() {
        for (reply, question) in [
            ("Done. Commit it?", "Commit it?"),
            ("**Keep `a. b`? Or drop it?**", "Keep `a. b`? Or drop it?"),
            ("Which do you want? I would take B.", "Which do you want?"),
            ("Shall I push?\n\nThe tests pass.", "Shall I push?"),
            ("Redis or a file?\n1. Redis\n2. A file", "Redis or a file?"),
            ("Want me to:\n- push\n- wait", "Want me to:"),
            ("Open questions:\n- Which port?\n- TLS too?", "TLS too?"),
            ("Shall I run it?\n```sh\nmake\n```", "Shall I run it?"),
            ("Which one?\n| A | B |\n|-|-|", "Which one?"),
            ("Please confirm the plan.", "Please confirm the plan."),
            ("直しました。続けますか？", "続けますか？"),
        ] {
            assert_eq!(closing_question(reply).as_deref(), Some(question));
        }
    }

    #[test]
    fn no_other_reply_has_one() {
        for reply in [
            "Why did it fail? It rounded twice.",
            "Why did it fail?\n\nIt rounded twice.",
            "Should I? I did.\n\nIt works.\n\nFixed.",
            "Fixed. Anything else?",
            "It now asks \"Do you agree? Say yes\" first.",
            "Run this:\n```\nwhich cart?\n```",
            "It checks:\n- Is the cart empty?",
            "Let me know if you want more.",
            "Should it fail, run it again.",
            "",
        ] {
            assert_eq!(closing_question(reply), None, "{reply}");
        }
    }
}
