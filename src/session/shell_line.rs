//! A line for a POSIX shell, in which a path stays one word whatever is in it.

use std::path::{Path, PathBuf};

use crate::base::{quote, text};

#[derive(Clone, Debug)]
pub struct ShellLine(String);

impl ShellLine {
    /// A line that runs `command`, which is shell text already, in `directory`. Each variable is
    /// set to its path, or unset if it has none.
    pub fn new(
        directory: &Path,
        variables: &[(&str, Option<PathBuf>)],
        command: &str,
    ) -> Option<Self> {
        // A variable applies to one command only, so each command in a chain gets them all.
        let mut separator = String::from(" && ");
        for (name, value) in variables {
            match value {
                Some(path) => separator += &format!("{name}={} ", quote_path(path)?),
                None => separator += &format!("env -u {name} "),
            }
        }
        let directory = quote_path(directory)?;
        let commands = command.replace(" && ", &separator);
        Some(Self(format!("cd {directory}{separator}{commands}")))
    }

    /// Reads a line that another host has printed. A line with an unsafe character is refused,
    /// since cleaning or cutting it would make it another command.
    pub fn parse(line: &str) -> Option<Self> {
        if line.contains(text::is_unsafe) {
            return None;
        }
        Some(Self(line.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// `None` for a path with a NUL byte, which no argument can hold.
fn quote_path(path: &Path) -> Option<String> {
    let bytes = path.as_os_str().as_encoded_bytes();
    if bytes.contains(&0) {
        return None;
    }
    if bytes.ends_with(b"\n") {
        // A final slash keeps the shell from dropping the newline at the end of the name.
        return Some(quote::word(path.join("")));
    }
    Some(quote::word(path))
}
