//! Reads a bounded head or tail of a file that may be huge and is still growing.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::Fault;
use super::file::{self, MIB};

/// How much of a transcript's end is read. Even a trivial turn adds several KB.
pub const TAIL: u64 = 4 * MIB;

const CHUNK: u64 = 64 << 10;

/// The first line, cut at 1 MiB.
pub fn first(path: &Path) -> Result<Vec<u8>, Fault> {
    let mut line = Vec::new();
    BufReader::new(file::open(path)?.0.take(MIB)).read_until(b'\n', &mut line)?;
    Ok(line)
}

/// Visits the lines in the last `limit` bytes, newest first, until `visit` breaks.
/// Says whether that reached the file's first line.
pub fn backwards(
    path: &Path,
    limit: u64,
    visit: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> Result<bool, Fault> {
    let (file, metadata) = file::open(path)?;
    match scan(metadata.len(), limit, CHUNK, |buffer, offset| file.read_exact_at(buffer, offset), visit) {
        // The file shrank meanwhile.
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(false),
        scanned => Ok(scanned?),
    }
}

pub fn scan(
    length: u64,
    limit: u64,
    mut chunk: u64,
    read_at: impl Fn(&mut [u8], u64) -> io::Result<()>,
    mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> io::Result<bool> {
    let floor = length.saturating_sub(limit);
    let (mut end, mut buffer) = (length, Vec::new());
    loop {
        let start = end.saturating_sub(chunk).max(floor);
        let size = (end - start) as usize;
        if buffer.len() < size {
            buffer = vec![0; size];
        }
        let mut rest = &mut buffer[..size];
        read_at(rest, start)?;
        while let Some(newline) = memchr::memrchr(b'\n', rest) {
            if newline + 1 < rest.len() && visit(&rest[newline + 1..]).is_break() {
                return Ok(false);
            }
            rest = &mut rest[..newline];
        }
        if start == floor {
            // A line that the limit cuts is dropped.
            return Ok(floor == 0 && (rest.is_empty() || visit(rest).is_continue()));
        }
        // What is left is the end of a line, to be read again with its beginning.
        if rest.len() > size / 2 {
            chunk *= 2;
        }
        end = start + rest.len() as u64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tail(text: &str, limit: u64, chunk: u64) -> (Vec<String>, bool) {
        let mut lines = Vec::new();
        let read_at = |buffer: &mut [u8], offset| (&text.as_bytes()[offset as usize..]).read_exact(buffer);
        let whole = scan(text.len() as u64, limit, chunk, read_at, |line| {
            lines.push(String::from_utf8_lossy(line).into_owned());
            ControlFlow::Continue(())
        });
        (lines, whole.unwrap())
    }

    #[test]
    fn lines_come_whole_at_any_chunk_size() {
        for chunk in 1..30 {
            let text = "one\na much longer line\n\nlast";
            assert_eq!(
                tail(text, 99, chunk),
                (vec!["last".into(), "a much longer line".into(), "one".into()], true)
            );
            assert_eq!(tail(text, 12, chunk), (vec!["last".into()], false));
        }
    }
}
