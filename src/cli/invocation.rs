//! Gives a running command the caller's context, and the streams to write to.

use std::fmt::Display;
use std::io::Write;

use super::answer::CommandAnswer;
use super::spec::Grammar;
use crate::base::caseless;
use crate::base::error::{self, Error, Exit};
use crate::base::text;
use crate::collect::remote::rows::RemoteRows;
use crate::collect::{self, Listing};
use crate::os::context::Context;
use crate::output::{self, OutputFormat};
use crate::session::{Lookups, Query};
use crate::work;

/// A single run of a command.
pub struct Invocation<'a> {
    pub context: &'a Context,
    /// The name that the program runs under.
    pub program: &'a str,
    /// Builds the whole grammar for a program of the given name.
    pub build_grammar: fn(&str) -> Grammar,
    /// The terminal's width, if the output goes to a terminal.
    pub width: Option<usize>,
    pub default_format: OutputFormat,
    /// Takes each line for standard error.
    pub on_message: &'a mut dyn FnMut(&str),
    pub out: &'a mut dyn Write,
    /// Whether `out` reaches the user, so that a part of the answer may be printed early.
    pub can_stream: bool,
    /// Whether a host failed, so that the answer lacks its rows.
    pub lacks_a_host: bool,
}

impl Invocation<'_> {
    pub fn grammar(&self) -> Grammar {
        (self.build_grammar)(self.program)
    }

    /// Prints a remark on standard error.
    pub fn tell(&mut self, message: &str) {
        (self.on_message)(message);
    }

    pub fn warn(&mut self, warning: impl Display) {
        self.tell(&format!("warning: {warning}"));
    }

    pub fn warn_all(&mut self, warnings: impl IntoIterator<Item = impl Display>) {
        for warning in warnings {
            self.warn(warning);
        }
    }

    /// Lists the sessions once, and prints the warnings.
    pub fn list(&mut self, query: &Query) -> Result<Listing, Error> {
        let listing = work::listing::list(self.context, query);
        self.warn_all(&listing.warnings);
        self.lacks_a_host = !listing.failed_hosts.is_empty();
        check_agent_names(query, &listing)?;
        Ok(listing)
    }

    /// Prints the other hosts' warnings and failures, and returns their rows.
    pub fn accept_remote<T>(&mut self, remote: RemoteRows<T>) -> Vec<T> {
        self.warn_all(&remote.warnings);
        for failed in &remote.failed_hosts {
            self.warn(&failed.warning);
            self.lacks_a_host = true;
        }
        remote.rows
    }

    /// Prints the answer, and returns its exit code.
    pub fn print(&mut self, answer: &CommandAnswer) -> Result<Exit, Error> {
        let written = output::write(self.out, &answer.printout, &answer.style)
            .and_then(|()| self.out.flush());
        let Err(error) = written.map_err(error::from_output) else {
            return Ok(answer.exit);
        };
        // A reader that leaves early must not turn a conflict into success.
        let has_reader_left = error.exit == Exit::Done;
        if has_reader_left && answer.exit != Exit::Done {
            return Ok(answer.exit);
        }
        Err(error)
    }
}

/// Refuses a typo in `--agent`. The check needs a listing, since Wolfpack's sessions can be of any
/// kind.
pub fn check_agent_names(query: &Query, listing: &Listing) -> Result<(), Error> {
    for name in &query.filter.agents {
        let valid = collect::agent_names();
        let is_known = valid.iter().any(|known| caseless::are_equal(known, name))
            || listing
                .all_sessions()
                .any(|session| caseless::are_equal(&session.agent, name));
        if !is_known {
            let message = format!(
                "unknown agent '{}'; valid agents: {}",
                text::escape(name),
                valid.join(", ")
            );
            return Err(Error::failure(message).with_argument("agent"));
        }
    }
    Ok(())
}

/// Refuses the columns that need git in a command that lists again and again.
pub fn check_can_follow(query: &Query) -> Result<(), Error> {
    if query.needs().lookups.intersects(Lookups::GIT) {
        return Err(Error::failure(
            "commits and uncommitted need git, and can't be followed; `recap` and `sessions` have them",
        ));
    }
    Ok(())
}
