//! `top`. Events come in from `feed`, `update` applies them to the state, and `draw` makes a frame of that.

mod activity;
mod draw;
mod feed;
mod screen;
mod settings;
mod state;
mod table_column;
#[cfg(test)]
mod tests;
mod update;
mod urgency;

pub use settings::Settings;

use std::io;

use feed::{Event, Feed};
use screen::Screen;
use state::State;
use update::Effect;

use crate::base::error::{self, Error};
use crate::collect::{Collector, Listing};
use crate::os::context::Context;
use crate::os::{self, signals};
use crate::session::column::Column;
use crate::session::{Query, Session};
use crate::terminal::{self, Finder};

/// Every column that it reads.
pub fn columns(settings: &Settings) -> Vec<&'static Column<Session>> {
    [draw::COLUMNS, &settings.columns()].concat()
}

/// Shows the `first` listing and those that follow it, until the user leaves.
pub fn run(
    context: &Context,
    settings: Settings,
    collector: Collector,
    query: Query,
    first: Listing,
) -> Result<(), Error> {
    let state = State::new(settings, first.into());
    let outcome = Feed::start(collector, query).and_then(|feed| interact(context, state, feed));
    // The collector is in a thread that nobody waits for, so it is never dropped.
    os::child_guard::end_all();
    match outcome {
        // A hang-up is one of the ways out.
        Err(error) if !os::is_reader_gone() => Err(broken_terminal(error)),
        _ => Ok(()),
    }
}

fn interact(context: &Context, mut state: State, mut feed: Feed) -> io::Result<()> {
    let mut screen = Screen::open()?;
    loop {
        let area = Screen::area();
        state.width = area.width.into();
        state.set_page(draw::page(area));
        screen.show(draw::frame(&state, area))?;
        let effect = match feed.next() {
            Event::Listing(snapshot) => update::listing(&mut state, snapshot),
            Event::Key(key) => update::key(&mut state, key),
            Event::Effect(effect) => Some(effect),
        };
        match effect {
            Some(Effect::Jump) => match jump(context, &state, &mut screen) {
                Ok(()) if state.settings.quits_on_jump => return Ok(()),
                Ok(()) => {}
                Err(error) => state.failure = Some(error.to_string()),
            },
            Some(Effect::Ring) if state.settings.rings_bell => screen.ring()?,
            Some(Effect::Repaint) => screen.forget(),
            Some(Effect::Resume) => screen.take()?,
            Some(Effect::Suspend) => screen.lend(signals::suspend_job)?,
            Some(Effect::Quit) => return Ok(()),
            Some(Effect::Ring) | None => {}
        }
    }
}

fn jump(context: &Context, state: &State, screen: &mut Screen) -> Result<(), Error> {
    let session = state
        .chosen()
        .ok_or_else(|| Error::failure("there is no session to jump to"))?;
    if let Some(host) = session.other_host() {
        let whereabouts = session
            .tmux
            .as_ref()
            .map(|pane| format!(", in tmux's {pane}"));
        let whereabouts = whereabouts
            .or_else(|| Some(format!(", on {}", session.tty.as_ref()?)))
            .unwrap_or_default();
        return Err(Error::failure(format!(
            "'{}' is on {host}{whereabouts}",
            session.label()
        )));
    }
    let everyone = state.snapshot.sessions.iter().chain(&state.snapshot.others);
    let everyone = everyone
        .filter(|other| other.other_host().is_none())
        .collect();
    let pane = Finder::new(context, everyone, true).pane(session)?;
    let go = || terminal::go(session, &pane);
    if pane.attaches {
        screen.lend(go).map_err(broken_terminal)?
    } else {
        go()
    }
}

fn broken_terminal(error: io::Error) -> Error {
    Error::failure(format!(
        "can't use the terminal: {}",
        error::describe(&error)
    ))
}
