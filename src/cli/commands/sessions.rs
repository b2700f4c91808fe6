//! `sessions`, and any other list of the sessions in a scope.

use crate::agents;
use crate::base::error::Error;
use crate::cli::flags::filters::Filters;
use crate::cli::flags::filters::Search;
use crate::cli::flags::hosts::Machines;
use crate::cli::flags::output::{Arrangement, Output};
use crate::cli::flags::tally::Tally;
use crate::cli::presentation::Presentation;
use crate::cli::{Answer, Run};
use crate::collect::Listing;
use crate::session::column;
use crate::session::column::Group;
use crate::session::{Filter, Health, Query, Scope};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    list: List,
    #[command(flatten)]
    machines: Machines,
}

// The flags of any list. clap would take a doc comment for the summary of each command that has them.
#[derive(clap::Args)]
#[group(skip)]
pub struct List {
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    arrangement: Arrangement,
    #[command(flatten)]
    tally: Tally,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let nothing = format!(
        "no agent sessions found; `{} sources` shows where it looked",
        run.program
    );
    list(
        &args.list,
        &args.machines,
        Scope::All,
        Group::Standard,
        &nothing,
        run,
    )
}

/// Lists a scope, by default with the columns up to `group`. `nothing` is what to say if nobody is in it.
pub fn list(
    args: &List,
    machines: &Machines,
    scope: Scope,
    group: Group,
    nothing: &str,
    run: &mut Run<'_>,
) -> Result<Answer, Error> {
    let mut presentation =
        Presentation::new(&args.output, &args.arrangement, machines, group, false, run)?;
    let mut query = Query {
        scope,
        ..machines.query(&args.filters, run.context)?
    };
    query.filter.texts.clone_from(&args.search.grep);
    if !query.filter.texts.is_empty() {
        presentation.add(column::MATCH);
    }
    if !args.tally.is_asked() {
        query.columns = presentation.columns();
        query.order = Some(presentation.order().clone());
    }
    let mut listing = run.list(&query)?;
    if let Some(answer) = args.tally.answer(listing.sessions.len()) {
        return Ok(answer);
    }
    if presentation.is_table()
        && let Some(remark) = remark(&listing, &query, args.filters.live_only, nothing)
    {
        let is_nobody_here = listing.everyone().next().is_none() && query.hosts.is_none();
        let agents = agents::all()
            .into_iter()
            .filter(|agent| is_nobody_here && query.admits(agent.spec().name));
        match agents
            .filter_map(|agent| agent.explain_missing(run.context, &[]))
            .next()
        {
            Some(note) => (run.tell)(&format!("{remark}. {note}")),
            None => (run.tell)(&remark),
        }
    }
    listing.filtered.append(&mut listing.beyond);
    Ok(presentation.answer(listing.sessions, &listing.filtered))
}

/// Why a table has fewer rows than a person might expect.
fn remark(listing: &Listing, query: &Query, live_only: bool, nothing: &str) -> Option<String> {
    let filter = &listing.filter;
    let count = |number: usize, kind: &str| {
        format!(
            "{number} {kind}session{}",
            if number == 1 { "" } else { "s" }
        )
    };
    let lenient = Filter {
        healths: Vec::new(),
        running: true,
        ..filter.clone()
    };
    let hidden = listing
        .filtered
        .iter()
        .filter(|session| session.health != Health::Live && lenient.accepts(session))
        .count();
    if live_only && hidden > 0 {
        Some(format!(
            "--live-only hides {}; --running shows all but the dead",
            count(hidden, "running ")
        ))
    } else if !listing.sessions.is_empty() || !listing.failed_hosts.is_empty() {
        None
    } else if !filter.agents.is_empty() || !query.is_local() && !filter.is_empty() {
        // The other sessions were not even counted.
        Some("no session matches the filters".to_owned())
    } else if listing.filtered.is_empty()
        && !listing.here.is_empty()
        && !listing.warnings.is_empty()
    {
        Some("no peer among the sessions that could be seen".to_owned())
    } else if listing.filtered.is_empty() {
        Some(nothing.to_owned())
    } else {
        Some(format!(
            "no session matches the filters ({} filtered out)",
            count(listing.filtered.len(), "")
        ))
    }
}
