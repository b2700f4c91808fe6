//! `whoami`.

use super::filters::Staleness;
use super::output::Output;
use super::{Answer, Run};
use crate::base::error::{Error, Exit};
use crate::session::column::{Group, SESSION_COLUMNS, VIA};
use crate::session::{Query, Scope};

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
    let columns = args.output.select(SESSION_COLUMNS.iter().chain([&VIA]), Group::Standard)?.columns;
    let mut look =
        run.look(&Query { scope: Scope::Caller, columns: columns.clone(), ..args.staleness.query() })?;
    let session =
        look.sessions.pop().ok_or_else(|| Error::new(Exit::NotFound, look.tried.unwrap_or_default()))?;
    Ok(Answer::row(session, columns, style))
}
