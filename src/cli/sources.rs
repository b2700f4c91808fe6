//! `sources`.

use super::output::{Output, Sorting};
use super::tally::Tally;
use super::{Answer, Run};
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
    let mut look = run.look(&Query { columns: vec![column::SUPERVISOR], ..Query::default() })?;
    if let Some(answer) = args.tally.answer(look.sources.len()) {
        return Ok(answer);
    }
    let unrecorded = look.unrecorded_claudes(run.context);
    if let Some(claude) = look.sources.iter_mut().find(|source| source.name == "claude") {
        claude.note = claude.note.take().or(unrecorded);
    }
    args.output.answer(run, look.sources, SOURCE_COLUMNS, &args.sorting)
}
