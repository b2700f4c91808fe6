//! `watch`.

use std::time::Duration;

use super::filters::Filters;
use super::output::Output;
use super::{Answer, Run};
use crate::base::error::{self, Error};
use crate::collect::{Collector, Look};
use crate::input::git;
use crate::os;
use crate::output::event::EventWriter;
use crate::session::column::{self, Group};
use crate::session::event::{self, Snapshot};
use crate::session::peers::Reach;
use crate::session::{Query, Scope};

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
    let style = args.output.style(run)?;
    let selection = args.output.select_sessions(Group::Activity)?;
    let scope = if args.peers {
        Scope::Peers(vec![run.context.cwd()?.to_owned()], Reach::Worktree)
    } else {
        Scope::All
    };
    let columns = [selection.columns.clone(), column::named(&["name"])].concat();
    let mut query =
        Query { scope, columns, order: Some(selection.order), ..args.filters.query(run.context)? };
    query.filter.running = true;
    let shown = selection.added.as_ref().filter(|_| !args.output.long).unwrap_or(&selection.columns);
    let writer =
        EventWriter { columns: &selection.columns, shown, style: &style, zone: run.context.time_zone() };
    os::succeed_on_interrupt();

    let mut collector = Collector::following(run.context);
    let mut look = collector.look(&query);
    run.check_agents(&query, &look)?;
    writer.begin(run.out).map_err(error::from_output)?;
    let mut before = None;
    loop {
        let now = look.now.as_millisecond();
        let after = snapshot(look, before.as_ref());
        for event in event::diff(before.as_ref(), &after, &selection.columns) {
            writer.write(run.out, &event, now).map_err(error::from_output)?;
        }
        collector.pause(Duration::MAX);
        if os::is_reader_gone() {
            return Ok(Answer::text(String::new()));
        }
        look = collector.look(&query);
        before = Some(after);
    }
}

fn snapshot(mut look: Look, before: Option<&Snapshot>) -> Snapshot {
    let head = look.here.first().and_then(|here| git::head(here.worktree.as_ref()?));
    look.filtered.append(&mut look.beyond);
    Snapshot {
        view: look.sessions,
        others: look.filtered,
        failures: look.warnings,
        // HEAD can be unreadable for an instant while git moves it.
        head: head.or_else(|| before?.head.clone()),
    }
}
