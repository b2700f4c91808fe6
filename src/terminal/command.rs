//! One run of a terminal's control program. No shell is involved, so every word stays an argument.

use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::{self, Child, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use crate::base::{error, quote, text};
use crate::os::streams::{self, LocalStream};

/// Why there is no way to a pane, as the end of a sentence.
pub type Obstacle = String;

/// A stopped server leaves its clients waiting for ever.
const PATIENCE: Duration = Duration::from_secs(2);
const MAX_ANSWER: usize = 16 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Command {
    variable: Option<(&'static str, OsString)>,
    program: PathBuf,
    arguments: Vec<OsString>,
}

impl Command {
    pub(super) fn new(program: impl Into<PathBuf>) -> Self {
        Self {
            variable: None,
            program: program.into(),
            arguments: Vec::new(),
        }
    }

    /// This command with more arguments.
    pub(super) fn with(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let mut longer = self.clone();
        longer
            .arguments
            .extend(arguments.into_iter().map(|word| word.as_ref().to_owned()));
        longer
    }

    pub(super) fn with_variable(self, name: &'static str, value: &Path) -> Self {
        Self {
            variable: Some((name, value.into())),
            ..self
        }
    }

    /// Runs it unseen, within the deadline, and gives what it printed.
    pub(super) fn output(&self) -> Result<String, Obstacle> {
        let deadline = Instant::now() + PATIENCE;
        let (mut child, stdout, stderr) = self.start().map_err(|error| self.trouble(&error))?;
        let finish = || {
            Ok((
                read(stdout, deadline)?,
                read(stderr, deadline)?,
                wait(&mut child, deadline)?,
            ))
        };
        match finish() {
            Ok((answer, _, true)) => Ok(answer),
            Ok((_, complaint, false)) => {
                let words = complaint
                    .lines()
                    .find_map(text::clean)
                    .unwrap_or_else(|| "no reason given".into());
                Err(format!("{} failed: {words}", self.name()))
            }
            Err(error) => {
                let _ = child.kill();
                let _ = child.wait();
                Err(self.trouble(&error))
            }
        }
    }

    /// Runs it on the caller's terminal, for as long as it takes.
    pub(super) fn hand_over(&self) -> Result<(), Obstacle> {
        let name = self.name();
        if !io::stdin().is_terminal() {
            return Err(format!(
                "its {name} has no client, and there is no terminal here to attach one"
            ));
        }
        let status = self
            .prepare()
            .status()
            .map_err(|error| self.trouble(&error))?;
        if status.success() {
            Ok(())
        } else {
            Err(format!("{name} failed ({status})"))
        }
    }

    fn prepare(&self) -> process::Command {
        let mut command = process::Command::new(&self.program);
        command.args(&self.arguments).envs(self.variable.clone());
        command
    }

    fn start(&self) -> io::Result<(Child, LocalStream, LocalStream)> {
        let (stdout, their_stdout) = streams::child_output()?;
        let (stderr, their_stderr) = streams::child_output()?;
        let mut command = self.prepare();
        command
            .stdin(Stdio::null())
            .stdout(their_stdout)
            .stderr(their_stderr);
        Ok((command.spawn()?, stdout, stderr))
    }

    fn name(&self) -> String {
        text::last_part(&self.program).unwrap_or_default()
    }

    fn trouble(&self, error: &io::Error) -> Obstacle {
        match error.kind() {
            io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => {
                format!("{} gave no answer in {} s", self.name(), PATIENCE.as_secs())
            }
            _ => format!("{} can't be run: {}", self.name(), error::describe(error)),
        }
    }
}

fn time_left(deadline: Instant) -> io::Result<Duration> {
    deadline
        .checked_duration_since(Instant::now())
        .ok_or_else(|| io::ErrorKind::TimedOut.into())
}

fn read(mut stream: LocalStream, deadline: Instant) -> io::Result<String> {
    let mut bytes = Vec::new();
    let mut chunk = [0; 8192];
    while bytes.len() <= MAX_ANSWER {
        // macOS refuses this once the other end has closed, and then a read can't block.
        let _ = stream.set_read_timeout(Some(time_left(deadline)?));
        match stream.read(&mut chunk) {
            Ok(0) => return Ok(String::from_utf8_lossy(&bytes).into_owned()),
            Ok(count) => bytes.extend(&chunk[..count]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Err(io::Error::other("its answer is too long"))
}

/// Whether it succeeded. Its output has closed, so it is about to exit.
fn wait(child: &mut Child, deadline: Instant) -> io::Result<bool> {
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status.success());
        }
        thread::sleep(time_left(deadline)?.min(Duration::from_millis(1)));
    }
}

/// As a line for a POSIX shell.
impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((name, value)) = &self.variable {
            write!(f, "{name}={} ", quote::word(value))?;
        }
        f.write_str(&quote::word(self.program.as_os_str()))?;
        self.arguments
            .iter()
            .try_for_each(|word| write!(f, " {}", quote::word(word)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sh(script: &str) -> Result<String, Obstacle> {
        Command::new("/bin/sh").with(["-c", script]).output()
    }

    #[test]
    fn what_is_printed_runs_the_same_in_a_shell() {
        let command = Command::new("printf").with(["<%s>", "it's $(a) `b`", "", "; c"]);
        assert_eq!(command.output().unwrap(), "<it's $(a) `b`><><; c>");
        assert_eq!(sh(&command.to_string()), command.output());
    }

    #[test]
    fn every_failure_names_its_cause() {
        assert_eq!(
            sh("printf '\\n\\033[1mno server\\n' >&2; exit 1").unwrap_err(),
            "sh failed: no server"
        );
        assert_eq!(sh("exec sleep 60").unwrap_err(), "sh gave no answer in 2 s");
        let missing = Command::new("/nowhere/tmux").output().unwrap_err();
        assert_eq!(missing, "tmux can't be run: no such file or directory");
    }
}
