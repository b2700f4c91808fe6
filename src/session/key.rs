//! The `key` column.

use std::fmt;

use crate::os::Pid;

/// Names one session in one process. It is a hash, so that nobody comes to depend on its parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u64);

impl Key {
    /// FNV-1a, which unlike the standard hasher is the same in every build.
    pub fn new(agent: &str, pid: Option<Pid>, parts: &[Option<&str>]) -> Self {
        let texts = parts.iter().copied().chain([Some(agent)]);
        let bytes = texts.flat_map(|text| text.unwrap_or_default().bytes().chain([0xff]));
        let bytes = pid
            .map_or(0, Pid::get)
            .to_le_bytes()
            .into_iter()
            .chain(bytes);
        let hash = bytes.fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
        Self(hash >> 4)
    }

    /// What this key of a host's is among those of all hosts.
    pub fn on(self, host: &str) -> Self {
        Self::new(host, None, &[Some(&self.to_string())])
    }

    pub fn parse(text: &str) -> Option<Self> {
        u64::from_str_radix(text.strip_prefix('k')?, 16)
            .ok()
            .map(Self)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The letter keeps spreadsheets from taking it for a number.
        write!(f, "k{:015x}", self.0)
    }
}
