//! Finds the committed pages in a write-ahead log, as "The WAL File Format" in SQLite's manual lays it out.

use std::collections::HashMap;

pub const HEADER: usize = 32;
const FRAME_HEADER: usize = 24;

/// Where the newest committed copy of each page is, in one generation of a log.
#[derive(Clone)]
pub struct Index {
    header: [u8; HEADER],
    pages: HashMap<u32, u64>,
    /// How many pages the database has after the last commit.
    page_count: Option<u32>,
    /// The offset after the last commit, and the running checksum there.
    committed: Position,
}

#[derive(Clone, Copy)]
struct Position {
    offset: u64,
    checksum: [u32; 2],
}

/// Goes through the frames that follow an index's last commit.
pub struct Scan<'a> {
    index: &'a mut Index,
    position: Position,
    uncommitted: Vec<(u32, u64)>,
}

impl Index {
    /// SQLite takes a log with a bad header for an empty one.
    pub fn new(header: [u8; HEADER]) -> Option<Self> {
        let page_size = word(&header, 8);
        let checksum = checksum(&header, [0, 0], &header[..24]);
        let is_valid = word(&header, 0) & !1 == 0x377f_0682
            && page_size.is_power_of_two()
            && (512..=65536).contains(&page_size)
            && checksum == [word(&header, 24), word(&header, 28)];
        let committed = Position {
            offset: HEADER as u64,
            checksum,
        };
        is_valid.then(|| Self {
            header,
            pages: HashMap::new(),
            page_count: None,
            committed,
        })
    }

    /// A log that starts over gets a new one.
    pub fn header(&self) -> [u8; HEADER] {
        self.header
    }

    /// This grows with every commit.
    pub fn end(&self) -> u64 {
        self.committed.offset
    }

    pub fn page_size(&self) -> u64 {
        word(&self.header, 8).into()
    }

    pub fn frame_size(&self) -> usize {
        FRAME_HEADER + self.page_size() as usize
    }

    pub fn database_size(&self) -> Option<u64> {
        Some(u64::from(self.page_count?) * self.page_size())
    }

    /// Where the log has the byte at this offset of the database.
    pub fn locate(&self, offset: u64) -> Option<u64> {
        let page = u32::try_from(offset / self.page_size() + 1).ok()?;
        Some(self.pages.get(&page)? + offset % self.page_size())
    }

    pub fn scan(&mut self) -> Scan<'_> {
        Scan {
            position: self.committed,
            index: self,
            uncommitted: Vec::new(),
        }
    }
}

impl Scan<'_> {
    /// Where the next frame starts.
    pub fn offset(&self) -> u64 {
        self.position.offset
    }

    /// Takes the next frame. False if it is torn, or left from an older generation: the log ends there.
    pub fn take(&mut self, frame: &[u8]) -> bool {
        let header = &self.index.header;
        if frame.len() != self.index.frame_size() || frame[8..16] != header[16..24] {
            return false;
        }
        let sum = checksum(header, self.position.checksum, &frame[..8]);
        let sum = checksum(header, sum, &frame[FRAME_HEADER..]);
        if sum != [word(frame, 16), word(frame, 20)] {
            return false;
        }
        self.uncommitted
            .push((word(frame, 0), self.position.offset + FRAME_HEADER as u64));
        self.position = Position {
            offset: self.position.offset + frame.len() as u64,
            checksum: sum,
        };
        // Only a commit says how large the database is.
        let page_count = word(frame, 4);
        if page_count > 0 {
            self.index.pages.extend(self.uncommitted.drain(..));
            self.index.page_count = Some(page_count);
            self.index.committed = self.position;
        }
        true
    }
}

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_be_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

/// The last bit of the header's first word gives the byte order.
fn checksum(header: &[u8; HEADER], [mut first, mut second]: [u32; 2], bytes: &[u8]) -> [u32; 2] {
    let is_big_endian = header[3] & 1 == 1;
    for pair in bytes.as_chunks::<8>().0 {
        let pair = if is_big_endian {
            u64::from_be_bytes(*pair).rotate_left(32)
        } else {
            u64::from_le_bytes(*pair)
        };
        first = first.wrapping_add(pair as u32).wrapping_add(second);
        second = second.wrapping_add((pair >> 32) as u32).wrapping_add(first);
    }
    [first, second]
}
