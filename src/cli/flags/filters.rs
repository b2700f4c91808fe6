//! The flags that choose sessions.

use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::conditions::WhereFlags;
use crate::base::caseless;
use crate::base::error::Error;
use crate::base::text;
use crate::base::time::{self, PastTime};
use crate::base::vocabulary::{WordList, flatten, word_list_parser};
use crate::collect;
use crate::os::context::Context;
use crate::session::column::SESSION_COLUMNS;
use crate::session::{Filter, Health, ProjectFilter, Query, StatusFilter};

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct FilterFlags {
    /// Only this project: its name, or a path in it (with a /, or . or ..)
    #[arg(long, value_name = "NAME|PATH")]
    project: Vec<PathBuf>,
    /// Only sessions at or under this directory
    #[arg(long, value_name = "PATH", value_hint = clap::ValueHint::DirPath)]
    cwd: Vec<PathBuf>,
    /// Only these statuses
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(value_parser = word_list_parser::<StatusFilter>())]
    status: Vec<WordList<StatusFilter>>,
    /// Only sessions with one of these health values
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = word_list_parser::<Health>())]
    health: Vec<WordList<Health>>,
    /// Only these agents
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(long_help = format!("Only these agents: {}", collect::agent_names().join(", ")))]
    agent: Vec<String>,
    /// The same as --health live
    #[arg(long)]
    pub live_only: bool,
    /// Only sessions that are not dead
    #[arg(long)]
    running: bool,
    #[command(flatten)]
    pub conditions: WhereFlags,
    #[command(flatten)]
    staleness: StaleFlags,
}

impl FilterFlags {
    /// A query for the sessions that pass. A command adds its scope, columns and order.
    pub fn query(&self, context: &Context) -> Result<Query, Error> {
        let mut query = self.query_without_where(context)?;
        query.filter.conditions = self.conditions.parse(SESSION_COLUMNS, context)?;
        Ok(query)
    }

    /// The same query for a command in which `--where` tests other rows than sessions.
    pub fn query_without_where(&self, context: &Context) -> Result<Query, Error> {
        Ok(Query {
            filter: self.filter(context)?,
            ..self.staleness.query(context)?
        })
    }

    fn filter(&self, context: &Context) -> Result<Filter, Error> {
        let mut filter = Filter {
            statuses: flatten(&self.status),
            healths: flatten(&self.health),
            running: self.running,
            ..Filter::default()
        };
        for path in &self.cwd {
            let directory = context
                .absolute(path)
                .map_err(|error| error.with_argument("cwd"))?;
            filter.directories.push(directory);
        }
        for project in &self.project {
            filter.projects.push(project_filter(project, context)?);
        }
        for list in &self.agent {
            filter
                .agents
                .extend(text::split_list_words(list).map(String::from));
        }
        if self.live_only {
            filter.healths.push(Health::Live);
        }
        Ok(filter)
    }
}

fn project_filter(value: &Path, context: &Context) -> Result<ProjectFilter, Error> {
    let text = value.to_string_lossy();
    let is_path = text.contains(['/', '\\']) || text == "." || text == "..";
    if !is_path {
        return Ok(ProjectFilter::Name(text.into_owned()));
    }
    context
        .absolute(value)
        .map(ProjectFilter::Path)
        .map_err(|error| error.with_argument("project"))
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct GrepFlags {
    /// Only where this text occurs, in any letter case: in a title, a prompt, a reply or a call
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = parse_search_text)]
    pub grep: Vec<String>,
}

fn parse_search_text(typed: &str) -> Result<String, &'static str> {
    if caseless::fold(typed).is_empty() {
        Err("expected a text with a visible character")
    } else {
        Ok(typed.to_owned())
    }
}

#[derive(clap::Args)]
pub struct StaleFlags {
    /// Mark a busy session as stale once it has written nothing for this long [default: 30m]
    #[arg(long, value_name = "DURATION", value_parser = time::parse_past_time)]
    stale_after: Option<PastTime>,
}

impl StaleFlags {
    /// A query for all sessions.
    pub fn query(&self, context: &Context) -> Result<Query, Error> {
        let mut query = Query::default();
        if let Some(moment) = &self.stale_after {
            query.stale_after = age_of(moment, "stale-after", context)?;
        }
        Ok(query)
    }
}

/// When the `moment` was. The error names the `flag` that it came with.
pub fn time_of(moment: &PastTime, flag: &str, context: &Context) -> Result<Timestamp, Error> {
    let now = (context.clock)();
    let age = age_at(now, moment, flag, context)?;
    Ok(time::before(now, age).max(Timestamp::UNIX_EPOCH))
}

/// How long ago the `moment` was. The error names the `flag` that it came with.
pub fn age_of(moment: &PastTime, flag: &str, context: &Context) -> Result<SignedDuration, Error> {
    age_at((context.clock)(), moment, flag, context)
}

fn age_at(
    now: Timestamp,
    moment: &PastTime,
    flag: &str,
    context: &Context,
) -> Result<SignedDuration, Error> {
    let age = moment.age(now, || context.time_zone());
    age.ok_or_else(|| {
        Error::failure(format!("--{flag} names a time in the future")).with_argument(flag)
    })
}
