//! Follows a script through `cd`, variables, loops, runners and nested shells, to the programs that it runs.

use std::collections::HashMap;
use std::mem::replace;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::lexer::{self, Command, Ending, ScriptStep};
use super::options::Options;
use super::program::{Program, Surroundings};
use super::runner::{self, Inner};
use super::word::{self, Argument, MAX_PATH, Part, UNKNOWN, Word};
use super::{git, text_tools};

/// How deep loops, runners and nested shells are followed.
const MAX_NESTING: usize = 32;
/// The bytes of arguments after which the walk ends, since loops and variables multiply them.
pub const BUDGET: usize = 4 << 20;
/// What a command costs of that, however short.
const COMMAND_COST: usize = 256;

const KEYWORDS: &[&str] = &[
    "!", "{", "if", "then", "elif", "else", "while", "until", "do",
];
const GIT_VALUED: &[&str] = &[
    "C",
    "c",
    "git-dir",
    "work-tree",
    "namespace",
    "super-prefix",
    "config-env",
];

/// What a script does. A path is relative to the script's own directory, absolute, or under `~`. Any path or
/// argument may hold [`UNKNOWN`].
pub enum Operation<'a> {
    Run(&'a Program<'a>),
    /// A redirection, with the text that it writes if that is a here-document's.
    Overwrite(PathBuf, Option<&'a str>),
    Append(PathBuf, Option<&'a str>),
}

/// Says whether the whole script was followed. The walk ends once it has spent the `budget`.
pub fn walk(
    script: &str,
    directory: &Path,
    budget: usize,
    surroundings: &mut dyn Surroundings,
    visit: &mut dyn FnMut(Operation<'_>),
) -> bool {
    let mut walk = Walk {
        visit,
        surroundings,
        shell: Shell::default(),
        printed: None,
        is_captured: false,
        nesting: 0,
        spent: 0,
        budget,
        is_whole: true,
    };
    walk.script(script, directory);
    walk.is_whole && walk.spent < budget
}

/// A budget that grows with a script, for where there may be thousands of scripts. Only nested loops run out of it.
pub fn budget_for(script: &str) -> usize {
    (script.len() + 16).saturating_mul(COMMAND_COST).min(BUDGET)
}

/// The path that a program in `directory` means.
pub fn join(directory: &Path, path: &str) -> PathBuf {
    if directory.as_os_str().len() + path.len() > MAX_PATH {
        UNKNOWN.into()
    } else if let Some(below) = path.strip_prefix(START) {
        below.trim_start_matches('/').into()
    } else if Path::new(path).starts_with("~") {
        path.into()
    } else if path.is_empty() {
        directory.to_owned()
    } else {
        directory.join(path)
    }
}

/// Stands for the script's own directory in `$PWD`, which must lead back there from anywhere.
const START: &str = "\0start";

/// What a subshell can't change for its parent.
#[derive(Clone, Default)]
struct Shell {
    directory: PathBuf,
    previous: PathBuf,
    pushed: Vec<PathBuf>,
    variables: HashMap<String, Rc<str>>,
}

struct Walk<'v> {
    visit: &'v mut dyn FnMut(Operation<'_>),
    surroundings: &'v mut dyn Surroundings,
    shell: Shell,
    /// What the last command printed, if that is known.
    printed: Option<String>,
    /// Whether the output of the command that runs goes to a pipe or a substitution, and so matters.
    is_captured: bool,
    nesting: usize,
    spent: usize,
    budget: usize,
    is_whole: bool,
}

impl Walk<'_> {
    fn steps(&mut self, mut steps: &[ScriptStep]) {
        let is_captured = self.is_captured;
        let (mut subshells, mut outputs, mut piped) = (Vec::new(), HashMap::new(), None);
        // After `cd dir ||`, the next command runs where the shell was.
        let mut unmoved = None;
        while self.spent < self.budget
            && let Some(step) = steps.split_off_first()
        {
            self.spent += COMMAND_COST;
            let command = match step {
                ScriptStep::Command(command) => command,
                ScriptStep::Enter(number) => {
                    self.spent += self.shell.variables.len() * 16;
                    subshells.push((self.shell.clone(), *number, piped.take()));
                    continue;
                }
                ScriptStep::Leave => {
                    let Some((shell, number, earlier)) = subshells.pop() else {
                        continue;
                    };
                    outputs.extend(number.zip(self.printed.take()));
                    (self.shell, piped) = (shell, earlier);
                    continue;
                }
            };
            let directory = unmoved
                .take()
                .unwrap_or_else(|| self.shell.directory.clone());
            let text = copied_input(command);
            for file in self.expand(&command.outputs, &outputs) {
                (self.visit)(Operation::Overwrite(join(&directory, &file), text));
            }
            for file in self.expand(&command.appends, &outputs) {
                (self.visit)(Operation::Append(join(&directory, &file), text));
            }
            let words = self.expand(&command.words[keyword_count(command)..], &outputs);
            let words: Vec<_> = words.iter().map(String::as_str).collect();
            let input = command.input.clone().or(piped.take());
            // A here-document is seldom more than copied, which is cheap.
            self.spent += input.as_ref().map_or(0, |text| text.len() / 16);
            let is_substituted = subshells.iter().any(|(_, number, _)| number.is_some());
            (self.printed, self.is_captured) = (
                None,
                is_captured || is_substituted || command.ending == Ending::Pipe,
            );
            let is_while = command.words.first().and_then(Word::bare) == Some("while");
            match (words.as_slice(), command.ending) {
                (["for", name, "in", values @ ..], _) => {
                    self.repeat(name, values, take_body(&mut steps))
                }
                ([.., name], _)
                    if is_while
                        && words.contains(&"read")
                        && let Some(lines) = &input =>
                {
                    self.repeat(name, &Vec::from_iter(lines.lines()), take_body(&mut steps));
                }
                (["cd" | "pushd" | "popd", ..], Ending::Pipe | Ending::Background) => {}
                _ => self.run(&words, &directory, input.as_deref()),
            }
            if command.ending == Ending::Pipe {
                piped = self.printed.take();
            } else if command.ending == Ending::Or && words.first() == Some(&"cd") {
                unmoved = Some(directory);
            }
        }
        self.is_captured = is_captured;
    }

    /// `outputs` has what each substitution printed.
    fn expand(&mut self, words: &[Word], outputs: &HashMap<usize, String>) -> Vec<String> {
        let matches_patterns = words.first().and_then(Word::bare) != Some("noglob");
        let mut arguments = Vec::new();
        for word in words {
            if let Some(text) = word.plain().filter(|_| self.spent < self.budget) {
                self.spent += text.len() + 1;
                arguments.push(text.to_owned());
                continue;
            }
            let value_of = |part: &Part| match part {
                Part::Variable { name, .. } => word::parameter(name, |name| self.variable(name)),
                Part::Output {
                    number: Some(number),
                    ..
                } if let Some(text) = outputs.get(number) => text.trim_end().to_owned(),
                _ => UNKNOWN.to_owned(),
            };
            let Some(expanded) = (self.spent < self.budget)
                .then(|| word.expand(value_of))
                .flatten()
            else {
                self.is_whole = false;
                arguments.push(UNKNOWN.to_owned());
                continue;
            };
            for Argument {
                text,
                pattern,
                is_pattern,
            } in expanded
            {
                let is_matched = is_pattern && matches_patterns && self.spent < self.budget;
                let names =
                    is_matched.then(|| self.surroundings.matches(&self.shell.directory, &pattern));
                let names = names
                    .filter(|names| !names.is_empty())
                    .unwrap_or_else(|| vec![text]);
                self.spent += names.iter().map(|name| name.len() + 1).sum::<usize>()
                    + usize::from(is_matched) * COMMAND_COST;
                arguments.extend(names);
            }
        }
        arguments
    }

    fn variable(&self, name: &str) -> String {
        match (name, self.shell.variables.get(name)) {
            ("PWD", _) => anchored(&self.shell.directory),
            ("OLDPWD", _) => anchored(&self.shell.previous),
            (_, Some(value)) => value.to_string(),
            ("HOME", None) => "~".to_owned(),
            _ if let Some(value) = self.surroundings.variable(name) => value,
            ("TMPDIR", None) => format!("/tmp/{UNKNOWN}"),
            (_, None) => UNKNOWN.to_owned(),
        }
    }

    fn set(&mut self, name: &str, value: &str) {
        self.shell.variables.insert(name.to_owned(), value.into());
    }

    fn repeat(&mut self, name: &str, values: &[&str], body: &[ScriptStep]) {
        self.spent += body.len();
        for value in values {
            self.set(name, value);
            self.nest(|walk| walk.steps(body));
        }
        self.printed = None;
    }

    fn nest(&mut self, inner: impl FnOnce(&mut Self)) {
        self.is_whole &= self.nesting < MAX_NESTING;
        if self.nesting < MAX_NESTING && self.spent < self.budget {
            self.nesting += 1;
            inner(self);
            self.nesting -= 1;
        }
    }

    fn run(&mut self, words: &[&str], directory: &Path, input: Option<&str>) {
        let (assignments, words) = words.split_at(
            words
                .iter()
                .map_while(|word| word::assignment(word))
                .count(),
        );
        let assignments = assignments.iter().filter_map(|word| word::assignment(word));
        let [program, arguments @ ..] = words else {
            return assignments.for_each(|(name, value)| self.set(name, value));
        };
        let repository =
            assignments.filter(|(name, _)| ["GIT_DIR", "GIT_WORK_TREE"].contains(name));
        let directory = &join(directory, repository.max().map_or("", |(_, path)| path));
        let operands = || Options::parse(arguments, &[]).operands;
        match runner::base_name(program).to_ascii_lowercase().as_str() {
            "cd" => self.change_to(operands().first().unwrap_or(&"~"), directory),
            "pushd" if self.shell.pushed.len() < MAX_NESTING => {
                self.shell.pushed.push(directory.clone());
                self.change_to(operands().first().unwrap_or(&UNKNOWN), directory);
            }
            "popd" => {
                self.shell.directory = self.shell.pushed.pop().unwrap_or_else(|| directory.clone())
            }
            "pwd" => self.printed = Some(anchored(directory)),
            "export" | "local" | "declare" | "readonly" => {
                arguments
                    .iter()
                    .filter_map(|word| word::assignment(word))
                    .for_each(|(name, to)| self.set(name, to));
            }
            "read" | "unset" => operands().iter().for_each(|name| self.set(name, UNKNOWN)),
            "git" => self.git(arguments, directory, input),
            "find" => self.find(&Program {
                name: "find",
                arguments,
                directory,
                input,
            }),
            name => self.start(&Program {
                name,
                arguments,
                directory,
                input,
            }),
        }
    }

    fn change_to(&mut self, target: &str, from: &Path) {
        let target = if target == "-" {
            self.shell.previous.clone()
        } else {
            join(from, target)
        };
        self.shell.previous = replace(&mut self.shell.directory, target);
    }

    fn git(&mut self, arguments: &[&str], directory: &Path, input: Option<&str>) {
        let (options, arguments) = Options::leading(arguments, GIT_VALUED);
        if !options.has(&["h", "help", "v", "version"]) && !self.commits_own_index(arguments) {
            let moves = options.values(&["C"]).chain(
                options
                    .value(&["work-tree"])
                    .or(options.value(&["git-dir"])),
            );
            let directory = &moves.fold(directory.to_owned(), |directory, path| {
                join(&directory, path)
            });
            self.start(&Program {
                name: "git",
                arguments,
                directory,
                input,
            });
        }
    }

    /// Whether git commits an index that the script has made, and so takes nothing that others
    /// have staged.
    fn commits_own_index(&self, arguments: &[&str]) -> bool {
        let ["commit", arguments @ ..] = arguments else {
            return false;
        };
        let options = Options::parse(arguments, git::valued("commit"));
        self.shell.variables.contains_key("GIT_INDEX_FILE")
            && options.operands.is_empty()
            && !options.has(&["a", "all"])
    }

    fn find(&mut self, find: &Program<'_>) {
        let mut commands: Vec<&[&str]> = Vec::new();
        let mut rest = find.arguments;
        while let Some(word) = rest.split_off_first() {
            if *word == "-delete" {
                commands.push(&["rm", "-d", "{}"]);
            } else if word.starts_with("-exec") || word.starts_with("-ok") {
                let end = rest
                    .iter()
                    .position(|word| matches!(*word, ";" | "+"))
                    .unwrap_or(rest.len());
                commands.extend(rest.split_off(..end));
            }
        }
        if commands.is_empty() {
            return self.start(find);
        }
        let found = self
            .surroundings
            .output(find)
            .unwrap_or_else(|| UNKNOWN.to_owned());
        for words in commands {
            self.for_each_line(words, "{}", &found, find.directory);
        }
    }

    /// Runs the `words` for each line, which takes the placeholder's place.
    fn for_each_line(&mut self, words: &[&str], placeholder: &str, lines: &str, directory: &Path) {
        let mut printed = Some(String::new());
        for line in lines.lines() {
            self.spent += words
                .iter()
                .map(|word| word.len() + line.len())
                .sum::<usize>();
            self.nest(|walk| {
                let words: Vec<_> = words
                    .iter()
                    .map(|word| word.replacen(placeholder, line, 4))
                    .collect();
                walk.run(
                    &Vec::from_iter(words.iter().map(String::as_str)),
                    directory,
                    None,
                );
            });
            printed = printed
                .zip(self.printed.take())
                .map(|(all, own)| all + own.trim_end() + "\n");
        }
        self.printed = printed;
    }

    fn start(&mut self, program: &Program<'_>) {
        let Some((inner, directory)) = runner::inner(program) else {
            if self.is_captured {
                self.printed =
                    text_tools::output(program).or_else(|| self.surroundings.output(program));
            }
            return (self.visit)(Operation::Run(program));
        };
        let directory = join(program.directory, directory);
        match inner {
            Inner::Words(words) => self.nest(|walk| walk.run(&words, &directory, program.input)),
            Inner::Arguments(words) => self.nest(|walk| walk.run(&words, &directory, None)),
            Inner::EachLine { words, placeholder } => {
                self.for_each_line(
                    &words,
                    placeholder,
                    program.input.unwrap_or(UNKNOWN),
                    &directory,
                );
            }
            Inner::Script { text, parameters } => {
                let outer = self.shell.variables.clone();
                self.spent += outer.len() * 16;
                parameters
                    .iter()
                    .enumerate()
                    .for_each(|(number, value)| self.set(&number.to_string(), value));
                self.set(
                    "@",
                    &parameters
                        .get(1..)
                        .map_or(UNKNOWN.to_owned(), |all| all.join("\n")),
                );
                self.script(&text, &directory);
                self.shell.variables = outer;
            }
            Inner::Input => self.script(program.input.unwrap_or_default(), &directory),
        }
    }

    /// Runs a script in a shell of its own.
    fn script(&mut self, script: &str, directory: &Path) {
        let (directory, variables) = (directory.to_owned(), self.shell.variables.clone());
        self.spent += script.len() / 16 + variables.len() * 16;
        let inner = Shell {
            previous: directory.clone(),
            directory,
            pushed: Vec::new(),
            variables,
        };
        let outer = replace(&mut self.shell, inner);
        self.nest(|walk| {
            let (steps, is_whole) = lexer::steps(script);
            walk.is_whole &= is_whole;
            walk.steps(&steps);
        });
        self.shell = outer;
    }
}

/// A directory as a path that means the same anywhere.
fn anchored(directory: &Path) -> String {
    match directory.to_string_lossy() {
        path if path.starts_with(['/', '~']) => path.into_owned(),
        path => format!("{START}/{path}"),
    }
}

/// The here-document that a command prints as it is.
fn copied_input(command: &Command) -> Option<&str> {
    match &command.words[keyword_count(command)..] {
        [program] if program.bare() == Some("cat") => command.input.as_deref(),
        _ => None,
    }
}

/// How many words stand before the program.
fn keyword_count(command: &Command) -> usize {
    let is_definition = command.words.len() > 1 && command.words[0].bare() == Some("function");
    let start = if is_definition { 2 } else { 0 };
    let is_keyword = |word: &&Word| word.bare().is_some_and(|word| KEYWORDS.contains(&word));
    start + command.words[start..].iter().take_while(is_keyword).count()
}

/// Takes the steps of a loop, up to its `done`.
fn take_body<'s>(steps: &mut &'s [ScriptStep]) -> &'s [ScriptStep] {
    let mut depth = 0;
    let is_end = |step: &ScriptStep| {
        let ScriptStep::Command(command) = step else {
            return false;
        };
        match command.words.first().and_then(Word::bare) {
            Some("do") => depth += 1,
            Some("done") => depth -= 1,
            _ => return false,
        }
        depth <= 0
    };
    let (body, rest) = steps.split_at(steps.iter().position(is_end).unwrap_or(steps.len()));
    *steps = rest;
    body
}
