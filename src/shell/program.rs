//! One program that a script runs.

use super::effect::Effect;
use super::options::Options;
use super::target::Target;
use super::value::{Location, Value};

#[derive(Clone, Copy)]
pub struct Program<'a> {
    /// In lower case, since macOS finds a program in any.
    pub name: &'a str,
    pub arguments: &'a [Value],
    pub directory: &'a Location,
    /// The standard input, if it is known.
    pub input: Option<&'a str>,
}

impl<'a> Program<'a> {
    /// `valued` lists the options that take a value.
    pub fn options(&self, valued: &str) -> Options<'a> {
        Options::parse(self.arguments, valued)
    }

    pub fn has_argument(&self, text: &str) -> bool {
        self.arguments.iter().any(|argument| argument.is(text))
    }

    /// The effect of a program that may write any file.
    pub fn unseen(&self) -> Effect {
        Effect::Unseen {
            directory: self.directory.clone(),
            is_git: self.name == "git",
        }
    }

    /// The effect of doing to the file `name` what `target` says. `None` if it is nobody's file.
    pub fn writes(&self, name: &Value, target: Target) -> Option<Effect> {
        if name.is("") || name.is("-") {
            return None;
        }
        match self.directory.join(name) {
            Location::Known(path) if path.starts_with("/dev") && !path.starts_with("/dev/shm") => {
                None
            }
            Location::Known(path) => Some(Effect::File(Target { path, ..target })),
            Location::Temporary => None,
            Location::Submodules(_) | Location::Unknown => Some(self.unseen()),
        }
    }
}

/// The name by which a program is known, whatever its directory. Git Bash and WSL also run
/// `git.exe`.
pub fn name_of(word: &Value) -> String {
    let path = word.text();
    let name = path
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or(path)
        .to_ascii_lowercase();
    name.strip_suffix(".exe").unwrap_or(&name).to_owned()
}
