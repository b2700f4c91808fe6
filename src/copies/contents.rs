//! The contents of files, in a working tree and in the folder, where equal ones are kept once.

use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::record::FileStamp;
use super::space::Space;
use super::store::{self, Store};
use crate::input::Fault;
use crate::input::file::MIB;
use crate::input::git_patch::{EXECUTABLE_MODE, LINK_MODE, REGULAR_MODE};
use crate::os::OpenError;
use crate::os::files;

/// A larger file is not copied.
pub const MAX_FILE: u64 = 16 * MIB;

pub fn stamp(found: &Metadata) -> FileStamp {
    let mode = if found.is_symlink() {
        LINK_MODE
    } else if files::is_executable(found) {
        EXECUTABLE_MODE
    } else {
        REGULAR_MODE
    };
    FileStamp {
        mode,
        size: found.len(),
        modified: files::write_time(found).as_microsecond(),
        changed: files::change_time(found).as_microsecond(),
    }
}

/// The bytes of a file, or the text of a link. No link is followed.
pub fn read(path: &Path) -> Result<Vec<u8>, Fault> {
    let file = match files::open_no_follow(path) {
        Err(OpenError::Link) => {
            return Ok(fs::read_link(path)?.into_os_string().into_encoded_bytes());
        }
        opened => opened?,
    };
    let found = file.metadata()?;
    if !found.is_file() {
        return Err(Fault::NotRegular);
    }
    let mut bytes = Vec::with_capacity(found.len().min(MAX_FILE) as usize + 1);
    file.take(MAX_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE {
        return Err(Fault::TooLarge { limit: MAX_FILE });
    }
    Ok(bytes)
}

/// Keeps some bytes, and returns their name.
pub(super) fn save(space: &mut Space<'_>, bytes: &[u8]) -> io::Result<String> {
    let sha256 = store::digest(bytes);
    let path = path_of(space.store, &sha256);
    if !space.renew(&path, bytes.len() as u64) {
        space.write(&path, bytes)?;
    }
    Ok(sha256)
}

/// The bytes with this name. They are checked, since a loss of power may have spoiled them.
pub fn load(store: &Store, sha256: &str) -> Result<Vec<u8>, Fault> {
    let bytes = read(&path_of(store, sha256))?;
    if store::digest(&bytes) == sha256 {
        Ok(bytes)
    } else {
        Err(Fault::Shape("its copy is damaged"))
    }
}

pub fn path_of(store: &Store, sha256: &str) -> PathBuf {
    // The name comes from a file, and must not lead out of the folder.
    let name: String = sha256.chars().filter(char::is_ascii_hexdigit).collect();
    store.path("contents").join(name)
}
