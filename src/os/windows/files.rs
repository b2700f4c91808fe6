//! File operations that the standard library doesn't offer in a portable way.
//!
//! The standard library shares every file that it opens for writing, renaming and deleting.

#![allow(unsafe_code)]

use std::fs::{self, DirEntry, File, Metadata, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::os::windows::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::path::{Component, Path, PathBuf, Prefix};

use jiff::Timestamp;
use windows_sys::Win32::Foundation::FALSE;
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_ATTRIBUTE_REPARSE_POINT, FILE_FLAG_BACKUP_SEMANTICS,
    FILE_FLAG_OPEN_REPARSE_POINT, GetFileInformationByHandle,
};

use crate::base::path::is_of_windows;
use crate::base::text;
use crate::os::{OpenError, nt};

/// The kernel follows at most this many links in one path.
pub const MAX_LINKS: u32 = 63;

/// What may follow a program's name in the name of its file. npm installs `.cmd` files.
pub const PROGRAM_SUFFIXES: &[&str] = &[".exe", ".cmd", ".bat"];

/// Opens a file for reading. Never follows a final link, or connects to a named pipe.
pub fn open_no_follow(path: &Path) -> Result<File, OpenError> {
    if is_device(path) {
        return Err(OpenError::Special);
    }
    let entry = open(path, FILE_FLAG_OPEN_REPARSE_POINT)?;
    let metadata = entry.metadata().map_err(OpenError::Other)?;
    if metadata.is_symlink() {
        Err(OpenError::Link)
    } else if metadata.file_attributes() & FILE_ATTRIBUTE_REPARSE_POINT != 0 {
        // Other reparse points, such as OneDrive's, have their contents only when followed.
        open(path, 0)
    } else {
        Ok(entry)
    }
}

/// Opens a directory too, so that the caller can say that it is one.
fn open(path: &Path, flags: u32) -> Result<File, OpenError> {
    File::options()
        .read(true)
        .custom_flags(flags | FILE_FLAG_BACKUP_SEMANTICS)
        .open(path)
        .map_err(OpenError::Other)
}

/// Whether a path names a pipe or another device, which even a look at its metadata would open.
pub fn is_device(path: &Path) -> bool {
    match path.components().next() {
        Some(Component::Prefix(prefix)) => {
            matches!(prefix.kind(), Prefix::DeviceNS(_) | Prefix::Verbatim(_))
                && !is_of_windows(path)
        }
        _ => false,
    }
}

/// A directory that exists. It is not held open, which would keep an agent from renaming it.
pub struct Directory(PathBuf);

impl Directory {
    pub fn open(path: &Path) -> io::Result<Self> {
        if !fs::metadata(path)?.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        Ok(Self(path.to_owned()))
    }

    /// Like [`open_no_follow`], for a name in this directory.
    pub fn open_no_follow(&self, name: &Path) -> Result<File, OpenError> {
        open_no_follow(&self.0.join(name))
    }
}

/// Whether a directory entry is a link. Fails if there is no such entry.
pub fn is_link(path: &Path) -> io::Result<bool> {
    Ok(fs::symlink_metadata(path)?.is_symlink())
}

/// A directory's own list has an old size and time for a file that is still open.
pub fn entry_metadata(entry: &DirEntry) -> io::Result<Metadata> {
    fs::symlink_metadata(entry.path())
}

/// Reads at an offset. This moves the file's position.
pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.seek_read(buffer, offset)
}

pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    let mut filled = 0;
    while filled < buffer.len() {
        match read_at(file, &mut buffer[filled..], offset + filled as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => filled += count,
        }
    }
    Ok(())
}

/// Overwrites a part of a file.
pub fn write_all_at(mut file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(bytes)
}

/// Options that follow no link. The file has its directory's permissions.
pub fn private_file() -> OpenOptions {
    let mut options = File::options();
    options.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT);
    options
}

/// Makes a directory and any that are missing above it. It inherits its permissions, which keep
/// other users out of a profile.
pub fn create_private_directory(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// A file's identity, which is the same under all of its names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId {
    volume: u32,
    index: [u32; 2],
}

impl FileId {
    pub fn at(path: &Path) -> Option<Self> {
        let file = File::options()
            .access_mode(0)
            .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
            .open(path)
            .ok()?;
        let mut information = BY_HANDLE_FILE_INFORMATION::default();
        // SAFETY: the call fills the struct.
        if unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut information) } == FALSE {
            return None;
        }
        Some(Self {
            volume: information.dwVolumeSerialNumber,
            index: [information.nFileIndexHigh, information.nFileIndexLow],
        })
    }
}

/// A number that tells a file from a later one at its path. Metadata has only its creation time.
pub fn inode(metadata: &Metadata) -> u64 {
    metadata.creation_time()
}

/// Always `None`, since a user has no number on Windows.
pub fn owner(_metadata: &Metadata) -> Option<u32> {
    None
}

/// Always false, since a file has no such permission on Windows.
pub fn is_executable(_metadata: &Metadata) -> bool {
    false
}

/// When a file's contents were last written.
pub fn write_time(metadata: &Metadata) -> Timestamp {
    nt::timestamp(metadata.last_write_time()).unwrap_or_default()
}

/// When a file was last written or made. A copy keeps the write time of its original.
pub fn change_time(metadata: &Metadata) -> Timestamp {
    let later = metadata.last_write_time().max(metadata.creation_time());
    nt::timestamp(later).unwrap_or_default()
}

/// Whether this user may run a file, or enter a directory. The name alone makes a program.
pub fn may_execute(path: &Path) -> bool {
    path.exists()
}

/// Whether a file or directory exists, and is not a file that is marked as read-only.
pub fn may_write(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| found.is_dir() || !found.permissions().readonly())
}

/// A path from the bytes that a program printed or stored. Git prints UTF-8 on Windows.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    text::lossy(bytes).into_owned().into()
}
