//! Looks for any of several bytes, in a whole block of a text at a time.
//!
//! memchr is faster over long distances. But it knows no ranges, and takes longer to start than
//! most words and JSON strings take to pass.

use std::ops::RangeInclusive;

use wide::u8x16;

/// How many bytes one instruction compares.
const LANES: usize = 16;
/// How many bytes [`Positions`] looks ahead.
const BLOCK: usize = u64::BITS as usize;

/// A set of bytes. Its methods are inlined, so that the ranges become constants.
#[derive(Clone, Copy)]
pub struct ByteSet(pub &'static [RangeInclusive<u8>]);

/// The range of one byte.
pub const fn just(byte: u8) -> RangeInclusive<u8> {
    byte..=byte
}

impl ByteSet {
    #[inline(always)]
    pub fn contains(self, byte: u8) -> bool {
        self.0.iter().any(|range| range.contains(&byte))
    }

    /// Whether all of the `bytes` are in the set.
    #[inline(always)]
    pub fn covers(self, bytes: &[u8]) -> bool {
        self.run_length(bytes) == bytes.len()
    }

    /// How many of the `bytes` are in the set before the first that is not.
    #[inline(always)]
    pub fn run_length(self, bytes: &[u8]) -> usize {
        self.count_while(bytes, true)
    }

    /// How many of the `bytes` come before the first that is in the set.
    #[inline(always)]
    pub fn gap_length(self, bytes: &[u8]) -> usize {
        self.count_while(bytes, false)
    }

    /// The index of each byte that is in the set. Where there are many, this is several times
    /// faster than a search for each.
    #[inline(always)]
    pub fn positions(self, bytes: &[u8]) -> Positions<'_> {
        Positions {
            set: self,
            bytes,
            block_start: 0,
            hits: self.hits_in_block(bytes),
        }
    }

    #[inline(always)]
    fn count_while(self, bytes: &[u8], is_in_set: bool) -> usize {
        let mut count = 0;
        while let Some(lanes) = bytes[count..].first_chunk() {
            let hits = self.hits(lanes);
            let stops = if is_in_set { !hits } else { hits };
            if stops != 0 {
                return count + stops.trailing_zeros() as usize;
            }
            count += LANES;
        }
        while count < bytes.len() && self.contains(bytes[count]) == is_in_set {
            count += 1;
        }
        count
    }

    /// A bit for each of the first [`BLOCK`] bytes, which is 1 if that byte is in the set.
    #[inline(always)]
    fn hits_in_block(self, bytes: &[u8]) -> u64 {
        let (whole, rest) = match bytes.first_chunk::<BLOCK>() {
            Some(block) => block.as_chunks(),
            None => bytes.as_chunks(),
        };
        let mut hits = 0;
        for (number, lanes) in whole.iter().enumerate() {
            hits |= u64::from(self.hits(lanes)) << (number * LANES);
        }
        for (number, byte) in rest.iter().enumerate() {
            hits |= u64::from(self.contains(*byte)) << (whole.len() * LANES + number);
        }
        hits
    }

    #[inline(always)]
    fn hits(self, lanes: &[u8; LANES]) -> u16 {
        let bytes = u8x16::from_array(*lanes);
        let mut hits = u8x16::ZERO;
        for range in self.0 {
            let (first, last) = (*range.start(), *range.end());
            hits |= if first == last {
                bytes.simd_eq(u8x16::splat(first))
            } else {
                // The subtraction wraps, so a byte below the range ends up above it.
                let offsets = bytes - u8x16::splat(first);
                offsets.min(u8x16::splat(last - first)).simd_eq(offsets)
            };
        }
        hits.to_bitmask() as u16
    }
}

pub struct Positions<'a> {
    set: ByteSet,
    bytes: &'a [u8],
    block_start: usize,
    /// The hits in the current block that have not been given yet.
    hits: u64,
}

impl Iterator for Positions<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.hits == 0 {
            self.block_start += BLOCK;
            self.hits = self.set.hits_in_block(self.bytes.get(self.block_start..)?);
        }
        let in_block = self.hits.trailing_zeros() as usize;
        self.hits &= self.hits - 1;
        Some(self.block_start + in_block)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answers_are_those_of_a_plain_loop_at_any_length() {
        const SET: ByteSet = ByteSet(&[0..=0x1f, just(b'"'), 0xf0..=0xff]);
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..3 * BLOCK {
            for (usual, rarity) in [(b'a', 1), (b'a', 9), (b'"', 9), (b'"', 99)] {
                let mut bytes = vec![usual; length];
                for byte in &mut bytes {
                    if random.u8(..rarity) == 0 {
                        *byte = random.u8(..);
                    }
                }
                let (hits, others): (Vec<_>, Vec<_>) =
                    (0..length).partition(|index| SET.contains(bytes[*index]));
                assert_eq!(Vec::from_iter(SET.positions(&bytes)), hits);
                assert_eq!(SET.gap_length(&bytes), *hits.first().unwrap_or(&length));
                assert_eq!(SET.run_length(&bytes), *others.first().unwrap_or(&length));
                assert_eq!(SET.covers(&bytes), others.is_empty());
            }
        }
    }
}
