//! Reads the file times in git's index, which no git command prints in a stable form.
//!
//! The format is described in gitformat-index(5).

use jiff::Timestamp;

const SIGNATURE: &[u8] = b"DIRC";
const VERSION_OFFSET: usize = 4;
const ENTRY_COUNT_OFFSET: usize = 8;
const HEADER_SIZE: usize = 12;

// An entry has the file's stat data, the object's id, flags, and the path, which ends with a zero.
const MODIFIED_SECONDS_OFFSET: usize = 8;
const MODIFIED_NANOSECONDS_OFFSET: usize = 12;
/// The size of the times, device, inode, mode, owner and length.
const STAT_SIZE: usize = 40;
const FLAGS_SIZE: usize = 2;
/// This bit in the first byte of the flags says that a second set of flags follows.
const EXTENDED_FLAG: u8 = 0x40;
/// Before version 4, each entry is padded to a multiple of this size.
const ENTRY_ALIGNMENT: usize = 8;

/// Calls `visit` with each entry's path, and the seconds and nanoseconds of its modification time.
/// The index holds the time that the file had when git last found it to match the entry.
///
/// `id_size` is the length of an object id in bytes. Stops with `None` at anything malformed.
pub fn visit_entries(
    index: &[u8],
    id_size: usize,
    mut visit: impl FnMut(&[u8], u32, u32),
) -> Option<()> {
    let version = u32_at(index, VERSION_OFFSET)?;
    if !index.starts_with(SIGNATURE) || !(2..=4).contains(&version) {
        return None;
    }
    let has_compressed_paths = version == 4;
    let entry_count = u32_at(index, ENTRY_COUNT_OFFSET)?;

    let mut rest = index.get(HEADER_SIZE..)?;
    let mut path = Vec::new();
    for _ in 0..entry_count {
        let mut position = end_of_flags(rest, id_size)?;
        if has_compressed_paths {
            // The entry says how much to cut off the previous path, and then what to add.
            let cut = read_varint(rest, &mut position)?;
            path.truncate(path.len().checked_sub(cut)?);
        } else {
            path.clear();
        }
        let path_end = position + memchr::memchr(0, rest.get(position..)?)?;
        path.extend_from_slice(&rest[position..path_end]);

        let seconds = u32_at(rest, MODIFIED_SECONDS_OFFSET)?;
        let nanoseconds = u32_at(rest, MODIFIED_NANOSECONDS_OFFSET)?;
        visit(&path, seconds, nanoseconds);

        let mut entry_size = path_end + 1;
        if !has_compressed_paths {
            entry_size = entry_size.next_multiple_of(ENTRY_ALIGNMENT);
        }
        rest = rest.get(entry_size..)?;
    }
    Some(())
}

/// Converts the time of an entry. `None` where git has recorded no time, as after a reset.
pub fn entry_time(seconds: u32, nanoseconds: u32) -> Option<Timestamp> {
    if seconds == 0 {
        return None;
    }
    Timestamp::new(seconds.into(), nanoseconds.try_into().ok()?).ok()
}

fn end_of_flags(entry: &[u8], id_size: usize) -> Option<usize> {
    let flags_start = STAT_SIZE + id_size;
    let is_extended = entry.get(flags_start)? & EXTENDED_FLAG != 0;
    let sets_of_flags = if is_extended { 2 } else { 1 };
    Some(flags_start + sets_of_flags * FLAGS_SIZE)
}

fn u32_at(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(offset..)?.first_chunk()?))
}

/// Reads a number in git's variable-length encoding, and moves `position` past it.
fn read_varint(bytes: &[u8], position: &mut usize) -> Option<usize> {
    /// The top bit says that another byte follows. The other seven are the next digit.
    const MORE: u8 = 0x80;

    let mut value: usize = 0;
    loop {
        let byte = *bytes.get(*position)?;
        *position += 1;
        value = value.checked_mul(1 << 7)? | usize::from(byte & !MORE);
        if byte & MORE == 0 {
            return Some(value);
        }
        // Git adds one for each further byte, so that no number has two encodings.
        value = value.checked_add(1)?;
    }
}
