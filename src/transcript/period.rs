//! When a call ran, and whether a file changed then.

use jiff::{SignedDuration, Timestamp};

/// The kernel stamps files by a clock that lags a little.
const LAG: SignedDuration = SignedDuration::from_millis(12);
/// Logs cut their times off at milliseconds.
const ROUNDING: SignedDuration = SignedDuration::from_millis(1);
/// Some file systems keep only whole seconds.
const COARSE_LAG: SignedDuration = SignedDuration::from_secs(1);
/// How long a call is taken to have run if the log has only its end.
const ASSUMED_DURATION: SignedDuration = SignedDuration::from_secs(1);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Period {
    pub began: Option<Timestamp>,
    /// `None` while the call still runs.
    pub ended: Option<Timestamp>,
}

impl Period {
    /// The period of a call of which the log has only the end.
    pub fn ending_at(time: Option<Timestamp>) -> Self {
        Self {
            began: None,
            ended: time,
        }
    }

    /// Whether a file with this time may have got it during the period.
    pub fn covers(self, time: Timestamp) -> bool {
        self.has_begun(time) && !self.has_ended_before(time)
    }

    /// Whether a file with this time must have got it after the period.
    pub fn has_ended_before(self, time: Timestamp) -> bool {
        self.ended
            .is_some_and(|ended| time.duration_since(ended) > ROUNDING)
    }

    /// Whether a file with this time may have got it during the period or after it.
    pub fn has_begun(self, time: Timestamp) -> bool {
        let lag = if time.subsec_nanosecond() == 0 {
            COARSE_LAG
        } else {
            LAG
        };
        match (self.began, self.ended) {
            (Some(began), _) => began.duration_since(time) <= lag,
            (None, Some(ended)) => ended.duration_since(time) <= ASSUMED_DURATION + lag,
            (None, None) => false,
        }
    }

    /// The earliest time that is known.
    pub fn start(self) -> Option<Timestamp> {
        self.began.or(self.ended)
    }

    /// The latest time that is known.
    pub fn end(self) -> Option<Timestamp> {
        self.ended.or(self.began)
    }
}
