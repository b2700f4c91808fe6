//! Turns squadrant's rows and types into Nushell's.

use chrono::DateTime;
use nu_protocol::{Span, Type as NuType, Value as NuValue};
use squadrant::{Reply, Row, Type, Value};

const NANOSECONDS_PER_SECOND: i64 = 1_000_000_000;

pub fn from_reply(reply: Reply, span: Span) -> NuValue {
    match reply {
        Reply::Rows(rows) => {
            let records = rows.into_iter().map(|row| from_row(row, span));
            NuValue::list(records.collect(), span)
        }
        Reply::Row(row) => from_row(row, span),
        Reply::Text(text) => NuValue::string(text, span),
    }
}

fn from_row(row: Row, span: Span) -> NuValue {
    let fields = row
        .into_iter()
        .map(|(name, kind, value)| (name.to_owned(), from_value(value, kind, span)));
    NuValue::record(fields.collect(), span)
}

fn from_value(value: Value<'_>, kind: Type, span: Span) -> NuValue {
    match value {
        // `=~` and `in` fail on null, so absent text and lists are empty instead.
        Value::Null if kind == Type::Text => NuValue::string("", span),
        Value::Null if kind == Type::List => NuValue::list(Vec::new(), span),
        Value::Null => NuValue::nothing(span),
        Value::Text(text) => NuValue::string(text, span),
        Value::Size(bytes) => NuValue::filesize(bytes, span),
        Value::Int(number) => NuValue::int(number, span),
        Value::Float(number) => NuValue::float(number, span),
        Value::Bool(truth) => NuValue::bool(truth, span),
        Value::Time(millis) => {
            let time = DateTime::from_timestamp_millis(millis).unwrap_or_default();
            NuValue::date(time.fixed_offset(), span)
        }
        Value::Duration(seconds) => {
            NuValue::duration(seconds.saturating_mul(NANOSECONDS_PER_SECOND), span)
        }
        Value::List(items) => {
            let texts = items.into_iter().map(|item| NuValue::string(item, span));
            NuValue::list(texts.collect(), span)
        }
    }
}

pub fn nu_type(kind: Type) -> NuType {
    match kind {
        Type::Text => NuType::String,
        Type::Size => NuType::Filesize,
        Type::Int => NuType::Int,
        Type::Float => NuType::Float,
        Type::Bool => NuType::Bool,
        Type::Time => NuType::Date,
        Type::Duration => NuType::Duration,
        Type::List => NuType::list(NuType::String),
    }
}
