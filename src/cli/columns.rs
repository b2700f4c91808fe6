//! `columns`.

use super::output::{Output, Sorting};
use super::tally::Tally;
use super::{Answer, Run};
use crate::base::error::Error;
use crate::session::column::{COLUMN_COLUMNS, SESSION_COLUMNS};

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
    if let Some(answer) = args.tally.answer(SESSION_COLUMNS.len()) {
        return Ok(answer);
    }
    args.output.answer(
        run,
        SESSION_COLUMNS.iter().map(|column| column.heading).collect(),
        COLUMN_COLUMNS,
        &args.sorting,
    )
}
