//! Brings listings, keys and signals into one queue, each from a thread of its own.
//!
//! The threads end with the process, or once nobody listens to the queue.

use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::time::Duration;
use std::{io, thread};

use ratatui_crossterm::crossterm::event::{self, KeyEvent};

use super::state::ViewListing;
use super::update::SideEffect;
use crate::collect::Collector;
use crate::copies::Store;
use crate::os;
use crate::os::{SignalAction, signals};
use crate::session::Query;

pub enum FeedEvent {
    Listing(ViewListing),
    Key(KeyEvent),
    Effect(SideEffect),
}

const QUIT: FeedEvent = FeedEvent::Effect(SideEffect::Quit);

pub struct Feed {
    events: Receiver<FeedEvent>,
    /// Each message lets the keyboard thread read one more key. Until then the keyboard may belong
    /// to another program, such as the tmux client that a jump has started.
    key_permits: Sender<()>,
    /// Whether the keyboard thread has a permit that it has not used yet.
    has_unused_permit: bool,
}

impl Feed {
    pub fn start(collector: Collector, query: Query, store: Option<Store>) -> io::Result<Self> {
        // The queue has no buffer, so that nothing piles up while another program has the terminal.
        let (sender, events) = mpsc::sync_channel(0);
        let (key_permits, permit_receiver) = mpsc::channel();
        let requests = signals::listen_for_signals()?;
        spawn(&sender, move |sender| {
            send_listings(collector, &query, store.as_ref(), sender)
        })?;
        spawn(&sender, move |sender| send_keys(&permit_receiver, sender))?;
        spawn(&sender, move |sender| send_signals(requests, sender))?;
        Ok(Self {
            events,
            key_permits,
            has_unused_permit: false,
        })
    }

    /// Waits for the next event.
    pub fn next(&mut self) -> FeedEvent {
        if !self.has_unused_permit {
            let _ = self.key_permits.send(());
        }
        let event = self.events.recv().unwrap_or(QUIT);
        self.has_unused_permit = !matches!(event, FeedEvent::Key(_));
        event
    }
}

/// Runs `work` in a new thread, with a sender of its own.
fn spawn(
    sender: &SyncSender<FeedEvent>,
    work: impl FnOnce(&SyncSender<FeedEvent>) + Send + 'static,
) -> io::Result<()> {
    let sender = sender.clone();
    thread::Builder::new().spawn(move || work(&sender))?;
    Ok(())
}

fn send_listings(
    mut collector: Collector,
    query: &Query,
    store: Option<&Store>,
    sender: &SyncSender<FeedEvent>,
) {
    // A terminal that closes sends no signal to a process outside its session, so each round checks
    // that standard output is still connected.
    while !os::is_reader_gone() {
        // The collector wakes by itself once there may be something new, so no limit is needed.
        collector.pause(Duration::MAX);
        let listing = ViewListing::new(collector.list(query), store);
        if sender.send(FeedEvent::Listing(listing)).is_err() {
            return;
        }
    }
    let _ = sender.send(QUIT);
}

fn send_keys(permits: &Receiver<()>, sender: &SyncSender<FeedEvent>) {
    if permits.recv().is_err() {
        return;
    }
    while let Ok(input) = event::read() {
        if let Some(key) = input.as_key_press_event() {
            if sender.send(FeedEvent::Key(key)).is_err() || permits.recv().is_err() {
                return;
            }
        } else if input.is_resize() {
            let repaint = FeedEvent::Effect(SideEffect::Repaint);
            if sender.send(repaint).is_err() {
                return;
            }
        }
    }
    let _ = sender.send(QUIT);
}

fn send_signals(requests: impl Iterator<Item = SignalAction>, sender: &SyncSender<FeedEvent>) {
    for request in requests {
        let effect = match request {
            SignalAction::Quit => SideEffect::Quit,
            SignalAction::Suspend => SideEffect::Suspend,
            SignalAction::Resume => SideEffect::Resume,
        };
        if sender.send(FeedEvent::Effect(effect)).is_err() {
            return;
        }
    }
}
