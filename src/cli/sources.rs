//! `sources`.

use super::output::{Output, Sorting};
use super::tally::Tally;
use super::{Answer, Run};
use crate::agents;
use crate::base::error::Error;
use crate::session::Query;
use crate::session::column::{self, SOURCE_COLUMNS};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    sorting: Sorting,
    #[command(flatten)]
    tally: Tally,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    // Without a supervisor's column, its files would not be read.
    let mut listing = run.list(&Query { columns: vec![column::SUPERVISOR], ..Query::default() })?;
    if let Some(answer) = args.tally.answer(listing.sources.len()) {
        return Ok(answer);
    }
    let listed: Vec<_> = listing.everyone().filter_map(|session| session.pid).collect();
    for agent in agents::all() {
        if let Some(source) = listing.sources.iter_mut().find(|source| source.name == agent.spec().name) {
            source.note = source.note.take().or_else(|| agent.explain_missing(run.context, &listed));
        }
    }
    args.output.answer(run, listing.sources, SOURCE_COLUMNS, &args.sorting)
}
