//! Parses shell text as bash does. Text that is unfinished or wrong is taken as far as it goes.

mod commands;
mod parser;
mod redirects;
mod words;

use self::parser::Parser;
use super::syntax::Script;

/// Stands at the cursor of a line that is being completed, so that its last word is never empty.
const CARET: char = '_';

/// The syntax tree, and whether it has all of the text.
pub(super) fn script(text: &str) -> (Script, bool) {
    let mut parser = Parser::new(text);
    let script = parser.whole_script();
    (script, !parser.is_cut)
}

/// The words of the command that a line ends in, the last one unfinished, and the quote that is
/// still open.
pub fn unfinished(line: &str) -> (Vec<String>, Option<char>) {
    let line = format!("{line}{CARET}");
    let mut parser = Parser::new(&line);
    parser.last_words = Some(Vec::new());
    parser.whole_script();
    let mut words = parser.last_words.unwrap_or_default();
    match words.last_mut() {
        Some(last) if last.ends_with(CARET) => _ = last.pop(),
        _ => words.push(String::new()),
    }
    (words, parser.open_quote)
}
