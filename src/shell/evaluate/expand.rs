//! Expands words: looks up their variables, runs their substitutions, and matches their patterns.

use super::evaluator::{COMMAND_COST, Evaluator};
use super::fields::{self, Field, Piece};
use super::parameter::Parameter;
use super::state::Shell;
use crate::shell::syntax::{Part, Script, Word};
use crate::shell::value::Value;

impl Evaluator<'_> {
    /// The arguments that some words become.
    pub fn expand(&mut self, words: &[Word], shell: &Shell) -> Vec<Value> {
        let matches_patterns = words.first().and_then(Word::bare) != Some("noglob");
        let mut arguments = Vec::new();
        for word in words {
            if let Some(text) = word
                .bare()
                .filter(|text| !text.contains(['*', '?', '[', '{']))
            {
                self.spend(text.len());
                arguments.push(Value::from(text));
                continue;
            }
            for field in self.fields(word, shell, false) {
                let names = match &field.pattern {
                    Some(pattern) if matches_patterns => self.matches(pattern, shell),
                    _ => Vec::new(),
                };
                if names.is_empty() {
                    arguments.push(field.value);
                }
                arguments.extend(names.into_iter().map(Value::Known));
            }
        }
        arguments
    }

    /// The value of a word that is neither split nor matched, as in an assignment.
    pub fn single_value(&mut self, word: &Word, shell: &Shell) -> Value {
        let mut value = Value::EMPTY;
        for (index, field) in self.fields(word, shell, true).iter().enumerate() {
            if index > 0 {
                value.append(&" ".into());
            }
            value.append(&field.value);
        }
        value
    }

    /// What a script prints in a subshell.
    pub fn output_of(&mut self, script: &Script, shell: &Shell) -> Value {
        let run = |evaluator: &mut Self| {
            evaluator.with_input(None, |evaluator| evaluator.script(script, shell.clone()))
        };
        self.apart(|evaluator| evaluator.capturing(true, run)).1
    }

    fn fields(&mut self, word: &Word, shell: &Shell, is_single: bool) -> Vec<Field> {
        let mut pieces = Vec::new();
        for part in &word.0 {
            let mut piece = self.piece(part, shell);
            piece.is_quoted |= is_single;
            if !self.spend(piece.size()) {
                break;
            }
            pieces.push(piece);
        }
        let fields = fields::of(pieces).unwrap_or_else(|| {
            self.cut();
            vec![Field::unknown()]
        });
        if self.spend(fields.iter().map(Field::size).sum()) {
            fields
        } else {
            vec![Field::unknown()]
        }
    }

    fn piece(&mut self, part: &Part, shell: &Shell) -> Piece {
        let (mut values, is_quoted) = match part {
            Part::Bare(text) => return Piece::typed(text, false),
            Part::Quoted(text) => return Piece::typed(text, true),
            Part::Parameter { spelled, is_quoted } => (self.parameter(spelled, shell), *is_quoted),
            Part::Substitution { script, is_quoted } => {
                let output = self.output_of(script, shell);
                (
                    vec![output.with_text(output.text().trim_end_matches('\n'))],
                    *is_quoted,
                )
            }
            Part::Process(script) => {
                self.output_of(script, shell);
                (vec![Value::Temporary], true)
            }
            Part::Arithmetic => (vec![Value::UNKNOWN], true),
        };
        for value in &mut values {
            if let Value::Unknown(typed) = value {
                *typed = part.as_typed();
            }
        }
        Piece::expanded(values, is_quoted)
    }

    fn parameter(&mut self, spelled: &str, shell: &Shell) -> Vec<Value> {
        // A command inside braces, as in `${name:-$(make)}`, is not followed.
        if spelled.contains("$(") || spelled.contains('`') {
            self.run(&[Value::UNKNOWN], shell);
        }
        let parameter = Parameter::parse(spelled);
        self.spend(parameter.cost());
        parameter.apply(self.variable(parameter.name, shell))
    }

    fn variable(&self, name: &str, shell: &Shell) -> Vec<Value> {
        if let Ok(number) = name.parse::<usize>() {
            let parameters = shell.variables.get("@");
            return match parameters.and_then(|all| all.get(number.checked_sub(1)?)) {
                Some(value) => vec![value.clone()],
                None => vec![Value::UNKNOWN],
            };
        }
        let value = match (name, shell.variables.get(name)) {
            ("PWD", _) => shell.directory().to_value(),
            ("OLDPWD", _) => shell.previous.to_value(),
            ("_", _) => Value::UNKNOWN,
            (_, Some(values)) => return values.to_vec(),
            ("HOME", None) => "~".into(),
            (_, None) => match self
                .machine
                .as_ref()
                .and_then(|machine| machine.variable(name))
            {
                Some(value) => Value::Known(value),
                None if name == "TMPDIR" => Value::Temporary,
                None => Value::UNKNOWN,
            },
        };
        vec![value]
    }

    /// In a log, a pattern stays as it is.
    fn matches(&mut self, pattern: &str, shell: &Shell) -> Vec<String> {
        let may_go_on = self.spend(COMMAND_COST);
        let names = match (&mut self.machine, shell.directory().known()) {
            (Some(machine), Some(directory)) if may_go_on => machine.matches(directory, pattern),
            _ => Vec::new(),
        };
        self.spend(names.iter().map(String::len).sum());
        names
    }
}
