//! What the programs print that need nothing but their arguments and their input.

use regex_lite::{Regex, RegexBuilder};

use super::git::reversal;
use crate::shell::options::Options;
use crate::shell::program::Program;
use crate::shell::value::{Value, texts};

const SEARCH_VALUED: &str = "e regexp f m A B C g glob t type include exclude exclude-dir";

/// `None` for any other program, and where the output is not known.
pub fn output(program: &Program<'_>) -> Option<Value> {
    match program.name {
        "mktemp" => return Some(Value::Temporary),
        "pwd" => return Some(program.directory.to_value()),
        "mkdir" | "rm" | "true" | "false" | ":" => return Some(Value::EMPTY),
        // A count is no list of names, so it must not pass its input on.
        "wc" => return Some(Value::UNKNOWN),
        _ if program.arguments.iter().any(|word| word.known().is_none()) => return None,
        _ => {}
    }
    let text = match (program.name, &texts(program.arguments)[..]) {
        ("echo", _) => texts(Options::leading(program.arguments, "").1).join(" ") + "\n",
        ("printf", [format, values @ ..]) if format.starts_with("%s") => values.join("\n") + "\n",
        ("printf", [text]) => text.replace("\\n", "\n"),
        ("git", _) => reversal::printed_diff(program)?,
        ("dirname", [path]) => path
            .rsplit_once('/')
            .map_or(".", |(above, _)| above)
            .to_owned(),
        ("basename", [path, suffix @ ..]) => {
            let name = path.rsplit('/').next()?;
            let suffix = suffix.first().unwrap_or(&"");
            name.strip_suffix(suffix).unwrap_or(name).to_owned()
        }
        ("cat", []) | ("tee", _) => program.input?.to_owned(),
        ("awk", [script]) => column(script, program.input?)?,
        ("grep" | "egrep" | "rg", _) => matching_lines(program)?,
        _ => return None,
    };
    Some(Value::Known(text))
}

/// What `awk '{print $N}'` prints.
fn column(script: &str, input: &str) -> Option<String> {
    let script = script.replace(' ', "");
    let number = script.strip_prefix("{print$")?.strip_suffix('}')?;
    let index = number.parse::<usize>().ok()?.checked_sub(1)?;
    let cells = input
        .lines()
        .filter_map(|line| line.split_whitespace().nth(index));
    Some(cells.flat_map(|cell| [cell, "\n"]).collect())
}

fn matching_lines(program: &Program<'_>) -> Option<String> {
    let input = program.input?;
    let search = Search::parse(program)?;
    if !search.paths.is_empty() {
        return None;
    }
    let mut kept = String::new();
    for line in input.lines() {
        // A pattern stands for names that are not known.
        if line.contains('*') || search.finds(line) != search.is_inverted {
            kept.extend([line, "\n"]);
        }
    }
    Some(kept)
}

/// A call of `grep` or `rg`.
pub struct Search<'a> {
    /// `None` for a pattern that is not understood, which finds everything.
    pattern: Option<Regex>,
    is_inverted: bool,
    pub options: Options<'a>,
    pub paths: Vec<&'a str>,
}

impl<'a> Search<'a> {
    pub fn parse(program: &Program<'a>) -> Option<Self> {
        let options = program.options(SEARCH_VALUED);
        let mut paths = options.operand_texts();
        let mut patterns = texts(options.values("e regexp"));
        if patterns.is_empty() && !options.has("files") {
            patterns.push(paths.first()?);
            paths.remove(0);
        }
        let mut extended = Vec::new();
        for pattern in patterns {
            extended.push(if options.has("F fixed-strings") {
                regex_lite::escape(pattern)
            } else if program.name == "grep" && !options.has("E P") {
                from_basic(pattern)
            } else {
                pattern.to_owned()
            });
        }
        let pattern = RegexBuilder::new(&extended.join("|"))
            .case_insensitive(options.has("i ignore-case"))
            .multi_line(true)
            .build()
            .ok();
        Some(Self {
            is_inverted: pattern.is_some() && options.has("v invert-match"),
            pattern,
            options,
            paths,
        })
    }

    pub fn finds(&self, text: &str) -> bool {
        self.pattern
            .as_ref()
            .is_none_or(|pattern| pattern.is_match(text))
    }
}

/// In a basic regular expression these operators have a backslash, and without one stand for
/// themselves.
fn from_basic(pattern: &str) -> String {
    let mut extended = String::new();
    for c in pattern.chars() {
        match (extended.ends_with('\\'), "|(){}+?".contains(c)) {
            (true, true) => _ = extended.pop(),
            (false, true) => extended.push('\\'),
            _ => {}
        }
        extended.push(c);
    }
    extended
}
