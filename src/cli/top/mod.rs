//! `top`. Events come in from `feed`, `update` applies them to the state, and `draw` makes a frame of that.

mod draw;
mod feed;
mod field;
mod screen;
mod standing;
mod state;
#[cfg(test)]
mod tests;
mod update;

use std::io::{self, IsTerminal};

use feed::{Event, Feed};
use field::Field;
use screen::Screen;
use state::{Settings, State};
use update::Effect;

use super::filters::Filters;
use super::hosts::Machines;
use super::output::Color;
use super::{Answer, Run};
use crate::base::error::{self, Error};
use crate::collect::Collector;
use crate::os::context::Context;
use crate::os::{self, signals};
use crate::session::column::{self, Fit, Group, SESSION_COLUMNS};
use crate::session::{Health, Order, Query, Selection, Session};
use crate::terminal::{self, Finder};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Ring the terminal's bell when a session starts to wait, or finishes a turn
    #[arg(long)]
    bell: bool,
    /// End after a jump, as a tmux popup should
    #[arg(long)]
    quit_on_jump: bool,
    /// Show exactly these columns; with a leading +, the usual ones and these
    #[arg(short = 'o', long, value_name = "LIST", value_delimiter = ',')]
    columns: Vec<String>,
    /// Sort by these columns, and not by who needs you; a leading - reverses one
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true)]
    sort: Vec<String>,
    #[command(flatten)]
    color: Color,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    machines: Machines,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let available: Vec<_> = SESSION_COLUMNS.iter().collect();
    let mut selection = Selection::new(&available, Group::Standard, &args.columns, &args.sort)?;
    args.machines.add_column(&mut selection);
    let mut query = args.machines.query(&args.filters, run.context)?;
    if run.width.is_none() || !io::stdin().is_terminal() || run.context.text_var("TERM") == Some("dumb") {
        let program = run.program;
        return Err(Error::failure(format!(
            "top needs a terminal; `{program} watch` prints each change as a line"
        )));
    }
    let settings = Settings {
        fields: field::choose(&selection),
        orders: orders(&selection),
        has_color: args.color.is_on(run),
        home: run.context.home.clone(),
        is_narrowed: !query.filter.is_empty(),
    };
    query.filter.running |= !query.filter.healths.contains(&Health::Dead);
    let query = Query { columns: columns(&settings), ..query };

    let mut collector = Collector::following(run.context);
    let look = collector.look(&query);
    run.check_agents(&query, &look)?;
    let state = State::new(settings, look.into());
    let outcome = Feed::start(collector, query).and_then(|feed| interact(args, run.context, state, feed));
    // The collector is in a thread that nobody waits for, so it is never dropped.
    os::tether::end_all();
    match outcome {
        // A hang-up is one of the ways out.
        Err(error) if !os::is_reader_gone() => Err(broken_terminal(error)),
        _ => Ok(Answer::text(String::new())),
    }
}

/// What `s` goes through: `--sort`, then by need, then the main columns or those that were named.
fn orders(selection: &Selection<Session>) -> Vec<Order<Session>> {
    let mut orders = vec![Order::default()];
    if !selection.order.0.is_empty() {
        orders.insert(0, selection.order.clone());
    }
    let columns = match &selection.added {
        Some(added) => {
            [column::named(&["name", "project", "agent", "status_age", "memory"]), added.clone()].concat()
        }
        None => selection.columns.clone(),
    };
    // Numbers go largest first.
    orders.extend(
        columns
            .into_iter()
            .map(|column| Order(vec![(column, matches!(column.heading.fit, Fit::Number | Fit::Size))])),
    );
    orders
}

/// All that is shown, searched or sorted by.
fn columns(settings: &Settings) -> Vec<&'static column::Column<Session>> {
    let mut columns = column::named(draw::COLUMNS);
    columns.extend(column::named(&["project", "repo", "worktree", "health", "status_age"]));
    columns.extend(settings.fields.iter().filter_map(Field::column));
    columns.extend(settings.orders.iter().flat_map(|order| &order.0).map(|(column, _)| *column));
    columns
}

fn interact(args: &Args, context: &Context, mut state: State, mut feed: Feed) -> io::Result<()> {
    let mut screen = Screen::open()?;
    loop {
        let area = Screen::area();
        state.set_page(draw::page(area));
        screen.show(draw::frame(&state, area))?;
        let effect = match feed.next() {
            Event::Look(sight) => update::look(&mut state, sight),
            Event::Key(key) => update::key(&mut state, key),
            Event::Effect(effect) => Some(effect),
        };
        match effect {
            Some(Effect::Jump) => match jump(context, &state, &mut screen) {
                Ok(()) if args.quit_on_jump => return Ok(()),
                Ok(()) => {}
                Err(error) => state.failure = Some(error.to_string()),
            },
            Some(Effect::Ring) if args.bell => screen.ring()?,
            Some(Effect::Repaint) => screen.forget(),
            Some(Effect::Resume) => screen.take()?,
            Some(Effect::Suspend) => screen.lend(signals::suspend_job)?,
            Some(Effect::Quit) => return Ok(()),
            Some(Effect::Ring) | None => {}
        }
    }
}

fn jump(context: &Context, state: &State, screen: &mut Screen) -> Result<(), Error> {
    let session = state.chosen().ok_or_else(|| Error::failure("there is no session to jump to"))?;
    if let Some(host) = session.other_host() {
        let seat = session.tmux.as_ref().map(|pane| format!(", in tmux's {pane}"));
        let seat = seat.or_else(|| Some(format!(", on {}", session.tty.as_ref()?))).unwrap_or_default();
        return Err(Error::failure(format!("'{}' is on {host}{seat}", session.label())));
    }
    let everyone = state.sight.sessions.iter().chain(&state.sight.others);
    let everyone = everyone.filter(|other| other.other_host().is_none()).collect();
    let pane = Finder::new(context, everyone, true).pane(session)?;
    let go = || terminal::go(session, &pane);
    if pane.attaches { screen.lend(go).map_err(broken_terminal)? } else { go() }
}

fn broken_terminal(error: io::Error) -> Error {
    Error::failure(format!("can't use the terminal: {}", error::describe(&error)))
}
