//! `whoami`.

use super::filters::Staleness;
use super::output::Output;
use super::{Answer, Run};
use crate::base::error::{Error, Exit};
use crate::collect::{Listing, Memory};
use crate::session::column::{Group, SESSION_COLUMNS, VIA};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    staleness: Staleness,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let style = args.output.style(run)?;
    let selection = args.output.select(SESSION_COLUMNS.iter().chain([&VIA]), Group::Standard)?;
    let (mut listing, tried) = Listing::of_caller(run.context, args.staleness.request(selection.needs()));
    listing.describe(&mut Memory::default());
    run.warn(&mut listing.warnings);
    let session =
        listing.sessions.pop().ok_or_else(|| Error::new(Exit::NotFound, tried.unwrap_or_default()))?;
    Ok(Answer::row(session, selection.columns, style))
}
