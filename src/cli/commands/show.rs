//! `show`.

use crate::base::error::{Error, Exit};
use crate::cli::flags::filters::Filters;
use crate::cli::flags::hosts::Machines;
use crate::cli::flags::output::{Output, Sorting};
use crate::cli::{Answer, Run, selectors};
use crate::session::Query;
use crate::session::column::Group;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// A session's key, id, name, pid or terminal, its supervisor's id or name, or the start of its id
    selector: String,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    machines: Machines,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let style = args.output.style(run)?;
    let columns = args
        .output
        .select_sessions(Group::Long, &Sorting::default())?
        .columns;
    let query = Query {
        columns: columns.clone(),
        ..args.machines.query(&args.filters, run.context)?
    };
    let (session, _) = selectors::find(&args.selector, &query, run)?;
    let exit = if session.is_running() {
        Exit::Done
    } else {
        Exit::Ended
    };
    Ok(Answer {
        exit,
        ..Answer::row(session, columns, style)
    })
}
