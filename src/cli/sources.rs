//! `sources`.

use super::output::Output;
use super::{Answer, Run};
use crate::base::error::Error;
use crate::collect::Listing;
use crate::session::Needs;
use crate::session::column::SOURCE_COLUMNS;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let mut listing = Listing::of_all(run.context, Needs::CREWS.into());
    run.warn(&mut listing.warnings);
    args.output.answer(run, listing.sources, SOURCE_COLUMNS)
}
