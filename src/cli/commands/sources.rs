//! `sources`.

use jiff::SignedDuration;

use crate::agents;
use crate::base::error::{Error, Warning};
use crate::cli::flags::filters::Conditions;
use crate::cli::flags::output::{Output, Sorting};
use crate::cli::flags::tally::Tally;
use crate::cli::{Answer, Run};
use crate::collect::{Collector, Listing};
use crate::os::context::Context;
use crate::session::column::{self, SOURCE_COLUMNS};
use crate::session::{Query, Scope, SourceState};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    conditions: Conditions,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    sorting: Sorting,
    #[command(flatten)]
    tally: Tally,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let (mut listing, _) = survey(run.context);
    run.warn(&listing.warnings);
    let listed: Vec<_> = listing
        .everyone()
        .filter_map(|session| session.pid)
        .collect();
    for agent in agents::all() {
        if let Some(source) = listing
            .sources
            .iter_mut()
            .find(|source| source.name == agent.spec().name)
        {
            source.note = source
                .note
                .take()
                .or_else(|| agent.explain_missing(run.context, &listed));
        }
    }
    args.conditions
        .keep(&mut listing.sources, SOURCE_COLUMNS, run.context)?;
    if let Some(answer) = args.tally.answer(listing.sources.len()) {
        return Ok(answer);
    }
    args.output
        .answer(run, listing.sources, SOURCE_COLUMNS, &args.sorting)
}

/// The running sessions, with sources whose state also goes by the logs of the last week; and the warnings about those.
pub fn survey(context: &Context) -> (Listing, Vec<Warning>) {
    // Without a supervisor's column, its files would not be read.
    let mut listing = Collector::once(
        context,
        &Query {
            columns: vec![column::SUPERVISOR],
            ..Query::default()
        },
    );
    // What is not understood shows in the logs, whether or not a session runs.
    let past = Collector::once(
        context,
        &Query {
            scope: Scope::Ended(SignedDuration::from_hours(7 * 24)),
            ..Query::default()
        },
    );
    for unrecognised in past
        .sources
        .into_iter()
        .filter(|source| source.state == SourceState::Unrecognised)
    {
        let same = listing.sources.iter_mut().filter(|source| {
            (source.name, &source.path) == (unrecognised.name, &unrecognised.path)
        });
        same.for_each(|source| *source = unrecognised.clone());
    }
    (listing, past.warnings)
}
