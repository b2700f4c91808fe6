//! Reads git's small files, such as `HEAD` and `config`, with as few system calls as possible.

use std::path::{Path, PathBuf};

use crate::input::file::{self, MIB};
use crate::os::files::{self, OpenError, path_from_bytes};

pub(super) fn read(path: &Path) -> Option<String> {
    Some(file::decode(&read_bytes(path)?))
}

/// The path that follows `prefix` in a file. It need not be UTF-8.
pub(super) fn read_path(file: &Path, prefix: &str) -> Option<PathBuf> {
    Some(path_from_bytes(
        read_bytes(file)?.strip_prefix(prefix.as_bytes())?,
    ))
}

fn read_bytes(path: &Path) -> Option<Vec<u8>> {
    match read_short(path) {
        Ok(None) | Err(OpenError::Link) => Some(file::read(path, MIB).ok()?.text.trim_end().into()),
        bytes => bytes.ok().flatten(),
    }
}

/// Reads a file with one call, since every listing reads these. `None` if it is too long for that.
pub(super) fn read_short(path: &Path) -> Result<Option<Vec<u8>>, OpenError> {
    let mut bytes = [0; 4096];
    let file = files::open_no_follow(path)?;
    // Reading at an offset takes nothing out of a FIFO.
    let length = files::read_at(&file, &mut bytes, 0).map_err(OpenError::Other)?;
    Ok((length < bytes.len()).then(|| bytes[..length].trim_ascii_end().to_vec()))
}
