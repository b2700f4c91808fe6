//! File operations that the standard library doesn't offer in a portable way.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, DirEntry, File, Metadata, OpenOptions};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use nix::errno::Errno;
use nix::fcntl::{self, AT_FDCWD, OFlag};
use nix::sys::stat::Mode;
use nix::unistd::{self, AccessFlags};

use crate::os::OpenError;

/// The kernel follows at most this many symbolic links in one path.
pub const MAX_LINKS: u32 = 40;

/// What may follow a program's name in the name of its file.
pub const PROGRAM_SUFFIXES: &[&str] = &[""];

impl From<Errno> for OpenError {
    fn from(errno: Errno) -> Self {
        match errno {
            Errno::ELOOP => Self::Link,
            Errno::ENXIO | Errno::EOPNOTSUPP => Self::Special,
            _ => Self::Other(errno.into()),
        }
    }
}

/// Opens a file for reading. Never follows a final link, waits for a FIFO's writer, or takes a
/// terminal.
pub fn open_no_follow(path: &Path) -> Result<File, OpenError> {
    open_in(AT_FDCWD, path)
}

fn open_in(directory: impl AsFd, path: &Path) -> Result<File, OpenError> {
    let flags = OFlag::O_NONBLOCK | OFlag::O_NOFOLLOW | OFlag::O_NOCTTY | OFlag::O_CLOEXEC;
    let descriptor = fcntl::openat(directory, path, flags, Mode::empty())?;
    Ok(File::from(descriptor))
}

/// An open directory. Opening a file through it spares the kernel a walk along the whole path.
pub struct Directory(OwnedFd);

impl Directory {
    pub fn open(path: &Path) -> io::Result<Self> {
        let flags = OFlag::O_DIRECTORY | OFlag::O_CLOEXEC;
        Ok(Self(fcntl::open(path, flags, Mode::empty())?))
    }

    /// Like [`open_no_follow`], for a name in this directory.
    pub fn open_no_follow(&self, name: &Path) -> Result<File, OpenError> {
        open_in(&self.0, name)
    }
}

/// Whether a path names a device that even a look at its metadata would open. Unix has none.
pub fn is_device(_path: &Path) -> bool {
    false
}

/// Whether a directory entry is a link. Fails if there is no such entry.
pub fn is_link(path: &Path) -> io::Result<bool> {
    // This costs less than reading the entry's metadata.
    match fs::read_link(path) {
        Ok(_) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::InvalidInput => Ok(false),
        Err(error) => Err(error),
    }
}

/// Asking the entry spares the kernel a walk along the whole path.
pub fn entry_metadata(entry: &DirEntry) -> io::Result<Metadata> {
    entry.metadata()
}

/// Reads at an offset, without moving the file's position.
pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}

pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}

/// Overwrites a part of a file, without moving the file's position.
pub fn write_all_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

/// Options for a file that only this user can read. They follow no link.
pub fn private_file() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600).custom_flags(OFlag::O_NOFOLLOW.bits());
    options
}

/// Makes a directory and any that are missing above it, for this user alone.
pub fn create_private_directory(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// A file's identity, which is the same under all of its names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    pub fn at(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        Some(Self {
            device: metadata.dev(),
            inode: metadata.ino(),
        })
    }
}

pub fn inode(metadata: &Metadata) -> u64 {
    metadata.ino()
}

/// The id of the user who owns a file.
pub fn owner(metadata: &Metadata) -> Option<u32> {
    Some(metadata.uid())
}

/// Whether a file's owner may run it, which is all that git keeps of its permissions.
pub fn is_executable(metadata: &Metadata) -> bool {
    metadata.mode() & 0o100 != 0
}

/// When a file's contents were last written, to the nanosecond.
pub fn write_time(metadata: &Metadata) -> Timestamp {
    timestamp(metadata.mtime(), metadata.mtime_nsec())
}

/// When a file last changed in any way, as by a rename or a change of permissions.
pub fn change_time(metadata: &Metadata) -> Timestamp {
    timestamp(metadata.ctime(), metadata.ctime_nsec())
}

fn timestamp(seconds: i64, nanoseconds: i64) -> Timestamp {
    Timestamp::new(seconds, nanoseconds as i32).unwrap_or_default()
}

/// Whether this user may run a file, or enter a directory.
pub fn may_execute(path: &Path) -> bool {
    unistd::access(path, AccessFlags::X_OK).is_ok()
}

/// Whether this user may write a file, or make files in a directory.
pub fn may_write(path: &Path) -> bool {
    unistd::access(path, AccessFlags::W_OK).is_ok()
}

/// A path from the bytes that a program printed or stored.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}
