//! A line for a shell, in which a path stays one word whatever is in it.

use std::path::{Path, PathBuf};

use super::Dialect;
use crate::base::{quote, text};

type Variables = [(&'static str, Option<PathBuf>)];

#[derive(Clone, Debug)]
pub struct ShellLine(String);

impl ShellLine {
    /// A line that runs `command`, which is plain words and `&&`, in `directory`. For that
    /// command alone, each variable is set to its path, or unset if it has none.
    pub fn new(
        dialect: Dialect,
        directory: &Path,
        variables: &Variables,
        command: &str,
    ) -> Option<Self> {
        let line = match dialect {
            Dialect::Posix => posix_line(directory, variables, command),
            Dialect::PowerShell => powershell_line(directory, variables, command),
        };
        line.map(Self)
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

fn posix_line(directory: &Path, variables: &Variables, command: &str) -> Option<String> {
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
    Some(format!("cd {directory}{separator}{commands}"))
}

fn powershell_line(directory: &Path, variables: &Variables, command: &str) -> Option<String> {
    let mut line = Dialect::PowerShell.chain(command);
    // PowerShell can't set a variable for one command, so the line puts the old value back.
    for (name, value) in variables {
        let value = match value {
            Some(path) => quote::powershell_string(&with_forward_slashes(path)?),
            None => "$null".to_owned(),
        };
        line = format!(
            "$old_{name} = $env:{name}; $env:{name} = {value}; \
             try {{ {line} }} finally {{ $env:{name} = $old_{name} }}"
        );
    }
    let directory = with_forward_slashes(directory)?;
    Some(Dialect::PowerShell.in_directory(Path::new(&directory), &line))
}

/// Windows takes either slash, and TSV would double a backslash. `None` unless the path is Unicode.
fn with_forward_slashes(path: &Path) -> Option<String> {
    Some(path.to_str()?.replace('\\', "/"))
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

#[cfg(test)]
mod tests {
    use super::*;

    /// The end-to-end suite runs this line in the real PowerShell.
    #[test]
    fn a_line_for_powershell_is_the_one_that_has_been_run() {
        let variables = [
            ("PROFILE_DIR", Some(PathBuf::from(r"work\$me’s"))),
            ("OTHER_DIR", None),
        ];
        let directory = Path::new(r"src\it's [a] ‘b’; $(c)");
        let command = "agent unarchive 0123e456 && agent --resume=0123e456";
        let line = ShellLine::new(Dialect::PowerShell, directory, &variables, command).unwrap();
        let expected = include_str!("../../tests/e2e/resume.ps1");
        assert_eq!(Some(line.as_str()), expected.lines().last());
    }
}
