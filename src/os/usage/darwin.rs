//! Converts macOS's CPU times. The module makes no system calls, so its tests run anywhere.

use std::time::Duration;

/// The length of a Mach tick, as a fraction of nanoseconds. Only on Intel is that 1.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Timebase {
    numerator: u32,
    denominator: u32,
}

/// Adds up times that are counted in Mach ticks.
pub fn total_cpu_time(times: [u64; 4], timebase: Timebase) -> Option<Duration> {
    let ticks: u128 = times.into_iter().map(u128::from).sum();
    let scaled = ticks * u128::from(timebase.numerator);
    let nanoseconds = scaled.checked_div(timebase.denominator.into())?;
    Some(Duration::from_nanos(nanoseconds.try_into().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_scaled_as_on_apple_silicon() {
        let timebase = Timebase {
            numerator: 125,
            denominator: 3,
        };
        let times = [24_000_000, 12_000_000, 6_000_000, 6_000_000];
        assert_eq!(
            total_cpu_time(times, timebase),
            Some(Duration::from_secs(2))
        );
        assert_eq!(total_cpu_time([1; 4], Timebase::default()), None);
    }
}
