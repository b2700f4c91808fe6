//! Turns a Nushell call into squadrant's command line.

use nu_plugin::EvaluatedCall;
use nu_protocol::{LabeledError, Value};
use squadrant::{FlagValue, Signature};

const NANOSECONDS_PER_MILLISECOND: i64 = 1_000_000;

/// The command's name, its flags, and then its operands.
pub fn from_call(command: &Signature, call: &EvaluatedCall) -> Result<Vec<String>, LabeledError> {
    let mut arguments = vec![command.name.clone()];
    for flag in &command.flags {
        let name = &flag.name;
        if flag.value == FlagValue::Switch {
            if call.has_flag(name)? {
                arguments.push(switch(name));
            }
        } else if let Some(value) = call.get_flag_value(name) {
            for word in to_words(&value)? {
                arguments.push(format!("--{name}={word}"));
            }
        }
    }
    arguments.push("--".to_owned());
    for operand in &call.positional {
        arguments.extend(to_words(operand)?);
    }
    Ok(arguments)
}

fn switch(name: &str) -> String {
    match name {
        // A plugin has no exit code, so it learns from the count whether there is a row.
        "quiet" => "--count".to_owned(),
        _ => format!("--{name}"),
    }
}

fn to_words(value: &Value) -> Result<Vec<String>, LabeledError> {
    match value {
        Value::Nothing { .. } => Ok(Vec::new()),
        Value::Duration { val, .. } => Ok(vec![format!("{}ms", val / NANOSECONDS_PER_MILLISECOND)]),
        Value::Date { val, .. } => Ok(vec![val.to_rfc3339()]),
        Value::List { vals, .. } => vals.iter().map(|item| Ok(item.coerce_string()?)).collect(),
        other => Ok(vec![other.coerce_string()?]),
    }
}
