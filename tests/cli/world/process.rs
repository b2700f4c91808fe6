//! A real process that stands in for an agent: a shell that runs what it is sent as its own children.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::{Outcome, eventually};

pub struct StandIn {
    pub pid: u32,
    /// `None` for one that another stand-in started.
    child: Option<Child>,
    input: Box<dyn Write>,
    scratch: PathBuf,
}

impl StandIn {
    pub fn start(mut shell: Command, home: &Path) -> Self {
        let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        let input = Box::new(child.stdin.take().unwrap());
        let mut stand_in = Self {
            pid: child.id(),
            scratch: home.join(format!("io{}", child.id())),
            child: Some(child),
            input,
        };
        stand_in.sh("true");
        stand_in
    }

    /// Starts the shell `command` as its child.
    pub fn child(&mut self, command: &str) -> Self {
        let fifo = tempfile::tempdir_in(self.scratch.parent().unwrap()).unwrap().keep().join("in");
        let started =
            self.sh(&format!("mkfifo {0}; {command} <{0} >/dev/null 2>&1 & echo $!", fifo.display()));
        let input = Box::new(fs::File::options().write(true).open(&fifo).unwrap());
        let mut child =
            Self { pid: started.stdout.trim().parse().unwrap(), child: None, input, scratch: fifo };
        child.sh("true");
        child
    }

    /// Runs a script in the stand-in itself. `$SQ` is the program.
    pub fn sh(&mut self, script: &str) -> Outcome {
        let [out, err, code] = ["out", "err", "code"].map(|part| self.scratch.with_extension(part));
        let _ = fs::remove_file(&code);
        writeln!(
            self.input,
            "{{ {script}\n}} >{} 2>{}; echo $? >{}",
            out.display(),
            err.display(),
            code.display()
        )
        .unwrap();
        let code = eventually(|| fs::read_to_string(&code).ok()?.strip_suffix('\n')?.parse().ok());
        Outcome { code, stdout: fs::read_to_string(out).unwrap(), stderr: fs::read_to_string(err).unwrap() }
    }

    fn stat_field(&self, number: usize) -> Option<String> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.pid)).ok()?;
        Some(stat.rsplit_once(") ")?.1.split(' ').nth(number - 3)?.to_owned())
    }

    pub fn start_ticks(&self) -> String {
        self.stat_field(22).unwrap()
    }

    /// Sends a signal, and waits until the process is in `state`.
    pub fn signal(&self, signal: Signal, state: &str) {
        kill(Pid::from_raw(self.pid as i32), signal).unwrap();
        eventually(|| self.stat_field(3).filter(|now| now == state));
    }

    /// One that another stand-in started ends by itself, once its input closes.
    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.kill();
    }
}
