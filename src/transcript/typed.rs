//! Tells what the user typed from what a program has put into the same message.

use crate::input::json::{self, Json};

/// An element such as `<note>..</note>` at the start of a text.
pub struct Element<'a> {
    pub name: &'a str,
    pub content: &'a str,
    /// The text after the element.
    pub rest: &'a str,
}

impl<'a> Element<'a> {
    pub fn at_start(text: &'a str) -> Option<Self> {
        let opening = text.trim_start().strip_prefix('<')?;
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
        let (name, after_name) = opening.split_at(opening.find(|c| !is_in_name(c))?);
        if name.is_empty() || !after_name.starts_with(['>', ' ', '\n']) {
            return None;
        }
        let (_attributes, inside) = after_name.split_once('>')?;
        let (content, rest) = inside.split_once(&format!("</{name}>"))?;
        Some(Self {
            name,
            content,
            rest,
        })
    }

    /// Whether no sentence goes on after the element, as in `<my-button></my-button> is broken`.
    fn stands_alone(&self) -> bool {
        let rest = self.rest.trim_start_matches(' ');
        rest.is_empty() || rest.starts_with(['\n', '\r', '<'])
    }
}

/// The text after the elements that a program has put in front of it. Programs give those names of
/// several words, which HTML and people's own headings lack. A message that is all one element is
/// a program's too.
pub fn after_injected(text: &str) -> &str {
    if Element::at_start(text).is_some_and(|element| element.rest.trim().is_empty()) {
        return "";
    }
    after_elements(text, |name| name.contains(['-', '_']))
}

/// The text after its leading elements whose names pass the test.
pub fn after_elements(mut text: &str, is_injected: impl Fn(&str) -> bool) -> &str {
    while let Some(element) = Element::at_start(text)
        && is_injected(element.name)
        && element.stands_alone()
    {
        text = element.rest;
    }
    text.trim()
}

/// The user's answers to a tool's questions, one on each line. `answers` is an object or a list,
/// and has for each question a text, a list of texts, or an object with one of those.
pub fn answers(answers: Json<'_>) -> String {
    let each = match answers.items() {
        Some(items) => items,
        None => answers.object().fields().map(|(_, value)| value).collect(),
    };
    let lines: Vec<_> = each.into_iter().filter_map(one_answer).collect();
    lines.join("\n")
}

/// Like [`answers`], for a tool's output that is JSON with the field `answers`.
pub fn answers_in_output(output: &str) -> String {
    answers(json::object(output).unwrap_or_default().get("answers"))
}

fn one_answer(answer: Json<'_>) -> Option<String> {
    let fields = answer.object();
    let forms = [answer, fields.get("answer"), fields.get("answers")];
    forms.into_iter().find_map(|form| {
        let Some(choices) = form.items() else {
            return form.string();
        };
        let choices: Vec<_> = choices.into_iter().filter_map(Json::string).collect();
        Some(choices.join(", "))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_programs_elements_are_taken_away() {
        for (text, typed) in [
            ("<a-b>\nx\n</a-b>\n\n<c_d e=\"1\">y</c_d>\nfix it", "fix it"),
            ("<a-out>x</a-out><a-err></a-err>", ""),
            ("<event>x</event>\n", ""),
            ("<task>x</task>\nfix it", "<task>x</task>\nfix it"),
            ("<my-tab></my-tab> is red", "<my-tab></my-tab> is red"),
            ("<a-b> is not closed", "<a-b> is not closed"),
            ("<- see above", "<- see above"),
        ] {
            assert_eq!(after_injected(text), typed, "{text}");
        }
    }

    #[test]
    fn answers_are_found_in_every_form() {
        for output in [
            r#"{"answers": {"Colour?": "red, blue", "Size?": "L"}}"#,
            r#"{"answers": {"a": {"answers": ["red", "blue"]}, "b": {"answers": ["L"]}}}"#,
            r#"{"answers": [["red", "blue"], ["L"]]}"#,
            r#"{"answers": [{"question": "Colour?", "answer": "red, blue"}, {"answer": "L"}]}"#,
        ] {
            assert_eq!(answers_in_output(output), "red, blue\nL", "{output}");
        }
    }
}
