//! Tells from a process's ancestors which terminal program shows it.

use std::path::PathBuf;

use super::command::{ControlCommand, JumpError};
use crate::os::ancestors::{self, Ancestor};
use crate::os::{self, Pid, sockets};

/// Programs that make a tty and show it inside the terminal that they run in. Any other program,
/// such as an xterm that was started from a pane, may show its tty anywhere.
#[rustfmt::skip]
const INLINE_PROGRAMS: &[&str] = &[
    "nvim", "vim", "vi", "view", "script", "sudo", "su", "asciinema", "mc",
];
/// Kiro CLI wraps each shell in an inline program, which is named after both, as in
/// `zsh (kiro-cli-term)`. Kiro CLI has had three names.
const SHELL_WRAPPER_NAME_PARTS: &[&str] = &["kiro-cli-term", "(kiro-cli", "(qterm", "(figterm"];
/// Programs that show Neovim in a window of their own.
const NEOVIM_GUIS: &[&str] = &["neovide", "nvim-qt", "goneovim"];

/// A terminal emulator or multiplexer whose panes can be brought to the front.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TerminalProgram {
    Tmux,
    Kitty,
    WezTerm,
    Zellij,
    Ghostty,
    ITerm,
    TerminalApp,
}

impl TerminalProgram {
    fn from_process_name(name: &str) -> Option<Self> {
        // A name may go on, as in `tmux: server`, and Nix runs a program as `.NAME-wrapped`.
        let stem = name.trim_start_matches('.').split([':', '-']).next()?;
        match stem {
            "tmux" => Some(Self::Tmux),
            "kitty" => Some(Self::Kitty),
            "wezterm" => Some(Self::WezTerm),
            "zellij" => Some(Self::Zellij),
            "iTerm2" | "iTermServer" => Some(Self::ITerm),
            "ghostty" => Some(Self::Ghostty),
            "Terminal" => Some(Self::TerminalApp),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Tmux => "tmux",
            Self::Kitty => "kitty",
            Self::WezTerm => "WezTerm",
            Self::Zellij => "zellij",
            Self::Ghostty => "Ghostty",
            Self::ITerm => "iTerm2",
            Self::TerminalApp => "Terminal.app",
        }
    }
}

/// Where a process sits in a terminal program.
#[derive(Debug)]
pub struct Placement {
    pub program: TerminalProgram,
    /// The terminal program's process.
    pub server: Pid,
    /// The file that the server runs.
    pub executable: Option<PathBuf>,
    /// The sockets that the server listens on.
    pub sockets: Vec<PathBuf>,
    /// The pane's tty. A process inside an editor has another tty of its own.
    pub tty: String,
    /// The process that the pane was started with, which is a child of the server.
    pub root: Pid,
    /// The child of `root` that leads to the process. `None` if `root` is the process itself.
    pub job: Option<Pid>,
}

impl Placement {
    pub fn find(pid: Pid) -> Result<Self, JumpError> {
        let mut placement = Self::from_lineage(&ancestors::list(pid))?;
        // A program from beside the server's executable will be run, so it must be the user's own.
        if !os::is_mine(placement.server) {
            return Err(format!(
                "it runs in another user's {} on {}",
                placement.program.name(),
                placement.tty
            ));
        }
        placement.executable = os::executable(placement.server);
        placement.sockets = sockets::listening_paths(placement.server);
        Ok(placement)
    }

    /// Walks up from a process, the first in `lineage`, to the program that made its tty. That
    /// program is the parent of the last process that has the tty.
    fn from_lineage(lineage: &[Ancestor]) -> Result<Self, JumpError> {
        let process = lineage.first().ok_or("it has ended")?;
        let mut tty = process.tty.as_ref().ok_or("it has no terminal")?;
        for (index, parent) in lineage.iter().enumerate().skip(1) {
            // A Neovim GUI keeps the tty of the shell that started it, but shows nothing there. So
            // the walk must not pass through one.
            let shares_tty = parent.tty.as_ref() == Some(tty);
            if shares_tty && !NEOVIM_GUIS.contains(&parent.name.as_str()) {
                continue;
            }
            let child = &lineage[index - 1];
            if child.tty.is_some()
                && let Some(program) = TerminalProgram::from_process_name(&parent.name)
            {
                let grandchild = lineage[..index - 1].last();
                return Ok(Self {
                    program,
                    server: parent.pid,
                    executable: None,
                    sockets: Vec::new(),
                    tty: tty.clone(),
                    root: child.pid,
                    job: grandchild.map(|process| process.pid),
                });
            }
            if !is_inline_program(&parent.name) {
                return Err(format!(
                    "it runs in {} on {tty}, which squadrant can't control",
                    parent.name
                ));
            }
            // Neovim's server has no tty, so the search goes on to its parent, the user interface.
            if let Some(outer_tty) = &parent.tty {
                tty = outer_tty;
            }
        }
        Err(format!(
            "the program that shows {tty} can't be seen from here"
        ))
    }

    /// Returns a command for the control program `name`. The copy beside the server's executable is
    /// preferred to that in `PATH`, since the server may not understand another version.
    pub fn control_command(&self, name: &str) -> ControlCommand {
        if let Some(executable) = &self.executable {
            let sibling = executable.with_file_name(name);
            if sibling.is_file() {
                return ControlCommand::new(sibling);
            }
        }
        ControlCommand::new(name)
    }
}

fn is_inline_program(name: &str) -> bool {
    // Debian names its builds of Vim `vim.basic` and the like.
    let stem = name.split('.').next().unwrap_or_default();
    INLINE_PROGRAMS.contains(&stem)
        || SHELL_WRAPPER_NAME_PARTS
            .iter()
            .any(|part| name.contains(part))
}

#[cfg(test)]
impl Placement {
    /// Returns a pane with the root 20 on `/dev/pts/7`, under the server 10.
    pub fn example(program: TerminalProgram, sockets: &[&str]) -> Self {
        Self {
            program,
            server: Pid::new(10).unwrap(),
            executable: None,
            sockets: sockets.iter().map(PathBuf::from).collect(),
            tty: "/dev/pts/7".into(),
            root: Pid::new(20).unwrap(),
            job: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each process in `lineage` is `NAME@TTY` or `NAME`, and their pids count from 1.
    fn place(lineage: &str) -> Result<Placement, JumpError> {
        let mut ancestors = Vec::new();
        for (process, pid) in lineage.split(", ").zip(1..) {
            let mut parts = process.split('@');
            ancestors.push(Ancestor {
                pid: Pid::new(pid).unwrap(),
                name: parts.next().unwrap().into(),
                tty: parts.next().map(Into::into),
            });
        }
        Placement::from_lineage(&ancestors)
    }

    #[test]
    fn the_nearest_terminal_program_has_the_pane() {
        use TerminalProgram::*;
        #[rustfmt::skip]
        let cases = [
            ("claude@a, tmux: server, init", Tmux, "a", 1),
            ("claude@a, sh@a, kitty@b, sh@b, tmux: server", Kitty, "a", 2),
            ("claude@a, nvim, nvim@b, sh@b, .kitty-wrapped", Kitty, "b", 4),
            ("claude@a, sudo@a, sudo@b, vim.basic@c, wezterm-gui", WezTerm, "c", 4),
            ("claude@a, zsh@a, login@a, iTermServer-3.5., iTerm2", ITerm, "a", 3),
            ("claude@a, zsh@a, zsh (kiro-cli-te@b, login@b, ghostty", Ghostty, "b", 4),
            ("claude@a, zsh@a, login@a, Terminal", TerminalApp, "a", 3),
        ];
        for (lineage, program, tty, root) in cases {
            let placement = place(lineage).unwrap();
            assert_eq!(placement.program, program, "{lineage}");
            assert_eq!(placement.tty, tty, "{lineage}");
            assert_eq!(placement.root.get(), root, "{lineage}");
        }
    }

    #[test]
    fn a_window_that_was_only_started_from_a_pane_is_not_in_it() {
        for (lineage, reason) in [
            (
                "claude@a, sh@a, xterm@b, sh@b, tmux: server",
                "it runs in xterm on a, which squadrant can't control",
            ),
            (
                "claude@a, nvim@b, neovide@b, tmux: server",
                "it runs in neovide on b, which squadrant can't control",
            ),
            (
                "claude@a, nvim, tmux: server",
                "it runs in tmux: server on a, which squadrant can't control",
            ),
            ("claude, sh, claude@a, tmux: server", "it has no terminal"),
            (
                "claude@a, sh@a",
                "the program that shows a can't be seen from here",
            ),
        ] {
            assert_eq!(place(lineage).unwrap_err(), reason, "{lineage}");
        }
    }
}
