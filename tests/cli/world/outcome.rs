//! What the program printed, at its end or as it goes.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};

use serde_json::Value;

use super::{PATIENCE, eventually};

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self:#?}");
        self
    }

    /// It succeeded, with nothing on standard error.
    #[track_caller]
    pub fn quiet(self) -> Self {
        assert_eq!(self.stderr, "", "{self:#?}");
        self.exits(0)
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in {self:#?}");
        self
    }

    /// It succeeded, with exactly one line on standard error.
    #[track_caller]
    pub fn warns(self, text: &str) -> Self {
        assert_eq!(self.stderr.lines().count(), 1, "{self:#?}");
        self.says(text).exits(0)
    }

    /// It printed no data, and said why.
    #[track_caller]
    pub fn fails(self, code: i32, text: &str) {
        assert_eq!(self.exits(code).says(text).stdout, "");
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    #[track_caller]
    pub fn rows(&self) -> Vec<Value> {
        self.json().as_array().unwrap().clone()
    }
}

#[track_caller]
pub fn assert_has(row: &Value, expected: Value) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(row.get(name), Some(value), "{name} in {row:#}");
    }
}

pub fn column(rows: &[Value], name: &str) -> Vec<String> {
    rows.iter().map(|row| row[name].as_str().unwrap_or("null").to_owned()).collect()
}

/// A run that is still going.
pub struct Stream {
    pub child: Child,
    lines: Receiver<String>,
}

impl Stream {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let reader = BufReader::new(child.stdout.take().unwrap());
        std::thread::spawn(move || {
            reader.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    #[track_caller]
    pub fn line(&self) -> String {
        self.lines.recv_timeout(PATIENCE).unwrap()
    }

    #[track_caller]
    pub fn event(&self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    /// The next event that is not about a file caught while the test was writing it.
    #[track_caller]
    pub fn change(&self) -> Value {
        std::iter::repeat_with(|| self.event())
            .find(|event| event["type"] != "session_awareness_error")
            .unwrap()
    }

    /// Waits until it has resolved its session: it has gone to sleep, and taken a further look since.
    pub fn settle(&self) {
        let read = |entry| std::fs::read_to_string(format!("/proc/{}/{entry}", self.child.id())).unwrap();
        let switches = || {
            let status = read("status");
            status
                .lines()
                .find_map(|line| line.strip_prefix("voluntary_ctxt_switches:")?.trim().parse::<u64>().ok())
                .unwrap()
        };
        let is_asleep = || read("comm").starts_with("squadrant") && read("stat").contains(") S ");
        eventually(|| is_asleep().then_some(()));
        let first = switches();
        eventually(|| (is_asleep() && switches() > first + 1).then_some(()));
    }

    #[track_caller]
    pub fn code(&mut self) -> i32 {
        eventually(|| self.child.try_wait().unwrap()).code().unwrap()
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
