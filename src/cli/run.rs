//! What a command is given, and what it gives back.

use std::io::Write;

use crate::base::error::{self, Error, Exit, Warning};
use crate::os::context::Context;
use crate::output::{self, Format, Printout, Style};
use crate::session::column::{Column, Table};

/// One run of a command.
pub struct Run<'a> {
    pub context: &'a Context,
    /// The name that the program runs under.
    pub program: &'a str,
    /// The terminal's width, if the output goes to one.
    pub width: Option<usize>,
    pub default_format: Format,
    /// Takes each warning and remark.
    pub tell: &'a mut dyn FnMut(&str),
    pub out: &'a mut dyn Write,
}

impl Run<'_> {
    /// Tells the warnings that have come up since the last call.
    pub fn warn(&mut self, warnings: &mut Vec<Warning>) {
        for warning in warnings.drain(..) {
            (self.tell)(&format!("warning: {warning}"));
        }
    }

    pub fn print(&mut self, answer: &Answer) -> Result<Exit, Error> {
        let written =
            output::write(self.out, &answer.printout, &answer.style).and_then(|()| self.out.flush());
        match written.map_err(error::from_output) {
            // A reader that leaves early must not turn a conflict into success.
            Err(error) if error.exit != Exit::Done || answer.exit == Exit::Done => Err(error),
            _ => Ok(answer.exit),
        }
    }
}

pub struct Answer {
    pub printout: Printout,
    pub style: Style,
    pub exit: Exit,
}

impl Answer {
    pub fn text(text: String) -> Self {
        Self { printout: Printout::Text(text), style: Style::default(), exit: Exit::Done }
    }

    pub fn rows<T>(rows: Vec<T>, columns: Vec<&'static Column<T>>, style: Style) -> Self {
        Self { printout: Printout::Rows(Table::new(rows, columns)), style, exit: Exit::Done }
    }

    pub fn row<T>(row: T, columns: Vec<&'static Column<T>>, style: Style) -> Self {
        Self { printout: Printout::Row(Table::new(vec![row], columns)), style, exit: Exit::Done }
    }
}
