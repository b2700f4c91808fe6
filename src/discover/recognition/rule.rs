//! How one agent's processes look.

use std::path::Path;

use super::arguments::{Arguments, List};

/// Node's, Bun's and Python's options that take the next word.
const INTERPRETER_OPTIONS: &[&str] = &[
    "-r",
    "--require",
    "--import",
    "--loader",
    "--preload",
    "--env-file",
    "-W",
    "-X",
];

pub struct Rule {
    /// The names of its own executable. One that ends in `*` is the start of a name.
    pub executables: List,
    /// The scripts that an interpreter runs it from: each a name, or a package and a file in it.
    pub scripts: List,
    /// The names that it writes over its interpreter's command line.
    pub titles: List,
    /// The options that take the next word, which is then no subcommand.
    pub valued: List,
    /// The subcommands, options and other names under which it has no session.
    pub utilities: List,
    /// For an agent that takes no prompt there, the only subcommands that are sessions. A slash parts one from
    /// the next, and a last `/*` stands for any further words.
    pub commands: List,
    /// The subcommands and options with which it serves other programs.
    pub servers: List,
    /// Whether it starts itself again, so that only the innermost process is the session.
    pub relaunches: bool,
    pub proof: Proof,
}

/// What tells it from another program of the same name.
pub enum Proof {
    Needless,
    /// Its own executable has a file of this name beside it.
    Beside(&'static str),
    /// The process has a file open whose path ends like this.
    Holds(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Session,
    Server,
}

impl Rule {
    pub const NONE: Self = Self {
        executables: &[],
        scripts: &[],
        titles: &[],
        valued: &[],
        utilities: &[],
        commands: &[],
        servers: &[],
        relaunches: false,
        proof: Proof::Needless,
    };

    /// Where the agent's own arguments begin in this command line, if it is the agent's.
    pub fn first_argument(&self, executable: &Path, words: &[&str]) -> Option<usize> {
        let (called, rest) = words.split_first()?;
        // The name stands for an executable that can't be told, as on macOS once an upgrade has deleted it.
        let is_untold = Path::new(called) == executable;
        let called = name(Path::new(called));
        if self.is_executable(name(executable)) {
            // A single-file build of Node passes itself its own path, where a script's would be.
            let is_repeated = rest
                .first()
                .is_some_and(|word| Path::new(word) == executable);
            return (!self.utilities.contains(&called)).then_some(1 + usize::from(is_repeated));
        }
        if self.titles.contains(&called)
            && (is_interpreter(executable) || is_untold && !words[0].contains('/'))
        {
            return Some(1);
        }
        if !is_interpreter(executable) {
            return None;
        }
        let is_run = name(executable) == "bun" && rest.first() == Some(&"run");
        let start = 1 + usize::from(is_run);
        let script = start
            + Arguments::new(words[start..].to_vec(), INTERPRETER_OPTIONS)
                .operands()
                .next()?
                .0;
        self.is_script(words[script]).then_some(script + 1)
    }

    /// `None` for a utility.
    pub fn purpose(&self, words: &[&str]) -> Option<Purpose> {
        let arguments = Arguments::new(words.to_vec(), self.valued);
        if arguments.has(&["-h", "--help", "--version"]) || arguments.has_any(self.utilities) {
            return None;
        }
        if arguments.has_any(self.servers) {
            return Some(Purpose::Server);
        }
        let given = arguments
            .operands()
            .map(|(_, word)| format!("{word}/"))
            .collect::<String>();
        let fits = |command: &str| {
            command.strip_suffix('*').map_or_else(
                || given.strip_suffix('/') == Some(command),
                |start| given.starts_with(start),
            )
        };
        (given.is_empty() || self.commands.is_empty() || self.commands.iter().copied().any(fits))
            .then_some(Purpose::Session)
    }

    fn is_executable(&self, name: &str) -> bool {
        let fits = |pattern: &str| {
            pattern
                .strip_suffix('*')
                .map_or(pattern == name, |start| name.starts_with(start))
        };
        self.executables.iter().copied().any(fits)
    }

    fn is_script(&self, script: &str) -> bool {
        let path = Path::new(script);
        self.scripts
            .iter()
            .any(|&pattern| match pattern.split_once('/') {
                Some((package, file)) => {
                    path.ends_with(file) && path.iter().any(|part| part == package)
                }
                None => name(path) == pattern,
            })
    }
}

/// Whether a process of this executable is worth reading the command line of.
pub fn may_fit<'a>(mut rules: impl Iterator<Item = &'a Rule>, executable: &Path) -> bool {
    let name = name(executable);
    names_interpreter(name) || rules.any(|rule| rule.is_executable(name))
}

/// Whether only the command line says what this executable runs. Some installers name each by its version.
pub fn is_interpreter(executable: &Path) -> bool {
    names_interpreter(name(executable))
}

fn names_interpreter(name: &str) -> bool {
    let family = name.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-'));
    matches!(family, "node" | "nodejs" | "bun" | "python" | "Python" | "")
}

/// A file's name without what packagers add to it, as Nix does in `.codex-wrapped_`.
fn name(path: &Path) -> &str {
    let name = path
        .file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default();
    let mut name = name.trim_start_matches('.').trim_end_matches('_');
    while let Some(shorter) = ["-wrapped", "-unwrapped", ".exe"]
        .iter()
        .find_map(|added| name.strip_suffix(added))
    {
        name = shorter;
    }
    name
}
