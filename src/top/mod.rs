//! The live view, `squadrant top`.
//!
//! Events come in from `feed`, `update` applies them to the state, and `draw` makes a frame of it.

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

pub use settings::ViewSettings;

use std::io;

use feed::{Feed, FeedEvent};
use screen::FullScreen;
use state::{ViewListing, ViewState};
use update::SideEffect;

use crate::base::error::{self, Error};
use crate::collect::{Collector, Listing};
use crate::copies::Store;
use crate::os::context::Context;
use crate::os::{self, signals};
use crate::session::column::Column;
use crate::session::{Query, Session};
use crate::terminal::{self, PaneFinder};

/// Returns every column that the view reads.
pub fn needed_columns(settings: &ViewSettings) -> Vec<&'static Column<Session>> {
    [draw::DETAIL_COLUMNS, &settings.table_inputs()].concat()
}

/// Shows the `first` listing and those that follow it, until the user quits.
pub fn run(
    context: &Context,
    settings: ViewSettings,
    collector: Collector,
    query: Query,
    first: Listing,
) -> Result<(), Error> {
    let store = Store::locate(context);
    let state = ViewState::new(settings, ViewListing::new(first, store.as_ref()));
    let result =
        Feed::start(collector, query, store).and_then(|feed| event_loop(context, state, feed));
    // The collector is in a thread that nobody waits for, so it never gets to end its children.
    os::child_guard::end_all();
    match result {
        Ok(()) => Ok(()),
        // Closing the terminal is a normal way to quit.
        Err(_) if os::is_reader_gone() => Ok(()),
        Err(error) => Err(terminal_error(error)),
    }
}

fn event_loop(context: &Context, mut state: ViewState, mut feed: Feed) -> io::Result<()> {
    let mut screen = FullScreen::open()?;
    loop {
        let area = FullScreen::area();
        state.resize(area.width.into(), draw::page_size(area));
        screen.show(draw::frame(&state, area))?;

        let effect = match feed.next() {
            FeedEvent::Listing(listing) => update::apply_listing(&mut state, listing),
            FeedEvent::Key(key) => update::apply_key(&mut state, key),
            FeedEvent::Effect(effect) => Some(effect),
        };
        let Some(effect) = effect else {
            continue;
        };
        match effect {
            SideEffect::Jump => match jump_to_selected(context, &state, &mut screen) {
                Ok(()) if state.settings.quits_on_jump => return Ok(()),
                Ok(()) => {}
                Err(error) => state.jump_error = Some(error.to_string()),
            },
            SideEffect::RingBell => {
                if state.settings.rings_bell {
                    screen.ring_bell()?;
                }
            }
            SideEffect::Repaint => screen.invalidate(),
            SideEffect::Suspend => screen.leave_during(signals::suspend_job)?,
            SideEffect::Resume => screen.enter()?,
            SideEffect::Quit => return Ok(()),
        }
    }
}

fn jump_to_selected(
    context: &Context,
    state: &ViewState,
    screen: &mut FullScreen,
) -> Result<(), Error> {
    let Some(session) = state.selected() else {
        return Err(Error::failure("there is no session to jump to"));
    };
    if let Some(host) = session.other_host() {
        return Err(Error::failure(describe_remote_location(session, host)));
    }
    let local_sessions = state
        .listing
        .including_filtered_out()
        .filter(|other| other.other_host().is_none())
        .collect();
    let has_terminal = true;
    let pane = PaneFinder::new(context, local_sessions, has_terminal).find_pane(session)?;
    if pane.attaches {
        screen
            .leave_during(|| terminal::jump_to(session, &pane))
            .map_err(terminal_error)?
    } else {
        terminal::jump_to(session, &pane)
    }
}

/// Tells the user where to find a session on another host, which a jump can't reach.
fn describe_remote_location(session: &Session, host: &str) -> String {
    let label = session.label();
    if let Some(pane) = &session.tmux {
        format!("'{label}' is on {host}, in tmux's {pane}")
    } else if let Some(tty) = &session.tty {
        format!("'{label}' is on {host}, on {tty}")
    } else {
        format!("'{label}' is on {host}")
    }
}

fn terminal_error(error: io::Error) -> Error {
    let cause = error::describe(&error);
    Error::failure(format!("can't use the terminal: {cause}"))
}
