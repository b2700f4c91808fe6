//! Parses and prints lengths of time, as people write them.

use jiff::{SignedDuration, Span, SpanRelativeTo};

/// Parses `90`, `1.5s`, `30m`, `1h 30min`, `7D` or `an hour`. A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<SignedDuration, String> {
    let duration =
        span(text)?.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    duration.ok_or_else(|| "expected a duration such as 500ms, 90s, 30m or 2h".to_owned())
}

/// `None` for what is no length of time, or a negative one.
pub fn span(text: &str) -> Result<Option<Span>, String> {
    let text = text.trim();
    if text
        .strip_suffix('M')
        .is_some_and(|number| number.parse::<f64>().is_ok())
    {
        return Err("M may be minutes or months; write m or mo".to_owned());
    }
    let lower = text.to_lowercase().replace(" and ", " ");
    let spelled = ["a ", "an ", "one "]
        .iter()
        .find_map(|article| Some(format!("1 {}", lower.strip_prefix(article)?)));
    let lower = spelled.unwrap_or(lower);
    // Only hours and shorter units take a fraction in a span.
    let seconds = [("", 1.0), ("d", 86_400.0), ("days", 86_400.0)]
        .iter()
        .find_map(|(unit, seconds)| {
            Some(lower.strip_suffix(unit)?.trim().parse::<f64>().ok()? * seconds)
        });
    let span = match seconds {
        Some(seconds) => SignedDuration::try_from_secs_f64(seconds)
            .and_then(Span::try_from)
            .ok(),
        None => lower.parse::<Span>().ok(),
    };
    Ok(span.filter(|span| !span.is_negative()))
}

/// A duration in its largest unit: `45s`, `3m`, `2h`, `6d`.
pub fn brief(seconds: i64) -> String {
    match seconds {
        ..60 => format!("{seconds}s"),
        60..3600 => format!("{}m", seconds / 60),
        3600..86_400 => format!("{}h", seconds / 3600),
        _ => format!("{}d", seconds / 86_400),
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
