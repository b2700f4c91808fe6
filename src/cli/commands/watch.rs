//! `watch` prints an event whenever a session starts, changes or ends.

use std::time::Duration;

use crate::base::error::{self, Error};
use crate::base::vocabulary::{WordList, flatten, word_list_parser};
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::flags::{FilterFlags, HostFlags, OutputFlags, SortFlags};
use crate::cli::invocation::{Invocation, check_agent_names, check_can_follow};
use crate::cli::spec::{CommandSpec, Example, HelpSection, Returns};
use crate::collect::{Collector, Listing};
use crate::input::git;
use crate::os;
use crate::os::context::Context;
use crate::output::event::{EventWriter, LEADING_FIELDS, TRANSITION_FIELD};
use crate::output::sentence::{self, SentenceLayout};
use crate::output::{OutputFormat, Style};
use crate::session::column::{self, Group, SESSION_COLUMNS};
use crate::session::event::{self, TimedEvent, Transition, WatchEvent, WatchSnapshot};
use crate::session::peers::Reach;
use crate::session::{Query, Scope, Selection, Session};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Watch only the other sessions in this working tree, and report when HEAD moves
    #[arg(long, conflicts_with = "host")]
    peers: bool,
    /// Report only these transitions, and nothing at the start
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(value_parser = word_list_parser::<Transition>())]
    on: Vec<WordList<Transition>>,
    #[command(flatten)]
    filters: FilterFlags,
    #[command(flatten)]
    hosts: HostFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    sort: SortFlags,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::ForScripts,
        rank: 3,
        description: "\
            Prints a line whenever a session starts, changes or ends, until it is interrupted or \
            its reader goes away.",
        examples: &[
            Example::new(
                "A line whenever a session starts or stops waiting",
                "watch --status waiting",
            ),
            Example::new(
                "Only when one needs you, or is done",
                "watch --on waiting,finished,failed --template '{name}: {transition}'",
            ),
            Example::new(
                "Events in this working tree, as JSON",
                "watch --peers --json",
            ),
        ],
        columns: || column::headings(SESSION_COLUMNS),
        returns: Returns::Events,
        // Nushell never drops a plugin's stream once it goes quiet, so only the module has `watch`.
        is_in_plugin: false,
        ..CommandSpec::ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let context = invocation.context;
        let style = self.output.style(invocation)?;
        let selection = self.select_columns()?;
        let query = self.query(&selection, &style, context)?;
        let named_columns = match &selection.added {
            Some(added) if !self.output.long => added,
            _ => &selection.columns,
        };
        let mut writer = EventWriter {
            columns: &selection.columns,
            style: &style,
            has_transitions: !self.on.is_empty(),
            sentences: SentenceLayout::new(named_columns, &style, context.time_zone()),
        };
        os::succeed_on_interrupt();
        // Nothing is looked at while a write blocks, so a reader's pause could hide a short turn.
        os::widen_output_pipe();

        check_can_follow(&query)?;
        let mut collector = Collector::following(context);
        let mut listing = collector.list(&query);
        check_agent_names(&query, &listing)?;
        writer
            .write_header(invocation.out)
            .map_err(error::from_output)?;
        let transitions = flatten(&self.on);
        let mut before = None;
        loop {
            let millis = listing.now.as_millisecond();
            let after = take_snapshot(listing, before.as_ref());
            writer.make_room_for(&after.watched);
            for event in event::diff(before.as_ref(), &after, &selection.columns) {
                report(event, millis, &transitions, &writer, invocation)?;
            }
            collector.pause(Duration::MAX);
            if os::is_reader_gone() {
                return Ok(CommandAnswer::nothing());
            }
            listing = collector.list(&query);
            before = Some(after);
        }
    }
}

impl Args {
    fn select_columns(&self) -> Result<Selection<Session>, Error> {
        let event_fields = [&LEADING_FIELDS[..], &[TRANSITION_FIELD]].concat();
        let sort = Some(&self.sort);
        let mut selection =
            self.output
                .select(SESSION_COLUMNS, Group::Activity, sort, &event_fields)?;
        self.hosts.add_host_column(&mut selection, SESSION_COLUMNS);
        Ok(selection)
    }

    fn query(
        &self,
        selection: &Selection<Session>,
        style: &Style,
        context: &Context,
    ) -> Result<Query, Error> {
        let mut query = Query {
            hosts: self.hosts.hosts(context)?,
            columns: selection.columns.clone(),
            order: Some(selection.order.clone()),
            ..self.filters.query(context)?
        };
        query.filter.running = true;
        if self.peers {
            query.scope = Scope::Peers(vec![context.cwd()?.to_owned()], Reach::Worktree);
        }
        if style.format == OutputFormat::Table {
            query.columns.extend(sentence::IN_EVERY_SENTENCE);
        } else {
            query.columns.extend([column::ASKING, column::ERROR]);
        }
        if flatten(&self.on).contains(&Transition::Asked) {
            query.columns.push(column::QUESTION);
        }
        Ok(query)
    }
}

/// Writes an event if it is wanted. `wanted_transitions` is the list of `--on`, and may be empty.
fn report(
    event: WatchEvent<'_>,
    millis: i64,
    wanted_transitions: &[Transition],
    writer: &EventWriter<'_>,
    invocation: &mut Invocation<'_>,
) -> Result<(), Error> {
    let wants_all = wanted_transitions.is_empty();
    let transition = event.transitions().into_iter().find(|transition| {
        // A script that reads all events counts on `finished` for each turn.
        let is_default = *transition != Transition::Asked;
        wanted_transitions.contains(transition) || (wants_all && is_default)
    });
    let is_wanted = if !wants_all {
        transition.is_some()
    } else if let WatchEvent::Updated { changed, .. } = &event {
        // A line for people shows more than the chosen columns.
        !changed.is_empty() || writer.style.format == OutputFormat::Table
    } else {
        true
    };
    if is_wanted {
        let timed = TimedEvent {
            event,
            unix_millis: millis,
            transition,
        };
        writer
            .write(invocation.out, &timed)
            .map_err(error::from_output)?;
    } else if let WatchEvent::Error(warning) = event {
        invocation.warn(warning);
    }
    Ok(())
}

fn take_snapshot(mut listing: Listing, before: Option<&WatchSnapshot>) -> WatchSnapshot {
    let mut head = None;
    if let Some(place) = listing.peer_places.first()
        && let Some(worktree) = &place.worktree
    {
        match git::head(worktree) {
            Ok(found) => head = found,
            Err(warning) => listing.warnings.push(warning),
        }
    }
    listing.filtered_out.append(&mut listing.out_of_scope);
    WatchSnapshot {
        watched: listing.sessions,
        unwatched: listing.filtered_out,
        departed: listing.departed,
        failures: listing.warnings,
        // HEAD can be unreadable for an instant while git moves it.
        head: head.or_else(|| before?.head.clone()),
    }
}
