//! Programs that run a command which is among their arguments.

use super::options::Options;
use super::program::Program;
use super::word::UNKNOWN;

/// What a runner runs.
pub enum Inner<'a> {
    Words(Vec<&'a str>),
    /// Words that have taken the runner's input, as under `xargs`.
    Arguments(Vec<&'a str>),
    /// Words that run once for each line of the input.
    EachLine {
        words: Vec<&'a str>,
        placeholder: &'a str,
    },
    /// With its `$0`, `$1` and so on.
    Script {
        text: String,
        parameters: Vec<&'a str>,
    },
    /// The script on its standard input.
    Input,
}

impl Inner<'_> {
    fn script(text: String) -> Self {
        Self::Script {
            text,
            parameters: Vec::new(),
        }
    }
}

struct Runner {
    programs: &'static [&'static str],
    /// The subcommands that run something, if it has subcommands.
    verbs: &'static [&'static str],
    /// Its options that take a value, besides those below.
    valued: &'static [&'static str],
    /// Its options that name the directory to run in.
    directory: &'static [&'static str],
    /// Its options whose value is a script.
    script: &'static [&'static str],
    /// How many operands of its own come before the command.
    operands: usize,
}

const fn runner(programs: &'static [&'static str], valued: &'static [&'static str]) -> Runner {
    Runner {
        programs,
        verbs: &[],
        valued,
        directory: &[],
        script: &[],
        operands: 0,
    }
}

const RUNNERS: &[Runner] = &[
    runner(
        &[
            "builtin",
            "noglob",
            "command",
            "nohup",
            "setsid",
            "chronic",
            "unbuffer",
            "busybox",
            "caffeinate",
        ],
        &[],
    ),
    runner(&["exec"], &["a"]),
    runner(&["time"], &["f", "o"]),
    runner(&["nice", "ionice"], &["n", "c"]),
    runner(&["stdbuf"], &["i", "o", "e"]),
    runner(&["doas"], &["u"]),
    runner(
        &["xargs"],
        &[
            "I",
            "J",
            "n",
            "P",
            "L",
            "d",
            "a",
            "E",
            "s",
            "i?",
            "max-args",
            "max-procs",
            "delimiter",
            "arg-file",
        ],
    ),
    Runner {
        directory: &["C", "chdir"],
        script: &["S", "split-string"],
        ..runner(&["env"], &["u", "unset"])
    },
    Runner {
        directory: &["D", "chdir"],
        ..runner(&["sudo"], &["u", "user", "g", "group", "h", "p"])
    },
    Runner {
        operands: 1,
        ..runner(&["timeout"], &["k", "kill-after", "s", "signal"])
    },
    Runner {
        operands: 1,
        script: &["c", "command"],
        ..runner(&["flock"], &["w", "timeout", "E"])
    },
    Runner {
        operands: 1,
        script: &["c", "command"],
        ..runner(&["su", "script"], &["s"])
    },
    Runner {
        operands: 1,
        script: &["run", "command"],
        ..runner(&["nix-shell"], &["p"])
    },
    Runner {
        operands: 1,
        verbs: &["exec"],
        ..runner(&["direnv"], &[])
    },
    Runner {
        verbs: &["run"],
        directory: &["directory"],
        ..runner(
            &["uv"],
            &["with", "p", "python", "project", "group", "extra"],
        )
    },
    Runner {
        verbs: &["run"],
        ..runner(
            &[
                "poetry",
                "pipenv",
                "pdm",
                "hatch",
                "pixi",
                "conda",
                "mamba",
                "micromamba",
            ],
            &["n", "name", "p", "e"],
        )
    },
    Runner {
        verbs: &["exec"],
        directory: &["C", "dir"],
        ..runner(&["bundle", "pnpm", "yarn"], &[])
    },
];

const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh", "fish"];

/// Programs that only talk about their arguments, or run them on another machine.
const NOT_RUNNERS: &[&str] = &[
    "echo",
    "printf",
    ":",
    "true",
    "false",
    "test",
    "[",
    "[[",
    "case",
    "for",
    "select",
    "man",
    "help",
    "info",
    "tldr",
    "which",
    "type",
    "whereis",
    "whatis",
    "apropos",
    "hash",
    "alias",
    "complete",
    "grep",
    "egrep",
    "fgrep",
    "rg",
    "ag",
    "ack",
    "fd",
    "ls",
    "cat",
    "head",
    "tail",
    "wc",
    "sed",
    "awk",
    "jq",
    "touch",
    "mkdir",
    "rm",
    "cp",
    "mv",
    "tee",
    "logger",
    "say",
    "notify-send",
    "history",
    "pgrep",
    "pkill",
    "apt",
    "apt-get",
    "apk",
    "dnf",
    "yum",
    "pacman",
    "brew",
    "gh",
    "squadrant",
    "ssh",
    "mosh",
    "docker",
    "podman",
    "nerdctl",
    "kubectl",
    "oc",
    "lxc",
    "incus",
    "vagrant",
    "multipass",
    "limactl",
    "adb",
    "gcloud",
    "heroku",
    "fly",
];

/// What the program runs, and the directory that it first changes to. `None` if it runs nothing.
pub fn inner<'a>(running: &Program<'a>) -> Option<(Inner<'a>, &'a str)> {
    let (program, arguments) = (running.name, running.arguments);
    match program {
        "eval" => Some((Inner::script(arguments.join(" ")), "")),
        "watch" => Some((
            Inner::script(Options::leading(arguments, &["n", "interval"]).1.join(" ")),
            "",
        )),
        "trap" => Some((Inner::script((*arguments.first()?).to_owned()), "")),
        "git" => each_submodule(arguments),
        _ if SHELLS.contains(&program) => shell(arguments).map(|inner| (inner, "")),
        _ => match RUNNERS
            .iter()
            .find(|runner| runner.programs.contains(&program))
        {
            Some(runner)
                if runner.verbs.is_empty()
                    || arguments.iter().any(|word| runner.verbs.contains(word)) =>
            {
                runner.inner(running)
            }
            _ if NOT_RUNNERS.contains(&program) => None,
            _ => unlisted(arguments).map(|inner| (inner, "")),
        },
    }
}

impl Runner {
    fn inner<'a>(&self, program: &Program<'a>) -> Option<(Inner<'a>, &'a str)> {
        let valued = [self.valued, self.directory, self.script].concat();
        let (mut options, mut rest) = Options::leading(program.arguments, &valued);
        let mut directory = options.value(self.directory);
        // More options may follow the verb, and each operand.
        for _ in 0..usize::from(!self.verbs.is_empty()) + self.operands {
            if !options.has(self.script) {
                (options, rest) = Options::leading(rest.get(1..)?, &valued);
                directory = options.value(self.directory).or(directory);
            }
        }
        let inner = match (program.name, options.value(self.script)) {
            (_, Some(script)) => Inner::script(format!("{script} {}", rest.join(" "))),
            ("command", _) if options.has(&["v", "V"]) => return None,
            ("xargs", _) => piped(rest, &options, program.input),
            _ => Inner::Words(rest.to_vec()),
        };
        Some((inner, directory.unwrap_or_default()))
    }
}

/// The command of `xargs`, with the names that come from the pipe.
fn piped<'a>(words: &[&'a str], options: &Options<'a>, input: Option<&'a str>) -> Inner<'a> {
    if let Some(placeholder) = options.value(&["I", "J", "i", "replace"]) {
        return Inner::EachLine {
            words: words.to_vec(),
            placeholder: if placeholder.is_empty() {
                "{}"
            } else {
                placeholder
            },
        };
    }
    let names: Vec<_> = match input.filter(|_| !options.has(&["a", "arg-file"])) {
        Some(input) if options.has(&["0", "null", "d", "delimiter"]) => input.lines().collect(),
        Some(input) => input.split_whitespace().collect(),
        None => vec![UNKNOWN],
    };
    // With no names, a command that would run with none does nothing to any file.
    Inner::Arguments(if names.is_empty() {
        names
    } else {
        [words, &names].concat()
    })
}

fn shell<'a>(arguments: &[&'a str]) -> Option<Inner<'a>> {
    match Options::leading(arguments, &["o", "O"]) {
        (options, _) if options.has(&["n"]) => None,
        (options, [script, parameters @ ..]) if options.has(&["c"]) => Some(Inner::Script {
            text: (*script).to_owned(),
            parameters: parameters.to_vec(),
        }),
        (options, operands) => {
            (options.has(&["s"]) || matches!(operands, [] | ["-", ..])).then_some(Inner::Input)
        }
    }
}

fn each_submodule<'a>(arguments: &[&'a str]) -> Option<(Inner<'a>, &'a str)> {
    let ["submodule", rest @ ..] = arguments else {
        return None;
    };
    let ["foreach", rest @ ..] = Options::leading(rest, &[]).1 else {
        return None;
    };
    Some((
        Inner::script(Options::leading(rest, &[]).1.join(" ")),
        UNKNOWN,
    ))
}

/// Runners are too many to list. A word such as `rm` is often a subcommand, but these are always programs.
fn unlisted<'a>(arguments: &[&'a str]) -> Option<Inner<'a>> {
    let is_program =
        |word: &&str| matches!(base_name(word), "git" | "gh") || SHELLS.contains(&base_name(word));
    let start = arguments
        .iter()
        .position(is_program)
        .filter(|start| start + 1 < arguments.len())?;
    Some(Inner::Words(arguments[start..].to_vec()))
}

pub fn base_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}
