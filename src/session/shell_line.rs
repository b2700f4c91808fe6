//! A line for a POSIX shell, in which a path stays one word whatever is in it.

use std::path::{Path, PathBuf};

use crate::base::{quote, text};

#[derive(Clone, Debug)]
pub struct ShellLine(String);

impl ShellLine {
    /// Runs `command`, which is shell text already, in `directory` and with these variables set or unset.
    pub fn new(
        directory: &Path,
        variables: &[(&str, Option<PathBuf>)],
        command: &str,
    ) -> Option<Self> {
        let mut line = String::from(" && ");
        for (name, value) in variables {
            match value {
                Some(path) => line += &format!("{name}={} ", word(path)?),
                None => line += &format!("env -u {name} "),
            }
        }
        Some(Self(format!(
            "cd {}{line}{}",
            word(directory)?,
            command.replace(" && ", &line)
        )))
    }

    /// One that has been printed. Cleaning or cutting it would make it another command, so it is whole or nothing.
    pub fn parse(line: &str) -> Option<Self> {
        (!line.contains(text::is_unsafe)).then(|| Self(line.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// `None` for what can be no argument.
fn word(path: &Path) -> Option<String> {
    let bytes = path.as_os_str().as_encoded_bytes();
    // The slash keeps a newline at the end of a directory's name.
    let path = if bytes.ends_with(b"\n") {
        path.join("")
    } else {
        path.to_owned()
    };
    (!bytes.contains(&0)).then(|| quote::word(path))
}
