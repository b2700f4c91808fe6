//! The programs that run a command which is among their arguments.

use super::git;
use crate::shell::options::{Options, is_among};
use crate::shell::program::{Program, name_of};
use crate::shell::value::{Location, Value, texts};

const SHELLS: &str = "sh bash zsh dash ksh fish";
/// These only talk about their arguments, or run them on another machine.
const NOT_RUNNERS: &str = "echo printf : true false test [ man help info tldr which type whereis \
    whatis apropos hash alias complete grep egrep fgrep rg ag ack fd find ls cat head tail wc sed \
    awk jq touch mkdir rm cp mv tee logger say notify-send history pgrep pkill apt apt-get apk dnf \
    yum pacman brew gh squadrant ssh mosh docker podman nerdctl kubectl oc lxc incus vagrant \
    multipass limactl adb gcloud heroku fly";

/// What a runner runs, and where.
pub struct Run {
    pub inner: Inner,
    pub directory: Location,
    /// The runner is not known, and may do anything else too.
    pub is_guess: bool,
}

pub enum Inner {
    /// A command that gets the runner's input.
    Words(Vec<Value>),
    /// A command that gets the words of the input as more arguments, or else its lines.
    WithInput { words: Vec<Value>, by_line: bool },
    /// A command that runs once for each line of the input, which takes the placeholder's place.
    EachLine {
        words: Vec<Value>,
        placeholder: String,
    },
    /// A script for a new shell, with its `$0`, `$1` and so on.
    Script {
        text: String,
        parameters: Vec<Value>,
    },
    /// A file with a script, and then its arguments.
    ScriptFile(Vec<Value>),
}

impl Inner {
    fn script(text: &str) -> Self {
        Self::Script {
            text: text.to_owned(),
            parameters: Vec::new(),
        }
    }
}

/// How a runner's arguments are laid out. The lists have spaces between their words.
#[derive(Default)]
struct Syntax {
    /// The subcommands that run something, if the runner has subcommands.
    verbs: &'static str,
    /// The options that take a value, besides those below.
    valued: &'static str,
    /// The options that name the directory to run in.
    directory: &'static str,
    /// The options whose value is a script.
    script: &'static str,
    /// How many operands of the runner's own come before the command.
    operands: usize,
}

fn syntax_of(program: &str) -> Option<Syntax> {
    let mut syntax = Syntax::default();
    match program {
        "builtin" | "noglob" | "command" | "nohup" | "setsid" | "chronic" | "unbuffer"
        | "busybox" | "caffeinate" => {}
        "exec" => syntax.valued = "a",
        "time" => syntax.valued = "f o",
        "nice" | "ionice" => syntax.valued = "n c",
        "stdbuf" => syntax.valued = "i o e",
        "doas" => syntax.valued = "u",
        "xargs" => syntax.valued = "I J n P L d a E s i? max-args max-procs delimiter arg-file",
        "env" => {
            syntax.valued = "u unset";
            syntax.directory = "C chdir";
            syntax.script = "S split-string";
        }
        "sudo" => {
            syntax.valued = "u user g group h p";
            syntax.directory = "D chdir";
        }
        "timeout" => {
            syntax.valued = "k kill-after s signal";
            syntax.operands = 1;
        }
        "flock" | "su" | "script" | "nix-shell" => {
            syntax.valued = "w timeout E s p";
            syntax.script = "c command run";
            syntax.operands = 1;
        }
        "direnv" => {
            syntax.verbs = "exec";
            syntax.operands = 1;
        }
        "uv" | "poetry" | "pipenv" | "pdm" | "hatch" | "pixi" | "conda" | "mamba"
        | "micromamba" => {
            syntax.verbs = "run";
            syntax.valued = "with p python project group extra n name e";
            syntax.directory = "directory";
        }
        "bundle" | "pnpm" | "yarn" => {
            syntax.verbs = "exec";
            syntax.directory = "C dir";
        }
        _ => return None,
    }
    Some(syntax)
}

/// `None` if the program runs no command of the script.
pub fn run_by(program: &Program<'_>) -> Option<Run> {
    let here = |inner| Run {
        inner,
        directory: program.directory.clone(),
        is_guess: false,
    };
    if let Some(syntax) = syntax_of(program.name) {
        let has_verb = |word: &Value| is_among(word.text(), syntax.verbs);
        if syntax.verbs.is_empty() || program.arguments.iter().any(has_verb) {
            return listed(program, &syntax);
        }
    }
    match program.name {
        "watch" => {
            let (_, words) = Options::leading(program.arguments, "n interval");
            Some(here(Inner::script(&texts(words).join(" "))))
        }
        "trap" => Some(here(Inner::script(program.arguments.first()?.text()))),
        "git" => in_each_submodule(program),
        name if is_among(name, SHELLS) => shell(program).map(here),
        _ => Some(Run {
            is_guess: true,
            ..here(unlisted(program)?)
        }),
    }
}

fn listed(program: &Program<'_>, syntax: &Syntax) -> Option<Run> {
    let valued = [syntax.valued, syntax.directory, syntax.script].join(" ");
    let mut directory = program.directory.clone();
    let mut words = program.arguments;
    // More options may follow the verb, and each operand.
    let mut own_words = usize::from(!syntax.verbs.is_empty()) + syntax.operands;
    loop {
        let (options, rest) = Options::leading(words, &valued);
        if let Some(path) = options.value(syntax.directory) {
            directory = directory.join(path);
        }
        let inner = if let Some(script) = options.value(syntax.script) {
            Inner::script(&format!("{} {}", script.text(), texts(rest).join(" ")))
        } else if own_words > 0 {
            own_words -= 1;
            words = rest.get(1..)?;
            continue;
        } else if program.name == "command" && options.has("v V") {
            return None;
        } else if program.name == "xargs" {
            xargs(rest, &options)
        } else {
            Inner::Words(rest.to_vec())
        };
        return Some(Run {
            inner,
            directory,
            is_guess: false,
        });
    }
}

fn xargs(words: &[Value], options: &Options<'_>) -> Inner {
    let mut words = words.to_vec();
    if words.is_empty() {
        words.push(Value::from("echo"));
    }
    if options.has("a arg-file") {
        words.push(Value::UNKNOWN);
        return Inner::Words(words);
    }
    match options.value("I J i replace").map(Value::text) {
        Some(placeholder) => Inner::EachLine {
            words,
            placeholder: if placeholder.is_empty() {
                "{}"
            } else {
                placeholder
            }
            .to_owned(),
        },
        None => Inner::WithInput {
            words,
            by_line: options.has("0 null d delimiter"),
        },
    }
}

fn shell(program: &Program<'_>) -> Option<Inner> {
    let (options, operands) = Options::leading(program.arguments, "o O");
    match operands {
        _ if options.has("n") => Some(Inner::Words(Vec::new())),
        [script, parameters @ ..] if options.has("c") => Some(Inner::Script {
            text: script.text().to_owned(),
            parameters: parameters.to_vec(),
        }),
        [file, ..] if !options.has("s") && !file.is("-") => {
            Some(Inner::ScriptFile(operands.to_vec()))
        }
        _ => Some(Inner::script(program.input?)),
    }
}

fn in_each_submodule(program: &Program<'_>) -> Option<Run> {
    let line = git::GitLine::parse(program)?;
    if line.subcommand != "submodule" {
        return None;
    }
    let (action, rest) = Options::leading(&line.arguments, "").1.split_first()?;
    if !action.is("foreach") {
        return None;
    }
    Some(Run {
        inner: Inner::script(&texts(Options::leading(rest, "").1).join(" ")),
        directory: Location::Submodules(line.directory.known()?.to_owned()),
        is_guess: false,
    })
}

/// Runners are too many to list. A word such as `rm` is often a subcommand, but git and the shells
/// are always programs.
fn unlisted(program: &Program<'_>) -> Option<Inner> {
    let is_program = |word: &Value| {
        let name = name_of(word);
        name == "git" || name == "gh" || is_among(&name, SHELLS)
    };
    let (_, all_but_last) = program.arguments.split_last()?;
    let start = all_but_last.iter().position(is_program)?;
    if is_among(program.name, NOT_RUNNERS) {
        return None;
    }
    Some(Inner::Words(program.arguments[start..].to_vec()))
}
