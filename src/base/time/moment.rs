//! Parses times in the past, as people name them.

use jiff::civil::{DateTime, Time, Weekday};
use jiff::fmt::strtime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp, ToSpan};

use super::duration::span;

/// A time in the past, as a person names it.
#[derive(Clone, Copy, Debug)]
pub enum Moment {
    Ago(Span),
    Instant(Timestamp),
    /// On the local clock, as are those below.
    Local(DateTime),
    /// This time of day, so many days back.
    DaysAgo(i64, Time),
    /// The last such day before today.
    Weekday(Weekday, Time),
    /// The last time that the clock showed this.
    Clock(Time),
}

impl Moment {
    /// How long before `now` it was. `None` if it lies ahead.
    pub fn age(self, now: Timestamp, zone: impl FnOnce() -> TimeZone) -> Option<SignedDuration> {
        if let Self::Ago(span) = self
            && let Ok(duration) = span.to_duration(SpanRelativeTo::days_are_24_hours())
        {
            return Some(duration);
        }
        let now = now.to_zoned_datetime(zone());
        let local = |time: DateTime| {
            time.to_zoned_datetime(now.time_zone().clone())
                .ok()
                .map(|time| time.timestamp())
        };
        let days_ago =
            |days: i64, time| local(now.date().checked_sub(days.days()).ok()?.to_datetime(time));
        let then = match self {
            Self::Ago(span) => now.saturating_sub(span).timestamp(),
            Self::Instant(instant) => instant,
            Self::Local(time) => local(time)?,
            Self::DaysAgo(days, time) => days_ago(days, time)?,
            Self::Weekday(day, time) => {
                // On a Monday, "since Monday" is more often a week than this morning, and a week misses nothing.
                let days = now.weekday().since(day);
                days_ago(if days == 0 { 7 } else { days.into() }, time)?
            }
            Self::Clock(time) => days_ago(i64::from(time > now.time()), time)?,
        };
        Some(now.timestamp().duration_since(then)).filter(|age| !age.is_negative())
    }
}

/// Parses a duration, `2 days ago`, `yesterday 14:00`, `monday`, `9am`, `2026-12-01`, or an RFC 3339 time.
pub fn parse_moment(text: &str) -> Result<Moment, String> {
    const EXPECTED: &str =
        "expected a duration such as 2h or 7d, a date such as 2026-12-01, a weekday, or yesterday";
    let text = text.trim();
    let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
    // As seconds, these would be most of a year, or decades, which nobody writes that way.
    if is_number && text.len() == 8 && text.starts_with("20") {
        return text
            .parse()
            .map(Moment::Local)
            .map_err(|_| format!("that is no date; {EXPECTED}"));
    }
    let epoch = text
        .strip_prefix('@')
        .or((is_number && text.len() == 10 && text.starts_with('1')).then_some(text));
    if let Some(instant) =
        epoch.and_then(|seconds| Timestamp::from_second(seconds.parse().ok()?).ok())
    {
        return Ok(Moment::Instant(instant));
    }
    let lower = text.to_ascii_lowercase();
    let length = if lower.ends_with(" ago") {
        &text[..text.len() - " ago".len()]
    } else {
        text
    };
    if let Some(time) = time_of_day(&lower) {
        return Ok(Moment::Clock(time));
    }
    let written = || {
        text.parse()
            .map(Moment::Instant)
            .or_else(|_| text.replace('/', "-").parse().map(Moment::Local))
            .ok()
    };
    span(length)?
        .map(Moment::Ago)
        .or_else(|| named_day(&lower))
        .or_else(written)
        .ok_or_else(|| EXPECTED.to_owned())
}

fn named_day(text: &str) -> Option<Moment> {
    let text = text.strip_prefix("last ").unwrap_or(text);
    let (day, time) = match text.split_once(' ') {
        Some((day, time)) => (day, time_of_day(time.trim().trim_start_matches("at "))?),
        None => (text, Time::midnight()),
    };
    match day {
        "now" => Some(Moment::Ago(Span::new())),
        "today" => Some(Moment::DaysAgo(0, time)),
        "yesterday" => Some(Moment::DaysAgo(1, time)),
        "hour" | "day" | "week" | "month" | "year" => {
            format!("1 {day}").parse().ok().map(Moment::Ago)
        }
        _ => {
            let weekday = ["%A", "%a"]
                .iter()
                .find_map(|format| strtime::parse(format, day).ok()?.weekday())?;
            Some(Moment::Weekday(weekday, time))
        }
    }
}

fn time_of_day(text: &str) -> Option<Time> {
    ["%H:%M", "%H:%M:%S", "%I%P", "%I %P", "%I:%M%P", "%I:%M %P"]
        .iter()
        .find_map(|format| Time::strptime(format, text).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moment_is_read_on_the_local_clock() {
        // A Wednesday, at noon where the clock is two hours ahead.
        let now = "2026-12-30T10:00:00Z".parse().unwrap();
        let hours = |text| {
            Some(
                parse_moment(text)
                    .unwrap()
                    .age(now, || TimeZone::fixed(jiff::tz::offset(2)))?
                    .as_hours(),
            )
        };
        for (text, expected) in [
            ("7D", 168),
            ("2 Days ago", 48),
            ("an hour ago", 1),
            ("last week", 168),
            ("1 month", 720),
            ("7200", 2),
            ("today", 12),
            ("Yesterday", 36),
            ("yesterday at 5pm", 19),
            ("monday", 60),
            ("last Wed", 180),
            ("9:00", 3),
            ("14:00", 22),
            ("2026-12-29", 36),
            ("20261229", 36),
            ("2026/12/29", 36),
            ("2026-12-29 18:00", 18),
            ("2026-12-29T18:00:00Z", 16),
            ("@1798621200", 1),
            ("1798621200", 1),
        ] {
            assert_eq!(hours(text), Some(expected), "{text}");
        }
        assert_eq!(hours("2027-01-01"), None);
        for text in [
            "",
            "20261399",
            "01/02/2026",
            "tomorrow",
            "ago",
            "1M ago",
            "monday week",
        ] {
            assert!(parse_moment(text).is_err(), "{text}");
        }
    }
}
