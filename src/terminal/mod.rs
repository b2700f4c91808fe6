//! Finds the pane that a session runs in, and the command that brings it to the front.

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

use command::{ControlCommand, JumpError};
use pane::UserLocation;
use placement::{Placement, TerminalProgram};

use crate::agents;
use crate::base::error::Error;
use crate::os::context::Context;
use crate::os::{self, Pid, ancestors};
use crate::session::{Hosting, Session};

/// Finds panes as they are at one moment. No terminal program is asked the same thing twice.
pub struct PaneFinder<'a> {
    /// The pane of a session in a daemon can be found only by comparing all the daemon's sessions.
    all_sessions: Vec<&'a Session>,
    user: UserLocation,
    cached_outputs: HashMap<ControlCommand, Result<String, JumpError>>,
}

impl<'a> PaneFinder<'a> {
    /// `has_terminal` says whether the caller has a terminal in which to attach to a multiplexer.
    pub fn new(context: &Context, all_sessions: Vec<&'a Session>, has_terminal: bool) -> Self {
        let ancestors = context.pid.map(ancestors::list).unwrap_or_default();
        let user = UserLocation {
            lineage: ancestors.iter().map(|ancestor| ancestor.pid).collect(),
            tmux_variable: context.text_var("TMUX").map(str::to_owned),
            has_terminal,
        };
        Self {
            all_sessions,
            user,
            cached_outputs: HashMap::new(),
        }
    }

    /// Finds the pane that shows `session`.
    pub fn find_pane(&mut self, session: &Session) -> Result<Pane, Error> {
        self.find_shown_process(session)
            .and_then(|pid| self.find_pane_of_process(pid))
            .map_err(|reason| cannot_jump(session, &reason))
    }

    /// Finds the process whose terminal shows a session: its own, or a client of its daemon.
    fn find_shown_process(&mut self, session: &Session) -> Result<Pid, JumpError> {
        if !session.is_running() {
            return Err("it has ended".into());
        }
        // The pid of a session on another host would mean some other process here.
        if let Some(host) = &session.host
            && !is_this_host(host)
        {
            return Err(format!("it runs on {host}"));
        }
        let pid = match session.pid {
            Some(pid) if session.is_verified() => pid,
            _ => return Err("its process can't be seen from here".into()),
        };
        if session.local.hosting == Hosting::Daemon
            && let Some(agent) = agents::find(&session.agent)
        {
            let all_sessions = self.all_sessions.clone();
            let mut pane_title = |pid| self.find_pane_of_process(pid).ok()?.title;
            return Ok(agent.client_of(session, &all_sessions, &mut pane_title)?);
        }
        Ok(pid)
    }

    fn find_pane_of_process(&mut self, pid: Pid) -> Result<Pane, JumpError> {
        let placement = Placement::find(pid)?;
        let mut pane = self.ask_terminal_program(&placement).map_err(|reason| {
            let program = placement.program.name();
            format!("it runs in {program} on {}, but {reason}", placement.tty)
        })?;
        // In tmux the caller may run in a pane that no client shows, so only tmux itself can tell.
        if placement.program != TerminalProgram::Tmux && self.user.lineage.contains(&placement.root)
        {
            pane.is_current = true;
        }
        Ok(pane)
    }

    fn ask_terminal_program(&mut self, placement: &Placement) -> Result<Pane, JumpError> {
        let run = &mut |command: &ControlCommand| {
            let cached = self.cached_outputs.entry(command.clone());
            cached.or_insert_with(|| command.output()).clone()
        };
        match placement.program {
            TerminalProgram::Tmux => tmux::find_pane(placement, &self.user, run),
            TerminalProgram::Kitty => kitty::find_pane(placement, run),
            TerminalProgram::WezTerm => wezterm::find_pane(placement, run),
            TerminalProgram::Zellij => zellij::find_pane(placement, run),
            TerminalProgram::Ghostty => ghostty::find_pane(placement),
            TerminalProgram::ITerm => Ok(iterm::scripted_pane(placement)),
            TerminalProgram::TerminalApp => Ok(terminal_app::scripted_pane(placement)),
        }
    }
}

fn is_this_host(host: &str) -> bool {
    host == "local" || os::host_name().as_deref() == Some(host)
}

/// Brings `pane`, which shows `session`, to the front.
pub fn jump_to(session: &Session, pane: &Pane) -> Result<(), Error> {
    let result = if pane.attaches {
        pane.command.run_in_terminal()
    } else {
        pane.command.run()
    };
    result.map_err(|reason| cannot_jump(session, &reason))
}

fn cannot_jump(session: &Session, reason: &str) -> Error {
    Error::failure(format!("can't jump to {}: {reason}", session.label()))
}

/// Feeds the output of a terminal program to every parser of such output.
#[cfg(fuzzing)]
pub fn fuzz(output: &str) {
    tmux::TmuxServer::parse(output);
    zellij::layout::parse_panes(output);
}
