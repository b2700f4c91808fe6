//! A line for a POSIX shell, in which a path stays one word whatever is in it.
//!
//! It holds only printable characters, and no quote in it depends on a backslash. So no format's escapes, and no
//! terminal, can change where a word ends.

use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::base::text;

#[derive(Clone, Debug)]
pub struct ShellLine(String);

impl ShellLine {
    /// Runs `command`, which is shell text already, in `directory` and with these variables set or unset.
    pub fn new(directory: &Path, variables: &[(&str, Option<PathBuf>)], command: &str) -> Option<Self> {
        let mut line = format!("cd {} && ", word(directory)?);
        for (name, value) in variables {
            match value {
                Some(path) => line += &format!("{name}={} ", word(path)?),
                None => line += &format!("env -u {name} "),
            }
        }
        Some(Self(line + command))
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
    let is_bare = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-+,@".contains(byte);
    let bytes = path.as_os_str().as_bytes();
    match path.to_str() {
        _ if bytes.contains(&0) => None,
        Some(text) if bytes.iter().all(is_bare) => Some(text.to_owned()),
        Some(text) if !text.contains(|c| c == '\\' || text::is_unsafe(c)) => {
            Some(format!("'{}'", text.replace('\'', r#"'"'"'"#)))
        }
        _ => {
            let mut format = String::new();
            for byte in bytes {
                if is_bare(byte) {
                    format.push(char::from(*byte));
                } else {
                    let _ = write!(format, "\\{byte:03o}");
                }
            }
            // The shell drops the newlines at the end of a command's output.
            let guard = if bytes.ends_with(b"\n") { "/" } else { "" };
            Some(format!("\"$(printf '{format}{guard}')\""))
        }
    }
}
