//! Tells from the syntax alone that a script writes nothing, so that nothing is looked up for it.

use crate::shell::effect::Effect;
use crate::shell::program::{Program, name_of};
use crate::shell::programs::runners::{self, Inner};
use crate::shell::programs::{self, find, signal};
use crate::shell::syntax::{Command, CommandKind, Part, Redirect, Script, SimpleCommand, Word};
use crate::shell::value::{Location, Value};

/// No real command has more runners before its program.
const MAX_RUNNERS: usize = 4;

pub fn script_only_reads(script: &Script) -> bool {
    script.iter().all(|statement| {
        let rest = statement.rest.iter().map(|(_, pipeline)| pipeline);
        let pipelines = [&statement.first].into_iter().chain(rest);
        pipelines
            .flat_map(|pipeline| &pipeline.commands)
            .all(only_reads)
    })
}

pub fn only_reads(command: &Command) -> bool {
    command.redirects.iter().all(redirect_only_reads)
        && match &command.kind {
            CommandKind::Simple(simple) => simple_only_reads(simple),
            CommandKind::Group(script) | CommandKind::Subshell(script) => script_only_reads(script),
            CommandKind::If {
                branches,
                otherwise,
            } => {
                let scripts = branches
                    .iter()
                    .flat_map(|(condition, body)| [condition, body]);
                scripts.chain([otherwise]).all(script_only_reads)
            }
            CommandKind::While { condition, body } => {
                script_only_reads(condition) && script_only_reads(body)
            }
            CommandKind::For { values, body, .. } => {
                values.iter().all(word_only_reads) && script_only_reads(body)
            }
            CommandKind::Case { subject, arms } => {
                word_only_reads(subject) && arms.iter().all(|(_, body)| script_only_reads(body))
            }
            CommandKind::Function { body, .. } => only_reads(body),
            CommandKind::Arithmetic => true,
        }
}

fn redirect_only_reads(redirect: &Redirect) -> bool {
    match redirect {
        Redirect::Input(word) | Redirect::HereString(word) => word_only_reads(word),
        Redirect::Output { file, .. } => file.bare() == Some("/dev/null"),
        Redirect::HereDocument(slot) => slot
            .get()
            .is_none_or(|text| word_only_reads(&text.expanded)),
    }
}

fn word_only_reads(word: &Word) -> bool {
    word.0.iter().all(|part| match part {
        Part::Substitution { script, .. } | Part::Process(script) => script_only_reads(script),
        Part::Parameter { spelled, .. } => !spelled.contains(['(', '`']),
        Part::Bare(_) | Part::Quoted(_) | Part::Arithmetic => true,
    })
}

fn simple_only_reads(command: &SimpleCommand) -> bool {
    let assigned = command
        .assignments
        .iter()
        .flat_map(|assignment| &assignment.words);
    let words: Vec<_> = command.words.iter().map(unexpanded).collect();
    assigned.chain(&command.words).all(word_only_reads) && program_only_reads(&words, MAX_RUNNERS)
}

fn unexpanded(word: &Word) -> Value {
    if word.has_expansions() {
        Value::Unknown(word.as_typed())
    } else {
        Value::Known(word.as_typed())
    }
}

fn program_only_reads(words: &[Value], runners_left: usize) -> bool {
    let Some((first, arguments)) = words.split_first() else {
        return true;
    };
    let program = Program {
        name: &name_of(first),
        arguments,
        directory: &Location::Known("".into()),
        input: None,
    };
    let inner_only_reads =
        |words: &[Value]| runners_left > 0 && program_only_reads(words, runners_left - 1);
    match runners::run_by(&program) {
        Some(run) if run.is_guess => false,
        Some(run) => match run.inner {
            Inner::Words(words) => inner_only_reads(&words),
            Inner::WithInput { mut words, .. } | Inner::EachLine { mut words, .. } => {
                words.push(Value::UNKNOWN);
                inner_only_reads(&words)
            }
            Inner::Script { .. } | Inner::ScriptFile(_) => false,
        },
        // Whom a signal reaches may be known only once the words are expanded.
        None if signal::effects(&program).is_some() => false,
        None => {
            let mut commands = Vec::new();
            if program.name == "find" {
                commands = find::commands(arguments);
            }
            commands.iter().all(|words| inner_only_reads(words))
                && programs::effects(&program).iter().all(Effect::only_reads)
        }
    }
}
