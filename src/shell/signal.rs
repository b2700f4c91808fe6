//! The processes that a program sends a signal to.

use super::options::Options;
use super::program::Program;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Victims {
    /// As `kill` takes it: a negative number is a process group, and -1 every process.
    Number(String),
    /// As `pkill` and `pgrep` take it.
    Matching {
        pattern: String,
        in_command_line: bool,
    },
    Named(String),
    ListeningOn(u16),
}

pub fn victims(program: &Program<'_>) -> Vec<Victims> {
    let (signal, rest) = match program.arguments {
        ["-s" | "-n" | "--signal", signal, rest @ ..]
            if program.name != "pkill" || program.arguments[0] == "--signal" =>
        {
            (*signal, rest)
        }
        [first, rest @ ..]
            if let Some(signal) = first
                .strip_prefix('-')
                .filter(|name| is_signal(name, program.name)) =>
        {
            (signal, rest)
        }
        rest => ("", rest),
    };
    let ports = |words: &[&str]| {
        Vec::from_iter(
            words
                .iter()
                .filter_map(|word| Some(Victims::ListeningOn(port(word)?))),
        )
    };
    match (program.name, rest) {
        // These signals only test for a process, or let it go on.
        _ if matches!(
            signal.trim_start_matches("SIG"),
            "0" | "CONT" | "WINCH" | "l" | "L"
        ) =>
        {
            Vec::new()
        }
        ("kill", _) => rest
            .iter()
            .filter(|word| **word != "--")
            .map(|word| Victims::Number((*word).to_owned()))
            .collect(),
        ("pkill", _) => Vec::from_iter(matching(rest)),
        ("killall", _) => Options::parse(rest, &["u", "s", "o", "y"])
            .operands
            .into_iter()
            .map(|name| Victims::Named(name.to_owned()))
            .collect(),
        ("fuser", _) if Options::parse(rest, &[]).has(&["k", "kill"]) => ports(rest),
        ("kill-port", _)
        | ("npx" | "bunx", ["kill-port", ..] | ["-y" | "--yes", "kill-port", ..]) => ports(rest),
        _ => Vec::new(),
    }
}

fn is_signal(name: &str, program: &str) -> bool {
    let is_spelled = name.bytes().all(|byte| byte.is_ascii_digit())
        || name.len() > 2 && name.bytes().all(|byte| !byte.is_ascii_lowercase());
    !name.is_empty() && name != "-" && (program == "kill" || is_spelled)
}

/// What `pkill` or `pgrep` looks for. `None` with a parent or a group, which narrows it to a family that the caller knows.
pub fn matching(arguments: &[&str]) -> Option<Victims> {
    let options = Options::parse(
        arguments,
        &["u", "U", "P", "g", "G", "s", "t", "d", "F", "signal"],
    );
    let mut pattern = (*options
        .operands
        .first()
        .filter(|_| !options.has(&["P", "g", "s", "F"]))?)
    .to_owned();
    if options.has(&["x", "exact"]) {
        pattern = format!("^({pattern})$");
    }
    if options.has(&["i", "ignore-case"]) {
        pattern.insert_str(0, "(?i)");
    }
    Some(Victims::Matching {
        pattern,
        in_command_line: options.has(&["f", "full"]),
    })
}

/// The number in `3000`, `3000/tcp`, `:3000` or `-tiTCP:3000`.
pub fn port(word: &str) -> Option<u16> {
    word.rsplit(':')
        .next()?
        .trim_end_matches("/tcp")
        .parse()
        .ok()
}
