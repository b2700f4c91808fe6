//! What the programs print that need nothing but their arguments and their input.

use regex_lite::RegexBuilder;

use super::options::Options;
use super::patch;
use super::program::Program;
use super::word::UNKNOWN;

/// `None` for any other program. A filter that is not followed passes everything, so that no name is missed.
pub fn output(program: &Program<'_>) -> Option<String> {
    let Program {
        name,
        arguments,
        input,
        ..
    } = *program;
    match (name, arguments) {
        ("echo", _) => Some(Options::leading(arguments, &[]).1.join(" ")),
        ("printf", [format, values @ ..]) if format.starts_with("%s") => Some(values.join("\n")),
        ("printf", [text]) => Some(text.replace("\\n", "\n")),
        ("git", _) => patch::printed_by_git(arguments),
        ("mktemp", _) => Some(format!("/tmp/{UNKNOWN}")),
        ("dirname", [path]) => Some(
            path.rsplit_once('/')
                .map_or(".", |(directory, _)| directory)
                .to_owned(),
        ),
        ("basename", [path, suffix @ ..]) => {
            let name = path.rsplit('/').next()?;
            Some(
                suffix
                    .first()
                    .and_then(|suffix| name.strip_suffix(suffix))
                    .unwrap_or(name)
                    .to_owned(),
            )
        }
        ("cat", []) | ("sort" | "uniq" | "head" | "tail" | "tr" | "tee", _) => {
            input.map(String::from)
        }
        ("awk", [script]) => {
            let number: usize = script
                .replace(' ', "")
                .strip_prefix("{print$")?
                .strip_suffix('}')?
                .parse()
                .ok()?;
            let column = |line: &str| {
                Some(format!(
                    "{}\n",
                    line.split_whitespace().nth(number.checked_sub(1)?)?
                ))
            };
            Some(input?.lines().filter_map(column).collect())
        }
        ("grep" | "egrep", _) => {
            let search = Search::parse(program).filter(|search| search.paths.is_empty())?;
            let kept = input?.lines().filter(|line| {
                line.contains(['\0', '*']) || search.finds(line) != search.is_inverted
            });
            Some(kept.map(|line| format!("{line}\n")).collect())
        }
        _ => None,
    }
}

/// A call of `grep` or `rg`.
pub struct Search<'a> {
    /// `None` for a pattern that is not understood, which finds everything.
    pattern: Option<regex_lite::Regex>,
    is_inverted: bool,
    pub options: Options<'a>,
    pub paths: Vec<&'a str>,
}

impl<'a> Search<'a> {
    pub fn parse(program: &Program<'a>) -> Option<Self> {
        let valued = [
            "e",
            "regexp",
            "f",
            "m",
            "A",
            "B",
            "C",
            "g",
            "glob",
            "t",
            "type",
            "include",
            "exclude",
            "exclude-dir",
        ];
        let mut options = Options::parse(program.arguments, &valued);
        let mut paths = std::mem::take(&mut options.operands);
        let mut patterns: Vec<_> = options.values(&["e", "regexp"]).collect();
        if patterns.is_empty() && !options.has(&["files"]) {
            patterns.push((!paths.is_empty()).then(|| paths.remove(0))?);
        }
        let is_basic = program.name == "grep" && !options.has(&["E", "P"]);
        let extended = |pattern: &&str| match pattern {
            _ if options.has(&["F", "fixed-strings"]) => regex_lite::escape(pattern),
            _ if is_basic => from_basic(pattern),
            _ => (*pattern).to_owned(),
        };
        let mut builder =
            RegexBuilder::new(&patterns.iter().map(extended).collect::<Vec<_>>().join("|"));
        let pattern = builder
            .case_insensitive(options.has(&["i", "ignore-case"]))
            .multi_line(true)
            .build()
            .ok();
        Some(Self {
            is_inverted: pattern.is_some() && options.has(&["v", "invert-match"]),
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

/// In a basic regular expression these operators have a backslash, and without one stand for themselves.
pub fn from_basic(pattern: &str) -> String {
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
