//! Writes the folder's files, and keeps them under its capacity.
//!
//! A counter holds the bytes in use. Under a lock, each write adds to it first, and a sweep removes
//! files and counts anew. A hook that is killed leaves the counter too high, and never too low.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use jiff::{SignedDuration, Timestamp};
use walkdir::WalkDir;

use super::store::Store;
use crate::input::file::{self, MIB};
use crate::os::files;

const COUNTER: &str = "used";
/// Files are written here, and then renamed.
const PARTIAL: &str = "partial";
const FOLDERS: [&str; 4] = [PARTIAL, "contents", "trees", "notices"];
/// Each file counts as at least this many bytes, which keeps the files few and a sweep short.
const MIN_CHARGE: u64 = 16 << 10;
/// A larger file is data or a build's output more often than somebody's writing.
const LARGE: u64 = MIB;
/// No hook is still writing a file this old.
const ABANDONED: SignedDuration = SignedDuration::from_secs(60);

pub struct Space<'a> {
    pub store: &'a Store,
    counter: File,
    /// No lock is waited for after this.
    deadline: Instant,
    /// A sweep has removed files that had not expired.
    pub has_evicted: bool,
}

/// A file in the folder.
pub struct Stored {
    pub path: PathBuf,
    pub charge: u64,
    pub last_used: Timestamp,
}

impl<'a> Space<'a> {
    pub fn open(store: &'a Store, deadline: Instant) -> io::Result<Self> {
        files::create_private_directory(&store.path(PARTIAL))?;
        let mut options = files::private_file();
        Ok(Self {
            store,
            counter: options
                .read(true)
                .write(true)
                .create(true)
                .open(store.path(COUNTER))?,
            deadline,
            has_evicted: false,
        })
    }

    /// Gives `path` these contents, whole or not at all.
    pub fn write(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let nanoseconds = Timestamp::now().as_nanosecond();
        let partial = self
            .store
            .path(format!("{PARTIAL}/{}-{nanoseconds}", std::process::id()));
        let length = bytes.len() as u64;
        let written = self
            .locked(charge(length), || {
                // The file has its full length at once, so that a sweep counts it.
                let file = files::private_file()
                    .write(true)
                    .create_new(true)
                    .open(&partial)?;
                file.set_len(length)?;
                Ok(file)
            })
            .and_then(|mut file| {
                file.write_all(bytes)?;
                file.set_modified(self.now())?;
                rename(&partial, path)
            });
        if written.is_err() {
            let _ = fs::remove_file(&partial);
        }
        written
    }

    /// Appends to a file with one write, which no other hook's can come into the middle of.
    pub fn append(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let now = self.now();
        self.locked(bytes.len() as u64, || {
            let mut file = files::private_file().append(true).open(path)?;
            file.write_all(bytes)?;
            file.set_modified(now)
        })
    }

    /// Makes an empty file, and fails if it is there already.
    pub fn create(&mut self, path: &Path) -> io::Result<()> {
        let create = || {
            files::private_file()
                .write(true)
                .create_new(true)
                .open(path)
        };
        self.locked(MIN_CHARGE, create).map(drop)
    }

    /// Marks a file as used now, and says whether it is there with this length.
    pub fn renew(&mut self, path: &Path, length: u64) -> bool {
        let now = self.now();
        let renewed = self.locked(0, || {
            let file = files::private_file().write(true).open(path)?;
            file.set_modified(now)?;
            Ok(file.metadata()?.len())
        });
        renewed.is_ok_and(|found| found == length)
    }

    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + self.store.now.as_duration().unsigned_abs()
    }

    /// Makes room for `bytes` more, and does `work` while no sweep can run.
    fn locked<T>(&mut self, bytes: u64, work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        self.lock()?;
        let result = self.reserve(bytes).and_then(|()| work());
        // Wine reports an error though it has unlocked. At the latest, closing the file unlocks.
        let _ = self.counter.unlock();
        result
    }

    fn lock(&self) -> io::Result<()> {
        loop {
            match self.counter.try_lock() {
                Ok(()) => return Ok(()),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) if Instant::now() > self.deadline => {
                    return Err(io::Error::other("another hook holds the folder's lock"));
                }
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_micros(500)),
            }
        }
    }

    fn reserve(&mut self, bytes: u64) -> io::Result<()> {
        let store = self.store;
        let is_recent = |swept| store.now.duration_since(swept).abs() < store.period();
        let (used, swept) = match self.read_counter() {
            Some((used, swept))
                if is_recent(swept) && used.saturating_add(bytes) <= store.capacity =>
            {
                if bytes == 0 {
                    return Ok(());
                }
                (used, swept)
            }
            _ => (self.sweep(bytes), store.now),
        };
        if used + bytes > store.capacity {
            return Err(io::Error::other("the folder is full"));
        }
        // The text has a fixed length, so that writing it needs no room on the disk.
        let text = format!("{:020} {:020}\n", used + bytes, swept.as_millisecond());
        files::write_all_at(&self.counter, text.as_bytes(), 0)
    }

    /// The bytes in use, and the time of the last sweep.
    fn read_counter(&self) -> Option<(u64, Timestamp)> {
        let mut text = [0; 41];
        files::read_exact_at(&self.counter, &mut text, 0).ok()?;
        let (used, swept) = str::from_utf8(&text).ok()?.split_once(' ')?;
        let swept = Timestamp::from_millisecond(swept.parse().ok()?).ok()?;
        Some((used.parse().ok()?, swept))
    }

    /// Removes what has expired, and then what must go for `needed` bytes. Returns the bytes left.
    fn sweep(&mut self, needed: u64) -> u64 {
        let mut used = 0;
        let mut kept = Vec::new();
        for folder in FOLDERS {
            let lifetime = match folder {
                PARTIAL => ABANDONED,
                // Contents are renewed only once in a period, however often they are seen.
                "contents" => self.store.keep.saturating_add(self.store.period()),
                _ => self.store.keep,
            };
            for stored in list(&self.store.path(folder)) {
                let is_expired = self.store.now.duration_since(stored.last_used) > lifetime;
                if is_expired && self.remove(&stored.path) {
                    continue;
                }
                used += stored.charge;
                if folder != PARTIAL {
                    kept.push(stored);
                }
            }
        }
        if used + needed > self.store.capacity {
            self.has_evicted = true;
            // More goes than must, so that the next write needs no sweep.
            let excess = used + needed - self.store.capacity / 10 * 9;
            for stored in choose_evictions(kept, excess, self.store.capacity) {
                if self.remove(&stored.path) {
                    used -= stored.charge;
                }
            }
        }
        used
    }

    /// Removes a file, and a journal's or a session's directory with its last file.
    fn remove(&self, path: &Path) -> bool {
        let is_removed = fs::remove_file(path).is_ok();
        if let Some(directory) = path.parent()
            && directory.parent() != Some(&self.store.path(""))
        {
            let _ = fs::remove_dir(directory);
        }
        is_removed
    }
}

fn charge(length: u64) -> u64 {
    length.next_multiple_of(4096).max(MIN_CHARGE)
}

fn rename(from: &Path, to: &Path) -> io::Result<()> {
    if fs::rename(from, to).is_ok() {
        return Ok(());
    }
    files::create_private_directory(to.parent().unwrap_or(to))?;
    fs::rename(from, to)
}

fn list(folder: &Path) -> Vec<Stored> {
    let mut all = Vec::new();
    for entry in WalkDir::new(folder)
        .follow_root_links(false)
        .into_iter()
        .flatten()
    {
        if let Ok(found) = entry.metadata()
            && found.is_file()
        {
            all.push(Stored {
                charge: charge(found.len()),
                last_used: file::modified(&found).unwrap_or_default(),
                path: entry.into_path(),
            });
        }
    }
    all
}

/// The files that go to free `excess` bytes: the oldest. But while large files fill more than half
/// of the `capacity`, only those go, so that a busy database can't push everybody's work out.
pub fn choose_evictions(mut files: Vec<Stored>, excess: u64, capacity: u64) -> Vec<Stored> {
    files.sort_by_key(|file| file.last_used);
    let is_large = |file: &Stored| file.charge > LARGE;
    let mut large_bytes: u64 = files
        .iter()
        .filter(|file| is_large(file))
        .map(|file| file.charge)
        .sum();
    let mut freed = 0;
    let mut chosen = Vec::new();
    let mut others = Vec::new();
    for file in files {
        if is_large(&file) && large_bytes > capacity / 2 && freed < excess {
            large_bytes -= file.charge;
            freed += file.charge;
            chosen.push(file);
        } else {
            others.push(file);
        }
    }
    for file in others {
        if freed < excess {
            freed += file.charge;
            chosen.push(file);
        }
    }
    chosen
}
