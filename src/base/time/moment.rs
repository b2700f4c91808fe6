//! Parses times in the past, as people name them.

use jiff::civil::{DateTime, Time, Weekday};
use jiff::fmt::strtime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, Timestamp, ToSpan, ZonedDateTime};

use super::duration::{parse_span, reject_ambiguous_unit, to_fixed_duration};

const EXPECTED: &str =
    "expected a duration such as 2h or 7d, a date such as 2026-12-01, a weekday, or yesterday";

/// A time in the past, as a person names it. Dates and times of day are on the local clock.
#[derive(Clone, Copy, Debug)]
pub enum PastTime {
    Ago(Span),
    Timestamp(Timestamp),
    DateTime(DateTime),
    /// A time of day, a number of days before today.
    DaysAgo {
        days: i64,
        time: Time,
    },
    /// A time of day, on the last such weekday before today.
    Weekday {
        weekday: Weekday,
        time: Time,
    },
    /// The last time that the clock showed this time of day.
    TimeOfDay(Time),
}

impl PastTime {
    /// Returns how long before `now` the moment was, or `None` if it is in the future.
    ///
    /// `zone` is called only if the answer depends on the time zone.
    pub fn age(self, now: Timestamp, zone: impl FnOnce() -> TimeZone) -> Option<SignedDuration> {
        if let Self::Ago(span) = self
            && let Some(duration) = to_fixed_duration(span)
        {
            return Some(duration);
        }
        let then = self.to_timestamp(&now.to_zoned_datetime(zone()))?;
        let age = now.duration_since(then);
        if age.is_negative() { None } else { Some(age) }
    }

    fn to_timestamp(self, now: &ZonedDateTime) -> Option<Timestamp> {
        match self {
            Self::Ago(span) => Some(now.saturating_sub(span).timestamp()),
            Self::Timestamp(timestamp) => Some(timestamp),
            Self::DateTime(local) => local_to_timestamp(local, now.time_zone()),
            Self::DaysAgo { days, time } => days_before(now, days, time),
            Self::Weekday { weekday, time } => {
                let days = match now.weekday().since(weekday) {
                    // On a Monday, "since Monday" more often means a week ago than this morning,
                    // and the longer period misses nothing.
                    0 => 7,
                    days => i64::from(days),
                };
                days_before(now, days, time)
            }
            Self::TimeOfDay(time) => {
                let days = if time > now.time() { 1 } else { 0 };
                days_before(now, days, time)
            }
        }
    }
}

fn days_before(now: &ZonedDateTime, days: i64, time: Time) -> Option<Timestamp> {
    let date = now.date().checked_sub(days.days()).ok()?;
    local_to_timestamp(date.to_datetime(time), now.time_zone())
}

fn local_to_timestamp(local: DateTime, zone: &TimeZone) -> Option<Timestamp> {
    let zoned = local.to_zoned_datetime(zone.clone()).ok()?;
    Some(zoned.timestamp())
}

/// Parses a duration, `2 days ago`, `yesterday 14:00`, `monday`, `9am`, `2026-12-01`, a Unix time
/// or an RFC 3339 time.
pub fn parse_past_time(text: &str) -> Result<PastTime, String> {
    let text = text.trim();
    // A bare number is a duration in seconds, unless it looks like a date or a Unix time. Such a
    // number would be most of a year, or decades, which nobody writes in seconds.
    if is_compact_date(text) {
        return match text.parse() {
            Ok(date) => Ok(PastTime::DateTime(date)),
            Err(_) => Err(format!("invalid date; {EXPECTED}")),
        };
    }
    if let Some(timestamp) = parse_unix_time(text) {
        return Ok(PastTime::Timestamp(timestamp));
    }
    let lowercase = text.to_ascii_lowercase();
    if let Some(time) = parse_time_of_day(&lowercase) {
        return Ok(PastTime::TimeOfDay(time));
    }
    let duration = match lowercase.strip_suffix(" ago") {
        // The original letter case is needed, to tell `M` from `m`.
        Some(duration) => &text[..duration.len()],
        None => text,
    };
    reject_ambiguous_unit(duration)?;
    parse_span(duration)
        .map(PastTime::Ago)
        .or_else(|| parse_named_day(&lowercase))
        .or_else(|| parse_date(text))
        .ok_or_else(|| EXPECTED.to_owned())
}

/// Whether a text looks like `20261201`.
fn is_compact_date(text: &str) -> bool {
    text.len() == "YYYYMMDD".len() && text.starts_with("20") && is_all_digits(text)
}

/// Parses `@SECONDS`, or ten digits that start with 1, as Unix times from 2001 to 2033 do.
fn parse_unix_time(text: &str) -> Option<Timestamp> {
    let seconds = match text.strip_prefix('@') {
        Some(seconds) => seconds,
        None if text.len() == 10 && text.starts_with('1') && is_all_digits(text) => text,
        None => return None,
    };
    Timestamp::from_second(seconds.parse().ok()?).ok()
}

fn is_all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Parses an RFC 3339 time, a month, or a local date with dashes or slashes and an optional time.
fn parse_date(text: &str) -> Option<PastTime> {
    if let Ok(timestamp) = text.parse() {
        return Some(PastTime::Timestamp(timestamp));
    }
    let text = text.replace('/', "-");
    let first_of_month = |_| format!("{text}-01").parse();
    let local = text.parse().or_else(first_of_month).ok()?;
    Some(PastTime::DateTime(local))
}

/// Parses `today`, `yesterday at 5pm`, `last week`, `monday 9:00` and the like.
fn parse_named_day(text: &str) -> Option<PastTime> {
    let text = text.strip_prefix("last ").unwrap_or(text);
    let (day, time) = match text.split_once(' ') {
        Some((day, rest)) => {
            let time = rest.trim().trim_start_matches("at ");
            (day, parse_time_of_day(time)?)
        }
        None => (text, Time::midnight()),
    };
    match day {
        "now" => Some(PastTime::Ago(Span::new())),
        "today" => Some(PastTime::DaysAgo { days: 0, time }),
        "yesterday" => Some(PastTime::DaysAgo { days: 1, time }),
        "hour" | "day" | "week" | "month" | "year" => {
            let span = format!("1 {day}").parse().ok()?;
            Some(PastTime::Ago(span))
        }
        _ => {
            let weekday = parse_weekday(day)?;
            Some(PastTime::Weekday { weekday, time })
        }
    }
}

/// Parses the full or abbreviated name of a weekday.
fn parse_weekday(text: &str) -> Option<Weekday> {
    ["%A", "%a"]
        .iter()
        .find_map(|format| strtime::parse(format, text).ok()?.weekday())
}

fn parse_time_of_day(text: &str) -> Option<Time> {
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
        let zone = || TimeZone::fixed(jiff::tz::offset(2));
        let hours = |text| {
            let age = parse_past_time(text).unwrap().age(now, zone)?;
            Some(age.as_hours())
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
            assert!(parse_past_time(text).is_err(), "{text}");
        }
    }
}
