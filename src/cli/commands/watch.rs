//! `watch`.

use std::time::Duration;

use crate::base::error::{self, Error};
use crate::base::vocabulary::{Several, flatten, several};
use crate::cli::flags::filters::Filters;
use crate::cli::flags::hosts::Machines;
use crate::cli::flags::output::{Output, Sorting};
use crate::cli::{Answer, Run};
use crate::collect::{Collector, Listing};
use crate::input::git;
use crate::os;
use crate::output::Format;
use crate::output::event::{EventWriter, LEADING, TRANSITION};
use crate::output::sentence::{self, LineWriter};
use crate::session::column::{self, Group, SESSION_COLUMNS};
use crate::session::event::{self, Event, Snapshot, TimedEvent, Transition};
use crate::session::peers::Reach;
use crate::session::{Query, Scope};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Watch only the other sessions in this working tree, and report when HEAD moves
    #[arg(long, conflicts_with = "host")]
    peers: bool,
    /// Report only these transitions, and nothing at the start
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = several::<Transition>())]
    on: Vec<Several<Transition>>,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    machines: Machines,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    sorting: Sorting,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let style = args.output.style(run)?;
    let on = flatten(&args.on);
    let fields = [&LEADING[..], &[TRANSITION]].concat();
    let mut selection = args.output.select_beside(
        &fields,
        SESSION_COLUMNS.iter().copied(),
        Group::Activity,
        &args.sorting,
    )?;
    args.machines.add_column(&mut selection);
    let mut query = Query {
        order: Some(selection.order),
        ..args.machines.query(&args.filters, run.context)?
    };
    query.filter.running = true;
    if args.peers {
        query.scope = Scope::Peers(vec![run.context.cwd()?.to_owned()], Reach::Worktree);
    }
    let is_for_people = style.format == Format::Table;
    let told = if is_for_people {
        sentence::columns()
    } else {
        vec![column::ASKING, column::ERROR]
    };
    query.columns = [selection.columns.clone(), told].concat();
    let mut writer = EventWriter {
        columns: &selection.columns,
        style: &style,
        has_transitions: !on.is_empty(),
        line_writer: LineWriter {
            shown: selection
                .added
                .as_ref()
                .filter(|_| !args.output.long)
                .unwrap_or(&selection.columns),
            style: &style,
            zone: run.context.time_zone(),
            project_width: 0,
        },
    };
    os::succeed_on_interrupt();
    // Nothing is looked at while a write blocks, so a reader's pause could hide a short turn.
    os::widen_output_pipe();

    let mut collector = Collector::following(run.context);
    let mut listing = collector.list(&query);
    run.check_agents(&query, &listing)?;
    writer.begin(run.out).map_err(error::from_output)?;
    let mut before = None;
    loop {
        let millis = listing.now.as_millisecond();
        let after = snapshot(listing, before.as_ref());
        if is_for_people {
            writer.line_writer.make_room_for(&after.view);
        }
        for event in event::diff(before.as_ref(), &after, &selection.columns) {
            let mut transitions = event.transitions().into_iter();
            let transition =
                transitions.find(|transition| on.is_empty() || on.contains(transition));
            let is_wanted = match &event {
                _ if !on.is_empty() => transition.is_some(),
                Event::Updated { changed, .. } => !changed.is_empty() || is_for_people,
                _ => true,
            };
            if is_wanted {
                writer
                    .write(
                        run.out,
                        &TimedEvent {
                            event,
                            millis,
                            transition,
                        },
                    )
                    .map_err(error::from_output)?;
            } else if let Event::Error(warning) = event {
                run.warn([warning]);
            }
        }
        collector.pause(Duration::MAX);
        if os::is_reader_gone() {
            return Ok(Answer::text(String::new()));
        }
        listing = collector.list(&query);
        before = Some(after);
    }
}

fn snapshot(mut listing: Listing, before: Option<&Snapshot>) -> Snapshot {
    let worktree = listing
        .here
        .first()
        .and_then(|here| here.worktree.as_deref());
    let head = worktree
        .map_or(Ok(None), git::head)
        .unwrap_or_else(|warning| {
            listing.warnings.push(warning);
            None
        });
    listing.filtered.append(&mut listing.beyond);
    Snapshot {
        view: listing.sessions,
        others: listing.filtered,
        departed: listing.departed,
        failures: listing.warnings,
        // HEAD can be unreadable for an instant while git moves it.
        head: head.or_else(|| before?.head.clone()),
    }
}
