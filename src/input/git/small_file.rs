//! Reads git's small files, such as `HEAD` and `config`, with as few system calls as possible.
//!
//! Every listing reads these files. All functions drop the white space at the end.

use std::path::{Path, PathBuf};

use crate::input::file::{self, MIB};
use crate::os::{OpenError, files};

const SINGLE_READ_SIZE: usize = 4096;

/// The result of [`read_once`].
pub enum SingleRead {
    Whole(Vec<u8>),
    TooLong,
    /// The path is a symbolic link, which was not followed.
    Link,
    Failed,
}

pub fn read_text(path: &Path) -> Option<String> {
    Some(file::decode(&read_bytes(path)?))
}

/// Reads the path that follows `prefix` in a file. The path need not be UTF-8.
pub fn read_path(file: &Path, prefix: &str) -> Option<PathBuf> {
    let bytes = read_bytes(file)?;
    let path = bytes.strip_prefix(prefix.as_bytes())?;
    Some(files::path_from_bytes(path))
}

fn read_bytes(path: &Path) -> Option<Vec<u8>> {
    match read_once(path) {
        SingleRead::Whole(bytes) => Some(bytes),
        SingleRead::TooLong | SingleRead::Link => {
            let contents = file::read(path, MIB).ok()?;
            Some(contents.text.trim_end().into())
        }
        SingleRead::Failed => None,
    }
}

/// Opens a file and reads it with one call, without asking for its type or size.
pub fn read_once(path: &Path) -> SingleRead {
    let file = match files::open_no_follow(path) {
        Ok(file) => file,
        Err(OpenError::Link) => return SingleRead::Link,
        Err(OpenError::Special | OpenError::Other(_)) => return SingleRead::Failed,
    };
    let mut buffer = [0; SINGLE_READ_SIZE];
    // Reading at an offset takes nothing out of a FIFO.
    match files::read_at(&file, &mut buffer, 0) {
        Ok(SINGLE_READ_SIZE) => SingleRead::TooLong,
        Ok(length) => SingleRead::Whole(buffer[..length].trim_ascii_end().to_vec()),
        Err(_) => SingleRead::Failed,
    }
}
