//! The flags that choose sessions.

use std::path::{Path, PathBuf};

use jiff::SignedDuration;

use crate::base::error::Error;
use crate::base::vocabulary::words;
use crate::collect;
use crate::os::context::Context;
use crate::session::{Filter, Health, ProjectFilter, Query, Status};

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// Only this project: its name, or a path in it (with a /, or . or ..)
    #[arg(long, value_name = "NAME|PATH")]
    project: Vec<PathBuf>,
    /// Only sessions at or under this directory
    #[arg(long, value_name = "PATH", value_hint = clap::ValueHint::DirPath)]
    cwd: Vec<PathBuf>,
    /// Only these statuses
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = words::<Status>())]
    status: Vec<Status>,
    /// Only these healths
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = words::<Health>())]
    health: Vec<Health>,
    /// Only these agents
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(long_help = format!("Only these agents: {}", collect::agent_names().join(", ")))]
    agent: Vec<String>,
    /// The same as --health live
    #[arg(long)]
    pub live_only: bool,
    /// All but the dead
    #[arg(long)]
    running: bool,
    #[command(flatten)]
    staleness: Staleness,
}

#[derive(clap::Args)]
pub struct Staleness {
    /// Call a busy session stale once it has written nothing for this long [default: 30m]
    #[arg(long, value_name = "DURATION", value_parser = crate::base::time::parse_duration)]
    stale_after: Option<SignedDuration>,
}

impl Staleness {
    pub fn query(&self) -> Query {
        let query = Query::default();
        Query { stale_after: self.stale_after.unwrap_or(query.stale_after), ..query }
    }
}

impl Filters {
    /// A query for the sessions that pass, to which a command adds its scope, columns and order.
    pub fn query(&self, context: &Context) -> Result<Query, Error> {
        let directory = |path: &PathBuf| context.absolute(path).map_err(|error| error.blame("cwd"));
        let mut filter = Filter {
            directories: self.cwd.iter().map(directory).collect::<Result<_, _>>()?,
            projects: self.project.iter().map(|value| project(value, context)).collect::<Result<_, _>>()?,
            statuses: self.status.clone(),
            healths: self.health.clone(),
            agents: self.agent.iter().map(|name| name.trim().to_owned()).collect(),
            running: self.running,
        };
        if self.live_only {
            filter.healths.push(Health::Live);
        }
        Ok(Query { filter, ..self.staleness.query() })
    }
}

fn project(value: &Path, context: &Context) -> Result<ProjectFilter, Error> {
    let text = value.to_string_lossy();
    if !text.contains('/') && text != "." && text != ".." {
        return Ok(ProjectFilter::Name(text.into_owned()));
    }
    context.absolute(value).map(ProjectFilter::Path).map_err(|error| error.blame("project"))
}
