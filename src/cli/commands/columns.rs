//! `columns`.

use crate::base::error::Error;
use crate::cli::flags::filters::Conditions;
use crate::cli::flags::output::{Output, Sorting};
use crate::cli::flags::tally::Tally;
use crate::cli::{Answer, Run};
use crate::session::column::{COLUMN_COLUMNS, SESSION_COLUMNS};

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
    let mut rows = SESSION_COLUMNS
        .iter()
        .map(|column| column.heading)
        .collect();
    args.conditions
        .keep(&mut rows, COLUMN_COLUMNS, run.context)?;
    match args.tally.answer(rows.len()) {
        Some(count) => Ok(count),
        None => args.output.answer(run, rows, COLUMN_COLUMNS, &args.sorting),
    }
}
