//! `whoami`.

use crate::base::error::{Error, Exit};
use crate::base::text;
use crate::cli::flags::filters::Staleness;
use crate::cli::flags::output::{Output, Sorting};
use crate::cli::{Answer, Run};
use crate::collect::ANCESTOR;
use crate::collect::{Collector, processes};
use crate::os::Pid;
use crate::session::Session;
use crate::session::column::{Group, SESSION_COLUMNS, VIA};
use crate::session::{Query, Scope};
use std::sync::Arc;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Answer for this process instead, by its ancestors or its variables: --pid "$(lsof -ti :3000)"
    #[arg(long, value_name = "PID", num_args = 1.., value_parser = pids)]
    pid: Vec<Pids>,
    #[command(flatten)]
    staleness: Staleness,
    #[command(flatten)]
    output: Output,
}

/// As `lsof -t` and `pgrep` print them, or with commas.
#[derive(Clone)]
struct Pids(Vec<Pid>);

fn pids(list: &str) -> Result<Pids, String> {
    let words = list
        .split(|c: char| c.is_whitespace() || c == ',')
        .filter(|word| !word.is_empty());
    let parse =
        |word| Pid::parse(word).ok_or_else(|| format!("'{}' is not a pid", text::escape(word)));
    let pids: Vec<_> = words.map(parse).collect::<Result<_, _>>()?;
    if pids.is_empty() {
        Err("no pid was given".to_owned())
    } else {
        Ok(Pids(pids))
    }
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let style = args.output.style(run)?;
    let columns = args
        .output
        .select(
            SESSION_COLUMNS.iter().copied().chain([VIA]),
            Group::Standard,
            &Sorting::default(),
        )?
        .columns;
    let mut query = Query {
        scope: Scope::Caller,
        columns: columns.clone(),
        ..args.staleness.query(run.context)?
    };
    if !args.pid.is_empty() {
        query.scope = Scope::Above(args.pid.iter().flat_map(|pids| pids.0.clone()).collect());
    }
    let mut listing = run.list(&query)?;
    let mut via = ANCESTOR;
    if let Scope::Above(pids) = &query.scope
        && listing.sessions.is_empty()
    {
        let everyone = Query {
            scope: Scope::All,
            ..query.clone()
        };
        let running: Vec<_> = Collector::once(run.context, &everyone)
            .sessions
            .into_iter()
            .filter(Session::is_running)
            .collect();
        let owners = processes::find(run.context, &everyone, &running, Some(pids))
            .into_iter()
            .map(|row| Arc::unwrap_or_clone(row.session));
        (listing.sessions, via) = (
            owners
                .filter(|session| session.id.is_some() || session.pid.is_some())
                .collect(),
            "environment",
        );
        listing.sessions.dedup_by_key(|session| session.key);
    }
    if listing.sessions.len() > 1 {
        let named = listing
            .sessions
            .iter()
            .map(|session| format!("{} ({})", session.label(), session.key));
        let message = format!(
            "these processes run under several sessions: {}",
            named.collect::<Vec<_>>().join(", ")
        );
        return Err(Error::new(Exit::Ambiguous, message).blame("pid"));
    }
    let mut session = listing
        .sessions
        .pop()
        .ok_or_else(|| Error::new(Exit::NotFound, listing.tried.unwrap_or_default()))?;
    if !args.pid.is_empty() {
        session.via = Some(via.into());
    }
    let exit = if session.is_running() {
        Exit::Done
    } else {
        Exit::Ended
    };
    Ok(Answer {
        exit,
        ..Answer::row(session, columns, style)
    })
}
