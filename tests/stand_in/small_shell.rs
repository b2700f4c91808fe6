//! As much of a POSIX shell as most tests need, for Windows, which has none.
//!
//! It knows quotes, variables, `~`, redirections, `;`, `&&`, `||`, `|`, and a few commands for files. It panics at
//! anything else, so that no test passes because its script was not understood.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::iter::Peekable;
use std::os::windows::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Output, Stdio};
use std::str::Chars;

/// Longer ones come first.
const OPERATORS: [&str; 12] = [
    "2>&1", ">&2", "&&", "||", ">>", "2>", "<<", ";", "\n", "|", "<", ">",
];

#[derive(Clone)]
pub struct Shell {
    variables: BTreeMap<String, String>,
    directory: PathBuf,
    exits_on_error: bool,
    has_exited: bool,
}

/// A command, with its words expanded.
#[derive(Default)]
struct Simple {
    assignments: Vec<(String, String)>,
    words: Vec<String>,
    redirections: Vec<(&'static str, String)>,
    /// The operator after it. Empty at the end of the script.
    then: &'static str,
}

impl Shell {
    /// A shell with the variables and the directory of `command`.
    pub fn like(command: &Command) -> Self {
        let mut variables = BTreeMap::new();
        for (name, value) in command.get_envs() {
            let value = value.unwrap().to_str().unwrap();
            variables.insert(name.to_str().unwrap().to_owned(), value.to_owned());
        }
        Self {
            variables,
            directory: command.get_current_dir().unwrap().to_owned(),
            exits_on_error: false,
            has_exited: false,
        }
    }

    /// The program that a script of one command runs.
    #[allow(dead_code, reason = "the stand-in has no use for it")]
    pub fn program(&self, script: &str) -> Command {
        let simple = self.parse(&mut script.chars().peekable());
        assert!(
            simple.then.is_empty() && simple.redirections.is_empty(),
            "this needs a real shell: {script}"
        );
        self.command(&simple)
    }

    /// The commands of a pipeline run one after the other.
    pub fn run(&mut self, script: &str) -> Output {
        let mut chars = script.chars().peekable();
        let mut all = output(0, "");
        let mut before = ";";
        let mut piped = Vec::new();
        let mut is_skipped = false;
        while chars.peek().is_some() && !self.has_exited {
            let simple = self.parse(&mut chars);
            match before {
                "&&" => is_skipped = !all.status.success(),
                "||" => is_skipped = all.status.success(),
                "|" => {}
                _ => is_skipped = false,
            }
            before = simple.then;
            if is_skipped {
                continue;
            }
            let done = self.run_redirected(&simple, std::mem::take(&mut piped));
            all.status = done.status;
            all.stderr.extend(done.stderr);
            match simple.then {
                "|" => piped = done.stdout,
                _ => all.stdout.extend(done.stdout),
            }
            let is_tested = matches!(simple.then, "&&" | "||" | "|");
            self.has_exited |= self.exits_on_error && !is_tested && !done.status.success();
        }
        all
    }

    fn parse(&self, chars: &mut Peekable<Chars<'_>>) -> Simple {
        let mut simple = Simple::default();
        loop {
            while chars.next_if_eq(&' ').is_some() {}
            match take_operator(chars) {
                Some("<<") => panic!("a here-document needs a real shell"),
                Some(then @ ("&&" | "||" | "|" | ";" | "\n")) => return Simple { then, ..simple },
                Some(joining @ ("2>&1" | ">&2")) => {
                    simple.redirections.push((joining, String::new()))
                }
                Some(operator) => {
                    while chars.next_if_eq(&' ').is_some() {}
                    simple.redirections.push((operator, self.take_word(chars)));
                }
                None if chars.peek().is_none() => return simple,
                None => {
                    let word = self.take_word(chars);
                    match word.split_once('=') {
                        Some((name, value)) if simple.words.is_empty() => {
                            simple.assignments.push((name.to_owned(), value.to_owned()));
                        }
                        _ if word == "exec" && simple.words.is_empty() => {}
                        _ => simple.words.push(word),
                    }
                }
            }
        }
    }

    fn take_word(&self, chars: &mut Peekable<Chars<'_>>) -> String {
        let mut word = String::new();
        let mut quote = None;
        while let Some(c) = chars.next_if(|c| quote.is_some() || !" \n;|&<>".contains(*c)) {
            match (c, quote) {
                (_, Some(open)) if c == open => quote = None,
                (_, Some('\'')) => word.push(c),
                ('\'' | '"', None) => quote = Some(c),
                ('$', _) => word.push_str(self.take_variable(chars)),
                // Any other backslash is a part of a path.
                ('\\', _) => word.push(chars.next_if(|next| "\"'$; ".contains(*next)).unwrap_or(c)),
                ('~', None) if word.is_empty() || word.ends_with('=') => {
                    word.push_str(&self.variables["HOME"])
                }
                ('*' | '(' | '`', None) => panic!("`{c}` needs a real shell"),
                _ => word.push(c),
            }
        }
        assert!(
            chars.peek() != Some(&'&') || take_operator(&mut chars.clone()).is_some(),
            "`&` needs a real shell"
        );
        word
    }

    fn take_variable(&self, chars: &mut Peekable<Chars<'_>>) -> &str {
        let name: String =
            std::iter::from_fn(|| chars.next_if(|c| c.is_ascii_alphanumeric() || *c == '_'))
                .collect();
        assert!(!name.is_empty(), "this use of `$` needs a real shell");
        self.variables.get(&name).map_or("", String::as_str)
    }

    fn run_redirected(&mut self, simple: &Simple, mut input: Vec<u8>) -> Output {
        for (operator, name) in &simple.redirections {
            if *operator == "<" && name != "/dev/null" {
                input = fs::read(self.directory.join(name)).unwrap();
            }
        }
        let mut done = self
            .run_simple(simple, input)
            .unwrap_or_else(|error| Output {
                stderr: format!("{error}\n").into(),
                ..output(1, "")
            });
        for (operator, name) in simple.redirections.iter().rev() {
            match *operator {
                "2>&1" => done.stdout.append(&mut done.stderr),
                ">&2" => done.stderr.append(&mut done.stdout),
                "2>" => self.save(name, &mut done.stderr, false),
                ">" | ">>" => self.save(name, &mut done.stdout, *operator == ">>"),
                _ => {}
            }
        }
        done
    }

    fn save(&self, name: &str, bytes: &mut Vec<u8>, appends: bool) {
        if name != "/dev/null" {
            let mut options = File::options();
            options
                .create(true)
                .write(true)
                .append(appends)
                .truncate(!appends);
            options
                .open(self.directory.join(name))
                .expect(name)
                .write_all(bytes)
                .unwrap();
        }
        bytes.clear();
    }

    fn run_simple(&mut self, simple: &Simple, input: Vec<u8>) -> io::Result<Output> {
        let words: Vec<&str> = simple.words.iter().map(String::as_str).collect();
        let path = |name: &str| self.directory.join(name);
        match words[..] {
            [] => self.variables.extend(simple.assignments.clone()),
            ["true"] => {}
            ["false"] => return Ok(output(1, "")),
            ["exit", code] => {
                self.has_exited = true;
                return Ok(output(code.parse().unwrap(), ""));
            }
            ["set", "-e"] => self.exits_on_error = true,
            ["export", assignment] => {
                let (name, value) = assignment.split_once('=').unwrap();
                self.variables.insert(name.to_owned(), value.to_owned());
            }
            ["cd"] => self.directory = self.variables["HOME"].clone().into(),
            ["cd", directory] => self.directory = std::path::absolute(path(directory))?,
            ["pwd"] => return Ok(output(0, format!("{}\n", self.directory.display()))),
            ["echo", ..] => return Ok(output(0, words[1..].join(" ") + "\n")),
            ["printf", format] => return Ok(output(0, unescape(format))),
            ["sh", "-c", script] => return Ok(self.clone().run(script)),
            ["sh", file] => return Ok(self.clone().run(&fs::read_to_string(path(file))?)),
            ["tee", ..] => {
                let appends = words[1] == "-a";
                for file in &words[1 + usize::from(appends)..] {
                    self.save(file, &mut input.clone(), appends);
                }
            }
            ["touch", file] => self.save(file, &mut Vec::new(), true),
            ["rmdir", directory] => fs::remove_dir(path(directory))?,
            ["cat"] => return Ok(output(0, input)),
            ["cat", file] => return Ok(output(0, fs::read(path(file))?)),
            ["mkdir", directory] | ["mkdir", "-p", directory] => {
                fs::create_dir_all(path(directory))?
            }
            ["cp", from, to] if !path(to).is_dir() => _ = fs::copy(path(from), path(to))?,
            ["mv", from, to] if !path(to).is_dir() => fs::rename(path(from), path(to))?,
            ["rm", "-r" | "-rf", directory] if path(directory).is_dir() => {
                fs::remove_dir_all(path(directory))?
            }
            ["rm", first, ..] if !first.starts_with('-') => {
                for file in &words[1..] {
                    fs::remove_file(path(file))?;
                }
            }
            _ => return run_with_input(self.command(simple), input),
        }
        Ok(output(0, ""))
    }

    fn command(&self, simple: &Simple) -> Command {
        let (program, arguments) = simple.words.split_first().unwrap();
        assert!(
            ["git", "squadrant"].contains(&&**program) || program.ends_with(".exe"),
            "{:?} needs a program of Unix",
            simple.words
        );
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.directory);
        command
            .env_clear()
            .envs(&self.variables)
            .envs(simple.assignments.clone());
        command
    }
}

/// The bytes that a format of `printf` stands for.
fn unescape(format: &str) -> Vec<u8> {
    assert!(!format.contains('%'), "`%` needs a real shell");
    let mut bytes = Vec::new();
    let mut parts = format.split('\\');
    bytes.extend(parts.next().unwrap().bytes());
    for part in parts {
        let digits = part.bytes().take(3).take_while(u8::is_ascii_digit).count();
        let (escape, rest) = part.split_at(digits.max(1));
        bytes.push(match escape {
            "n" => b'\n',
            "r" => b'\r',
            octal => u8::from_str_radix(octal, 8).unwrap(),
        });
        bytes.extend(rest.bytes());
    }
    bytes
}

fn take_operator(chars: &mut Peekable<Chars<'_>>) -> Option<&'static str> {
    let next: String = chars.clone().take(4).collect();
    let operator = OPERATORS
        .into_iter()
        .find(|operator| next.starts_with(operator))?;
    chars.nth(operator.len() - 1);
    Some(operator)
}

fn run_with_input(mut command: Command, input: Vec<u8>) -> io::Result<Output> {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let mut pipe = child.stdin.take().unwrap();
    std::thread::spawn(move || pipe.write_all(&input));
    child.wait_with_output()
}

fn output(code: u32, stdout: impl Into<Vec<u8>>) -> Output {
    Output {
        status: ExitStatus::from_raw(code),
        stdout: stdout.into(),
        stderr: Vec::new(),
    }
}
