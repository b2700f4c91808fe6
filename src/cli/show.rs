//! `show`, and the choice of one session by a selector.

use super::filters::Filters;
use super::output::Output;
use super::{Answer, Run};
use crate::base::error::{Error, Exit};
use crate::collect::Memory;
use crate::session;
use crate::session::column::Group;
use crate::session::{Needs, Session};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// A session's key, id, name or pid, its supervisor's id or name, or the start of its id
    selector: String,
    #[command(flatten)]
    pub filters: Filters,
    #[command(flatten)]
    pub output: Output,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let (style, selection) = (args.output.style(run)?, args.output.select_sessions(Group::Long)?);
    let session = args.find(run, selection.needs())?;
    let exit = if session.is_running() { Exit::Done } else { Exit::Ended };
    Ok(Answer { exit, ..Answer::row(session, selection.columns, style) })
}

impl Args {
    pub fn find(&self, run: &mut Run<'_>, needs: Needs) -> Result<Session, Error> {
        let (mut listing, filter) = self.filters.listing(run, needs | Needs::CREWS | Needs::SIGNALS)?;
        listing.sessions.retain(|session| filter.accepts(session));
        listing.sessions = vec![session::select(std::mem::take(&mut listing.sessions), &self.selector)?];
        listing.describe(&mut Memory::default());
        run.warn(&mut listing.warnings);
        Ok(listing.sessions.remove(0))
    }
}
