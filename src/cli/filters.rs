//! The flags that choose sessions, and the listing that they narrow.

use std::path::{Path, PathBuf};

use jiff::SignedDuration;

use super::Run;
use crate::base::error::Error;
use crate::base::text::{self, equal_in_any_case};
use crate::base::vocabulary::words;
use crate::collect::agent;
use crate::collect::supervisor::wolfpack;
use crate::collect::{DEFAULT_STALE_AFTER, Listing, Request};
use crate::os::context::Context;
use crate::session::{Filter, ProjectFilter};
use crate::session::{Health, Needs, Status};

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
    pub fn request(&self, needs: Needs) -> Request {
        Request { needs, stale_after: self.stale_after.unwrap_or(DEFAULT_STALE_AFTER) }
    }
}

/// The values that `--agent` always takes. Wolfpack may have sessions of further kinds.
pub fn agent_names() -> Vec<&'static str> {
    let readers = agent::drivers().into_iter().map(|driver| driver.name());
    readers.chain(agent::UNSUPPORTED.iter().chain(wolfpack::OTHER_KINDS).copied()).collect()
}

impl Filters {
    /// What a listing must find out for these filters, beside the `needs` of its columns.
    pub fn request(&self, mut needs: Needs) -> Request {
        if !self.project.is_empty() || !self.cwd.is_empty() {
            needs |= Needs::PLACE;
        }
        if !self.health.is_empty() || self.live_only {
            needs |= Needs::SIGNALS;
        }
        self.staleness.request(needs)
    }

    /// Takes a listing, tells its warnings, and returns it whole, with the filter to narrow it by.
    pub fn listing<'a>(&self, run: &mut Run<'a>, needs: Needs) -> Result<(Listing<'a>, Filter), Error> {
        let mut listing = Listing::of_all(run.context, self.request(needs));
        run.warn(&mut listing.warnings);
        let filter = self.resolve(run, &mut listing)?;
        Ok((listing, filter))
    }

    pub fn resolve(&self, run: &mut Run<'_>, listing: &mut Listing<'_>) -> Result<Filter, Error> {
        let context = run.context;
        let directory = |path: &PathBuf| {
            Ok(listing.atlas.resolve(&context.absolute(path).map_err(|error| error.blame("cwd"))?))
        };
        let directories = self.cwd.iter().map(directory).collect::<Result<_, Error>>()?;
        Ok(Filter {
            directories,
            projects: self
                .project
                .iter()
                .map(|value| project(value, context, listing))
                .collect::<Result<_, _>>()?,
            statuses: self.status.clone(),
            healths: self.health.iter().copied().chain(self.live_only.then_some(Health::Live)).collect(),
            agents: self
                .agent
                .iter()
                .map(|name| agent(name.trim(), run, listing))
                .collect::<Result<_, _>>()?,
            running: self.running,
        })
    }
}

fn project(value: &Path, context: &Context, listing: &mut Listing<'_>) -> Result<ProjectFilter, Error> {
    let text = value.to_string_lossy();
    if !text.contains('/') && text != "." && text != ".." {
        return Ok(ProjectFilter::Name(text.into_owned()));
    }
    let path = context.absolute(value).map_err(|error| error.blame("project"))?;
    Ok(ProjectFilter::Root(listing.atlas.place(&path).project_root.clone()))
}

fn agent(name: &str, run: &mut Run<'_>, listing: &Listing<'_>) -> Result<String, Error> {
    let valid = agent_names();
    let running = listing.sessions.iter().map(|session| &*session.agent);
    if !valid.iter().copied().chain(running).any(|known| equal_in_any_case(known, name)) {
        return Err(Error::failure(format!(
            "unknown agent '{}'; valid agents: {}",
            text::escape(name),
            valid.join(", ")
        ))
        .blame("agent"));
    }
    if let Some(name) = agent::UNSUPPORTED.iter().find(|known| equal_in_any_case(known, name)) {
        (run.tell)(&format!(
            "{name} is unsupported: it has no reader, and is listed only when Wolfpack runs it"
        ));
    }
    Ok(name.to_owned())
}
