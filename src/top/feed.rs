//! Brings looks, keys and signals into one queue, each from a thread of its own.

use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::time::Duration;
use std::{io, thread};

use ratatui_crossterm::crossterm::event::{self, KeyEvent};

use super::state::Snapshot;
use super::update::Effect;
use crate::collect::Collector;
use crate::os;
use crate::os::signals::{self, Request};
use crate::session::Query;

pub enum Event {
    Listing(Snapshot),
    Key(KeyEvent),
    Effect(Effect),
}

pub struct Feed {
    events: Receiver<Event>,
    /// Lets the keyboard be read once more. Until then it may belong to another program, as after a jump.
    permits: Sender<()>,
    is_reading: bool,
}

impl Feed {
    pub fn start(collector: Collector, query: Query) -> io::Result<Self> {
        // Nothing piles up while the screen is away.
        let (sender, events) = mpsc::sync_channel(0);
        let (permits, permitted) = mpsc::channel();
        let requests = signals::requests()?;
        spawn(&sender, move |sender| follow(collector, &query, sender))?;
        spawn(&sender, move |sender| read_keys(&permitted, sender))?;
        spawn(&sender, move |sender| {
            requests
                .map(answer)
                .try_for_each(|event| sender.send(event).ok())
        })?;
        Ok(Self {
            events,
            permits,
            is_reading: false,
        })
    }

    pub fn next(&mut self) -> Event {
        if !self.is_reading {
            let _ = self.permits.send(());
        }
        let event = self.events.recv().unwrap_or(Event::Effect(Effect::Quit));
        self.is_reading = !matches!(event, Event::Key(_));
        event
    }
}

/// The threads end with the process, or once nobody listens.
fn spawn(
    sender: &SyncSender<Event>,
    work: impl FnOnce(&SyncSender<Event>) -> Option<()> + Send + 'static,
) -> io::Result<()> {
    let sender = sender.clone();
    thread::Builder::new()
        .spawn(move || work(&sender))
        .map(drop)
}

fn follow(mut collector: Collector, query: &Query, sender: &SyncSender<Event>) -> Option<()> {
    // A hang-up sends no signal to a process outside the terminal's session.
    while !os::is_reader_gone() {
        collector.pause(Duration::MAX);
        sender
            .send(Event::Listing(collector.list(query).into()))
            .ok()?;
    }
    sender.send(Event::Effect(Effect::Quit)).ok()
}

fn read_keys(permitted: &Receiver<()>, sender: &SyncSender<Event>) -> Option<()> {
    permitted.recv().ok()?;
    while let Ok(input) = event::read() {
        if let Some(key) = input.as_key_press_event() {
            sender.send(Event::Key(key)).ok()?;
            permitted.recv().ok()?;
        } else if input.is_resize() {
            sender.send(Event::Effect(Effect::Repaint)).ok()?;
        }
    }
    sender.send(Event::Effect(Effect::Quit)).ok()
}

fn answer(request: Request) -> Event {
    Event::Effect(match request {
        Request::Quit => Effect::Quit,
        Request::Suspend => Effect::Suspend,
        Request::Resume => Effect::Resume,
    })
}
