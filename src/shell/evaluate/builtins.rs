//! Simple commands: assignments, functions, and the commands that change the shell itself.

use std::mem;
use std::rc::Rc;

use super::evaluator::Evaluator;
use super::state::{self, Flow, Shell};
use crate::shell::machine::Presence;
use crate::shell::options::Options;
use crate::shell::parse;
use crate::shell::programs::test;
use crate::shell::syntax::{Assignment, Command, SimpleCommand};
use crate::shell::value::{Location, Value, texts};

/// `pushd` remembers at most this many directories.
const MAX_PUSHED: usize = 32;

impl Evaluator<'_> {
    pub fn simple_command(&mut self, command: &SimpleCommand, shell: Shell) -> Flow {
        let words = self.expand(&command.words, &shell);
        let mut assigned = shell.clone();
        for assignment in &command.assignments {
            self.assign(assignment, &mut assigned);
        }
        let Some((program, arguments)) = words.split_first() else {
            return Flow::either(assigned);
        };
        if let Some(body) = shell.functions.get(program.text()) {
            return self.call_function(body, arguments, assigned);
        }
        let (program, arguments) = match (program.text(), arguments) {
            ("builtin" | "command", [program, rest @ ..]) => (program, rest),
            _ => (program, arguments),
        };
        match program.text() {
            "export" | "local" | "declare" | "typeset" | "readonly" => Flow::succeeded(assigned),
            name => self.builtin(name, arguments, &shell).unwrap_or_else(|| {
                self.run(&words, &assigned);
                Flow::either(shell)
            }),
        }
    }

    fn assign(&mut self, assignment: &Assignment, shell: &mut Shell) {
        let mut values = if assignment.is_list {
            self.expand(&assignment.words, shell)
        } else {
            let words = assignment.words.iter();
            words.map(|word| self.single_value(word, shell)).collect()
        };
        if assignment.appends {
            values = match shell.variables.get(&assignment.name) {
                Some(earlier) if assignment.is_list && self.spend(16 * earlier.len()) => {
                    [earlier, &values[..]].concat()
                }
                _ => vec![Value::UNKNOWN],
            };
        }
        shell.set(&assignment.name, values);
    }

    fn call_function(&mut self, body: &Command, arguments: &[Value], mut shell: Shell) -> Flow {
        let callers = shell.variables.get("@").cloned();
        shell.set("@", arguments.to_vec());
        let outer = self.returned.take();
        let ended = self.command(body, shell).afterwards();
        let returned = mem::replace(&mut self.returned, outer);
        let Some(mut shell) = state::merge(ended, returned) else {
            return Flow::default();
        };
        shell.set(
            "@",
            callers.map_or(vec![Value::UNKNOWN], |all| all.to_vec()),
        );
        Flow::either(shell)
    }

    /// `None` for a command that is a program of its own.
    fn builtin(&mut self, name: &str, arguments: &[Value], shell: &Shell) -> Option<Flow> {
        let operand = || Options::parse(arguments, "").operands.first().copied();
        let mut shell = shell.clone();
        Some(match name {
            "true" | ":" => Flow::succeeded(shell),
            "false" => Flow::new(shell, Some(false)),
            "test" | "[" => {
                let words = arguments.strip_suffix(&[Value::from("]")]);
                let presence = |path: &Value| self.presence(&shell.directory().join(path));
                let holds = test::holds(words.unwrap_or(arguments), &presence);
                Flow::new(shell, holds)
            }
            "cd" => {
                let directory = match operand() {
                    Some(path) if path.is("-") => shell.previous.clone(),
                    path => shell.directory().join(path.unwrap_or(&"~".into())),
                };
                self.change_directory(directory, shell)
            }
            "pushd" => self.push_directory(operand().unwrap_or(&Value::UNKNOWN), shell),
            "popd" => match shell.change().pushed.pop() {
                Some(directory) => Flow::succeeded(shell.in_directory(directory)),
                None => Flow::either(shell),
            },
            "read" | "unset" | "mapfile" | "readarray" => {
                for name in Options::parse(arguments, "").operands {
                    shell.set(name.text(), vec![Value::UNKNOWN]);
                }
                Flow::either(shell)
            }
            "set" => Flow::succeeded(set_options(arguments, shell)),
            "shift" => {
                shell.set("@", vec![Value::UNKNOWN]);
                Flow::succeeded(shell)
            }
            "exit" => Flow::default(),
            "return" => {
                self.returned = state::merge(self.returned.take(), Some(shell));
                Flow::default()
            }
            "continue" | "break" => {
                self.continued = state::merge(self.continued.take(), Some(shell));
                Flow::default()
            }
            "eval" => self.text(&texts(arguments).join(" "), arguments, shell),
            "source" | "." => {
                let text = self.script_in(arguments.first()?, &shell)?;
                self.text(&text, &[], shell)
            }
            _ => return None,
        })
    }

    /// Evaluates shell text, which was made of these `words`.
    pub fn text(&mut self, text: &str, words: &[Value], shell: Shell) -> Flow {
        if words.iter().any(|word| word.known().is_none()) {
            self.run(&[Value::UNKNOWN], &shell);
        }
        if !self.spend(text.len() / 4) {
            return Flow::default();
        }
        let (script, is_whole) = parse::script(text);
        if !is_whole {
            self.cut();
        }
        self.script(&script, shell)
    }

    /// The text of a file that the script itself has written. No file on the disk is read.
    pub fn script_in(&self, file: &Value, shell: &Shell) -> Option<Rc<str>> {
        self.files.text(shell.directory().join(file).known()?)
    }

    fn change_directory(&self, directory: Location, shell: Shell) -> Flow {
        let succeeds = if self.machine.is_none() || directory == Location::Temporary {
            Some(true)
        } else {
            let presence = self.presence(&directory);
            presence.map(|presence| presence == Presence::Directory)
        };
        let left = shell.directory().clone();
        let mut flow = Flow::new(shell, succeeds);
        if let Some(moved) = &mut flow.success {
            moved.change().previous = left;
            moved.change().directories = vec![directory];
        }
        flow
    }

    fn push_directory(&self, path: &Value, shell: Shell) -> Flow {
        let left = shell.directory().clone();
        let mut flow = self.change_directory(left.join(path), shell);
        if let Some(moved) = &mut flow.success
            && moved.pushed.len() < MAX_PUSHED
        {
            moved.change().pushed.push(left);
        }
        flow
    }
}

fn set_options(arguments: &[Value], mut shell: Shell) -> Shell {
    let options = Options::parse(arguments, "o");
    if options.has("e") || options.values("o").iter().any(|name| name.is("errexit")) {
        shell.change().exits_on_error = true;
    }
    if options.action_is("+e +eu +o") {
        shell.change().exits_on_error = false;
    } else if !options.operands.is_empty() {
        shell.set("@", options.operands.into_iter().cloned().collect());
    }
    shell
}
