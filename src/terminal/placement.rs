//! Tells from a process's ancestors which terminal program shows it.

use std::path::PathBuf;

use super::Command;
use super::command::Obstacle;
use crate::os::ancestors::{self, Ancestor};
use crate::os::{self, Pid, listeners};

/// Programs that make a terminal and show it inside the one that they run in. Any other, such as an xterm
/// that was started from a pane, may show it anywhere.
const INLINE: &[&str] = &[
    "nvim",
    "vim",
    "vi",
    "view",
    "script",
    "sudo",
    "su",
    "asciinema",
    "mc",
];
/// Kiro CLI puts such a program around each shell, and names it after both. It has had three names.
const AROUND_SHELLS: &[&str] = &["kiro-cli-term", "(kiro-cli", "(qterm", "(figterm"];
/// Programs that show Neovim in a window of their own.
const WINDOWED: &[&str] = &["neovide", "nvim-qt", "goneovim"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Tmux,
    Kitty,
    WezTerm,
    Zellij,
    Ghostty,
    ITerm,
    TerminalApp,
}

impl Kind {
    fn of(process_name: &str) -> Option<Self> {
        // Nix runs a program as `.NAME-wrapped`.
        match process_name
            .trim_start_matches('.')
            .split([':', '-'])
            .next()?
        {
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
    pub kind: Kind,
    /// The terminal program's process, with the file that it runs and the sockets that it listens on.
    pub server: Pid,
    pub executable: Option<PathBuf>,
    pub sockets: Vec<PathBuf>,
    /// The pane's terminal. Inside an editor, that is not the process's own.
    pub tty: String,
    /// The process that the pane was started with.
    pub root: Pid,
    /// The child of `root` on the way down, unless `root` is the process itself.
    pub job: Option<Pid>,
}

impl Placement {
    pub fn of(pid: Pid) -> Result<Self, Obstacle> {
        let placement = Self::among(&ancestors::of(pid))?;
        // Its executable is about to be run.
        if !os::is_mine(placement.server) {
            return Err(format!(
                "it runs in another user's {} on {}",
                placement.kind.name(),
                placement.tty
            ));
        }
        Ok(Self {
            executable: os::executable(placement.server),
            sockets: listeners::of(placement.server),
            ..placement
        })
    }

    /// A terminal is made by the parent of the last process that has it.
    fn among(line: &[Ancestor]) -> Result<Self, Obstacle> {
        let mut tty = line
            .first()
            .ok_or("it has ended")?
            .tty
            .as_ref()
            .ok_or("it has no terminal")?;
        for (index, above) in line.iter().enumerate().skip(1) {
            if above.tty.as_ref() == Some(tty) && !WINDOWED.contains(&&*above.name) {
                continue;
            }
            let root = &line[index - 1];
            if let Some(kind) = Kind::of(&above.name).filter(|_| root.tty.is_some()) {
                let job = index.checked_sub(2).map(|below| line[below].pid);
                let (server, root, tty) = (above.pid, root.pid, tty.clone());
                return Ok(Self {
                    kind,
                    server,
                    executable: None,
                    sockets: Vec::new(),
                    tty,
                    root,
                    job,
                });
            }
            let is_inline = INLINE.contains(&above.name.split('.').next().unwrap_or_default())
                || AROUND_SHELLS.iter().any(|part| above.name.contains(part));
            if !is_inline {
                return Err(format!(
                    "it runs in {} on {tty}, which can't be steered",
                    above.name
                ));
            }
            // Neovim's server has no terminal. Its parent, the interface, does.
            tty = above.tty.as_ref().unwrap_or(tty);
        }
        Err(format!(
            "the program that shows {tty} can't be seen from here"
        ))
    }

    /// The control program beside the server's own file, since one of another version may not be understood.
    pub fn program(&self, name: &str) -> Command {
        let beside = self
            .executable
            .as_ref()
            .map(|path| path.with_file_name(name));
        Command::new(
            beside
                .filter(|path| path.is_file())
                .unwrap_or_else(|| name.into()),
        )
    }
}

#[cfg(test)]
impl Placement {
    /// Pid 20 on `/dev/pts/7`, under the server 10.
    pub fn example(kind: Kind, sockets: &[&str]) -> Self {
        let [server, root] = [10, 20].map(|number| Pid::new(number).unwrap());
        let sockets = sockets.iter().map(PathBuf::from).collect();
        Self {
            kind,
            server,
            executable: None,
            sockets,
            tty: "/dev/pts/7".into(),
            root,
            job: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each process is `NAME@TTY` or `NAME`, and their pids count from 1.
    fn placement(line: &str) -> Result<(Kind, String, i32), Obstacle> {
        let ancestor = |(process, number): (&str, i64)| {
            let (name, tty) = process
                .split_once('@')
                .map_or((process, None), |(name, tty)| (name, Some(tty)));
            Ancestor {
                pid: Pid::new(number).unwrap(),
                name: name.into(),
                tty: tty.map(Into::into),
            }
        };
        let line: Vec<_> = line.split(", ").zip(1..).map(ancestor).collect();
        Placement::among(&line)
            .map(|placement| (placement.kind, placement.tty, placement.root.get()))
    }

    #[test]
    fn the_nearest_terminal_program_has_the_pane() {
        for (line, kind, tty, root) in [
            ("claude@a, tmux: server, init", Kind::Tmux, "a", 1),
            (
                "claude@a, sh@a, kitty@b, sh@b, tmux: server",
                Kind::Kitty,
                "a",
                2,
            ),
            (
                "claude@a, nvim, nvim@b, sh@b, .kitty-wrapped",
                Kind::Kitty,
                "b",
                4,
            ),
            (
                "claude@a, sudo@a, sudo@b, vim.basic@c, wezterm-gui",
                Kind::WezTerm,
                "c",
                4,
            ),
            (
                "claude@a, zsh@a, login@a, iTermServer-3.5., iTerm2",
                Kind::ITerm,
                "a",
                3,
            ),
            (
                "claude@a, zsh@a, zsh (kiro-cli-te@b, login@b, ghostty",
                Kind::Ghostty,
                "b",
                4,
            ),
            (
                "claude@a, zsh@a, login@a, Terminal",
                Kind::TerminalApp,
                "a",
                3,
            ),
        ] {
            assert_eq!(placement(line), Ok((kind, tty.into(), root)), "{line}");
        }
    }

    #[test]
    fn a_window_that_was_only_started_from_a_pane_is_not_in_it() {
        for (line, obstacle) in [
            (
                "claude@a, sh@a, xterm@b, sh@b, tmux: server",
                "it runs in xterm on a, which can't be steered",
            ),
            (
                "claude@a, nvim@b, neovide@b, tmux: server",
                "it runs in neovide on b, which can't be steered",
            ),
            (
                "claude@a, nvim, tmux: server",
                "it runs in tmux: server on a, which can't be steered",
            ),
            ("claude, sh, claude@a, tmux: server", "it has no terminal"),
            (
                "claude@a, sh@a",
                "the program that shows a can't be seen from here",
            ),
        ] {
            assert_eq!(placement(line), Err(obstacle.into()), "{line}");
        }
    }
}
