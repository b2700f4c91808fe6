//! Reads the response of a tool, which has the same form in Gemini CLI and in its fork Qwen Code.

use crate::input::json::{Json, Object};
use crate::transcript::typed::Element;
use crate::transcript::with_exit_code;

/// The lines that follow what a shell command has printed, in this order.
const TRAILERS: [&str; 5] = [
    "\nError: (none)",
    EXIT_CODE,
    "\nSignal: ",
    "\nBackground PIDs: ",
    "\nProcess Group PGID: ",
];
const EXIT_CODE: &str = "\nExit Code: ";

pub struct ToolResponse<'a>(Object<'a>);

impl<'a> ToolResponse<'a> {
    /// The first response among the `parts` of a message.
    pub fn among(parts: Json<'a>) -> Self {
        let mut responses = parts.objects().map(|part| part.get("functionResponse"));
        let response = responses.find(|response| !response.is_null());
        let fields = response.map(|response| response.object().get("response").object());
        Self(fields.unwrap_or_default())
    }

    pub fn has_error(&self) -> bool {
        !self.0.get("error").is_null()
    }

    pub fn text(&self) -> String {
        let text = self.0.get("error").string();
        let text = text.or_else(|| self.0.get("output").string());
        let text = text.unwrap_or_default();
        match Element::at_start(&text) {
            Some(element) if element.name == "untrusted_context" => element.content.trim().into(),
            _ => text,
        }
    }

    /// Whether a shell command has failed. Many versions call that a success of the tool.
    pub fn has_bad_exit_code(&self) -> bool {
        exit_code(&self.text()).is_some_and(|code| code != 0)
    }

    /// The text of the response. For a shell command, that is a bad exit code and what it printed.
    pub fn output(&self) -> String {
        plain_output(&self.text())
    }
}

/// The exit code in the last lines. An earlier line with the same words is the command's own.
fn exit_code(text: &str) -> Option<i64> {
    let (_, rest) = text.rsplit_once(EXIT_CODE)?;
    rest.lines().next()?.parse().ok()
}

fn plain_output(text: &str) -> String {
    let printed = match text.split_once("\nOutput: ") {
        Some((_, printed)) if text.starts_with("Command: ") => Some(printed),
        _ => text.strip_prefix("Output: "),
    };
    let Some(mut printed) = printed else {
        return text.to_owned();
    };
    for trailer in TRAILERS.iter().rev() {
        if let Some((before, value)) = printed.rsplit_once(trailer)
            && !value.contains('\n')
        {
            printed = before;
        }
    }
    with_exit_code(exit_code(text), printed.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_commands_output_loses_the_lines_around_it() {
        for (text, expected) in [
            (
                "Output: a\nExit Code: 3\nProcess Group PGID: 1",
                "Exit code 3\na",
            ),
            (
                "Command: ls\nDirectory: (root)\nOutput: a\nError: (none)\nExit Code: 0\nSignal: 0",
                "a",
            ),
            ("File not found.", "File not found."),
        ] {
            assert_eq!(plain_output(text), expected);
        }
    }
}
