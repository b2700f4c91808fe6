//! `sources`.

use super::output::Output;
use super::{Answer, Run};
use crate::column::SOURCE_COLUMNS;
use crate::error::Error;
use crate::listing::Listing;
use crate::model::Needs;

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
