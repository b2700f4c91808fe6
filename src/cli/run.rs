//! What a command is given, and what it gives back.

use std::io::Write;

use crate::base::caseless;
use crate::base::error::{self, Error, Exit, Warning};
use crate::base::text;
use crate::collect::{self, Collector, Listing};
use crate::os::context::Context;
use crate::output::{self, Format, Printout, Style};
use crate::session::Query;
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
    /// Whether `out` reaches the user, so that a part of the answer may be printed early.
    pub can_stream: bool,
    /// Whether the answer rests on a listing in which a host failed.
    pub lacks_a_host: bool,
}

impl Run<'_> {
    /// Looks once, and tells the warnings.
    pub fn list(&mut self, query: &Query) -> Result<Listing, Error> {
        let listing = Collector::once(self.context, query);
        self.warn(&listing.warnings);
        self.lacks_a_host = !listing.failed_hosts.is_empty();
        self.check_agents(query, &listing)?;
        Ok(listing)
    }

    pub fn warn<'a>(&mut self, warnings: impl IntoIterator<Item = &'a Warning>) {
        for warning in warnings {
            (self.tell)(&format!("warning: {warning}"));
        }
    }

    /// Only a listing shows whether `--agent` has a typo, since Wolfpack's sessions can be of any kind.
    pub fn check_agents(&mut self, query: &Query, listing: &Listing) -> Result<(), Error> {
        for name in &query.filter.agents {
            let is_it = |known: &str| caseless::are_equal(known, name);
            let valid = collect::agent_names();
            if !valid.iter().any(|known| is_it(known))
                && !listing.everyone().any(|session| is_it(&session.agent))
            {
                let message = format!(
                    "unknown agent '{}'; valid agents: {}",
                    text::escape(name),
                    valid.join(", ")
                );
                return Err(Error::failure(message).blame("agent"));
            }
        }
        Ok(())
    }

    pub fn print(&mut self, answer: &Answer) -> Result<Exit, Error> {
        let written = output::write(self.out, &answer.printout, &answer.style)
            .and_then(|()| self.out.flush());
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
        Self {
            printout: Printout::Text(text),
            style: Style::default(),
            exit: Exit::Done,
        }
    }

    pub fn rows<T>(rows: Vec<T>, columns: Vec<&'static Column<T>>, style: Style) -> Self {
        Self {
            printout: Printout::Rows(Table::new(rows, columns)),
            style,
            exit: Exit::Done,
        }
    }

    pub fn row<T>(row: T, columns: Vec<&'static Column<T>>, style: Style) -> Self {
        Self {
            printout: Printout::Row(Table::new(vec![row], columns)),
            style,
            exit: Exit::Done,
        }
    }
}
