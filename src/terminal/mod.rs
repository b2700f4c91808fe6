//! Finds the pane that a session runs in, and the commands that bring it to the front.

mod applescript;
mod codex;
mod command;
mod iterm;
mod kitty;
mod seat;
mod terminal_app;
mod tmux;
mod wezterm;
mod zellij;

use std::collections::HashMap;

pub use command::Command;
use seat::{Kind, Seat};

use crate::base::error::Error;
use crate::os::context::Context;
use crate::os::{self, Pid, ancestors};
use crate::session::{Hosting, Session};

/// Why there is no way to a pane, as the end of a sentence.
type Obstacle = String;

/// Runs a terminal's control program, and gives what it printed.
type Ask<'a> = &'a mut dyn FnMut(&Command) -> Result<String, Obstacle>;

/// A pane, and the way there.
#[derive(Clone, Debug)]
pub struct Pane {
    pub command: Command,
    /// The command shows the pane in the caller's own terminal, and runs until the user leaves it.
    pub attaches: bool,
    /// The user is looking at it already.
    pub is_current: bool,
    title: Option<String>,
}

impl Pane {
    fn behind(command: Command) -> Self {
        Self { command, attaches: false, is_current: false, title: None }
    }
}

/// Where the user is.
#[derive(Default)]
struct Caller {
    lineage: Vec<Pid>,
    /// `$TMUX`.
    tmux: Option<String>,
    has_terminal: bool,
}

/// Finds panes as they are at one moment: it asks no terminal the same thing twice.
pub struct Finder<'a> {
    /// A Codex thread's pane can be told only among all the threads.
    everyone: Vec<&'a Session>,
    caller: Caller,
    answers: HashMap<Command, Result<String, Obstacle>>,
}

impl<'a> Finder<'a> {
    /// `has_terminal` says whether a multiplexer could be attached to right here.
    pub fn new(context: &Context, everyone: Vec<&'a Session>, has_terminal: bool) -> Self {
        let lineage = context.pid.into_iter().flat_map(ancestors::of).map(|ancestor| ancestor.pid).collect();
        let tmux = context.text_var("TMUX").map(str::to_owned);
        Self { everyone, caller: Caller { lineage, tmux, has_terminal }, answers: HashMap::new() }
    }

    pub fn pane(&mut self, session: &Session) -> Result<Pane, Error> {
        self.find(session).map_err(|obstacle| failure(session, &obstacle))
    }

    fn find(&mut self, session: &Session) -> Result<Pane, Obstacle> {
        if !session.is_running() {
            return Err("it has ended".into());
        }
        // Its pid would mean some other process here.
        let is_elsewhere = |host: &&String| *host != "local" && Some(*host) != os::host_name().as_ref();
        if let Some(host) = session.host.as_ref().filter(is_elsewhere) {
            return Err(format!("it runs on {host}"));
        }
        let pid =
            session.pid.filter(|_| session.is_verified()).ok_or("its process can't be seen from here")?;
        if session.local.hosting == Hosting::Daemon {
            return codex::pane(session, &self.everyone.clone(), |interface| self.pane_of(interface));
        }
        self.pane_of(pid)
    }

    fn pane_of(&mut self, pid: Pid) -> Result<Pane, Obstacle> {
        let seat = Seat::of(pid)?;
        let ask = &mut |command: &Command| {
            self.answers.entry(command.clone()).or_insert_with(|| command.output()).clone()
        };
        let found = match seat.kind {
            Kind::Tmux => tmux::pane(&seat, &self.caller, ask),
            Kind::Kitty => kitty::pane(&seat, ask),
            Kind::WezTerm => wezterm::pane(&seat, ask),
            Kind::Zellij => zellij::pane(&seat, ask),
            Kind::ITerm => Ok(iterm::pane(&seat)),
            Kind::TerminalApp => Ok(terminal_app::pane(&seat)),
        };
        let mut pane =
            found.map_err(|why| format!("it runs in {} on {}, but {why}", seat.kind.name(), seat.tty))?;
        // tmux knows better: a command may run in a pane that no client shows.
        if seat.kind != Kind::Tmux {
            pane.is_current |= self.caller.lineage.contains(&seat.root);
        }
        Ok(pane)
    }
}

/// Brings `pane`, which is that of `session`, to the front.
pub fn go(session: &Session, pane: &Pane) -> Result<(), Error> {
    let done = if pane.attaches { pane.command.hand_over() } else { pane.command.output().map(drop) };
    done.map_err(|obstacle| failure(session, &obstacle))
}

fn failure(session: &Session, obstacle: &str) -> Error {
    Error::failure(format!("can't jump to {}: {obstacle}", session.label()))
}

/// The item, if there is exactly one.
fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}

/// Feeds a terminal's answer to every parser of one.
#[cfg(fuzzing)]
pub fn fuzz(answer: &str) {
    tmux::Server::parse(answer);
    zellij::layout::panes(answer);
}
