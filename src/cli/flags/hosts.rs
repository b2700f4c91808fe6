//! The flags that choose machines.

use std::collections::HashSet;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;

use crate::base::error::Error;
use crate::base::{text, time};
use crate::cli::name::NAME;
use crate::os::child_guard::MAX_CHILDREN;
use crate::os::context::Context;
use crate::session::column::Column;
use crate::session::{Hosts, Selection};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_TIMEOUT: Duration = Duration::from_hours(24);
const SHELL_SYNTAX: &str = "'\"`$;&|<>(){}";
/// In every table, the column with this name says which machine a row is from.
const HOST_COLUMN: &str = "host";

#[derive(clap::Args)]
#[command(next_help_heading = "Machines")]
pub struct HostFlags {
    /// Ask these machines through ssh; local is this one
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_host)]
    host: Vec<String>,
    /// Give up on a machine that has not answered for this long [default: 10s]
    #[arg(long, value_name = "DURATION", value_parser = parse_timeout)]
    host_timeout: Option<Duration>,
    /// The name or path of this program on those machines [default: squadrant]
    #[arg(long, value_name = "PATH", value_parser = NonEmptyStringValueParser::new())]
    remote_program: Option<String>,
}

impl HostFlags {
    /// With `--host`, adds the host's column to the defaults, if the table has one.
    pub fn add_host_column<T>(&self, selection: &mut Selection<T>, table: &[&'static Column<T>]) {
        if self.host.is_empty() {
            return;
        }
        if let Some(host) = table
            .iter()
            .find(|column| column.heading.name == HOST_COLUMN)
        {
            selection.add(host);
        }
    }

    /// The machines to ask, or `None` without `--host`.
    pub fn hosts(&self, context: &Context) -> Result<Option<Hosts>, Error> {
        if self.host.is_empty() {
            return Ok(None);
        }
        let mut seen = HashSet::new();
        let mut names = self.host.clone();
        names.retain(|name| seen.insert(name.clone()));
        if names.len() > MAX_CHILDREN {
            let message = format!("--host takes at most {MAX_CHILDREN} machines");
            return Err(Error::failure(message).with_argument("host"));
        }
        Ok(Some(Hosts {
            names,
            ssh: ssh_command(context)?,
            program: self.remote_program.as_deref().unwrap_or(NAME).to_owned(),
            timeout: self.host_timeout.unwrap_or(DEFAULT_TIMEOUT),
        }))
    }
}

/// Refuses shell syntax, since ssh puts the name into its `ProxyCommand`, which a shell reads.
pub fn parse_host(typed: &str) -> Result<String, &'static str> {
    let name = typed.trim();
    let is_refused = |c: char| c.is_whitespace() || text::is_unsafe(c) || SHELL_SYNTAX.contains(c);
    if name.is_empty() {
        Err("expected a host's name")
    } else if name.starts_with('-') {
        Err("a host's name can't start with a dash; options for ssh go in SQUADRANT_SSH")
    } else if name.contains(is_refused) {
        Err("a host's name has no spaces, quotes or shell operators; separate several with commas")
    } else {
        Ok(name.to_owned())
    }
}

fn parse_timeout(typed: &str) -> Result<Duration, String> {
    match time::parse_duration(typed)?.unsigned_abs() {
        Duration::ZERO => Err("expected a timeout above zero".to_owned()),
        duration => Ok(duration.min(LONGEST_TIMEOUT)),
    }
}

/// The program that reaches the hosts, and its first arguments.
fn ssh_command(context: &Context) -> Result<(String, Vec<String>), Error> {
    let Some(line) = context.var("SQUADRANT_SSH") else {
        return Ok(("ssh".to_owned(), Vec::new()));
    };
    let words = line.to_str().and_then(shlex::split).unwrap_or_default();
    match words.split_first() {
        Some((program, arguments)) => Ok((program.clone(), arguments.to_vec())),
        None => Err(Error::failure(
            "SQUADRANT_SSH is not a command, such as `ssh -F 'my config'`; check its quotes",
        )),
    }
}
