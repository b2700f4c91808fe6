//! Starts a program: follows a runner to its command, and adds the program's effects and output.

use super::evaluator::Evaluator;
use super::state::Shell;
use crate::shell::effect::{Effect, Files, Verb};
use crate::shell::machine::Presence;
use crate::shell::program::{Program, name_of};
use crate::shell::programs::runners::{self, Inner};
use crate::shell::programs::{self, filters, find, git};
use crate::shell::syntax::is_name;
use crate::shell::value::{Location, Value};

impl Evaluator<'_> {
    /// Runs a command that can't change the shell. It may begin with assignments, as after `env`.
    pub fn run(&mut self, words: &[Value], shell: &Shell) {
        let Some((first, arguments)) = words.split_first() else {
            return;
        };
        if let Some((name, value)) = first.text().split_once('=')
            && is_name(name)
        {
            let mut shell = shell.clone();
            shell.set(name, vec![first.with_text(value)]);
            return self.run_inner(arguments, &shell);
        }
        if first.text().contains('/') && self.script_in(first, shell).is_some() {
            return self.run_script_file(words, shell);
        }
        let name = name_of(first);
        let input = self.input.clone();
        let program = Program {
            name: &name,
            arguments,
            directory: &working_directory(&name, shell),
            input: input.as_deref(),
        };
        if let Some(run) = runners::run_by(&program) {
            self.run_for(
                &program,
                run.inner,
                &shell.clone().in_directory(run.directory),
            );
            if run.is_guess {
                self.add([program.unseen()]);
            }
        } else if name == "find" {
            self.find(&program, shell);
        } else {
            self.start(&program, shell);
        }
    }

    fn run_inner(&mut self, words: &[Value], shell: &Shell) {
        let cost = words.iter().map(|word| word.text().len() + 16).sum();
        if self.spend(cost) {
            self.nested(|evaluator| evaluator.run(words, shell));
        }
    }

    fn run_for(&mut self, runner: &Program<'_>, inner: Inner, shell: &Shell) {
        match inner {
            Inner::Words(words) => self.run_inner(&words, shell),
            Inner::WithInput { mut words, by_line } => {
                let count = words.len();
                match runner.input {
                    Some(input) if by_line => words.extend(input.lines().map(Value::from)),
                    Some(input) => words.extend(input.split_whitespace().map(Value::from)),
                    None => words.push(Value::UNKNOWN),
                }
                // With no names, a command that would run with none does nothing to any file.
                if words.len() > count {
                    self.with_input(None, |evaluator| evaluator.run_inner(&words, shell));
                }
            }
            Inner::EachLine { words, placeholder } => {
                let lines = runner.input.map_or(Value::UNKNOWN, Value::from);
                self.run_for_each_line(&words, &placeholder, &lines, shell);
            }
            Inner::Script { text, parameters } => {
                // A script with unknown parts is among the runner's arguments.
                let parameters = parameters.get(1..).unwrap_or_default();
                self.run_shell(&text, runner.arguments, parameters, shell);
            }
            Inner::ScriptFile(words) => self.run_script_file(&words, shell),
        }
    }

    fn run_script_file(&mut self, words: &[Value], shell: &Shell) {
        match self.script_in(&words[0], shell) {
            Some(text) if is_shell_script(&text) => self.run_shell(&text, &[], &words[1..], shell),
            _ => self.run(&[Value::UNKNOWN], shell),
        }
    }

    /// Runs a script, which was made of these `words`, in a shell of its own.
    fn run_shell(&mut self, text: &str, words: &[Value], parameters: &[Value], shell: &Shell) {
        let mut shell = shell.clone();
        shell.set("@", parameters.to_vec());
        shell.change().exits_on_error = false;
        self.apart(|evaluator| {
            evaluator.with_input(None, |evaluator| evaluator.text(text, words, shell))
        });
    }

    fn run_for_each_line(
        &mut self,
        words: &[Value],
        placeholder: &str,
        lines: &Value,
        shell: &Shell,
    ) {
        let lines = match lines.known() {
            Some(text) => text.lines().map(Value::from).collect(),
            None => vec![Value::UNKNOWN],
        };
        for line in &lines {
            if !self.spend(words.len()) {
                return;
            }
            let words: Vec<_> = words
                .iter()
                .map(|word| fill(word, placeholder, line))
                .collect();
            self.with_input(None, |evaluator| evaluator.run_inner(&words, shell));
        }
    }

    fn find(&mut self, program: &Program<'_>, shell: &Shell) {
        let commands = find::commands(program.arguments);
        if commands.is_empty() {
            return self.start(program, shell);
        }
        let found = self.output(program);
        for words in commands {
            if found.is("") && words.first().is_some_and(|word| word.is("git")) {
                // The state that git shares is worth a notice, whichever files there are by then.
                self.run_for_each_line(&words, "{}", &"{}".into(), shell);
            } else {
                self.run_for_each_line(&words, "{}", &found, shell);
            }
        }
    }

    fn start(&mut self, program: &Program<'_>, shell: &Shell) {
        if self.printed.is_some() {
            let output = self.output(program);
            self.print(&output);
        }
        let mut effects = programs::effects(program);
        effects.retain_mut(|effect| self.settle_git(effect, shell));
        self.add(effects);
        self.note_new_directories(program);
    }

    fn output(&mut self, program: &Program<'_>) -> Value {
        if let Some(output) = filters::output(program) {
            return output;
        }
        let output = match &mut self.machine {
            Some(machine) => machine.output(program),
            None if program.name == "find" => find::as_pattern(program.arguments),
            None if matches!(program.name, "sort" | "uniq" | "head" | "tail" | "tr") => {
                program.input.map(String::from)
            }
            None => None,
        };
        output.map_or(Value::UNKNOWN, Value::Known)
    }

    /// Fits a git command to what the script has done so far. Says whether it concerns anybody.
    fn settle_git(&self, effect: &mut Effect, shell: &Shell) -> bool {
        let Effect::Git(command) = effect else {
            return true;
        };
        // A commit from an index of the script's own takes nothing that others have staged.
        if shell.variables.contains_key("GIT_INDEX_FILE") {
            let steps = &mut command.steps;
            steps.retain(|step| (&step.verb, step.files) != (&Verb::Commit, Files::Staged));
        }
        // A directory that an unseen program makes is most likely a project of its own.
        let directory = Location::Known(command.directory.clone());
        self.machine.is_none()
            || self.presence(&directory) == Some(Presence::Directory)
                && !self.files.is_in_new_repository(&command.directory)
    }

    fn note_new_directories(&mut self, program: &Program<'_>) {
        let Some(machine) = &self.machine else {
            return;
        };
        if program.name == "mkdir" {
            for name in program.options("m mode").operands {
                if let Location::Known(path) = program.directory.join(name) {
                    self.files.make_directory(&path);
                }
            }
        } else if let Some(Location::Known(path)) = git::new_repository(program)
            && machine.presence(&path.join(".git")) == Presence::Absent
        {
            self.files.make_repository(&path);
        }
    }
}

/// Git goes by these variables before its own directory.
fn working_directory(program: &str, shell: &Shell) -> Location {
    if program == "git" {
        for name in ["GIT_WORK_TREE", "GIT_DIR"] {
            if let Some([path]) = shell.variables.get(name).map(AsRef::as_ref) {
                return shell.directory().join(path);
            }
        }
    }
    shell.directory().clone()
}

fn is_shell_script(text: &str) -> bool {
    let first_line = text.lines().next().unwrap_or_default();
    !first_line.starts_with("#!") || first_line.split(' ').any(|word| word.ends_with("sh"))
}

/// Puts a line in the place of each placeholder in a word.
fn fill(word: &Value, placeholder: &str, line: &Value) -> Value {
    /// More would let a line multiply itself.
    const MAX_PLACES: usize = 8;
    match line.known() {
        _ if !word.text().contains(placeholder) => word.clone(),
        Some(line) => word.with_text(&word.text().replacen(placeholder, line, MAX_PLACES)),
        None => Value::Unknown(word.text().replace(placeholder, "${_}")),
    }
}
