//! Process ids.

use std::fmt;

/// A process id in 1..2^31. Other numbers mean groups of processes to the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pid(i32);

impl Pid {
    pub const INIT: Self = Self(1);

    pub fn new(number: i64) -> Option<Self> {
        match i32::try_from(number) {
            Ok(number @ 1..) => Some(Self(number)),
            _ => None,
        }
    }

    /// Parses decimal digits, without a sign.
    pub fn parse(digits: &str) -> Option<Self> {
        if digits.starts_with('+') {
            return None;
        }
        Self::new(digits.parse().ok()?)
    }

    pub fn get(self) -> i32 {
        self.0
    }
}

impl fmt::Display for Pid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
