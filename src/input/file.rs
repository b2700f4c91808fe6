//! Opens and reads untrusted files. Anything but a regular file is refused.

use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use jiff::Timestamp;

use super::Fault;
use crate::base::time;
use crate::os::files::{self, Directory};
use crate::os::{self, OpenError, System, container};

pub const MIB: u64 = 1 << 20;

/// A whole file.
pub struct Contents {
    pub text: String,
    /// The owner of the file.
    pub uid: Option<u32>,
    pub modified: Option<Timestamp>,
}

/// Opens a regular file, or a link to one that holds no secrets.
pub fn open(path: &Path) -> Result<(File, Metadata), Fault> {
    let confined = container::resolve_if_in_container(path);
    let opened = files::open_no_follow(confined.as_deref().unwrap_or(path));
    finish_opening(opened, path)
}

/// Reads a whole file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Contents, Fault> {
    let (file, metadata) = open(path)?;
    read_whole(file, &metadata, limit)
}

/// Like [`read`], without decoding.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Fault> {
    let (file, metadata) = open(path)?;
    read_all_bytes(file, &metadata, limit)
}

/// Reads a file that the user has named, which may be a pipe.
pub fn read_users_own(path: &Path, limit: u64) -> Result<String, Fault> {
    // Windows would only say that access is denied.
    if path.is_dir() {
        return Err(io::Error::from(io::ErrorKind::IsADirectory).into());
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(Fault::TooLarge { limit });
    }
    Ok(decode(&bytes))
}

/// Like [`read`], for `name` in an open directory. `path` is the full path of the same file.
pub fn read_in(
    directory: &Directory,
    name: &Path,
    path: &Path,
    limit: u64,
) -> Result<Contents, Fault> {
    let confined = container::resolve_if_in_container(path);
    let opened = directory.open_no_follow(confined.as_deref().unwrap_or(name));
    let (file, metadata) = finish_opening(opened, path)?;
    read_whole(file, &metadata, limit)
}

fn read_whole(file: File, metadata: &Metadata, limit: u64) -> Result<Contents, Fault> {
    Ok(Contents {
        text: decode(&read_all_bytes(file, metadata, limit)?),
        uid: files::owner(metadata),
        modified: modified(metadata),
    })
}

fn read_all_bytes(mut file: File, metadata: &Metadata, limit: u64) -> Result<Vec<u8>, Fault> {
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
    Ok(bytes)
}

/// Finishes an attempt to open `path`: follows a link, and refuses all but a regular file.
fn finish_opening(opened: Result<File, OpenError>, path: &Path) -> Result<(File, Metadata), Fault> {
    let file = match opened {
        Ok(file) => file,
        Err(OpenError::Link) => files::open_no_follow(&safe_link_target(path)?)?,
        Err(error) => return Err(error.into()),
    };
    let metadata = file.metadata()?;
    if metadata.is_file() {
        Ok((file, metadata))
    } else {
        Err(Fault::NotRegular)
    }
}

/// Resolves a link, unless it leads to a key or to a process's environment. Links are followed at
/// all because people link their config files.
fn safe_link_target(link: &Path) -> Result<PathBuf, Fault> {
    let target = fs::canonicalize(link)?;
    let is_key = target
        .extension()
        .is_some_and(|extension| extension == "key");
    if is_key || target.starts_with("/proc") {
        return Err(Fault::LinksToSecret);
    }
    if fs::metadata(&target)?.is_file() {
        Ok(target)
    } else {
        Err(Fault::NotRegular)
    }
}

/// Decodes UTF-8, or the encoding that a byte order mark names. Invalid bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    let (text, _encoding, _had_errors) = encoding_rs::UTF_8.decode(bytes);
    text.into_owned()
}

pub fn modified(metadata: &Metadata) -> Option<Timestamp> {
    time::from_system(metadata.modified().ok()?)
}

/// Two times: when a file's contents were last written, and when it last changed in any way, as by
/// a rename.
pub fn change_times(metadata: &Metadata) -> [Timestamp; 2] {
    [files::write_time(metadata), files::change_time(metadata)]
}

/// The names in a directory, in no order.
pub fn names(directory: &Path) -> Result<Vec<OsString>, Fault> {
    fs::read_dir(directory)?
        .map(|entry| Ok(entry?.file_name()))
        .collect()
}

/// The paths in a directory whose names `keep` accepts. A missing directory counts as empty.
pub fn children(directory: &Path, keep: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>, Fault> {
    let entries = match fs::read_dir(directory) {
        Ok(entries) => entries,
        Err(error) if is_missing(&error) => return Ok(Vec::new()),
        Err(error) => return Err(error.into()),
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

/// Whether an error says that a path doesn't exist, as opposed to that it can't be accessed.
pub fn is_missing(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
    )
}

/// Whether the file with this `metadata` was written at or after `since`. A file that can't be
/// accessed counts as recent, so that whoever reads it next reports the cause.
pub fn is_recent(metadata: io::Result<Metadata>, since: Timestamp) -> bool {
    match metadata {
        Ok(metadata) => modified(&metadata).is_some_and(|time| time >= since),
        Err(error) => !is_missing(&error),
    }
}

/// The state of a file at one moment. A file that is only ever appended to has the same contents
/// for as long as it has the same stamp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    pub inode: u64,
    pub length: u64,
    pub modified: Option<Timestamp>,
    /// This time is finer than `modified`, and a change of permissions moves it too.
    changed: Timestamp,
}

impl Stamp {
    pub fn from_metadata(metadata: &Metadata) -> Self {
        Self {
            inode: files::inode(metadata),
            length: metadata.len(),
            modified: modified(metadata),
            changed: files::change_time(metadata),
        }
    }

    pub fn at(path: &Path) -> Result<Self, Fault> {
        Ok(Self::from_metadata(&fs::metadata(path)?))
    }
}

/// Whether text from a file, such as a session id, is safe to use as one part of a path.
pub fn is_file_name(text: &str) -> bool {
    !matches!(text, "" | "." | "..") && !text.contains(['/', '\\', '\0'])
}

/// Resolves the links and `..` in an absolute path whose last parts need not exist.
pub fn resolve(path: &Path) -> PathBuf {
    let mut links_left = files::MAX_LINKS;
    let resolved = resolve_from(PathBuf::new(), path, &mut links_left);
    match System::CURRENT {
        // A name may also be in another letter case there, or be a short one such as `PROGRA~1`.
        System::Windows => os::as_on_disk(resolved),
        System::MacOs => os::normal_form(resolved),
        System::Linux => resolved,
    }
}

/// Resolves `path` from the directory `resolved`. Once no links are left, a link stays as it is.
fn resolve_from(mut resolved: PathBuf, path: &Path, links_left: &mut u32) -> PathBuf {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => {
                resolved.pop();
            }
            Component::RootDir | Component::Prefix(_) => resolved.push(part),
            Component::Normal(name) => {
                resolved.push(name);
                if *links_left > 0
                    && let Ok(target) = fs::read_link(&resolved)
                {
                    *links_left -= 1;
                    resolved.pop();
                    resolved = resolve_from(resolved, &target, links_left);
                }
            }
        }
    }
    resolved
}
