//! The times in git's index. No command of git's prints them in a stable form.

use jiff::Timestamp;

const HEADER: usize = 12;
/// An entry's times, device, inode, mode, owner and size.
const STAT: usize = 40;

/// Visits each entry's path, and the time at which the file was written that git last found to be the same as the
/// entry. `hash` is the length of an object's id. Stops at whatever it doesn't understand.
pub fn entries(index: &[u8], hash: usize, mut visit: impl FnMut(&[u8], u32, u32)) -> Option<()> {
    let word = |bytes: &[u8], at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?));
    let version =
        word(index, 4).filter(|version| index.starts_with(b"DIRC") && (2..=4).contains(version))?;
    let (mut rest, mut name) = (index.get(HEADER..)?, Vec::new());
    for _ in 0..word(index, 8)? {
        let is_extended = rest.get(STAT + hash)? & 0x40 != 0;
        let mut at = STAT + hash + if is_extended { 4 } else { 2 };
        // Version 4 says how much to drop of the last name, and has no padding.
        let dropped = if version == 4 {
            offset(rest, &mut at)?
        } else {
            name.len()
        };
        name.truncate(name.len().checked_sub(dropped)?);
        let end = at + memchr::memchr(0, rest.get(at..)?)?;
        name.extend_from_slice(&rest[at..end]);
        visit(&name, word(rest, 8)?, word(rest, 12)?);
        rest = rest.get(
            if version == 4 {
                end + 1
            } else {
                (end + 1).next_multiple_of(8)
            }..,
        )?;
    }
    Some(())
}

/// `None` where git has no time, as after a reset.
pub fn time(seconds: u32, nanoseconds: u32) -> Option<Timestamp> {
    Timestamp::new(seconds.into(), nanoseconds.try_into().ok()?)
        .ok()
        .filter(|_| seconds > 0)
}

/// Git's number of variable length.
fn offset(bytes: &[u8], at: &mut usize) -> Option<usize> {
    let mut value = 0usize;
    loop {
        let byte = *bytes.get(*at)?;
        *at += 1;
        value = value.checked_mul(128)? | usize::from(byte & 127);
        if byte < 128 {
            return Some(value);
        }
        value = value.checked_add(1)?;
    }
}
