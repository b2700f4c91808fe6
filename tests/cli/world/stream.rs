//! A run of the program that is still going.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use super::{Outcome, PATIENCE, Value, eventually};

pub struct Stream {
    pub child: Child,
    stdout: Receiver<String>,
    stderr: Receiver<String>,
}

impl Stream {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (stdout, stderr) = (
            follow(child.stdout.take().unwrap()),
            follow(child.stderr.take().unwrap()),
        );
        Self {
            child,
            stdout,
            stderr,
        }
    }

    #[track_caller]
    pub fn line(&self) -> String {
        match self.stdout.recv_timeout(PATIENCE) {
            Ok(line) => line,
            Err(error) => panic!(
                "no line ({error}); it said {:?}",
                self.stderr.recv_timeout(PATIENCE / 30)
            ),
        }
    }

    /// The next line of its standard error.
    #[track_caller]
    pub fn warning(&self) -> String {
        match self.stderr.recv_timeout(PATIENCE) {
            Ok(line) => line,
            Err(error) => panic!(
                "no warning ({error}); it printed {:?}",
                self.stdout.try_recv()
            ),
        }
    }

    #[track_caller]
    pub fn event(&self) -> Value {
        let line = self.line();
        serde_json::from_str(&line).unwrap_or_else(|error| panic!("{error}: {line}"))
    }

    /// The next event that is not about a file caught while the test was writing it.
    #[track_caller]
    pub fn change(&self) -> Value {
        std::iter::repeat_with(|| self.event())
            .find(|event| event["type"] != "session_awareness_error")
            .unwrap()
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// Waits for its end.
    #[track_caller]
    pub fn code(&mut self) -> i32 {
        eventually(|| self.child.try_wait().unwrap())
            .code()
            .unwrap()
    }

    /// Waits for its end, and gives all that has not been read yet.
    #[track_caller]
    pub fn outcome(mut self) -> Outcome {
        let rest = |lines: &Receiver<String>| {
            std::iter::from_fn(|| lines.recv_timeout(PATIENCE).ok())
                .map(|line| line + "\n")
                .collect()
        };
        Outcome {
            code: self.code(),
            stdout: rest(&self.stdout),
            stderr: rest(&self.stderr),
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        // The test harness shows this if the test has failed.
        self.stderr.try_iter().for_each(|line| eprintln!("{line}"));
    }
}

fn follow(pipe: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(pipe)
            .lines()
            .map_while(Result::ok)
            .try_for_each(|line| sender.send(line))
    });
    lines
}
