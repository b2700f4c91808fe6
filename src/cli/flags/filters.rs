//! The flags that choose sessions.

use std::path::{Path, PathBuf};

use jiff::SignedDuration;

use crate::base::caseless;
use crate::base::error::Error;
use crate::base::text;
use crate::base::time::{self, Moment};
use crate::base::vocabulary::{Several, flatten, several};
use crate::collect;
use crate::input::git::{self, Discovery};
use crate::os::context::Context;
use crate::session::column::{Column, SESSION_COLUMNS};
use crate::session::condition::{Condition, Setting};
use crate::session::{Filter, Health, ProjectFilter, Query, StatusFilter, WaitingFor};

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
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = several::<StatusFilter>())]
    status: Vec<Several<StatusFilter>>,
    /// Only these healths
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = several::<Health>())]
    health: Vec<Several<Health>>,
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
    pub conditions: Conditions,
    #[command(flatten)]
    staleness: Staleness,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct Conditions {
    /// Only rows that pass this test of any column: 'memory>1G', 'name~cart', 'error!=null'
    #[arg(long = "where", id = "where", value_name = "TEST")]
    typed: Vec<String>,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Filters")]
pub struct Search {
    /// Only where this text occurs, in any letter case: in a title, a prompt, a reply or a call
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = search_text)]
    pub grep: Vec<String>,
}

fn search_text(typed: &str) -> Result<String, &'static str> {
    if caseless::fold(typed).is_empty() {
        Err("expected a text with a visible character")
    } else {
        Ok(typed.to_owned())
    }
}

impl Conditions {
    pub fn on<T>(
        &self,
        columns: impl IntoIterator<Item = &'static Column<T>>,
        context: &Context,
    ) -> Result<Vec<Condition<T>>, Error> {
        if self.typed.is_empty() {
            return Ok(Vec::new());
        }
        let columns = Vec::from_iter(columns);
        let setting = Setting {
            now: (context.clock)(),
            zone: context.time_zone(),
            home: context.home.clone(),
            cwd: context.cwd().ok().map(Path::to_owned),
            tree: context.cwd().ok().and_then(working_tree),
            usual_values,
        };
        self.typed
            .iter()
            .map(|typed| Condition::parse(typed, &columns, &setting))
            .collect()
    }

    /// Keeps the rows that pass.
    pub fn keep<T>(
        &self,
        rows: &mut Vec<T>,
        columns: &'static [Column<T>],
        context: &Context,
    ) -> Result<(), Error> {
        let conditions = self.on(columns, context)?;
        rows.retain(|row| conditions.iter().all(|condition| condition.holds(row)));
        Ok(())
    }
}

fn working_tree(directory: &Path) -> Option<PathBuf> {
    directory
        .ancestors()
        .find_map(|above| match git::discover(above) {
            Discovery::Found(tree) => Some(tree.root),
            _ => None,
        })
}

fn usual_values(column: &str) -> Vec<&'static str> {
    match column {
        "agent" => collect::agent_names(),
        "waiting_for" => WaitingFor::KNOWN.iter().map(WaitingFor::words).collect(),
        _ => Vec::new(),
    }
}

#[derive(clap::Args)]
pub struct Staleness {
    /// Call a busy session stale once it has written nothing for this long [default: 30m]
    #[arg(long, value_name = "DURATION", value_parser = time::parse_moment)]
    stale_after: Option<Moment>,
}

impl Staleness {
    pub fn query(&self, context: &Context) -> Result<Query, Error> {
        let mut query = Query::default();
        if let Some(moment) = &self.stale_after {
            query.stale_after = age(moment, context, "stale-after")?;
        }
        Ok(query)
    }
}

/// How long ago the `moment` was that came with `flag`.
pub fn age(moment: &Moment, context: &Context, flag: &str) -> Result<SignedDuration, Error> {
    let age = moment.age((context.clock)(), || context.time_zone());
    age.ok_or_else(|| {
        Error::failure(format!("--{flag} names a time that has not come yet")).blame(flag)
    })
}

impl Filters {
    /// A query for the sessions that pass, to which a command adds its scope, columns and order.
    pub fn query(&self, context: &Context) -> Result<Query, Error> {
        let mut query = self.query_for_other_rows(context)?;
        query.filter.conditions = self
            .conditions
            .on(SESSION_COLUMNS.iter().copied(), context)?;
        Ok(query)
    }

    /// The same for a command whose rows, which `--where` tests, are no sessions.
    pub fn query_for_other_rows(&self, context: &Context) -> Result<Query, Error> {
        let directory = |path: &PathBuf| context.absolute(path).map_err(|error| error.blame("cwd"));
        let mut filter = Filter {
            directories: self.cwd.iter().map(directory).collect::<Result<_, _>>()?,
            projects: self
                .project
                .iter()
                .map(|value| project(value, context))
                .collect::<Result<_, _>>()?,
            statuses: flatten(&self.status),
            healths: flatten(&self.health),
            agents: self
                .agent
                .iter()
                .flat_map(|piece| text::items(piece))
                .map(String::from)
                .collect(),
            running: self.running,
            ..Filter::default()
        };
        if self.live_only {
            filter.healths.push(Health::Live);
        }
        Ok(Query {
            filter,
            ..self.staleness.query(context)?
        })
    }
}

fn project(value: &Path, context: &Context) -> Result<ProjectFilter, Error> {
    let text = value.to_string_lossy();
    if !text.contains('/') && text != "." && text != ".." {
        return Ok(ProjectFilter::Name(text.into_owned()));
    }
    context
        .absolute(value)
        .map(ProjectFilter::Path)
        .map_err(|error| error.blame("project"))
}
