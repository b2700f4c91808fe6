//! The flags that choose machines.

use std::collections::HashSet;
use std::time::Duration;

use crate::base::error::Error;
use crate::base::{text, time};
use crate::cli::flags::filters::Filters;
use crate::cli::name::NAME;
use crate::os::child_guard::MAX_CHILDREN;
use crate::os::context::Context;
use crate::session::{Hosts, Query, Selection, Session, column};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_TIMEOUT: Duration = Duration::from_hours(24);

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Machines")]
pub struct Machines {
    /// Ask these machines through ssh; local is this one
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = host)]
    host: Vec<String>,
    /// Give up on a machine that has not answered for this long [default: 10s]
    #[arg(long, value_name = "DURATION", value_parser = timeout)]
    host_timeout: Option<Duration>,
    /// The name or path of this program on those machines [default: squadrant]
    #[arg(long, value_name = "PATH", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    remote_program: Option<String>,
}

impl Machines {
    /// A query for the sessions on these machines that pass the filters.
    pub fn query(&self, filters: &Filters, context: &Context) -> Result<Query, Error> {
        Ok(Query {
            hosts: self.hosts(context)?,
            ..filters.query(context)?
        })
    }

    /// With `--host`, the host is one of the default columns.
    pub fn add_column(&self, selection: &mut Selection<Session>) {
        if !self.host.is_empty() {
            selection.add(column::HOST);
        }
    }

    pub fn hosts(&self, context: &Context) -> Result<Option<Hosts>, Error> {
        if self.host.is_empty() {
            return Ok(None);
        }
        let mut seen = HashSet::new();
        let names: Vec<_> = self
            .host
            .iter()
            .filter(|name| seen.insert(*name))
            .cloned()
            .collect();
        if names.len() > MAX_CHILDREN {
            return Err(
                Error::failure(format!("--host takes at most {MAX_CHILDREN} machines"))
                    .blame("host"),
            );
        }
        Ok(Some(Hosts {
            names,
            ssh: ssh(context)?,
            program: self
                .remote_program
                .clone()
                .unwrap_or_else(|| NAME.to_owned()),
            timeout: self.host_timeout.unwrap_or(DEFAULT_TIMEOUT),
        }))
    }
}

/// ssh puts a name into its `ProxyCommand`, which a shell reads.
pub fn host(typed: &str) -> Result<String, &'static str> {
    let name = typed.trim();
    if name.is_empty() {
        Err("expected a host's name")
    } else if name.starts_with('-') {
        Err("a host's name can't start with a dash; options for ssh go in SQUADRANT_SSH")
    } else if name
        .contains(|c: char| c.is_whitespace() || text::is_unsafe(c) || "'\"`$;&|<>(){}".contains(c))
    {
        Err("a host's name has no spaces, quotes or shell operators; separate several with commas")
    } else {
        Ok(name.to_owned())
    }
}

fn timeout(typed: &str) -> Result<Duration, String> {
    match time::parse_duration(typed)?.unsigned_abs() {
        Duration::ZERO => Err("no machine can answer in no time".to_owned()),
        duration => Ok(duration.min(LONGEST_TIMEOUT)),
    }
}

fn ssh(context: &Context) -> Result<(String, Vec<String>), Error> {
    let Some(line) = context.var("SQUADRANT_SSH") else {
        return Ok(("ssh".to_owned(), Vec::new()));
    };
    let mut words = line
        .to_str()
        .and_then(shlex::split)
        .unwrap_or_default()
        .into_iter();
    match words.next() {
        Some(program) => Ok((program, words.collect())),
        None => Err(Error::failure(
            "SQUADRANT_SSH is not a command, such as `ssh -F 'my config'`; check its quotes",
        )),
    }
}
