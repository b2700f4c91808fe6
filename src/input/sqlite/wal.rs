//! Finds the committed pages in SQLite's write-ahead log.
//!
//! A log is a header and then frames, each with a header of its own and one page. SQLite's manual
//! describes it under "The WAL File Format".

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

// The header of the log.
const MAGIC_OFFSET: usize = 0;
const PAGE_SIZE_OFFSET: usize = 8;
const HEADER_SALT: Range<usize> = 16..24;
const HEADER_CHECKSUM_OFFSET: usize = 24;
const HEADER_SIZE: usize = 32;

// The header of a frame.
const PAGE_NUMBER_OFFSET: usize = 0;
const PAGE_COUNT_OFFSET: usize = 4;
const FRAME_SALT: Range<usize> = 8..16;
const FRAME_CHECKSUM_OFFSET: usize = 16;
const FRAME_HEADER_SIZE: usize = 24;

// The magic number gives the byte order in which checksums read the data.
const LITTLE_ENDIAN_MAGIC: u32 = 0x377f_0682;
const BIG_ENDIAN_MAGIC: u32 = 0x377f_0683;

const PAGE_SIZES: RangeInclusive<u32> = 512..=65536;

/// The header of a log. Each time that the log starts over, it gets a different one.
pub type WalHeader = [u8; HEADER_SIZE];

/// Locates the newest committed copy of each page, for as long as the log keeps its header.
#[derive(Clone)]
pub struct WalIndex {
    header: WalHeader,
    /// The offset in the log of each page, by its number.
    page_offsets: HashMap<u32, u64>,
    /// How many pages the database has after the last commit.
    page_count: Option<u32>,
    /// The end of the last commit.
    committed: LogPosition,
}

/// A point between two frames, with the running checksum of all that comes before it.
#[derive(Clone, Copy)]
struct LogPosition {
    offset: u64,
    checksum: Checksum,
}

/// Adds the frames that follow an index's last commit to the index.
pub struct FrameIndexer<'a> {
    index: &'a mut WalIndex,
    position: LogPosition,
    /// The number and the offset of each page since the last commit.
    uncommitted: Vec<(u32, u64)>,
}

impl WalIndex {
    /// An index without frames. `None` for a bad header, which SQLite takes for an empty log.
    pub fn new(header: WalHeader) -> Option<Self> {
        let magic = u32_at(&header, MAGIC_OFFSET);
        let page_size = u32_at(&header, PAGE_SIZE_OFFSET);
        let mut checksum = Checksum::default();
        checksum.update(&header[..HEADER_CHECKSUM_OFFSET], magic);

        let is_valid = matches!(magic, LITTLE_ENDIAN_MAGIC | BIG_ENDIAN_MAGIC)
            && page_size.is_power_of_two()
            && PAGE_SIZES.contains(&page_size)
            && checksum == Checksum::stored_at(&header, HEADER_CHECKSUM_OFFSET);
        if !is_valid {
            return None;
        }
        Some(Self {
            header,
            page_offsets: HashMap::new(),
            page_count: None,
            committed: LogPosition {
                offset: HEADER_SIZE as u64,
                checksum,
            },
        })
    }

    pub fn header(&self) -> WalHeader {
        self.header
    }

    /// The offset at which the last commit ends, which grows with every commit.
    pub fn end(&self) -> u64 {
        self.committed.offset
    }

    fn page_size(&self) -> u64 {
        u32_at(&self.header, PAGE_SIZE_OFFSET).into()
    }

    pub fn frame_size(&self) -> usize {
        FRAME_HEADER_SIZE + self.page_size() as usize
    }

    /// The size of the database in bytes. `None` if the log has no commit.
    pub fn database_size(&self) -> Option<u64> {
        Some(u64::from(self.page_count?) * self.page_size())
    }

    /// Translates an offset in the database to one in the log. `None` if the log lacks that page.
    pub fn locate(&self, offset: u64) -> Option<u64> {
        // Pages are numbered from 1.
        let page_number = u32::try_from(offset / self.page_size() + 1).ok()?;
        let page_offset = self.page_offsets.get(&page_number)?;
        Some(page_offset + offset % self.page_size())
    }

    /// Starts indexing at the end of the last commit.
    pub fn indexer(&mut self) -> FrameIndexer<'_> {
        FrameIndexer {
            position: self.committed,
            index: self,
            uncommitted: Vec::new(),
        }
    }
}

impl FrameIndexer<'_> {
    /// The offset of the next frame in the log.
    pub fn offset(&self) -> u64 {
        self.position.offset
    }

    /// Adds the next frame. Returns false if the frame is half written, or is left from before the
    /// log started over. The log ends at such a frame.
    pub fn add_frame(&mut self, frame: &[u8]) -> bool {
        let Some(checksum) = self.verify(frame) else {
            return false;
        };
        let page_number = u32_at(frame, PAGE_NUMBER_OFFSET);
        let page_offset = self.position.offset + FRAME_HEADER_SIZE as u64;
        self.uncommitted.push((page_number, page_offset));
        self.position = LogPosition {
            offset: self.position.offset + frame.len() as u64,
            checksum,
        };
        // Only the last frame of a commit says how large the database is.
        let page_count = u32_at(frame, PAGE_COUNT_OFFSET);
        if page_count > 0 {
            self.commit(page_count);
        }
        true
    }

    /// The running checksum after a frame, if the frame is whole and belongs at this position.
    fn verify(&self, frame: &[u8]) -> Option<Checksum> {
        let header = &self.index.header;
        if frame.len() != self.index.frame_size() || frame[FRAME_SALT] != header[HEADER_SALT] {
            return None;
        }
        let magic = u32_at(header, MAGIC_OFFSET);
        let mut checksum = self.position.checksum;
        checksum.update(&frame[..FRAME_SALT.start], magic);
        checksum.update(&frame[FRAME_HEADER_SIZE..], magic);
        if checksum != Checksum::stored_at(frame, FRAME_CHECKSUM_OFFSET) {
            return None;
        }
        Some(checksum)
    }

    fn commit(&mut self, page_count: u32) {
        self.index.page_offsets.extend(self.uncommitted.drain(..));
        self.index.page_count = Some(page_count);
        self.index.committed = self.position;
    }
}

/// SQLite's checksum: two sums, over the even and the odd 32-bit words, that feed each other.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Checksum {
    even: u32,
    odd: u32,
}

impl Checksum {
    fn stored_at(bytes: &[u8], offset: usize) -> Self {
        Self {
            even: u32_at(bytes, offset),
            odd: u32_at(bytes, offset + 4),
        }
    }

    /// Adds `bytes`, read in the byte order that the log's `magic` number names.
    fn update(&mut self, bytes: &[u8], magic: u32) {
        let (pairs, _remainder) = bytes.as_chunks::<8>();
        for pair in pairs {
            // In either byte order, the even word ends up in the low half.
            let words = if magic == BIG_ENDIAN_MAGIC {
                u64::from_be_bytes(*pair).rotate_left(32)
            } else {
                u64::from_le_bytes(*pair)
            };
            let even_word = words as u32;
            let odd_word = (words >> 32) as u32;
            self.even = self.even.wrapping_add(even_word).wrapping_add(self.odd);
            self.odd = self.odd.wrapping_add(odd_word).wrapping_add(self.even);
        }
    }
}

fn u32_at(bytes: &[u8], offset: usize) -> u32 {
    u32::from_be_bytes([
        bytes[offset],
        bytes[offset + 1],
        bytes[offset + 2],
        bytes[offset + 3],
    ])
}
