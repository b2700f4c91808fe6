//! One program that a script runs, and what can be asked of the machine that it would run on.

use std::path::Path;

#[derive(Clone, Copy)]
pub struct Program<'a> {
    /// In lower case, since macOS finds it in any.
    pub name: &'a str,
    /// Git's own options are followed and left out, so its arguments begin with the subcommand.
    pub arguments: &'a [&'a str],
    pub directory: &'a Path,
    /// Its standard input, where the script spells that out.
    pub input: Option<&'a str>,
}

/// The machine as it is now. A command in a log ran at another time, and is read with [`NoEnvironment`].
pub trait Surroundings {
    /// The names that a pattern matches in `directory`. With none, the pattern stays as it is.
    fn matches(&mut self, directory: &Path, pattern: &str) -> Vec<String>;

    /// What a program that only looks would print, a name a line.
    fn output(&mut self, program: &Program<'_>) -> Option<String>;

    fn variable(&self, name: &str) -> Option<String>;
}

pub struct NoEnvironment;

impl Surroundings for NoEnvironment {
    fn matches(&mut self, _: &Path, _: &str) -> Vec<String> {
        Vec::new()
    }

    /// The simplest uses of `find` are patterns.
    fn output(&mut self, program: &Program<'_>) -> Option<String> {
        let search = program
            .arguments
            .split(|word| FIND_ACTIONS.contains(word))
            .next();
        match search.filter(|_| program.name == "find")? {
            [top, "-name", name]
            | [top, "-type", _, "-name", name]
            | [top, "-name", name, "-type", _] => Some(format!("{top}/**/{name}")),
            [top] | [top, "-type", "f"] => Some(format!("{top}/**/*")),
            _ => None,
        }
    }

    fn variable(&self, _: &str) -> Option<String> {
        None
    }
}

/// What `find` does to the files that it has found.
pub const FIND_ACTIONS: &[&str] = &[
    "-exec", "-execdir", "-ok", "-okdir", "-delete", "-print", "-print0",
];
