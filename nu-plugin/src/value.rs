//! Turns squadrant's rows and types into Nushell's.

use chrono::DateTime;
use nu_protocol::{Span, Type as NuType, Value as NuValue};
use squadrant::{Reply, Row, Type, Value};

const NANOSECONDS: i64 = 1_000_000_000;

pub fn reply(reply: Reply, span: Span) -> NuValue {
    match reply {
        Reply::Rows(rows) => NuValue::list(
            rows.into_iter().map(|row| record(row, span)).collect(),
            span,
        ),
        Reply::Row(row) => record(row, span),
        Reply::Text(text) => NuValue::string(text, span),
    }
}

fn record(row: Row, span: Span) -> NuValue {
    NuValue::record(
        row.into_iter()
            .map(|(name, kind, value)| (name.to_owned(), cell(kind, value, span)))
            .collect(),
        span,
    )
}

fn cell(kind: Type, value: Value<'_>, span: Span) -> NuValue {
    match (value, kind) {
        // `=~` and `in` fail on null, so absent text and lists are empty instead.
        (Value::Null, Type::Text) => NuValue::string("", span),
        (Value::Null, Type::List) => NuValue::list(Vec::new(), span),
        (Value::Null, _) => NuValue::nothing(span),
        (Value::Text(text), _) => NuValue::string(text, span),
        (Value::Size(bytes), _) => NuValue::filesize(bytes, span),
        (Value::Int(number), _) => NuValue::int(number, span),
        (Value::Float(number), _) => NuValue::float(number, span),
        (Value::Bool(truth), _) => NuValue::bool(truth, span),
        (Value::Time(millis), _) => NuValue::date(
            DateTime::from_timestamp_millis(millis)
                .unwrap_or_default()
                .fixed_offset(),
            span,
        ),
        (Value::Duration(seconds), _) => {
            NuValue::duration(seconds.saturating_mul(NANOSECONDS), span)
        }
        (Value::List(items), _) => NuValue::list(
            items
                .into_iter()
                .map(|item| NuValue::string(item, span))
                .collect(),
            span,
        ),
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
