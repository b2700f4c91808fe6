//! Interprets what macOS says of CPU time. It makes no calls, so that tests reach it anywhere.

use std::time::Duration;

/// The sum of times in Mach's ticks. Only on Intel is one a nanosecond.
pub fn cpu_time(times: [u64; 4], [numerator, denominator]: [u32; 2]) -> Option<Duration> {
    let ticks: u128 = times.into_iter().map(u128::from).sum();
    let nanoseconds = (ticks * u128::from(numerator)).checked_div(denominator.into())?;
    Some(Duration::from_nanos(nanoseconds.try_into().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_scaled_as_on_apple_silicon() {
        assert_eq!(
            cpu_time([24_000_000, 12_000_000, 6_000_000, 6_000_000], [125, 3]),
            Some(Duration::from_secs(2))
        );
        assert_eq!(cpu_time([1; 4], [0, 0]), None);
    }
}
