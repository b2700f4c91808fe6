//! `doctor`.

use super::{guard, sources};
use crate::base::error::{Error, Exit};
use crate::cli::flags::filters::Conditions;
use crate::cli::flags::output::{Output, Sorting};
use crate::cli::run::{Answer, Run};
use crate::doctor::{self, CHECK_COLUMNS, State};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    conditions: Conditions,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    sorting: Sorting,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    // The warnings are not printed as they are, since they name projects.
    let (mut listing, past_warnings) = sources::survey(run.context);
    listing.warnings.extend(past_warnings);
    let mut checks = doctor::examine(run.context, &listing, guard::hooked_agent);
    args.conditions
        .keep(&mut checks, CHECK_COLUMNS, run.context)?;
    let exit = if checks.iter().any(|check| check.state == State::Failed) {
        Exit::NotFound
    } else {
        Exit::Done
    };
    Ok(Answer {
        exit,
        ..args
            .output
            .answer(run, checks, CHECK_COLUMNS, &args.sorting)?
    })
}
