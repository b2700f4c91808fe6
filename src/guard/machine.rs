//! Answers a script's questions from this machine. None of its programs is run.

use std::fs;
use std::path::{Path, PathBuf};

use super::globbing::Globber;
use super::listings;
use super::signals::Processes;
use super::workspace::Workspace;
use crate::base::path::in_shell;
use crate::input::file::{self, MIB};
use crate::shell::machine::{Machine, Presence};
use crate::shell::program::Program;
use crate::shell::programs::signal;
use crate::shell::value::{Value, texts};

pub struct LiveMachine<'a, 'w> {
    pub workspace: &'a mut Workspace<'w>,
    pub processes: &'a Processes,
    /// Whether `**` goes into directories, as in zsh.
    pub has_globstar: bool,
}

impl Machine for LiveMachine<'_, '_> {
    fn matches(&mut self, directory: &Path, pattern: &str) -> Vec<String> {
        let globber = Globber {
            directory: &self.workspace.absolute(directory),
            has_globstar: self.has_globstar,
            deadline: self.workspace.deadlines.looking,
        };
        let pattern = self
            .workspace
            .context
            .resolve_from(Path::new(""), Path::new(pattern));
        globber.matches(&in_shell(&pattern))
    }

    /// A filter that is not known passes all its input on, so that no name is missed.
    fn output(&mut self, program: &Program<'_>) -> Option<String> {
        match self.lines(program) {
            Some(lines) => Some(lines.iter().flat_map(|line| [line, "\n"]).collect()),
            None => program.input.map(String::from),
        }
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.workspace.context.text_var(name).map(String::from)
    }

    fn presence(&self, path: &Path) -> Presence {
        match fs::metadata(self.workspace.absolute(path)) {
            Ok(found) if found.is_dir() => Presence::Directory,
            Ok(_) => Presence::File,
            Err(_) => Presence::Absent,
        }
    }
}

impl LiveMachine<'_, '_> {
    /// What a program that only looks would print. `None` for any other.
    fn lines(&mut self, program: &Program<'_>) -> Option<Vec<String>> {
        if program.arguments.iter().any(|word| word.known().is_none()) || self.workspace.is_late() {
            return None;
        }
        let options = program.options("");
        let victims = match program.name {
            "ps" => return Some(self.processes.table(program)),
            "pgrep" => Vec::from_iter(signal::matching(program.arguments)),
            "pidof" => signal::named(&options),
            "lsof" | "fuser" => signal::listening(program.arguments),
            _ => return self.file_names(program),
        };
        let mut lines = Vec::new();
        for process in victims
            .iter()
            .flat_map(|victims| self.processes.matching(victims))
        {
            lines.push(if program.name == "lsof" && !options.has("t") {
                format!(
                    "{} {} user 3u IPv4 0 0t0 TCP {} (LISTEN)",
                    process.name,
                    process.pid,
                    texts(program.arguments).join(" ")
                )
            } else {
                process.pid.to_string()
            });
        }
        Some(lines)
    }

    fn file_names(&mut self, program: &Program<'_>) -> Option<Vec<String>> {
        let directory = self.workspace.absolute(program.directory.known()?);
        match (program.name, &texts(program.arguments)[..]) {
            ("find", arguments) => Some(listings::find(self.workspace, arguments, &directory)),
            ("grep" | "egrep" | "rg", _) => listings::search(self.workspace, program, &directory),
            ("git", _) => listings::git(self.workspace, program),
            ("ls", _) => Some(self.ls(&program.options("").operands, &directory)),
            ("realpath" | "readlink", [.., name]) => {
                Some(vec![in_shell(&self.path(&directory, name))])
            }
            // Any other file may be a credential.
            ("cat", [name])
                if ["pid", ".txt", ".list"]
                    .iter()
                    .any(|end| name.ends_with(end)) =>
            {
                let contents = file::read(&self.path(&directory, name), MIB).ok()?;
                Some(contents.text.lines().map(String::from).collect())
            }
            _ => None,
        }
    }

    fn ls(&mut self, operands: &[&Value], directory: &Path) -> Vec<String> {
        match operands {
            [] => self.matches(directory, "*"),
            [one] if self.path(directory, one.text()).is_dir() => {
                self.matches(&self.path(directory, one.text()), "*")
            }
            names => names.iter().map(|name| name.text().to_owned()).collect(),
        }
    }

    fn path(&self, directory: &Path, name: &str) -> PathBuf {
        self.workspace
            .context
            .resolve_from(directory, Path::new(name))
    }
}
