//! A command's answer: the rows or text to print, their style, and the exit code.

use crate::base::error::Exit;
use crate::output::{Printout, Style};

pub struct CommandAnswer {
    pub printout: Printout,
    pub style: Style,
    pub exit: Exit,
}

impl CommandAnswer {
    pub fn new(printout: Printout, style: Style) -> Self {
        Self {
            printout,
            style,
            exit: Exit::Done,
        }
    }

    pub fn text(text: String) -> Self {
        Self::new(Printout::Text(text), Style::default())
    }

    pub fn nothing() -> Self {
        Self::text(String::new())
    }

    pub fn with_exit(self, exit: Exit) -> Self {
        Self { exit, ..self }
    }
}
