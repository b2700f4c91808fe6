//! Opens and reads regular files, and nothing else.

use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use jiff::Timestamp;

use super::Fault;
use crate::base::time;
use crate::os::container;
use crate::os::files::{self, Directory, OpenError};

pub const MIB: u64 = 1 << 20;

/// A whole file.
pub struct Contents {
    pub text: String,
    pub uid: u32,
    pub modified: Option<Timestamp>,
}

pub fn open(path: &Path) -> Result<(File, Metadata), Fault> {
    let confined = container::confined(path);
    let opened = files::open_no_follow(confined.as_deref().unwrap_or(path));
    regular_file(opened, path)
}

pub fn read(path: &Path, limit: u64) -> Result<Contents, Fault> {
    let (file, metadata) = open(path)?;
    read_whole(file, &metadata, limit)
}

/// Reads `name` in an open directory. `path` is the whole path of the same file.
pub fn read_in(
    directory: &Directory,
    name: &Path,
    path: &Path,
    limit: u64,
) -> Result<Contents, Fault> {
    let confined = container::confined(path);
    let opened = directory.open_no_follow(confined.as_deref().unwrap_or(name));
    let (file, metadata) = regular_file(opened, path)?;
    read_whole(file, &metadata, limit)
}

fn read_whole(mut file: File, metadata: &Metadata, limit: u64) -> Result<Contents, Fault> {
    if metadata.len() > limit {
        return Err(Fault::TooLarge { limit });
    }
    // Asking for one byte too many shows, in a single call, that the file has not grown.
    let mut bytes = vec![0; metadata.len() as usize + 1];
    let count = file.read(&mut bytes)?;
    bytes.truncate(count);
    if count as u64 != metadata.len() {
        file.take(limit).read_to_end(&mut bytes)?;
    }
    Ok(Contents {
        text: decode(&bytes),
        uid: files::owner(metadata),
        modified: modified(metadata),
    })
}

/// Follows the link that kept `path` from opening, and refuses all but a regular file.
fn regular_file(opened: Result<File, OpenError>, path: &Path) -> Result<(File, Metadata), Fault> {
    let file = match opened {
        Err(OpenError::Link) => files::open_no_follow(&link_target(path)?)?,
        opened => opened?,
    };
    let metadata = file.metadata()?;
    if metadata.is_file() {
        Ok((file, metadata))
    } else {
        Err(Fault::NotRegular)
    }
}

/// People link their config files, so links are followed, but not to a key or a process's environment.
fn link_target(link: &Path) -> Result<PathBuf, Fault> {
    let target = fs::canonicalize(link)?;
    if target.starts_with("/proc")
        || target
            .extension()
            .is_some_and(|extension| extension == "key")
    {
        return Err(Fault::LinksToSecret);
    }
    if fs::metadata(&target)?.is_file() {
        Ok(target)
    } else {
        Err(Fault::NotRegular)
    }
}

/// UTF-8, or the encoding that a byte order mark names. Never fails.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

pub fn modified(metadata: &Metadata) -> Option<Timestamp> {
    time::from_system(metadata.modified().ok()?)
}

/// When a file's contents were last written, and when it last changed in any way, as by a rename.
pub fn change_times(metadata: &Metadata) -> [Timestamp; 2] {
    [files::write_time(metadata), files::change_time(metadata)]
}

/// The names in a directory, in no order.
pub fn names(directory: &Path) -> Result<Vec<OsString>, Fault> {
    fs::read_dir(directory)?
        .map(|entry| Ok(entry?.file_name()))
        .collect()
}

/// The paths in a directory that may well be missing, with a name that `keep` accepts.
pub fn children(directory: &Path, keep: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>, Fault> {
    let entries = match fs::read_dir(directory) {
        Err(error) if is_missing(&error) => return Ok(Vec::new()),
        listed => listed?,
    };
    let mut paths = Vec::new();
    for entry in entries {
        let name = entry?.file_name();
        if keep(&name.to_string_lossy()) {
            paths.push(directory.join(name));
        }
    }
    Ok(paths)
}

/// Whether a path leads nowhere, as opposed to somewhere that can't be seen.
pub fn is_missing(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
    )
}

/// Whether the file with this `metadata` was written at or after `since`. One that can't be seen counts as
/// recent, so that whoever reads it next reports the cause.
pub fn is_recent(metadata: io::Result<Metadata>, since: Timestamp) -> bool {
    match metadata {
        Ok(metadata) => modified(&metadata) >= Some(since),
        Err(error) => !is_missing(&error),
    }
}

/// A file at one moment. While this stays equal, so does what a file says that is only appended to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    pub inode: u64,
    pub length: u64,
    pub modified: Option<Timestamp>,
    /// Finer than `modified`, and moved by a change of permissions too.
    changed: Timestamp,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        Self {
            inode: files::inode(metadata),
            length: metadata.len(),
            modified: modified(metadata),
            changed: files::change_time(metadata),
        }
    }

    pub fn at(path: &Path) -> Result<Self, Fault> {
        Ok(Self::of(&fs::metadata(path)?))
    }
}

/// Whether text from a file, such as a session id, is safe to use as one part of a path.
pub fn is_file_name(text: &str) -> bool {
    !matches!(text, "" | "." | "..") && !text.contains(['/', '\\', '\0'])
}

/// Resolves the links and `..` in an absolute path whose last parts need not exist.
pub fn resolve(path: &Path) -> PathBuf {
    // As many links as the kernel follows.
    let mut links_left = 40;
    resolve_from(PathBuf::new(), path, &mut links_left)
}

fn resolve_from(mut real: PathBuf, path: &Path, links_left: &mut u32) -> PathBuf {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            Component::RootDir | Component::Prefix(_) => real.push(part),
            Component::Normal(name) => {
                real.push(name);
                if *links_left > 0
                    && let Ok(target) = fs::read_link(&real)
                {
                    *links_left -= 1;
                    real.pop();
                    real = resolve_from(real, &target, links_left);
                }
            }
        }
    }
    real
}
