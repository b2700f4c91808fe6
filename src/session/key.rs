//! The value of the `key` column.

use std::fmt;

use crate::os::Pid;

const FNV_OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x100_0000_01b3;
/// Follows each text in a hash. UTF-8 never has this byte.
const END_OF_TEXT: u8 = 0xff;

/// Names one session in one process. A key is a hash, so that nobody comes to depend on its parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u64);

impl Key {
    pub fn new(agent: &str, pid: Option<Pid>, parts: &[Option<&str>]) -> Self {
        let mut hash = Fnv1a(FNV_OFFSET_BASIS);
        hash.add_bytes(&pid.map_or(0, Pid::get).to_le_bytes());
        for part in parts {
            hash.add_text(part.unwrap_or_default());
        }
        hash.add_text(agent);
        // A key is printed as 15 hexadecimal digits, so the hash loses one.
        Self(hash.0 >> 4)
    }

    /// Turns a key that `host` has given into one that is unique among all hosts.
    pub fn on_host(self, host: &str) -> Self {
        Self::new(host, None, &[Some(&self.to_string())])
    }

    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('k')?;
        u64::from_str_radix(digits, 16).ok().map(Self)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The letter keeps spreadsheets from taking a key for a number.
        write!(f, "k{:015x}", self.0)
    }
}

/// The FNV-1a hash. Unlike the standard hasher, it gives the same result in every build.
struct Fnv1a(u64);

impl Fnv1a {
    fn add_bytes(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(FNV_PRIME);
        }
    }

    fn add_text(&mut self, text: &str) {
        self.add_bytes(text.as_bytes());
        self.add_bytes(&[END_OF_TEXT]);
    }
}
