//! A plugin command, built from the same definition as the command line's.

use std::io::{self, Write};

use nu_plugin::{DynamicCompletionCall, EngineInterface, EvaluatedCall, SimplePluginCommand};
use nu_protocol::engine::ArgType;
use nu_protocol::{DynamicSuggestion, Example, LabeledError, Signature, Value};

use crate::{Squadrant, arguments, caller, signature, value};

/// Examples that only Nushell has: what each does, and its pipeline.
const PIPELINE_EXAMPLES: [(&str, &str); 2] = [
    (
        "The sessions that are well",
        "squadrant sessions | where health == live",
    ),
    (
        "Those that have waited for a while",
        "squadrant sessions | where status == waiting | where status_age > 5min",
    ),
];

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
        signature::build(&self.name, &self.definition)
    }

    fn examples(&self) -> Vec<Example<'_>> {
        let mut examples = Vec::new();
        for (purpose, line) in PIPELINE_EXAMPLES {
            if line.starts_with(&self.name) {
                examples.push(example(purpose, line));
            }
        }
        for (purpose, line) in &self.definition.examples {
            examples.push(example(purpose, line));
        }
        examples
    }

    fn run(
        &self,
        _: &Squadrant,
        engine: &EngineInterface,
        call: &EvaluatedCall,
        _: &Value,
    ) -> Result<Value, LabeledError> {
        let context = caller::context(engine)?;
        let outcome = squadrant::ask(&context, &arguments::from_call(&self.definition, call)?);
        for warning in &outcome.warnings {
            let _ = writeln!(io::stderr(), "squadrant: {warning}");
        }
        let reply = outcome
            .reply
            .map_err(|error| to_labeled_error(&error, call))?;
        let reply = value::from_reply(reply, call.head);
        // `arguments::from_call` passes `--quiet` on as `--count`, so both get a count in reply.
        Ok(if call.has_flag("quiet")? {
            Value::bool(parse_count(&reply) > 0, call.head)
        } else if call.has_flag("count")? {
            Value::int(parse_count(&reply), call.head)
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
        let context = caller::context(engine).ok()?;
        // Nushell completes the flags itself.
        let values = squadrant::suggest(&context, &words)
            .into_iter()
            .filter(|found| !found.value.starts_with("--"))
            .map(|found| DynamicSuggestion {
                value: found.quoted_for_nushell(),
                description: Some(found.hint),
                ..DynamicSuggestion::default()
            });
        Some(values.collect())
    }
}

fn example<'a>(purpose: &'a str, line: &'a str) -> Example<'a> {
    Example {
        example: line,
        description: purpose,
        result: None,
    }
}

/// Reads the text that `--count` prints.
fn parse_count(reply: &Value) -> i64 {
    let text = reply.as_str().unwrap_or_default();
    text.trim().parse().unwrap_or(0)
}

/// Makes an error that points at the argument that caused it, or else at the command.
fn to_labeled_error(error: &squadrant::Error, call: &EvaluatedCall) -> LabeledError {
    let argument_span = match error.argument() {
        Some("selector") => call.positional.first().map(Value::span),
        Some(flag) => call.get_flag_value(flag).map(|value| value.span()),
        None => None,
    };
    let message = error.to_string();
    // A message has its cause first, and its advice after a semicolon.
    let cause = message
        .split([';', '\n'])
        .next()
        .unwrap_or_default()
        .to_owned();
    LabeledError::new(message).with_label(cause, argument_span.unwrap_or(call.head))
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
