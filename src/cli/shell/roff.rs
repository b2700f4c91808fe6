//! Writes the source of a man page.

use std::fmt::Write;

use crate::output::width;

/// Short source lines keep mandoc's lint quiet. The reader's formatter refills them.
const LINE_WIDTH: usize = 66;

#[derive(Default)]
pub struct Roff {
    source: String,
}

impl Roff {
    pub fn into_source(self) -> String {
        self.source
    }

    /// Adds a line as it is, such as the request `.PP`.
    pub fn raw_line(&mut self, line: &str) {
        let _ = writeln!(self.source, "{line}");
    }

    pub fn section(&mut self, title: &str) {
        self.raw_line(&format!(".SH {title}"));
    }

    pub fn subsection(&mut self, title: &str) {
        self.raw_line(&format!(".SS {title}"));
    }

    pub fn text(&mut self, text: &str) {
        for line in width::wrap(text, LINE_WIDTH) {
            self.raw_line(&escape(&line));
        }
    }

    /// Adds lines that the formatter must not refill.
    pub fn verbatim<'a>(&mut self, lines: impl IntoIterator<Item = &'a str>) {
        self.raw_line(".nf");
        for line in lines {
            self.raw_line(&escape(line));
        }
        self.raw_line(".fi");
    }

    /// Adds an item of a list: a bold tag, and its meaning.
    pub fn item(&mut self, tag: &str, meaning: &str) {
        self.raw_line(".TP");
        self.raw_line(&format!(".B \"{}\"", escape(tag)));
        self.text(meaning);
    }

    /// Adds paragraphs that have empty lines between them. `tag :: meaning` is an item of a list.
    pub fn paragraphs(&mut self, text: &str) {
        for (index, paragraph) in text.split("\n\n").enumerate() {
            if let Some((tag, meaning)) = paragraph.split_once(" :: ") {
                self.item(tag, meaning);
                continue;
            }
            if index > 0 {
                self.raw_line(".PP");
            }
            self.text(paragraph);
        }
    }
}

fn escape(line: &str) -> String {
    let escaped = line
        .replace('\\', r"\e")
        .replace('-', r"\-")
        .replace('\'', r"\(aq")
        .replace('~', r"\(ti")
        .replace('"', r"\(dq");
    // A line that starts with a dot would be a request.
    if escaped.starts_with('.') {
        format!(r"\&{escaped}")
    } else {
        escaped
    }
}
