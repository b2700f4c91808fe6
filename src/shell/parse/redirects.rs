//! Parses redirections, and the text of here-documents.

use std::mem;
use std::rc::Rc;

use super::parser::{AwaitedDocument, Parser};
use crate::shell::syntax::{HereDocument, Redirect, Word};

/// Longer operators stand before those that they begin with. `>!` is zsh's `>|`.
const OPERATORS: &[&str] = &[
    "<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">!", ">",
];

impl Parser<'_> {
    /// Parses a redirection, and says whether there was one.
    pub fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> bool {
        self.skip_blanks();
        let start = self.rest;
        let descriptor = self.take_until(|c| !c.is_ascii_digit());
        let operator = if self.is_at_process_substitution() {
            None
        } else {
            OPERATORS.iter().find(|operator| self.accept(operator))
        };
        let Some(&operator) = operator else {
            self.rest = start;
            return false;
        };
        let Some(word) = self.word() else {
            return true;
        };
        match operator {
            "<<<" => redirects.push(Redirect::HereString(word)),
            "<<" | "<<-" => redirects.push(self.await_document(&word, operator == "<<-")),
            "<" => redirects.push(Redirect::Input(word)),
            "<&" => {}
            ">&" if word.bare().is_some_and(is_descriptor) => {}
            _ => redirects.push(Redirect::Output {
                file: word,
                appends: operator.ends_with(">>") || operator == "<>",
                is_standard: matches!(descriptor, "" | "1"),
            }),
        }
        true
    }

    fn await_document(&mut self, closing: &Word, skips_tabs: bool) -> Redirect {
        let slot = Rc::default();
        self.awaited.push(AwaitedDocument {
            slot: Rc::clone(&slot),
            closing_line: closing.as_typed(),
            skips_tabs,
            is_expanded: closing.bare().is_some(),
        });
        Redirect::HereDocument(slot)
    }

    /// Reads the here-documents of the line that has just ended.
    pub fn read_awaited_documents(&mut self) {
        for document in mem::take(&mut self.awaited) {
            let text = self.document_text(&document);
            let mut expanded = Word::default();
            if document.is_expanded && (text.contains("$(") || text.contains('`')) {
                self.within(&text, |parser| parser.quoted_text(&mut expanded, None));
            }
            let _ = document.slot.set(HereDocument {
                text: text.into(),
                expanded,
            });
        }
    }

    fn document_text(&mut self, document: &AwaitedDocument) -> String {
        let mut text = String::new();
        while !self.rest.is_empty() {
            let mut line = self.take_until(|c| c == '\n');
            let line_break = self.take_one();
            if document.skips_tabs {
                line = line.trim_start_matches('\t');
            }
            if line.trim_end_matches('\r') == document.closing_line {
                break;
            }
            text.extend([line, line_break]);
        }
        text
    }
}

fn is_descriptor(word: &str) -> bool {
    word == "-" || word.bytes().all(|byte| byte.is_ascii_digit())
}
