//! The two shell languages in which squadrant prints commands for others to run.

use std::ffi::OsStr;
use std::path::Path;

use crate::base::path::in_shell;
use crate::base::quote;
use crate::os::System;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Posix,
    /// What both Windows PowerShell 5.1 and PowerShell 7 understand.
    PowerShell,
}

impl Dialect {
    /// The language of the shell that people have on this system.
    pub const NATIVE: Self = match System::CURRENT {
        System::Windows => Self::PowerShell,
        System::Linux | System::MacOs => Self::Posix,
    };

    /// Quotes a path as one argument.
    pub fn path(self, path: &Path) -> String {
        match self {
            Self::Posix if System::CURRENT == System::Windows => quote::word(in_shell(path)),
            Self::Posix => quote::word(path),
            Self::PowerShell => quote::powershell_string(&path.to_string_lossy()),
        }
    }

    /// Runs `second` if `first` succeeds.
    pub fn and_then(self, first: &str, second: &str) -> String {
        match self {
            Self::Posix => format!("{first} && {second}"),
            Self::PowerShell => format!("{first}; if ($?) {{ {second} }}"),
        }
    }

    /// Translates plain commands that are joined by `&&`.
    pub fn chain(self, commands: &str) -> String {
        match commands.split_once(" && ") {
            Some((first, rest)) => self.and_then(first, &self.chain(rest)),
            None => commands.to_owned(),
        }
    }

    /// Runs `command` in `directory`, and nowhere else if that is gone.
    pub fn in_directory(self, directory: &Path, command: &str) -> String {
        let cd = match self {
            Self::Posix => "cd",
            // Without the flag, brackets in the name would be a pattern.
            Self::PowerShell => "Set-Location -LiteralPath",
        };
        self.and_then(&format!("{cd} {}", self.path(directory)), command)
    }

    /// Feeds one program's output to another, byte for byte. Windows PowerShell's own pipe changes
    /// the encoding and the line ends, which spoils a patch.
    pub fn pipe(self, writer: &str, reader: &str) -> String {
        let line = format!("{writer} | {reader}");
        match self {
            Self::Posix => line,
            Self::PowerShell => format!("cmd /c {}", quote::powershell_string(&line)),
        }
    }

    /// Quotes an argument of a program in a [`Dialect::pipe`].
    pub fn word_in_pipe(self, raw: impl AsRef<OsStr>) -> String {
        match self {
            Self::Posix => quote::word(raw),
            Self::PowerShell => quote::cmd_word(&raw.as_ref().to_string_lossy()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_does_not_go_through_a_pipe_of_powershell() {
        let line = |dialect: Dialect| {
            let writer = format!("diff {}", dialect.word_in_pipe("a b"));
            dialect.in_directory(Path::new("/x y"), &dialect.pipe(&writer, "git apply"))
        };
        assert_eq!(line(Dialect::Posix), "cd '/x y' && diff 'a b' | git apply");
        assert_eq!(
            line(Dialect::PowerShell),
            r#"Set-Location -LiteralPath '/x y'; if ($?) { cmd /c 'diff "a b" | git apply' }"#
        );
    }
}
