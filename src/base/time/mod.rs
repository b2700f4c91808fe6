//! Reads and writes times and durations.

mod duration;
mod moment;

use std::time::SystemTime;

use jiff::fmt::temporal::DateTimePrinter;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

pub use duration::{brief, parse_duration};
pub use moment::{Moment, parse_moment};

/// The year 2200. Nushell counts nanoseconds in 64 bits, so it can't hold times much later.
const LAST_MILLISECOND: i64 = 7_258_118_400_000;

pub fn from_millis(millis: i64) -> Option<Timestamp> {
    Timestamp::from_millisecond(millis)
        .ok()
        .filter(|_| (0..LAST_MILLISECOND).contains(&millis))
}

pub fn from_seconds(seconds: i64) -> Option<Timestamp> {
    from_millis(seconds.checked_mul(1000)?)
}

pub fn from_rfc3339(text: &str) -> Option<Timestamp> {
    from_millis(text.parse::<Timestamp>().ok()?.as_millisecond())
}

pub fn from_system(time: SystemTime) -> Option<Timestamp> {
    from_millis(
        time.duration_since(SystemTime::UNIX_EPOCH)
            .ok()?
            .as_millis()
            .try_into()
            .ok()?,
    )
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

/// The time that lies `span` before another, or the earliest that there is.
pub fn before(time: Timestamp, span: SignedDuration) -> Timestamp {
    time.checked_sub(span).unwrap_or(Timestamp::MIN)
}
