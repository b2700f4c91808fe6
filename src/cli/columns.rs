//! `columns`.

use super::output::Output;
use super::{Answer, Run};
use crate::base::error::Error;
use crate::session::column::{COLUMN_COLUMNS, SESSION_COLUMNS};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    args.output.answer(run, SESSION_COLUMNS.iter().map(|column| column.heading).collect(), COLUMN_COLUMNS)
}
