//! What the evaluation of a script may ask of the machine that it is about to run on.

use std::path::Path;

use super::program::Program;

/// What is at a path. A link counts as what it leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Directory,
    File,
    Absent,
}

/// The machine as it is now. A command in a log ran at another time, and is evaluated without one.
pub trait Machine {
    /// The names that a pattern matches in `directory`.
    fn matches(&mut self, directory: &Path, pattern: &str) -> Vec<String>;

    /// What a program that only looks would print.
    fn output(&mut self, program: &Program<'_>) -> Option<String>;

    fn variable(&self, name: &str) -> Option<String>;

    fn presence(&self, path: &Path) -> Presence;
}
