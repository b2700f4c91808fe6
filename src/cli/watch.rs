//! `watch`.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use super::filters::Filters;
use super::output::Output;
use super::{Answer, Run};
use crate::base::error::{self, Error};
use crate::collect::monitor::Monitor;
use crate::collect::{Listing, Memory};
use crate::input::git;
use crate::os;
use crate::output::event::EventWriter;
use crate::session::column::Group;
use crate::session::event::{self, Snapshot};
use crate::session::peers::{self, Reach};
use crate::session::{Filter, default_order};
use crate::session::{Needs, Session};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Watch only the other sessions in this working tree, and report when HEAD moves
    #[arg(long)]
    peers: bool,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let (style, selection) = (args.output.style(run)?, args.output.select_sessions(Group::Activity)?);
    let cwd = args.peers.then(|| run.context.cwd()).transpose()?;
    let needs = selection.needs() | if args.peers { peers::NEEDS } else { Needs::empty() };
    let shown = selection.added.as_ref().filter(|_| !args.output.long).unwrap_or(&selection.columns);
    let writer =
        EventWriter { columns: &selection.columns, shown, style: &style, zone: run.context.time_zone() };
    os::succeed_on_interrupt();

    let mut monitor = Monitor::new(run.context, args.filters.request(needs));
    let mut listing = monitor.look(&[]);
    let filter = args.filters.resolve(run, &mut listing)?;
    writer.begin(run.out).map_err(error::from_output)?;
    let (mut before, mut memory) = (None::<Snapshot>, Memory::default());
    loop {
        let now = listing.survey.now.as_millisecond();
        let mut after = snapshot(listing, &filter, cwd, before.as_ref(), &mut memory);
        selection.sort(&mut after.view, default_order);
        for event in event::diff(before.as_ref(), &after, &selection.columns) {
            writer.write(run.out, &event, now).map_err(error::from_output)?;
        }
        monitor.pause(Duration::MAX);
        if os::is_reader_gone() {
            return Ok(Answer::text(String::new()));
        }
        listing = monitor.look(&after.view);
        before = Some(after);
    }
}

/// Splits a listing into the watched sessions and the rest. With a `cwd`, only its peers are watched.
fn snapshot(
    mut listing: Listing<'_>,
    filter: &Filter,
    cwd: Option<&Path>,
    before: Option<&Snapshot>,
    memory: &mut Memory,
) -> Snapshot {
    let here = cwd.map(|cwd| listing.atlas.place(cwd));
    let is_watched = |session: &Session| {
        session.is_running()
            && filter.accepts(session)
            && here.as_ref().is_none_or(|here| peers::is_peer(session, here, Reach::Worktree))
    };
    // A session that is just leaving the view is printed once more, and needs its details for that.
    let watched_before: HashSet<_> =
        before.iter().flat_map(|before| &before.view).map(|known| known.key).collect();
    let mut others: Vec<_> = listing
        .sessions
        .extract_if(.., |session| !is_watched(session) && !watched_before.contains(&session.key))
        .collect();
    listing.describe(memory);
    others.extend(listing.sessions.extract_if(.., |session| !is_watched(session)));
    // HEAD can be unreadable for an instant while git moves it.
    let head =
        here.as_ref().and_then(|here| git::head(here.worktree.as_ref()?)).or_else(|| before?.head.clone());
    Snapshot { view: listing.sessions, others, failures: listing.warnings, head }
}
