//! Runs a terminal's control program. No shell is involved, so every word stays one argument.

use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::{self, Child, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use crate::base::{error, quote, text};
use crate::os::streams::{self, LocalStream};

/// The reason why a pane can't be reached, worded as the end of a sentence. In a reason from the
/// code for one terminal program, which follows "it runs in tmux on TTY, but", the word "it" may
/// mean that program. Elsewhere "it" is the session.
pub type JumpError = String;

/// Without a time limit, the client of a stopped server would wait for ever.
const TIMEOUT: Duration = Duration::from_secs(2);
const EXIT_POLL_INTERVAL: Duration = Duration::from_millis(1);
const MAX_OUTPUT_BYTES: usize = 16 << 20;

/// A command line for a terminal's control program, such as `tmux` or `wezterm cli`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ControlCommand {
    /// An environment variable to set, with its value.
    variable: Option<(&'static str, OsString)>,
    program: PathBuf,
    arguments: Vec<OsString>,
}

impl ControlCommand {
    pub(super) fn new(program: impl Into<PathBuf>) -> Self {
        Self {
            variable: None,
            program: program.into(),
            arguments: Vec::new(),
        }
    }

    /// Returns a copy of this command with more arguments.
    pub(super) fn with_args(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let mut command = self.clone();
        for argument in arguments {
            command.arguments.push(argument.as_ref().to_owned());
        }
        command
    }

    pub(super) fn with_variable(self, name: &'static str, value: &Path) -> Self {
        Self {
            variable: Some((name, value.into())),
            ..self
        }
    }

    /// Runs the command in the background, within the time limit, and returns what it printed.
    pub(super) fn output(&self) -> Result<String, JumpError> {
        let deadline = Instant::now() + TIMEOUT;
        let running = self.spawn().map_err(|error| self.explain(&error))?;
        let finished = running
            .finish_or_kill(deadline)
            .map_err(|error| self.explain(&error))?;
        if finished.status.success() {
            return Ok(finished.stdout);
        }
        let first_line = finished.stderr.lines().find_map(text::clean);
        let reason = first_line.as_deref().unwrap_or("no reason given");
        Err(format!("{} failed: {reason}", self.program_name()))
    }

    /// Like [`Self::output`], for a command whose output is of no use.
    pub(super) fn run(&self) -> Result<(), JumpError> {
        self.output()?;
        Ok(())
    }

    /// Runs the command in the caller's terminal, with no time limit.
    pub(super) fn run_in_terminal(&self) -> Result<(), JumpError> {
        let name = self.program_name();
        if !io::stdin().is_terminal() {
            return Err(format!(
                "its {name} has no client, and there is no terminal here to attach one"
            ));
        }
        match self.to_process_command().status() {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(format!("{name} failed ({status})")),
            Err(error) => Err(self.explain(&error)),
        }
    }

    fn to_process_command(&self) -> process::Command {
        let mut command = process::Command::new(&self.program);
        command.args(&self.arguments);
        if let Some((name, value)) = &self.variable {
            command.env(name, value);
        }
        command
    }

    fn spawn(&self) -> io::Result<RunningCommand> {
        let (stdout, child_stdout) = streams::child_output()?;
        let (stderr, child_stderr) = streams::child_output()?;
        let child = self
            .to_process_command()
            .stdin(Stdio::null())
            .stdout(child_stdout)
            .stderr(child_stderr)
            .spawn()?;
        Ok(RunningCommand {
            child,
            stdout,
            stderr,
        })
    }

    fn program_name(&self) -> String {
        text::clean_file_name(&self.program).unwrap_or_default()
    }

    fn explain(&self, error: &io::Error) -> JumpError {
        let name = self.program_name();
        match error.kind() {
            io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => {
                format!("{name} gave no answer in {} s", TIMEOUT.as_secs())
            }
            _ => format!("{name} can't be run: {}", error::describe(error)),
        }
    }
}

/// Writes the command as a line for a POSIX shell.
impl fmt::Display for ControlCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((name, value)) = &self.variable {
            write!(f, "{name}={} ", quote::word(value))?;
        }
        f.write_str(&quote::word(&self.program))?;
        for argument in &self.arguments {
            write!(f, " {}", quote::word(argument))?;
        }
        Ok(())
    }
}

struct RunningCommand {
    child: Child,
    stdout: LocalStream,
    stderr: LocalStream,
}

struct FinishedCommand {
    stdout: String,
    stderr: String,
    status: ExitStatus,
}

impl RunningCommand {
    fn finish_or_kill(mut self, deadline: Instant) -> io::Result<FinishedCommand> {
        let result = self.finish(deadline);
        if result.is_err() {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
        result
    }

    fn finish(&mut self, deadline: Instant) -> io::Result<FinishedCommand> {
        let stdout = read_to_end(&mut self.stdout, deadline)?;
        let stderr = read_to_end(&mut self.stderr, deadline)?;
        let status = wait_for_exit(&mut self.child, deadline)?;
        Ok(FinishedCommand {
            stdout,
            stderr,
            status,
        })
    }
}

fn read_to_end(stream: &mut LocalStream, deadline: Instant) -> io::Result<String> {
    let mut bytes = Vec::new();
    let mut chunk = [0; 8192];
    while bytes.len() <= MAX_OUTPUT_BYTES {
        let timeout = time_left(deadline)?;
        // macOS refuses a timeout once the other end has closed, but then a read can't block.
        let _ = stream.set_read_timeout(Some(timeout));
        match stream.read(&mut chunk) {
            Ok(0) => return Ok(String::from_utf8_lossy(&bytes).into_owned()),
            Ok(count) => bytes.extend(&chunk[..count]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Err(io::Error::other("its answer is too long"))
}

/// Polls until the child exits. The wait is short, because the child has already closed its output.
fn wait_for_exit(child: &mut Child, deadline: Instant) -> io::Result<ExitStatus> {
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        thread::sleep(time_left(deadline)?.min(EXIT_POLL_INTERVAL));
    }
}

fn time_left(deadline: Instant) -> io::Result<Duration> {
    deadline
        .checked_duration_since(Instant::now())
        .ok_or_else(|| io::ErrorKind::TimedOut.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sh(script: &str) -> Result<String, JumpError> {
        ControlCommand::new("/bin/sh")
            .with_args(["-c", script])
            .output()
    }

    #[test]
    #[cfg_attr(windows, ignore = "needs a Unix program")]
    fn what_is_printed_runs_the_same_in_a_shell() {
        let command = ControlCommand::new("printf").with_args(["<%s>", "it's $(a) `b`", "", "; c"]);
        assert_eq!(command.output().unwrap(), "<it's $(a) `b`><><; c>");
        assert_eq!(sh(&command.to_string()), command.output());
    }

    #[test]
    #[cfg_attr(windows, ignore = "needs a Unix program")]
    fn every_failure_names_its_cause() {
        assert_eq!(
            sh("printf '\\n\\033[1mno server\\n' >&2; exit 1").unwrap_err(),
            "sh failed: no server"
        );
        assert_eq!(sh("exec sleep 60").unwrap_err(), "sh gave no answer in 2 s");
        let missing = ControlCommand::new("/nowhere/tmux").output().unwrap_err();
        assert_eq!(missing, "tmux can't be run: no such file or directory");
    }
}
