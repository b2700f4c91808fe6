//! Reads a bounded head or tail of a file that may be huge and is still growing.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::{ControlFlow, Range};
use std::path::Path;

use super::Fault;
use super::file::{self, MIB};
use crate::os::files;

/// Most questions are answered by a log's last few lines, so the first read is small.
const FIRST_CHUNK: u64 = 16 << 10;
/// A larger buffer costs more to map than it saves in calls.
const FULL_CHUNK: u64 = 64 << 10;

/// No line may be longer, so that a log of any size is read in bounded memory.
const LONGEST: u64 = 64 * MIB;

/// The first line, cut at 1 MiB.
pub fn first(path: &Path) -> Result<Vec<u8>, Fault> {
    let mut line = Vec::new();
    BufReader::new(file::open(path)?.0.take(MIB)).read_until(b'\n', &mut line)?;
    Ok(line)
}

/// Visits the lines before `end`, oldest first, until `visit` breaks.
pub fn forwards(
    file: &File,
    end: u64,
    mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> Result<(), Fault> {
    let (mut reader, mut line) = (
        BufReader::with_capacity(FIRST_CHUNK as usize, file.take(end)),
        Vec::new(),
    );
    while (&mut reader).take(LONGEST).read_until(b'\n', &mut line)? > 0 {
        if line.len() as u64 == LONGEST {
            return Err(Fault::TooLarge { limit: LONGEST });
        } else if visit(line.strip_suffix(b"\n").unwrap_or(&line)).is_break() {
            break;
        }
        line.clear();
    }
    Ok(())
}

/// Visits the lines in the last `limit` bytes, newest first, until `visit` breaks.
/// Says whether that reached the file's first line.
pub fn backwards(
    path: &Path,
    limit: u64,
    mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> Result<bool, Fault> {
    let (file, metadata) = file::open(path)?;
    between(&file, 0..metadata.len(), limit, |line, _| visit(line))
}

/// Like [`backwards`], for a `range` that starts where a line does. Each line comes with its offset.
pub fn between(
    file: &File,
    range: Range<u64>,
    limit: u64,
    visit: impl FnMut(&[u8], u64) -> ControlFlow<()>,
) -> Result<bool, Fault> {
    match scan(
        range,
        limit,
        FIRST_CHUNK,
        |buffer, offset| files::read_exact_at(file, buffer, offset),
        visit,
    ) {
        // The file shrank meanwhile.
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(false),
        scanned => Ok(scanned?),
    }
}

/// Where the whole lines in a `range` end. A last one without its newline is still being written.
pub fn whole_end(file: &File, range: Range<u64>) -> Result<u64, Fault> {
    let (mut last_byte, mut end) = ([b'\n'], range.end);
    files::read_at(file, &mut last_byte, end.saturating_sub(1))?;
    if last_byte != *b"\n" {
        between(file, range, 64 * MIB, |_, offset| {
            end = offset;
            ControlFlow::Break(())
        })?;
    }
    Ok(end)
}

pub fn scan(
    range: Range<u64>,
    limit: u64,
    mut chunk: u64,
    read_at: impl Fn(&mut [u8], u64) -> io::Result<()>,
    mut visit: impl FnMut(&[u8], u64) -> ControlFlow<()>,
) -> io::Result<bool> {
    let floor = range.end.saturating_sub(limit).max(range.start);
    let mut end = range.end.max(floor);
    let mut buffer = Vec::new();
    loop {
        let start = end.saturating_sub(chunk).max(floor);
        if end - start > 2 * LONGEST {
            return Err(io::Error::other(
                "a line is longer than the limit of 64 MiB",
            ));
        }
        let size = (end - start) as usize;
        if buffer.len() < size {
            // The old one goes first, as both can be huge.
            drop(buffer);
            buffer = vec![0; size];
        }
        let mut rest = &mut buffer[..size];
        read_at(rest, start)?;
        while let Some(newline) = memchr::memrchr(b'\n', rest) {
            let line = &rest[newline + 1..];
            if !line.is_empty() && visit(line, start + newline as u64 + 1).is_break() {
                return Ok(false);
            }
            rest = &mut rest[..newline];
        }
        if start == floor {
            // A line that the limit cuts is dropped.
            return Ok(
                floor == range.start && (rest.is_empty() || visit(rest, start).is_continue())
            );
        }
        // What is left is the end of a line, to be read again with its beginning.
        if chunk < FULL_CHUNK || rest.len() > size / 2 {
            chunk *= 2;
        }
        end = start + rest.len() as u64;
    }
}

/// Visits the lines of a file that zstd has compressed, oldest first, until `visit` breaks.
pub fn compressed(
    path: &Path,
    mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> Result<(), Fault> {
    /// A small file can unpack to any size.
    const LIMIT: u64 = 256 * MIB;
    let decoder = ruzstd::decoding::StreamingDecoder::new(file::open(path)?.0)
        .map_err(|_| Fault::Shape("not a zstd file"))?;
    let (mut reader, mut line) = (BufReader::new(decoder.take(LIMIT)), Vec::new());
    while reader.read_until(b'\n', &mut line)? > 0 && visit(&line).is_continue() {
        line.clear();
    }
    if reader.get_ref().limit() == 0 {
        Err(Fault::TooLarge { limit: LIMIT })
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tail(text: &str, limit: u64, chunk: u64) -> (Vec<String>, bool) {
        let mut lines = Vec::new();
        let read_at =
            |buffer: &mut [u8], offset| (&text.as_bytes()[offset as usize..]).read_exact(buffer);
        let whole = scan(
            0..text.len() as u64,
            limit,
            chunk,
            read_at,
            |line, offset| {
                assert!(text.as_bytes()[offset as usize..].starts_with(line));
                lines.push(String::from_utf8_lossy(line).into_owned());
                ControlFlow::Continue(())
            },
        );
        (lines, whole.unwrap())
    }

    #[test]
    fn lines_come_whole_at_any_chunk_size() {
        for chunk in 1..30 {
            let text = "one\na much longer line\n\nlast";
            assert_eq!(
                tail(text, 99, chunk),
                (
                    vec!["last".into(), "a much longer line".into(), "one".into()],
                    true
                )
            );
            assert_eq!(tail(text, 12, chunk), (vec!["last".into()], false));
        }
    }
}
