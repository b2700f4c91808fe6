//! How one agent's processes look.

use std::path::{Path, is_separator};

use super::arguments::{AgentArguments, NameList};
use super::executable::{is_interpreter, program_name};

/// Node's, Bun's and Python's options that take the next word as their value.
const INTERPRETER_OPTIONS: NameList = &[
    "-r",
    "--require",
    "--import",
    "--loader",
    "--preload",
    "--env-file",
    "-W",
    "-X",
];

/// The options with which any agent prints something and exits.
const HELP_OPTIONS: NameList = &["-h", "--help", "--version"];

/// The executables and command lines by which an agent's processes are recognised.
pub struct ProcessRule {
    /// The names of the agent's own executable. A name that ends in `*` is a prefix.
    pub executables: NameList,
    /// The scripts that an interpreter runs the agent from. Each is a name, or `package/file` for
    /// a file somewhere below a package's directory.
    pub scripts: NameList,
    /// The process titles that the agent writes over its interpreter's command line.
    pub titles: NameList,
    /// The options that take the next word as their value, so that it is no subcommand.
    pub options_with_value: NameList,
    /// The subcommands, options and other program names with which the agent has no session.
    pub utilities: NameList,
    /// If not empty, the only subcommands that start a session, for an agent that takes no prompt
    /// as an operand. `a/b` is the subcommand `a b`, and `a/*` is `a` with any further words.
    pub session_commands: NameList,
    /// The subcommands and options with which the agent serves other programs.
    pub servers: NameList,
    /// Whether the agent starts itself again, so that only the innermost process is the session.
    pub relaunches: bool,
    pub proof: Proof,
}

/// What tells an agent from another program of the same name.
pub enum Proof {
    /// The name is proof enough.
    NotNeeded,
    /// The agent's own executable has a file of this name beside it.
    FileBeside(&'static str),
    /// The process has a file open whose path ends like this.
    OpenFile(&'static str),
}

/// What an agent's process is there for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The process was started for a conversation of its own.
    Session,
    /// The process runs sessions for other programs, such as editors.
    Server,
}

impl ProcessRule {
    /// The rule that matches no process.
    pub const NONE: Self = Self {
        executables: &[],
        scripts: &[],
        titles: &[],
        options_with_value: &[],
        utilities: &[],
        session_commands: &[],
        servers: &[],
        relaunches: false,
        proof: Proof::NotNeeded,
    };

    /// The index in `words` at which the agent's own arguments begin, or `None` if this command
    /// line is not the agent's.
    pub fn first_argument(&self, executable: &Path, words: &[&str]) -> Option<usize> {
        let (first_word, rest) = words.split_first()?;
        let called_as = program_name(Path::new(first_word));
        let executable_name = program_name(executable);

        if self.is_executable(executable_name) {
            if self.utilities.contains(&called_as) {
                return None;
            }
            // A single-file build of Node passes itself its own path, where a script's would be.
            let repeats_path = rest.first().map(Path::new) == Some(executable);
            return Some(if repeats_path { 2 } else { 1 });
        }

        let is_interpreted = is_interpreter(executable_name);
        // The first word stands in for an executable that is unknown, as on macOS once an upgrade
        // has deleted it.
        let has_only_title =
            Path::new(first_word) == executable && !first_word.contains(is_separator);
        if self.titles.contains(&called_as) && (is_interpreted || has_only_title) {
            return Some(1);
        }

        if !is_interpreted {
            return None;
        }
        let script = script_index(executable_name, words)?;
        self.is_script(words[script]).then_some(script + 1)
    }

    /// What the agent does with these arguments. `None` if it runs as a utility.
    pub fn purpose(&self, words: &[&str]) -> Option<Purpose> {
        let arguments = AgentArguments::new(words.to_vec(), self.options_with_value);
        if arguments.has_option(HELP_OPTIONS) || arguments.has_option_or_subcommand(self.utilities)
        {
            None
        } else if arguments.has_option_or_subcommand(self.servers) {
            Some(Purpose::Server)
        } else if self.starts_session(&arguments) {
            Some(Purpose::Session)
        } else {
            None
        }
    }

    /// Whether the operands are among the [`Self::session_commands`], or need not be.
    fn starts_session(&self, arguments: &AgentArguments<'_>) -> bool {
        if self.session_commands.is_empty() || arguments.subcommand().is_none() {
            return true;
        }
        // Each operand ends in a slash, so that `a/*` matches `a` alone, but not `ab`.
        let mut operands = String::new();
        for (_, word) in arguments.operands() {
            operands.push_str(word);
            operands.push('/');
        }
        self.session_commands
            .iter()
            .any(|command| match command.strip_suffix('*') {
                Some(prefix) => operands.starts_with(prefix),
                None => operands.strip_suffix('/') == Some(command),
            })
    }

    /// Whether a program with this name is the agent's own executable.
    pub(super) fn is_executable(&self, name: &str) -> bool {
        self.executables
            .iter()
            .any(|&pattern| match pattern.strip_suffix('*') {
                Some(prefix) => name.starts_with(prefix),
                None => name == pattern,
            })
    }

    fn is_script(&self, script: &str) -> bool {
        let path = Path::new(script);
        self.scripts
            .iter()
            .any(|pattern| matches_script(pattern, path))
    }
}

/// The index of the script in an interpreter's command line.
fn script_index(interpreter: &str, words: &[&str]) -> Option<usize> {
    let is_bun_run = interpreter == "bun" && words.get(1) == Some(&"run");
    let skipped = if is_bun_run { 2 } else { 1 };
    let arguments = AgentArguments::new(words[skipped..].to_vec(), INTERPRETER_OPTIONS);
    let (position, _) = arguments.operands().next()?;
    Some(skipped + position)
}

fn matches_script(pattern: &str, script: &Path) -> bool {
    match pattern.split_once('/') {
        Some((package, file)) => {
            script.ends_with(file) && script.iter().any(|part| part == package)
        }
        None => program_name(script) == pattern,
    }
}
