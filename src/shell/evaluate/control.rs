//! Control flow. Where a condition is not known, both of its ways are followed.

use std::mem;
use std::rc::Rc;

use super::evaluator::Evaluator;
use super::reading;
use super::state::{self, Flow, Shell};
use crate::shell::program::Program;
use crate::shell::programs::files;
use crate::shell::syntax::{
    Command, CommandKind, Connector, Part, Pipeline, Redirect, Script, SimpleCommand, Statement,
    Word,
};
use crate::shell::value::Value;

impl Evaluator<'_> {
    pub fn script(&mut self, script: &Script, shell: Shell) -> Flow {
        let mut flow = Flow::succeeded(shell);
        for statement in script {
            let Some(shell) = flow.afterwards() else {
                return Flow::default();
            };
            if statement.is_background {
                self.apart(|evaluator| evaluator.statement(statement, shell.clone()));
                flow = Flow::succeeded(shell);
                continue;
            }
            flow = self.statement(statement, shell);
            if !self.is_condition && only_command(statement).is_some() {
                flow.failure.take_if(|shell| shell.exits_on_error);
            }
        }
        flow
    }

    /// Evaluates something in a process of its own, which can't leave a function or a loop here.
    pub fn apart<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let jumps = (self.returned.take(), self.continued.take());
        let result = evaluate(self);
        (self.returned, self.continued) = jumps;
        result
    }

    fn as_condition(&mut self, evaluate: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let outer = mem::replace(&mut self.is_condition, true);
        let flow = evaluate(self);
        self.is_condition = outer;
        flow
    }

    fn statement(&mut self, statement: &Statement, shell: Shell) -> Flow {
        if statement.rest.is_empty() {
            return self.pipeline(&statement.first, shell);
        }
        self.as_condition(|evaluator| {
            let mut flow = evaluator.pipeline(&statement.first, shell);
            for (connector, pipeline) in &statement.rest {
                let goes_on = match connector {
                    Connector::And => flow.success.take(),
                    Connector::Or => flow.failure.take(),
                };
                if let Some(shell) = goes_on {
                    flow.add(evaluator.pipeline(pipeline, shell));
                }
            }
            flow
        })
    }

    fn pipeline(&mut self, pipeline: &Pipeline, shell: Shell) -> Flow {
        let mut flow = match &pipeline.commands[..] {
            [command] => self.command(command, shell),
            commands => {
                self.apart(|evaluator| evaluator.pipe(commands, &shell));
                Flow::either(shell)
            }
        };
        if pipeline.is_negated {
            mem::swap(&mut flow.success, &mut flow.failure);
        }
        flow
    }

    fn pipe(&mut self, commands: &[Command], shell: &Shell) {
        // Finding out what a program prints may be costly, so it is done only where that matters.
        let last_taker = match (&self.printed, &self.machine) {
            (None, Some(_)) => commands
                .iter()
                .rposition(|command| !reading::only_reads(command)),
            _ => Some(commands.len() - 1),
        };
        let mut input = self.input.clone();
        for (index, command) in commands.iter().enumerate() {
            let run = |evaluator: &mut Self| {
                evaluator.with_input(input, |evaluator| evaluator.command(command, shell.clone()))
            };
            if index + 1 == commands.len() {
                run(self);
                return;
            }
            let (_, printed) = self.capturing(Some(index) < last_taker, run);
            input = printed.known().map(Rc::from);
        }
    }

    /// Evaluates a command in each directory that the shell may be in.
    pub fn command(&mut self, command: &Command, shell: Shell) -> Flow {
        if !self.spend(16 * (shell.variables.len() + shell.functions.len())) {
            return Flow::default();
        }
        if shell.directories.len() == 1 {
            return self.nested(|evaluator| evaluator.redirected(command, shell));
        }
        let mut flow = Flow::default();
        for directory in &shell.directories {
            let shell = shell.clone().in_directory(directory.clone());
            flow.add(self.nested(|evaluator| evaluator.redirected(command, shell)));
        }
        flow
    }

    fn redirected(&mut self, command: &Command, shell: Shell) -> Flow {
        if command.redirects.is_empty() {
            return self.unredirected(&command.kind, shell);
        }
        let mut input = self.input.clone();
        for redirect in &command.redirects {
            if !matches!(redirect, Redirect::Output { .. }) {
                input = self.redirected_input(redirect, &shell);
            }
        }
        let keeps_output = self.redirect_output(command, input.as_deref(), &shell);
        let run = |evaluator: &mut Self| {
            evaluator.with_input(input, |evaluator| {
                evaluator.unredirected(&command.kind, shell)
            })
        };
        if keeps_output {
            run(self)
        } else {
            self.capturing(false, run).0
        }
    }

    fn redirected_input(&mut self, redirect: &Redirect, shell: &Shell) -> Option<Rc<str>> {
        match redirect {
            Redirect::HereDocument(slot) => {
                let document = slot.get()?;
                self.single_value(&document.expanded, shell);
                Some(Rc::clone(&document.text))
            }
            Redirect::HereString(word) => {
                Some(format!("{}\n", self.single_value(word, shell).known()?).into())
            }
            Redirect::Input(word) if let [Part::Process(script)] = &word.0[..] => {
                self.output_of(script, shell).known().map(Rc::from)
            }
            Redirect::Input(word) => {
                let file = shell.directory().join(&self.single_value(word, shell));
                self.files.text(file.known()?)
            }
            Redirect::Output { .. } => None,
        }
    }

    /// Adds the files that a command's output goes to. Says whether its standard output stays.
    fn redirect_output(&mut self, command: &Command, input: Option<&str>, shell: &Shell) -> bool {
        let redirection = Program {
            name: "",
            arguments: &[],
            directory: shell.directory(),
            input: None,
        };
        let mut keeps_output = true;
        for redirect in &command.redirects {
            let Redirect::Output {
                file,
                appends,
                is_standard,
            } = redirect
            else {
                continue;
            };
            keeps_output &= !is_standard;
            let text = input.filter(|_| *is_standard && copies_input(&command.kind));
            for name in self.expand(std::slice::from_ref(file), shell) {
                self.add(files::write_text(&redirection, &name, *appends, text));
            }
        }
        keeps_output
    }

    fn unredirected(&mut self, kind: &CommandKind, mut shell: Shell) -> Flow {
        match kind {
            CommandKind::Simple(simple) => self.simple_command(simple, shell),
            CommandKind::Group(script) => self.script(script, shell),
            CommandKind::Subshell(script) => {
                self.apart(|evaluator| evaluator.script(script, shell.clone()));
                Flow::either(shell)
            }
            CommandKind::If {
                branches,
                otherwise,
            } => self.if_command(branches, otherwise, shell),
            CommandKind::While { condition, body } => self.while_loop(condition, body, shell),
            CommandKind::For { name, values, body } => {
                let values = self.expand(values, &shell);
                let rounds = values.into_iter().map(|value| vec![value]);
                self.repeat(std::slice::from_ref(name), rounds, body, shell)
            }
            CommandKind::Case { subject, arms } => self.case_command(subject, arms, shell),
            CommandKind::Function { name, body } => {
                shell
                    .change()
                    .functions
                    .insert(name.clone(), Rc::clone(body));
                Flow::succeeded(shell)
            }
            CommandKind::Arithmetic => Flow::either(shell),
        }
    }

    fn if_command(
        &mut self,
        branches: &[(Script, Script)],
        otherwise: &Script,
        mut shell: Shell,
    ) -> Flow {
        let mut flow = Flow::default();
        for (condition, body) in branches {
            let decided = self.as_condition(|evaluator| evaluator.script(condition, shell));
            if let Some(holds) = decided.success {
                flow.add(self.script(body, holds));
            }
            match decided.failure {
                Some(fails) => shell = fails,
                None => return flow,
            }
        }
        flow.add(self.script(otherwise, shell));
        flow
    }

    fn case_command(&mut self, subject: &Word, arms: &[(Vec<Word>, Script)], shell: Shell) -> Flow {
        let subject = self.single_value(subject, &shell);
        let mut flow = Flow::default();
        for (patterns, body) in arms {
            let matches: Vec<_> = patterns
                .iter()
                .map(|word| matches(word, &subject))
                .collect();
            if matches.iter().any(|matches| *matches != Some(false)) {
                flow.add(self.script(body, shell.clone()));
            }
            if matches.contains(&Some(true)) {
                return flow;
            }
        }
        flow.add(Flow::succeeded(shell));
        flow
    }

    /// A loop over known lines runs for each. Any other is followed through one round.
    fn while_loop(&mut self, condition: &Script, body: &Script, shell: Shell) -> Flow {
        if let Some(names) = read_names(condition)
            && let Some(input) = self.input.clone()
        {
            let rounds = input.lines().map(|line| split_line(line, names.len()));
            return self.with_input(None, |evaluator| {
                evaluator.repeat(&names, rounds, body, shell)
            });
        }
        let decided = self.as_condition(|evaluator| evaluator.script(condition, shell));
        let Some(before) = decided.afterwards() else {
            return Flow::default();
        };
        let after = self.round(body, before.clone());
        state::merge(Some(before), after).map_or_else(Flow::default, Flow::either)
    }

    /// Runs a loop's body once for each list of values, which the variables `names` take.
    fn repeat(
        &mut self,
        names: &[String],
        rounds: impl Iterator<Item = Vec<Value>>,
        body: &Script,
        mut shell: Shell,
    ) -> Flow {
        for values in rounds {
            // An unknown list may be empty.
            let is_unknown = values.iter().any(|value| value.known().is_none());
            let skipped = is_unknown.then(|| shell.clone());
            for (name, value) in names.iter().zip(values) {
                shell.set(name, vec![value]);
            }
            match state::merge(self.round(body, shell), skipped) {
                Some(after) if self.spend(16) => shell = after,
                _ => return Flow::default(),
            }
        }
        Flow::either(shell)
    }

    fn round(&mut self, body: &Script, shell: Shell) -> Option<Shell> {
        let outer = self.continued.take();
        let ended = self.script(body, shell).afterwards();
        state::merge(ended, mem::replace(&mut self.continued, outer))
    }
}

/// The simple command that is all of a statement.
fn only_command(statement: &Statement) -> Option<&SimpleCommand> {
    match &statement.first.commands[..] {
        _ if !statement.rest.is_empty() || statement.first.is_negated => None,
        [command] if let CommandKind::Simple(simple) = &command.kind => Some(simple),
        _ => None,
    }
}

/// Whether a command is a bare `cat`, which prints its input as it is.
fn copies_input(kind: &CommandKind) -> bool {
    matches!(kind, CommandKind::Simple(simple) if matches!(&simple.words[..], [word] if word.bare() == Some("cat")))
}

/// The variables of a condition such as `read -r a b`.
fn read_names(condition: &Script) -> Option<Vec<String>> {
    let [statement] = &condition[..] else {
        return None;
    };
    let (program, arguments) = only_command(statement)?.words.split_first()?;
    if program.bare()? != "read" {
        return None;
    }
    let words = arguments.iter().filter_map(Word::bare);
    Some(
        words
            .filter(|word| !word.starts_with('-'))
            .map(String::from)
            .collect(),
    )
}

/// Splits a line as `read` does: the last variable gets all the rest.
fn split_line(line: &str, count: usize) -> Vec<Value> {
    let mut rest = line.trim();
    let mut values = Vec::new();
    for _ in 1..count {
        let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        values.push(Value::from(word));
        rest = after.trim_start();
    }
    values.push(Value::from(rest));
    values
}

/// Whether a pattern of a `case` matches. `None` if that is not known.
fn matches(pattern: &Word, subject: &Value) -> Option<bool> {
    Some(
        glob::Pattern::new(pattern.bare()?)
            .ok()?
            .matches(subject.known()?),
    )
}
