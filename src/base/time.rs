//! Reads and writes times and durations.

use std::time::SystemTime;

use jiff::fmt::temporal::DateTimePrinter;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};

/// The year 2200. Nushell counts nanoseconds in 64 bits, so it can't hold times much later.
const LAST_MILLISECOND: i64 = 7_258_118_400_000;

pub fn from_millis(millis: i64) -> Option<Timestamp> {
    Timestamp::from_millisecond(millis).ok().filter(|_| (0..LAST_MILLISECOND).contains(&millis))
}

pub fn from_rfc3339(text: &str) -> Option<Timestamp> {
    from_millis(text.parse::<Timestamp>().ok()?.as_millisecond())
}

pub fn from_system(time: SystemTime) -> Option<Timestamp> {
    from_millis(time.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_millis().try_into().ok()?)
}

/// Always with milliseconds, so that the text sorts as the times do.
pub fn rfc3339(millis: i64) -> String {
    const PRINTER: DateTimePrinter = DateTimePrinter::new().precision(Some(3));
    PRINTER.timestamp_to_string(&Timestamp::from_millisecond(millis).unwrap_or_default())
}

/// A time on the clock in `zone`, as spreadsheets and people read it.
pub fn local(millis: i64, zone: &TimeZone) -> String {
    zone.to_datetime(Timestamp::from_millisecond(millis).unwrap_or_default())
        .strftime("%Y-%m-%d %H:%M:%S")
        .to_string()
}

/// Parses `90`, `1.5s`, `30m`, `1h 30min` or `2d`. A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<SignedDuration, String> {
    let duration = match text.parse::<f64>() {
        Ok(seconds) => SignedDuration::try_from_secs_f64(seconds).ok(),
        Err(_) => (text.parse::<Span>().ok())
            .and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()),
    };
    duration
        .filter(|duration| !duration.is_negative())
        .ok_or_else(|| "expected a duration such as 500ms, 90s, 30m or 2h".to_owned())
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
        for (text, millis) in
            [("90", 90_000), ("0.5", 500), ("500ms", 500), ("1h 30min", 5_400_000), ("1d", 86_400_000)]
        {
            assert_eq!(parse_duration(text).unwrap().as_millis(), millis, "{text}");
        }
        for text in ["", "soon", "-1", "-5m", "nan", "1e400", "1month"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }
}
