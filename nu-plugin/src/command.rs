//! One plugin command, built from the same definition as the command line's.

use std::io::{self, Write};

use nu_plugin::{DynamicCompletionCall, EngineInterface, EvaluatedCall, SimplePluginCommand};
use nu_protocol::engine::ArgType;
use nu_protocol::{
    Category, DynamicSuggestion, Example, LabeledError, Signature, SyntaxShape, Type, Value,
};
use squadrant::{Flag, FlagValue, Returns};

use crate::{Squadrant, caller, value};

pub(crate) struct RowCommand {
    name: String,
    definition: squadrant::Signature,
}

impl RowCommand {
    pub fn new(definition: squadrant::Signature) -> Self {
        Self {
            name: format!("squadrant {}", definition.name),
            definition,
        }
    }

    /// The call as a command line.
    fn arguments(&self, call: &EvaluatedCall) -> Result<Vec<String>, LabeledError> {
        let mut arguments = vec![self.definition.name.clone()];
        for Flag {
            name, value: kind, ..
        } in &self.definition.flags
        {
            if *kind == FlagValue::Switch {
                if call.has_flag(name)? {
                    // Whether there is a row comes back as a value here, and not as an exit code.
                    arguments.push(format!(
                        "--{}",
                        if name == "quiet" { "count" } else { name }
                    ));
                }
            } else if let Some(value) = call.get_flag_value(name) {
                arguments.extend(words(&value)?.iter().map(|word| format!("--{name}={word}")));
            }
        }
        arguments.push("--".to_owned());
        for operand in &call.positional {
            arguments.extend(words(operand)?);
        }
        Ok(arguments)
    }
}

fn words(value: &Value) -> Result<Vec<String>, LabeledError> {
    match value {
        Value::Nothing { .. } => Ok(Vec::new()),
        Value::Duration { val, .. } => Ok(vec![format!("{}ms", val / 1_000_000)]),
        Value::Date { val, .. } => Ok(vec![val.to_rfc3339()]),
        Value::List { vals, .. } => vals.iter().map(|item| Ok(item.coerce_string()?)).collect(),
        other => Ok(vec![other.coerce_string()?]),
    }
}

fn shape(kind: FlagValue) -> Option<SyntaxShape> {
    match kind {
        FlagValue::Switch => None,
        // Text comes first, so that what only looks like a number stays as it was typed.
        FlagValue::Text | FlagValue::Number => Some(SyntaxShape::OneOf(vec![
            SyntaxShape::String,
            SyntaxShape::Int,
        ])),
        FlagValue::List | FlagValue::Paths => Some(SyntaxShape::OneOf(vec![
            SyntaxShape::List(Box::new(SyntaxShape::String)),
            SyntaxShape::List(Box::new(SyntaxShape::Int)),
            SyntaxShape::String,
            SyntaxShape::Int,
        ])),
        FlagValue::Duration => Some(SyntaxShape::OneOf(vec![
            SyntaxShape::Duration,
            SyntaxShape::String,
            SyntaxShape::DateTime,
        ])),
    }
}

/// Points at the argument that caused the error, or else at the command.
fn labelled(error: &squadrant::Error, call: &EvaluatedCall) -> LabeledError {
    let culprit = match error.argument() {
        Some("selector") => call.positional.first().map(Value::span),
        flag => flag
            .and_then(|flag| call.get_flag_value(flag))
            .map(|value| value.span()),
    };
    let message = error.to_string();
    let label = message
        .split([';', '\n'])
        .next()
        .unwrap_or_default()
        .to_owned();
    LabeledError::new(message).with_label(label, culprit.unwrap_or(call.head))
}

impl SimplePluginCommand for RowCommand {
    type Plugin = Squadrant;

    fn name(&self) -> &str {
        &self.name
    }

    fn description(&self) -> &str {
        &self.definition.about
    }

    fn signature(&self) -> Signature {
        let columns = self
            .definition
            .columns
            .iter()
            .map(|(name, kind)| ((*name).to_owned(), value::nu_type(*kind)))
            .collect();
        let rows = if self.definition.returns == Returns::OneRow {
            Type::Record(columns)
        } else {
            Type::Table(columns)
        };
        let outputs = [rows, Type::String, Type::Int, Type::Bool];
        let mut signature = Signature::build(&self.name)
            .category(Category::System)
            .input_output_types(
                outputs
                    .into_iter()
                    .map(|output| (Type::Nothing, output))
                    .collect(),
            );
        if let Some(operand) = &self.definition.operand {
            // Text comes first, so that an id such as 0123e456 stays as it was typed.
            let shape = SyntaxShape::OneOf(vec![SyntaxShape::String, SyntaxShape::Int]);
            signature = match operand.value {
                FlagValue::Paths | FlagValue::List => {
                    signature.rest(&operand.name, shape, &operand.about)
                }
                _ => signature.required(&operand.name, shape, &operand.about),
            };
        }
        self.definition
            .flags
            .iter()
            .fold(signature, |signature, flag| match shape(flag.value) {
                Some(shape) => signature.named(&flag.name, shape, &flag.about, flag.short),
                None => signature.switch(&flag.name, &flag.about, flag.short),
            })
    }

    fn examples(&self) -> Vec<Example<'_>> {
        let pipelines = [
            (
                "The sessions that are well",
                "squadrant sessions | where health == live",
            ),
            (
                "Those that have waited for a while",
                "squadrant sessions | where status == waiting | where status_age > 5min",
            ),
        ];
        let pipelines = pipelines
            .into_iter()
            .filter(|(_, line)| line.starts_with(&self.name));
        let shared = self
            .definition
            .examples
            .iter()
            .map(|(purpose, line)| (*purpose, line.as_str()));
        pipelines
            .chain(shared)
            .map(|(description, example)| Example {
                example,
                description,
                result: None,
            })
            .collect()
    }

    fn run(
        &self,
        _: &Squadrant,
        engine: &EngineInterface,
        call: &EvaluatedCall,
        _: &Value,
    ) -> Result<Value, LabeledError> {
        let outcome = squadrant::ask(&caller::context(engine)?, &self.arguments(call)?);
        for warning in &outcome.warnings {
            let _ = writeln!(io::stderr(), "squadrant: {warning}");
        }
        let reply = value::reply(
            outcome.reply.map_err(|error| labelled(&error, call))?,
            call.head,
        );
        let count = || {
            reply
                .as_str()
                .ok()
                .and_then(|text| text.trim().parse().ok())
                .unwrap_or(0)
        };
        Ok(if call.has_flag("quiet")? {
            Value::bool(count() > 0, call.head)
        } else if call.has_flag("count")? {
            Value::int(count(), call.head)
        } else {
            reply
        })
    }

    #[expect(
        deprecated,
        reason = "Nushell marks plugin completions as experimental"
    )]
    fn get_dynamic_completion(
        &self,
        _: &Squadrant,
        engine: &EngineInterface,
        call: DynamicCompletionCall,
        argument: ArgType,
        _: nu_protocol::engine::ExperimentalMarker,
    ) -> Option<Vec<DynamicSuggestion>> {
        let mut words = vec!["squadrant".to_owned(), self.definition.name.clone()];
        if let ArgType::Flag(flag) = argument {
            words.push(format!("--{flag}"));
        }
        words.push(typed_so_far(&call).unwrap_or_default());
        let suggestions = squadrant::suggest(&caller::context(engine).ok()?, &words);
        let values = suggestions
            .into_iter()
            .filter(|found| !found.value.starts_with("--"));
        Some(
            values
                .map(|found| DynamicSuggestion {
                    value: found.quoted_for_nushell(),
                    description: Some(found.hint),
                    ..DynamicSuggestion::default()
                })
                .collect(),
        )
    }
}

/// The text of the value that the cursor is in.
fn typed_so_far(call: &DynamicCompletionCall) -> Option<String> {
    let mut values = call
        .call
        .arguments
        .iter()
        .filter_map(|argument| argument.expr());
    let value = values.rfind(|value| (value.span.start..=value.span.end).contains(&call.pos))?;
    let mut typed = value.as_string()?;
    // Nushell adds a placeholder at the cursor, so that the line parses.
    if call.strip {
        typed.pop();
    }
    Some(typed)
}
