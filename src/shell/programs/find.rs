//! Which files a `find` command would act on.

use std::fs::Metadata;
use std::time::Duration;

use glob::{MatchOptions, Pattern};
use regex_lite::Regex;

use crate::shell::value::{Value, texts};

/// What `find` does to the files that it has found.
const ACTIONS: &[&str] = &[
    "-exec", "-execdir", "-ok", "-okdir", "-delete", "-print", "-print0",
];
/// The options that may come before the directories, in GNU's find or in that of macOS.
const LEADING_FLAGS: &[&str] = &["-E", "-H", "-L", "-P", "-X", "-d", "-s", "-x"];
/// No real command nests deeper.
const MAX_DEPTH: usize = 32;
/// The tests that take no value.
const BARE: &[&str] = &[
    "-d",
    "-xdev",
    "-mount",
    "-follow",
    "-true",
    "-readable",
    "-writable",
    "-executable",
    "-ls",
    "-daystart",
];

/// The commands that `find` runs on each file, in which `{}` stands for that file.
pub fn commands(mut arguments: &[Value]) -> Vec<Vec<Value>> {
    let mut commands = Vec::new();
    while let Some(word) = arguments.split_off_first() {
        if word.is("-delete") {
            commands.push(["rm", "-d", "{}"].map(Value::from).to_vec());
        } else if runs_a_command(word.text()) {
            let words = arguments.iter();
            let command = words.take_while(|word| !word.is(";") && !word.is("+"));
            let command: Vec<_> = command.cloned().collect();
            arguments = &arguments[command.len()..];
            commands.push(command);
        }
    }
    commands
}

fn runs_a_command(action: &str) -> bool {
    action.starts_with("-exec") || action.starts_with("-ok")
}

/// The simplest searches are patterns, which stand for their results in a logged command.
pub fn as_pattern(arguments: &[Value]) -> Option<String> {
    let words = texts(arguments);
    let search = words.split(|word| ACTIONS.contains(word)).next()?;
    if arguments[..search.len()]
        .iter()
        .any(|word| word.known().is_none())
    {
        return None;
    }
    match search {
        [top, "-name", name]
        | [top, "-type", _, "-name", name]
        | [top, "-name", name, "-type", _] => Some(format!("{top}/**/{name}")),
        [top] | [top, "-type", "f"] => Some(format!("{top}/**/*")),
        _ => None,
    }
}

pub struct Find<'a> {
    pub tops: Vec<&'a str>,
    expression: &'a [&'a str],
}

/// A file or a directory that the search comes to.
pub struct Node<'a> {
    /// As find prints it.
    pub path: &'a str,
    pub depth: usize,
    pub metadata: &'a Metadata,
}

#[derive(Default)]
pub struct Visit {
    pub is_found: bool,
    /// What is below it is not searched.
    pub is_pruned: bool,
}

impl<'a> Find<'a> {
    pub fn parse(arguments: &'a [&'a str]) -> Self {
        let flags = arguments
            .iter()
            .take_while(|word| LEADING_FLAGS.contains(word))
            .count();
        let count = arguments[flags..]
            .iter()
            .take_while(|word| !word.starts_with(['-', '(', '!']))
            .count();
        let (tops, expression) = arguments[flags..].split_at(count);
        Self {
            tops: if tops.is_empty() {
                vec!["."]
            } else {
                tops.to_vec()
            },
            expression,
        }
    }

    pub fn visit(&self, node: &Node<'_>) -> Visit {
        let limit = |name| {
            self.expression
                .windows(2)
                .find(|pair| pair[0] == name)
                .and_then(|pair| pair[1].parse::<usize>().ok())
        };
        let mut evaluation = Evaluation {
            rest: self.expression,
            node,
            visit: Visit::default(),
            nesting: 0,
        };
        if limit("-mindepth").is_none_or(|least| node.depth >= least) {
            let holds = evaluation.any(true);
            evaluation.visit.is_found |=
                holds && !self.expression.iter().any(|word| ACTIONS.contains(word));
        }
        evaluation.visit.is_pruned |= limit("-maxdepth").is_some_and(|most| node.depth >= most);
        evaluation.visit
    }
}

/// Reads the expression as it evaluates it. A part that is not `live` is only read.
struct Evaluation<'a> {
    rest: &'a [&'a str],
    node: &'a Node<'a>,
    visit: Visit,
    nesting: usize,
}

impl<'a> Evaluation<'a> {
    fn next(&mut self) -> &'a str {
        self.rest.split_off_first().copied().unwrap_or_default()
    }

    fn any(&mut self, is_live: bool) -> bool {
        let mut holds = self.all(is_live);
        while matches!(self.next(), "-o" | "-or") {
            holds |= self.all(is_live && !holds);
        }
        holds
    }

    fn all(&mut self, is_live: bool) -> bool {
        let mut holds = true;
        while !matches!(self.rest, [] | ["-o" | "-or" | ")", ..]) {
            let negations = self
                .rest
                .iter()
                .take_while(|word| matches!(**word, "!" | "-not"))
                .count();
            self.rest = &self.rest[negations..];
            // A test that is not understood lets the file pass, so that none is missed.
            holds &= self
                .test(is_live && holds)
                .is_none_or(|result| result == (negations % 2 == 0));
        }
        holds
    }

    fn test(&mut self, is_live: bool) -> Option<bool> {
        let Node { path, metadata, .. } = *self.node;
        let matches = |pattern: &str, text: &str, case_sensitive| {
            let pattern = Pattern::new(&pattern.replace("**", "*")).ok()?;
            Some(pattern.matches_with(
                text,
                MatchOptions {
                    case_sensitive,
                    ..MatchOptions::new()
                },
            ))
        };
        let age = || {
            metadata
                .modified()
                .ok()?
                .elapsed()
                .ok()
                .as_ref()
                .map(Duration::as_secs)
        };
        match self.next() {
            "(" if self.nesting < MAX_DEPTH => {
                self.nesting += 1;
                let holds = self.any(is_live);
                self.nesting -= 1;
                Some(holds)
            }
            "-prune" => {
                self.visit.is_pruned |= is_live;
                Some(true)
            }
            action if ACTIONS.contains(&action) => {
                while runs_a_command(action) && !matches!(self.next(), ";" | "+" | "") {}
                self.visit.is_found |= is_live;
                Some(true)
            }
            test @ ("-name" | "-iname") => {
                matches(self.next(), path.rsplit('/').next()?, test == "-name")
            }
            test @ ("-path" | "-wholename" | "-ipath") => {
                matches(self.next(), path, test != "-ipath")
            }
            "-regex" => Some(
                Regex::new(&format!(
                    "^({})$",
                    self.next()
                        .replace(r"\(", "(")
                        .replace(r"\)", ")")
                        .replace(r"\|", "|")
                ))
                .ok()?
                .is_match(path),
            ),
            "-type" => Some(self.next().contains(if metadata.is_dir() {
                'd'
            } else if metadata.is_symlink() {
                'l'
            } else {
                'f'
            })),
            "-empty" => Some(!metadata.is_dir() && metadata.len() == 0),
            "-mtime" => compare(self.next(), age()? / 86_400),
            "-mmin" => compare(self.next(), age()? / 60),
            // On macOS a number may follow, which makes a test of this option.
            "-depth" => {
                let holds = compare(self.rest.first()?, self.node.depth as u64)?;
                self.next();
                Some(holds)
            }
            word if word == "-a" || word == "-and" || BARE.contains(&word) => None,
            _ => {
                self.next();
                None
            }
        }
    }
}

/// `+3` is more than three, and `-3` less.
fn compare(spelled: &str, value: u64) -> Option<bool> {
    let number: u64 = spelled.trim_start_matches(['+', '-']).parse().ok()?;
    Some(match spelled.chars().next()? {
        '+' => value > number,
        '-' => value < number,
        _ => value == number,
    })
}
