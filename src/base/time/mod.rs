//! Reads and writes times and durations.

mod duration;
mod moment;

use std::time::SystemTime;

use jiff::fmt::temporal::DateTimePrinter;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

pub use duration::{format_brief, parse_duration};
pub use moment::{PastTime, parse_past_time};

/// The start of the year 2200. Nushell counts nanoseconds in 64 bits, so it can't hold times that
/// are much later.
const MAX_MILLIS: i64 = 7_258_118_400_000;

/// Converts milliseconds since 1970. Like the other conversions here, it accepts only times between
/// 1970 and 2200.
pub fn from_millis(millis: i64) -> Option<Timestamp> {
    if !(0..MAX_MILLIS).contains(&millis) {
        return None;
    }
    Timestamp::from_millisecond(millis).ok()
}

pub fn from_seconds(seconds: i64) -> Option<Timestamp> {
    from_millis(seconds.checked_mul(1000)?)
}

pub fn from_rfc3339(text: &str) -> Option<Timestamp> {
    let time: Timestamp = text.parse().ok()?;
    from_millis(time.as_millisecond())
}

pub fn from_system(time: SystemTime) -> Option<Timestamp> {
    let since_epoch = time.duration_since(SystemTime::UNIX_EPOCH).ok()?;
    from_millis(since_epoch.as_millis().try_into().ok()?)
}

/// Formats a time in UTC. The milliseconds are always there, so that the texts sort as the times
/// do.
pub fn format_rfc3339(millis: i64) -> String {
    const PRINTER: DateTimePrinter = DateTimePrinter::new().precision(Some(3));
    let time = Timestamp::from_millisecond(millis).unwrap_or_default();
    PRINTER.timestamp_to_string(&time)
}

/// Formats a time on the clock of `zone`, as spreadsheets and people read it.
pub fn format_local(millis: i64, zone: &TimeZone) -> String {
    let time = Timestamp::from_millisecond(millis).unwrap_or_default();
    let on_clock = zone.to_datetime(time);
    on_clock.strftime("%Y-%m-%d %H:%M:%S").to_string()
}

/// Subtracts a duration from a time, stopping at the earliest time that there is.
pub fn before(time: Timestamp, duration: SignedDuration) -> Timestamp {
    time.checked_sub(duration).unwrap_or(Timestamp::MIN)
}
