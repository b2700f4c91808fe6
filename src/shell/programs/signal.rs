//! The programs that send a signal, and the processes that they choose.

use crate::shell::effect::{Effect, Victims};
use crate::shell::options::Options;
use crate::shell::program::Program;
use crate::shell::value::Value;

/// These signals only test for a process or let it go on, and `-l` lists the signals.
const HARMLESS_SIGNALS: &[&str] = &["0", "CONT", "WINCH", "l", "L"];

/// `None` for any other program.
pub fn effects(program: &Program<'_>) -> Option<Vec<Effect>> {
    let (signal, arguments) = split_signal(program);
    let victims = match program.name {
        "kill" => {
            let numbers = arguments.iter().filter_map(Value::known);
            numbers
                .map(|word| Victims::Number(word.to_owned()))
                .collect()
        }
        "pkill" => Vec::from_iter(matching(arguments)),
        "killall" => named(&Options::parse(arguments, "u s o y")),
        "fuser" if Options::parse(arguments, "").has("k kill") => listening(arguments),
        "fuser" => Vec::new(),
        "kill-port" => listening(arguments),
        "npx" | "bunx" if program.options("").action_is("kill-port") => listening(arguments),
        _ => return None,
    };
    if HARMLESS_SIGNALS.contains(&signal.trim_start_matches("SIG")) {
        return Some(Vec::new());
    }
    Some(victims.into_iter().map(Effect::Signal).collect())
}

/// The signal that the arguments begin with, if any, and the other arguments.
fn split_signal<'a>(program: &Program<'a>) -> (&'a str, &'a [Value]) {
    let [first, rest @ ..] = program.arguments else {
        return ("", &[]);
    };
    // pkill's own `-s` and `-n` choose processes.
    let takes_name =
        first.is("--signal") || program.name != "pkill" && (first.is("-s") || first.is("-n"));
    match (first.text().strip_prefix('-'), rest) {
        (_, [signal, rest @ ..]) if takes_name => (signal.text(), rest),
        (Some(signal), _) if is_signal(signal, program.name) => (signal, rest),
        _ => ("", program.arguments),
    }
}

fn is_signal(name: &str, program: &str) -> bool {
    let is_spelled = name.bytes().all(|byte| byte.is_ascii_digit())
        || name.len() > 2 && name.bytes().all(|byte| !byte.is_ascii_lowercase());
    !name.is_empty() && name != "-" && (program == "kill" || is_spelled)
}

/// What `pkill` or `pgrep` looks for. `None` with a parent or a group, which narrows the search to
/// a family that the caller knows.
pub fn matching(arguments: &[Value]) -> Option<Victims> {
    let options = Options::parse(arguments, "u U P g G s t d F signal");
    if options.has("P g s F") {
        return None;
    }
    let mut pattern = options.operands.first()?.known()?.to_owned();
    if options.has("x exact") {
        pattern = format!("^({pattern})$");
    }
    if options.has("i ignore-case") {
        pattern.insert_str(0, "(?i)");
    }
    Some(Victims::Matching {
        pattern,
        in_command_line: options.has("f full"),
    })
}

/// What `killall` or `pidof` looks for.
pub fn named(options: &Options<'_>) -> Vec<Victims> {
    let mut victims = Vec::new();
    for name in options.operands.iter().filter_map(|name| name.known()) {
        // The option for patterns is `-m` on macOS, and `-r` on Linux.
        victims.push(if options.has("m r regexp") {
            Victims::Matching {
                pattern: name.to_owned(),
                in_command_line: false,
            }
        } else {
            Victims::Named(name.to_owned())
        });
    }
    victims
}

/// The ports in words such as `3000`, `3000/tcp`, `:3000,3001` or `-tiTCP:3000-3005`.
pub fn listening(arguments: &[Value]) -> Vec<Victims> {
    let mut victims = Vec::new();
    for word in arguments.iter().filter_map(Value::known) {
        let list = word.rsplit(':').next().unwrap_or(word);
        for ports in list.trim_end_matches("/tcp").split(',') {
            let (first, last) = ports.split_once('-').unwrap_or((ports, ports));
            if let (Ok(first), Ok(last)) = (first.parse(), last.parse()) {
                victims.push(Victims::ListeningOn(first..=last));
            }
        }
    }
    victims
}
