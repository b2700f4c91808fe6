//! Parses a typed word as a value of a column's type.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::setting::ConditionContext;
use crate::base::time;
use crate::session::column::{Heading, Type, Value};

pub fn parse(
    typed: &str,
    column: &Heading,
    setting: &ConditionContext,
) -> Result<Value<'static>, String> {
    let words = (column.words)();
    if !words.is_empty() && !is_one_of(typed, &words) {
        return Err(format!("valid values: {}", words.join(", ")));
    }
    if let Some(period_of) = column.period_of {
        return Ok(Value::Text(parse_period(typed, period_of, setting)?.into()));
    }
    Ok(match column.kind {
        Type::Text | Type::List => Value::Text(setting.expand_home(typed, column).into()),
        Type::Int => {
            let number = parse_count(typed).ok_or("expected a number, such as 200 or 50k")?;
            Value::Int(number.round() as i64)
        }
        Type::Size => {
            let bytes = parse_scaled(typed, 1024.0).ok_or("expected a size, such as 500M or 1G")?;
            Value::Size(bytes as i64)
        }
        Type::Float => {
            let without_unit = typed.trim_matches(['%', '$']);
            Value::Float(parse_scaled(without_unit, 1000.0).ok_or("expected a number")?)
        }
        Type::Bool => match typed.to_lowercase().parse() {
            Ok(truth) => Value::Bool(truth),
            Err(_) => return Err("expected true or false".to_owned()),
        },
        Type::Duration => Value::Duration(time::parse_duration(typed)?.as_secs()),
        Type::Time => Value::Time(parse_time(typed, setting)?.as_millisecond()),
    })
}

pub fn is_one_of(typed: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(typed))
}

/// Takes any form of a time, and names the column's period that has it.
fn parse_period(
    typed: &str,
    period_of: fn(Date) -> String,
    setting: &ConditionContext,
) -> Result<String, String> {
    let period = period_of(setting.zone.to_datetime(parse_time(typed, setting)?).date());
    let month = typed.replace('/', "-");
    let is_month = Date::strptime("%Y-%m-%d", format!("{month}-01")).is_ok();
    if is_month && period != month {
        return Err("that is a whole month; give a date, or test the column month".to_owned());
    }
    Ok(period)
}

/// Unlike `--since`, a test may name a time that lies ahead, as for `quota_resets_at`.
fn parse_time(typed: &str, setting: &ConditionContext) -> Result<Timestamp, String> {
    let moment = time::parse_past_time(typed)?;
    if let Some(age) = moment.age(setting.now, || setting.zone.clone()) {
        return Ok(time::before(setting.now, age));
    }
    if let Ok(instant) = typed.parse() {
        return Ok(instant);
    }
    parse_local_time(typed, &setting.zone)
        .ok_or_else(|| "that time is in the future; give it as a date".to_owned())
}

fn parse_local_time(typed: &str, zone: &TimeZone) -> Option<Timestamp> {
    let local: DateTime = typed.parse().ok()?;
    let zoned = local.to_zoned_datetime(zone.clone()).ok()?;
    Some(zoned.timestamp())
}

/// In a count, a B right after the digits means billions, as it does in the tables.
fn parse_count(typed: &str) -> Option<f64> {
    if let Some(digits) = typed.strip_suffix(['b', 'B'])
        && let Ok(billions) = digits.trim().parse::<f64>()
    {
        return Some(billions * 1e9);
    }
    parse_scaled(typed, 1000.0)
}

/// Parses a number that may end in k, M, G or T, and then in B or iB. `kilo` is the factor of k.
fn parse_scaled(typed: &str, kilo: f64) -> Option<f64> {
    let lower = typed.to_lowercase().replace('_', "");
    let scaled = lower.trim_end_matches('b').trim_end_matches('i');
    let power = match scaled.chars().last()? {
        'k' => 1,
        'm' => 2,
        'g' => 3,
        't' => 4,
        _ => 0,
    };
    let digits = scaled.strip_suffix(['k', 'm', 'g', 't']).unwrap_or(scaled);
    let number = digits.trim().parse::<f64>().ok()? * kilo.powi(power);
    number.is_finite().then_some(number)
}
