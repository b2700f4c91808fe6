//! Finds the pane that a session runs in, and the commands that bring it to the front.

mod applescript;
mod command;
mod ghostty;
mod iterm;
mod kitty;
mod pane;
mod placement;
mod terminal_app;
mod tmux;
mod wezterm;
mod zellij;

pub use pane::Pane;

use std::collections::HashMap;

use placement::{Kind, Placement};

use self::command::Obstacle;
use self::pane::Caller;
use crate::agents;
use crate::base::error::Error;
use crate::os::context::Context;
use crate::os::{self, Pid, ancestors};
use crate::session::{Hosting, Session};

pub use command::Command;

/// Finds panes as they are at one moment: it asks no terminal the same thing twice.
pub struct Finder<'a> {
    /// The pane of a session in a daemon can be told only among all the daemon's sessions.
    everyone: Vec<&'a Session>,
    caller: Caller,
    answers: HashMap<Command, Result<String, Obstacle>>,
}

impl<'a> Finder<'a> {
    /// `has_terminal` says whether a multiplexer could be attached to right here.
    pub fn new(context: &Context, everyone: Vec<&'a Session>, has_terminal: bool) -> Self {
        let lineage = context
            .pid
            .into_iter()
            .flat_map(ancestors::of)
            .map(|ancestor| ancestor.pid)
            .collect();
        let tmux = context.text_var("TMUX").map(str::to_owned);
        Self {
            everyone,
            caller: Caller {
                lineage,
                tmux,
                has_terminal,
            },
            answers: HashMap::new(),
        }
    }

    pub fn pane(&mut self, session: &Session) -> Result<Pane, Error> {
        self.find(session)
            .map_err(|obstacle| failure(session, &obstacle))
    }

    fn find(&mut self, session: &Session) -> Result<Pane, Obstacle> {
        if !session.is_running() {
            return Err("it has ended".into());
        }
        // Its pid would mean some other process here.
        let is_elsewhere =
            |host: &&String| *host != "local" && Some(*host) != os::host_name().as_ref();
        if let Some(host) = session.host.as_ref().filter(is_elsewhere) {
            return Err(format!("it runs on {host}"));
        }
        let pid = session
            .pid
            .filter(|_| session.is_verified())
            .ok_or("its process can't be seen from here")?;
        if let Some(agent) =
            agents::find(&session.agent).filter(|_| session.local.hosting == Hosting::Daemon)
        {
            let client = agent.client_of(session, &self.everyone.clone(), &mut |pid| {
                self.pane_of(pid).ok()?.title
            })?;
            return self.pane_of(client);
        }
        self.pane_of(pid)
    }

    fn pane_of(&mut self, pid: Pid) -> Result<Pane, Obstacle> {
        let placement = Placement::of(pid)?;
        let ask = &mut |command: &Command| {
            self.answers
                .entry(command.clone())
                .or_insert_with(|| command.output())
                .clone()
        };
        let found = match placement.kind {
            Kind::Tmux => tmux::pane(&placement, &self.caller, ask),
            Kind::Kitty => kitty::pane(&placement, ask),
            Kind::WezTerm => wezterm::pane(&placement, ask),
            Kind::Zellij => zellij::pane(&placement, ask),
            Kind::Ghostty => ghostty::pane(&placement),
            Kind::ITerm => Ok(iterm::pane(&placement)),
            Kind::TerminalApp => Ok(terminal_app::pane(&placement)),
        };
        let mut pane = found.map_err(|why| {
            format!(
                "it runs in {} on {}, but {why}",
                placement.kind.name(),
                placement.tty
            )
        })?;
        // tmux knows better: a command may run in a pane that no client shows.
        if placement.kind != Kind::Tmux {
            pane.is_current |= self.caller.lineage.contains(&placement.root);
        }
        Ok(pane)
    }
}

/// Brings `pane`, which is that of `session`, to the front.
pub fn go(session: &Session, pane: &Pane) -> Result<(), Error> {
    let done = if pane.attaches {
        pane.command.hand_over()
    } else {
        pane.command.output().map(drop)
    };
    done.map_err(|obstacle| failure(session, &obstacle))
}

fn failure(session: &Session, obstacle: &str) -> Error {
    Error::failure(format!("can't jump to {}: {obstacle}", session.label()))
}

/// Feeds a terminal's answer to every parser of one.
#[cfg(fuzzing)]
pub fn fuzz(answer: &str) {
    tmux::Server::parse(answer);
    zellij::layout::panes(answer);
}
