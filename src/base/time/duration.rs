//! Parses and prints lengths of time, as people write them.

use jiff::{SignedDuration, Span, SpanRelativeTo};

const SECONDS_PER_MINUTE: i64 = 60;
const SECONDS_PER_HOUR: i64 = 60 * SECONDS_PER_MINUTE;
const SECONDS_PER_DAY: i64 = 24 * SECONDS_PER_HOUR;

/// Parses `90`, `1.5s`, `30m`, `1h 30min`, `7D` or `an hour`. A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<SignedDuration, String> {
    reject_ambiguous_unit(text)?;
    parse_span(text)
        .and_then(to_fixed_duration)
        .ok_or_else(|| "expected a duration such as 500ms, 90s, 30m or 2h".to_owned())
}

/// Fails for a text such as `5M`.
pub fn reject_ambiguous_unit(text: &str) -> Result<(), String> {
    if let Some(number) = text.trim().strip_suffix('M')
        && number.parse::<f64>().is_ok()
    {
        return Err("M may be minutes or months; write m or mo".to_owned());
    }
    Ok(())
}

/// Parses a length of time that is not negative. Unlike a duration, a span may be months or years.
pub fn parse_span(text: &str) -> Option<Span> {
    let text = normalize(text);
    let span: Span = match parse_seconds_or_days(&text) {
        Some(seconds) => {
            let duration = SignedDuration::try_from_secs_f64(seconds).ok()?;
            Span::try_from(duration).ok()?
        }
        None => text.parse().ok()?,
    };
    if span.is_negative() { None } else { Some(span) }
}

/// Returns `None` for a span with months or years, whose length depends on the date.
pub fn to_fixed_duration(span: Span) -> Option<SignedDuration> {
    span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()
}

/// Rewrites `An hour and 5 minutes` as `1 hour 5 minutes`, which jiff can parse.
fn normalize(text: &str) -> String {
    let text = text.trim().to_lowercase().replace(" and ", " ");
    for article in ["a ", "an ", "one "] {
        if let Some(rest) = text.strip_prefix(article) {
            return format!("1 {rest}");
        }
    }
    text
}

/// Parses a bare number or a number of days into seconds. jiff takes no bare number, and takes a
/// fraction only for hours and shorter units.
fn parse_seconds_or_days(text: &str) -> Option<f64> {
    if let Ok(seconds) = text.trim().parse() {
        return Some(seconds);
    }
    let number = text.strip_suffix('d').or(text.strip_suffix("days"))?;
    let days: f64 = number.trim().parse().ok()?;
    Some(days * SECONDS_PER_DAY as f64)
}

/// Formats a duration in its largest unit: `45s`, `3m`, `2h` or `6d`.
pub fn format_brief(seconds: i64) -> String {
    if seconds < SECONDS_PER_MINUTE {
        format!("{seconds}s")
    } else if seconds < SECONDS_PER_HOUR {
        format!("{}m", seconds / SECONDS_PER_MINUTE)
    } else if seconds < SECONDS_PER_DAY {
        format!("{}h", seconds / SECONDS_PER_HOUR)
    } else {
        format!("{}d", seconds / SECONDS_PER_DAY)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_as_people_type_them() {
        for (text, millis) in [
            ("90", 90_000),
            ("0.5", 500),
            ("500ms", 500),
            ("1h 30min", 5_400_000),
            ("1d", 86_400_000),
            ("2D", 172_800_000),
            ("An hour", 3_600_000),
            ("0.5d", 43_200_000),
        ] {
            assert_eq!(parse_duration(text).unwrap().as_millis(), millis, "{text}");
        }
        for text in ["", "soon", "-1", "-5m", "nan", "1e400", "1month", "5M"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }
}
