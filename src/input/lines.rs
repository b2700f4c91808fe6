//! Reads a bounded head or tail of a file that may be huge and is still growing.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Take};
use std::ops::{ControlFlow, Range};
use std::path::Path;

use super::Fault;
use super::file::{self, MIB};
use crate::os::files;

/// Most questions are answered by a log's last few lines, so the first read is small.
const FIRST_CHUNK: u64 = 16 << 10;
/// Reads grow up to this size. A larger buffer costs more to map than it saves in calls.
const FULL_CHUNK: u64 = 64 << 10;
/// No line may be longer, so that a log of any size is read in bounded memory.
const MAX_LINE_LENGTH: u64 = 64 * MIB;
/// A small compressed file can unpack to any size.
const MAX_UNPACKED_SIZE: u64 = 256 * MIB;

/// The first line with its newline, cut at 1 MiB.
pub fn first(path: &Path) -> Result<Vec<u8>, Fault> {
    let (file, _metadata) = file::open(path)?;
    let mut line = Vec::new();
    BufReader::new(file.take(MIB)).read_until(b'\n', &mut line)?;
    Ok(line)
}

/// Visits the lines before the offset `end`, oldest first, until `visit` breaks. The file's cursor
/// must be at its start.
pub fn forwards(
    file: &File,
    end: u64,
    visit: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> Result<(), Fault> {
    split(file.take(end), FIRST_CHUNK as usize, visit)
}

/// Does the work of [`forwards`] on any source of bytes. Lines are visited where they were read to,
/// and `chunk_size` is the size of the first read.
pub fn split(
    mut source: Take<impl Read>,
    chunk_size: usize,
    mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> Result<(), Fault> {
    let mut buffer = vec![0; chunk_size];
    // The buffer begins with this many bytes of a line whose end has yet to be read.
    let mut kept = 0;
    loop {
        let filled = kept + source.read(&mut buffer[kept..])?;
        if filled == kept {
            if kept > 0 {
                let _ = visit(&buffer[..kept]);
            }
            return Ok(());
        }
        let mut line_start = 0;
        for newline in memchr::memchr_iter(b'\n', &buffer[kept..filled]) {
            if visit(&buffer[line_start..kept + newline]).is_break() {
                return Ok(());
            }
            line_start = kept + newline + 1;
        }
        if line_start > 0 {
            buffer.copy_within(line_start..filled, 0);
        }
        kept = filled - line_start;
        if kept as u64 >= MAX_LINE_LENGTH {
            return Err(Fault::TooLarge {
                limit: MAX_LINE_LENGTH,
            });
        }
        // The buffer grows only once a read has filled it, and no larger than the rest needs.
        let wanted_size = kept + source.limit().min(FULL_CHUNK) as usize;
        if filled == buffer.len() && filled < wanted_size {
            buffer.resize(wanted_size, 0);
        }
    }
}

/// Visits the lines in the last `limit` bytes, newest first, until `visit` breaks. Skips empty
/// lines. Returns true if the file's first line was reached, with no break and within the limit.
pub fn backwards(
    path: &Path,
    limit: u64,
    mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> Result<bool, Fault> {
    let (file, metadata) = file::open(path)?;
    backwards_in_range(&file, 0..metadata.len(), limit, |line, _offset| visit(line))
}

/// Like [`backwards`], for a `range` that starts where a line does. `visit` also gets each line's
/// offset.
pub fn backwards_in_range(
    file: &File,
    range: Range<u64>,
    limit: u64,
    visit: impl FnMut(&[u8], u64) -> ControlFlow<()>,
) -> Result<bool, Fault> {
    let read_at = |buffer: &mut [u8], offset| files::read_exact_at(file, buffer, offset);
    match scan(range, limit, FIRST_CHUNK, read_at, visit) {
        Ok(is_complete) => Ok(is_complete),
        // The file shrank meanwhile.
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(false),
        Err(error) => Err(error.into()),
    }
}

/// The offset at which the complete lines in `range` end. A last line without its newline is still
/// being written, and doesn't count.
pub fn end_of_complete_lines(file: &File, range: Range<u64>) -> Result<u64, Fault> {
    // In an empty file the read leaves this newline in place.
    let mut last_byte = [b'\n'];
    files::read_at(file, &mut last_byte, range.end.saturating_sub(1))?;
    if last_byte == [b'\n'] {
        return Ok(range.end);
    }
    let mut last_line_start = range.end;
    backwards_in_range(file, range, MAX_LINE_LENGTH, |_line, offset| {
        last_line_start = offset;
        ControlFlow::Break(())
    })?;
    Ok(last_line_start)
}

/// Does the work of [`backwards_in_range`] on any source of bytes. `read_at` must fill its whole
/// buffer, and `chunk_size` is the size of the first read.
pub fn scan(
    range: Range<u64>,
    limit: u64,
    mut chunk_size: u64,
    read_at: impl Fn(&mut [u8], u64) -> io::Result<()>,
    mut visit: impl FnMut(&[u8], u64) -> ControlFlow<()>,
) -> io::Result<bool> {
    let lowest_offset = range.end.saturating_sub(limit).max(range.start);
    let mut chunk_end = range.end.max(lowest_offset);
    let mut buffer = Vec::new();
    loop {
        let chunk_start = chunk_end.saturating_sub(chunk_size).max(lowest_offset);
        // A chunk doubles until it holds a line, so it may be twice as long as the longest one.
        if chunk_end - chunk_start > 2 * MAX_LINE_LENGTH {
            return Err(io::Error::other(
                "a line is longer than the limit of 64 MiB",
            ));
        }
        let length = (chunk_end - chunk_start) as usize;
        if buffer.len() < length {
            // The old buffer is freed first, as both can be huge.
            drop(buffer);
            buffer = vec![0; length];
        }
        read_at(&mut buffer[..length], chunk_start)?;

        let mut unvisited = &buffer[..length];
        while let Some(newline) = memchr::memrchr(b'\n', unvisited) {
            let line = &unvisited[newline + 1..];
            let line_offset = chunk_start + newline as u64 + 1;
            if !line.is_empty() && visit(line, line_offset).is_break() {
                return Ok(false);
            }
            unvisited = &unvisited[..newline];
        }

        if chunk_start == range.start {
            let first_line = unvisited;
            return Ok(first_line.is_empty() || visit(first_line, chunk_start).is_continue());
        }
        if chunk_start == lowest_offset {
            // The limit may have cut the line that is left, so that line is dropped.
            return Ok(false);
        }
        // The unvisited bytes are the end of a line. The next chunk has them again, with its start.
        let is_long_line = unvisited.len() > length / 2;
        if chunk_size < FULL_CHUNK || is_long_line {
            chunk_size *= 2;
        }
        chunk_end = chunk_start + unvisited.len() as u64;
    }
}

/// The lines of a text, without the empty ones.
pub fn in_memory(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    let mut lines = Vec::new();
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text).chain([text.len()]) {
        if end > start {
            lines.push(&text[start..end]);
        }
        start = end + 1;
    }
    lines.into_iter()
}

/// Visits the lines of a file that zstd has compressed, oldest first, until `visit` breaks. Each
/// line keeps its newline.
pub fn compressed(
    path: &Path,
    mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> Result<(), Fault> {
    let (file, _metadata) = file::open(path)?;
    let Ok(decoder) = ruzstd::decoding::StreamingDecoder::new(file) else {
        return Err(Fault::Shape("not a zstd file"));
    };
    let mut reader = BufReader::new(decoder.take(MAX_UNPACKED_SIZE));
    let mut line = Vec::new();
    while reader.read_until(b'\n', &mut line)? > 0 {
        if visit(&line).is_break() {
            break;
        }
        line.clear();
    }
    let has_reached_limit = reader.get_ref().limit() == 0;
    if has_reached_limit {
        return Err(Fault::TooLarge {
            limit: MAX_UNPACKED_SIZE,
        });
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lines that a scan visits, and whether it went through the whole text.
    fn scan_text(text: &str, limit: u64, chunk_size: u64) -> (Vec<String>, bool) {
        let bytes = text.as_bytes();
        let read_at = |buffer: &mut [u8], offset| (&bytes[offset as usize..]).read_exact(buffer);
        let mut lines = Vec::new();
        let visit = |line: &[u8], offset| {
            assert!(bytes[offset as usize..].starts_with(line));
            lines.push(String::from_utf8_lossy(line).into_owned());
            ControlFlow::Continue(())
        };
        let is_complete = scan(0..bytes.len() as u64, limit, chunk_size, read_at, visit).unwrap();
        (lines, is_complete)
    }

    #[test]
    fn lines_come_whole_from_the_start_too() {
        let long = "x".repeat(3 * FULL_CHUNK as usize);
        let expected = ["one", "", &long, "a much longer line", "last"];
        for ending in ["", "\n"] {
            for chunk_size in 1..30 {
                let text = expected.join("\n") + ending;
                let mut lines = Vec::new();
                let visit = |line: &[u8]| {
                    lines.push(String::from_utf8_lossy(line).into_owned());
                    ControlFlow::Continue(())
                };
                split(text.as_bytes().take(text.len() as u64), chunk_size, visit).unwrap();
                assert_eq!(lines, expected);
            }
        }
    }

    #[test]
    fn lines_come_whole_at_any_chunk_size() {
        let text = "one\na much longer line\n\nlast";
        for chunk_size in 1..30 {
            let (lines, is_complete) = scan_text(text, 99, chunk_size);
            assert_eq!(lines, ["last", "a much longer line", "one"]);
            assert!(is_complete);

            let (lines, is_complete) = scan_text(text, 12, chunk_size);
            assert_eq!(lines, ["last"]);
            assert!(!is_complete);
        }
    }
}
