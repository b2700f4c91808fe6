//! What the program printed, and how it ended.

use std::path::Path;
use std::process::Output;

use serde_json::Value;

use super::native;

/// The data directories in which an agent's process holds a file open.
const HELD_OPEN: [&str; 7] = [
    "/.codex/",
    "/opencode/",
    "/kilo/",
    "/.copilot/",
    "/.vibe/",
    "/.grok/",
    "/antigravity-cli/",
];

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Outcome {
    /// Drops the warnings about another home's logs, to which some agents' processes lead.
    pub fn within(mut self, home: &Path) -> Self {
        let is_foreign = |line: &str| {
            HELD_OPEN.iter().any(|data| line.contains(&native(data)))
                && !line.contains(home.to_str().unwrap())
                && !line.contains(&native("~/"))
        };
        self.stderr = self
            .stderr
            .split_inclusive('\n')
            .filter(|line| !is_foreign(line))
            .collect();
        self
    }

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
        let is_said = self.stderr.contains(text) || self.stderr.contains(&native(text));
        assert!(is_said, "no {text:?} in {self:#?}");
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
    rows.iter()
        .map(|row| row[name].as_str().unwrap_or("null").to_owned())
        .collect()
}
