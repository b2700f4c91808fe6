//! Declares a command's flags and output types to Nushell.

use nu_protocol::{Category, Signature, SyntaxShape, Type};
use squadrant::{FlagValue, Returns};

use crate::value;

/// `name` is the command's whole name, such as `squadrant sessions`.
pub fn build(name: &str, command: &squadrant::Signature) -> Signature {
    // Text comes with a format's flag, a number with `--count`, and a truth value with `--quiet`.
    let outputs = [rows_type(command), Type::String, Type::Int, Type::Bool];
    let mut signature = Signature::build(name)
        .category(Category::System)
        .input_output_types(outputs.map(|output| (Type::Nothing, output)).into());
    if let Some(operand) = &command.operand {
        signature = match operand.value {
            FlagValue::Paths | FlagValue::List => {
                signature.rest(&operand.name, text_or_number(), &operand.about)
            }
            _ => signature.required(&operand.name, text_or_number(), &operand.about),
        };
    }
    for flag in &command.flags {
        signature = match value_shape(flag.value) {
            Some(shape) => signature.named(&flag.name, shape, &flag.about, flag.short),
            None => signature.switch(&flag.name, &flag.about, flag.short),
        };
    }
    signature
}

fn rows_type(command: &squadrant::Signature) -> Type {
    let columns = command
        .columns
        .iter()
        .map(|(name, kind)| ((*name).to_owned(), value::nu_type(*kind)))
        .collect();
    match command.returns {
        Returns::OneRow => Type::Record(columns),
        _ => Type::Table(columns),
    }
}

/// Returns `None` for a flag that takes no value.
fn value_shape(value: FlagValue) -> Option<SyntaxShape> {
    match value {
        FlagValue::Switch => None,
        FlagValue::Text | FlagValue::Number => Some(text_or_number()),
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

/// Text comes first, so that an id such as 0123e456, which looks like a number, stays as typed.
fn text_or_number() -> SyntaxShape {
    SyntaxShape::OneOf(vec![SyntaxShape::String, SyntaxShape::Int])
}
