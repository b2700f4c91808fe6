//! Follows a script through `cd`, variables, loops, runners and nested shells, to the programs that it runs.

use std::collections::HashMap;
use std::mem::{replace, take};
use std::path::{Path, PathBuf};

use super::lexer::{self, Command, Ending, Step};
use super::options::Options;
use super::runner::{self, Inner};
use super::word::{MAX_PATH, UNKNOWN, Word};

/// How deep loops, runners and nested shells are followed.
const MAX_NESTING: usize = 16;
/// The bytes of arguments after which the walk ends, since loops and variables multiply them.
pub const BUDGET: usize = 4 << 20;
/// What a command costs of that, however short.
const COMMAND_COST: usize = 256;

const KEYWORDS: &[&str] = &["!", "{", "if", "then", "elif", "else", "while", "until", "do"];
const GIT_VALUED: &[&str] = &["C", "c", "git-dir", "work-tree", "namespace", "super-prefix", "config-env"];

/// What a script does. A path is relative to the script's own directory, absolute, or under `~`. Any path or
/// argument may hold [`UNKNOWN`].
pub enum Action<'a> {
    Run(Program<'a>),
    Redirect(PathBuf),
}

pub struct Program<'a> {
    /// In lower case, since macOS finds it in any.
    pub name: &'a str,
    /// Git's own options are followed and left out, so its arguments begin with the subcommand.
    pub arguments: &'a [&'a str],
    pub directory: &'a Path,
    /// Its standard input, where the script spells that out.
    pub input: Option<&'a str>,
}

/// Ends once it has spent the `budget`, which is [`BUDGET`] at the most.
pub fn walk(script: &str, budget: usize, visit: &mut dyn FnMut(Action<'_>)) {
    Walk { visit, shell: Shell::default(), variables: HashMap::new(), nesting: 0, spent: 0, budget }
        .steps(&lexer::steps(script));
}

/// A budget that grows with a script, for where there may be thousands of scripts. Only nested loops run out of it.
pub fn budget_for(script: &str) -> usize {
    script.len().saturating_mul(COMMAND_COST).min(BUDGET)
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
}

struct Walk<'v> {
    visit: &'v mut dyn FnMut(Action<'_>),
    shell: Shell,
    variables: HashMap<String, String>,
    nesting: usize,
    spent: usize,
    budget: usize,
}

impl Walk<'_> {
    fn steps(&mut self, mut steps: &[Step]) {
        let mut subshells = Vec::new();
        let mut piped = None;
        // After `cd dir ||`, the next command runs where the shell was.
        let mut unmoved = None;
        while self.spent < self.budget
            && let Some(step) = steps.split_off_first()
        {
            self.spent += COMMAND_COST;
            let command = match step {
                Step::Command(command) => command,
                Step::Enter => {
                    subshells.push(self.shell.clone());
                    continue;
                }
                Step::Leave => {
                    self.shell = subshells.pop().unwrap_or_else(|| take(&mut self.shell));
                    continue;
                }
            };
            let words = self.expand(&command.words[keyword_count(command)..]);
            let words: Vec<_> = words.iter().map(String::as_str).collect();
            let input = command.input.clone().or(piped.take());
            // A here-document is seldom more than copied, which is cheap.
            self.spent += input.as_ref().map_or(0, |text| text.len() / 16);
            let directory = unmoved.take().unwrap_or_else(|| self.shell.directory.clone());
            for output in self.expand(&command.outputs) {
                (self.visit)(Action::Redirect(join(&directory, &output)));
            }
            match (words.as_slice(), command.ending) {
                (["for", name, "in", values @ ..], _) => self.repeat(name, values, take_body(&mut steps)),
                (["cd" | "pushd" | "popd", ..], Ending::Pipe | Ending::Background) => {}
                (["cat"], Ending::Pipe) => piped = input,
                (["echo", text @ ..], Ending::Pipe) => piped = Some(text.join(" ")),
                _ => self.run(&words, &directory, input.as_deref()),
            }
            if command.ending == Ending::Or && words.first() == Some(&"cd") {
                unmoved = Some(directory);
            }
        }
    }

    fn expand(&mut self, words: &[Word]) -> Vec<String> {
        let mut arguments = Vec::new();
        for word in words {
            if self.spent > self.budget {
                arguments.push(UNKNOWN.to_owned());
                break;
            }
            let expanded = word.expand(|name| self.variable(name));
            self.spent += expanded.iter().map(|argument| argument.len() + 1).sum::<usize>();
            arguments.extend(expanded);
        }
        arguments
    }

    fn variable(&self, name: &str) -> String {
        let anchored = |directory: &Path| match directory.to_string_lossy() {
            path if path.starts_with(['/', '~']) => path.into_owned(),
            path => format!("{START}/{path}"),
        };
        match (name, self.variables.get(name)) {
            ("PWD", _) => anchored(&self.shell.directory),
            ("OLDPWD", _) => anchored(&self.shell.previous),
            (_, Some(value)) => value.clone(),
            ("HOME", None) => "~".to_owned(),
            ("TMPDIR", None) => format!("/tmp/{UNKNOWN}"),
            (_, None) => UNKNOWN.to_owned(),
        }
    }

    fn set(&mut self, name: &str, value: &str) {
        // Whether a value with spaces is one word or several depends on quotes that are gone by now.
        let is_plain = value.len() <= MAX_PATH && !value.contains(char::is_whitespace);
        self.variables.insert(name.to_owned(), if is_plain { value } else { UNKNOWN }.to_owned());
    }

    fn repeat(&mut self, name: &str, values: &[&str], body: &[Step]) {
        self.spent += body.len();
        for value in values {
            // What a pattern matches, one name at a time, is not known.
            self.set(name, &value.replace(['*', '?'], UNKNOWN));
            self.nest(|walk| walk.steps(body));
        }
    }

    fn nest(&mut self, inner: impl FnOnce(&mut Self)) {
        if self.nesting < MAX_NESTING && self.spent < self.budget {
            self.nesting += 1;
            inner(self);
            self.nesting -= 1;
        }
    }

    fn run(&mut self, words: &[&str], directory: &Path, input: Option<&str>) {
        let (assignments, words) = words.split_at(words.iter().map_while(|word| assignment(word)).count());
        let assignments = assignments.iter().filter_map(|word| assignment(word));
        let [program, arguments @ ..] = words else {
            return assignments.for_each(|(name, value)| self.set(name, value));
        };
        let repository = assignments.filter(|(name, _)| ["GIT_DIR", "GIT_WORK_TREE"].contains(name));
        let directory = &join(directory, repository.max().map_or("", |(_, path)| path));
        let operands = || Options::parse(arguments, &[]).operands;
        match runner::base_name(program).to_ascii_lowercase().as_str() {
            "cd" => self.change_to(operands().first().unwrap_or(&"~"), directory),
            "pushd" if self.shell.pushed.len() < MAX_NESTING => {
                self.shell.pushed.push(directory.clone());
                self.change_to(operands().first().unwrap_or(&UNKNOWN), directory);
            }
            "popd" => self.shell.directory = self.shell.pushed.pop().unwrap_or_else(|| directory.clone()),
            "export" | "local" | "declare" | "readonly" => {
                arguments
                    .iter()
                    .filter_map(|word| assignment(word))
                    .for_each(|(name, to)| self.set(name, to));
            }
            "read" | "unset" => operands().iter().for_each(|name| self.set(name, UNKNOWN)),
            "git" => self.git(arguments, directory, input),
            "find" => self.find(arguments, directory),
            name => self.start(Program { name, arguments, directory, input }),
        }
    }

    fn change_to(&mut self, target: &str, from: &Path) {
        let target = if target == "-" { self.shell.previous.clone() } else { join(from, target) };
        self.shell.previous = replace(&mut self.shell.directory, target);
    }

    fn git(&mut self, arguments: &[&str], directory: &Path, input: Option<&str>) {
        let (options, arguments) = Options::leading(arguments, GIT_VALUED);
        if !options.has(&["h", "help", "v", "version"]) {
            let moves =
                options.values(&["C"]).chain(options.value(&["work-tree"]).or(options.value(&["git-dir"])));
            let directory = &moves.fold(directory.to_owned(), |directory, path| join(&directory, path));
            self.start(Program { name: "git", arguments, directory, input });
        }
    }

    fn find(&mut self, arguments: &[&str], directory: &Path) {
        let is_action = |word: &&str| ["-exec", "-execdir", "-ok", "-okdir", "-delete"].contains(word);
        let (search, actions) = arguments.split_at(arguments.iter().position(is_action).unwrap_or(0));
        // Any other test narrows the search in a way that no pattern can.
        let found = match search {
            [top, "-name", name] | [top, "-type", _, "-name", name] | [top, "-name", name, "-type", _] => {
                format!("{top:.MAX_PATH$}/**/{name:.MAX_PATH$}")
            }
            [top] | [top, "-type", "f"] => format!("{top:.MAX_PATH$}/**/*"),
            _ => UNKNOWN.to_owned(),
        };
        for action in actions.split(|word| matches!(*word, ";" | "+")) {
            let words = match action {
                ["-delete", ..] => &["rm", "{}"],
                [flag, words @ ..] if is_action(flag) && words.len() < COMMAND_COST => words,
                _ => continue,
            };
            self.script(&runner::fill(words, "{}", &found), directory);
        }
    }

    fn start(&mut self, program: Program<'_>) {
        let Some((inner, directory)) = runner::inner(program.name, program.arguments) else {
            return (self.visit)(Action::Run(program));
        };
        let directory = join(program.directory, directory);
        match inner {
            Inner::Words(words) => self.nest(|walk| walk.run(&words, &directory, program.input)),
            Inner::Script(script) => self.script(&script, &directory),
            Inner::Input => self.script(program.input.unwrap_or_default(), &directory),
        }
    }

    /// Runs a script in a shell of its own.
    fn script(&mut self, script: &str, directory: &Path) {
        let inner = Shell { directory: directory.into(), previous: directory.into(), pushed: Vec::new() };
        let outer = replace(&mut self.shell, inner);
        self.spent += script.len();
        self.nest(|walk| walk.steps(&lexer::steps(script)));
        self.shell = outer;
    }
}

fn assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').filter(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

/// How many words stand before the program.
fn keyword_count(command: &Command) -> usize {
    let is_definition = command.words.len() > 1 && command.words[0].bare() == Some("function");
    let start = if is_definition { 2 } else { 0 };
    let is_keyword = |word: &&Word| word.bare().is_some_and(|word| KEYWORDS.contains(&word));
    start + command.words[start..].iter().take_while(is_keyword).count()
}

/// Takes the steps of a loop, up to its `done`.
fn take_body<'s>(steps: &mut &'s [Step]) -> &'s [Step] {
    let mut depth = 0;
    let is_end = |step: &Step| {
        let Step::Command(command) = step else { return false };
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
