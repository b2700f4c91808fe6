//! A database file with the committed pages of its write-ahead log laid over it.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::budget::{self, TimeBudget};
use super::wal::{WalHeader, WalIndex};
use crate::input::Fault;
use crate::input::file::{self, Stamp};
use crate::os::files;
use crate::os::vfs::DatabaseImage;

/// Two writes this close together may leave the same time on a file.
const FILE_TIME_RESOLUTION: SignedDuration = SignedDuration::from_millis(50);
const FRAMES_PER_READ: usize = 16;

/// A database as of its last commit. The pages stay in the files until SQLite asks for them.
pub struct DatabaseSnapshot {
    path: PathBuf,
    main_file: File,
    main_stamp: Stamp,
    /// `None` if there is no log, or it has no valid header.
    log: Option<IndexedLog>,
    /// `None` if there is no log.
    log_stamp: Option<Stamp>,
    taken_at: Timestamp,
}

struct IndexedLog {
    file: File,
    index: WalIndex,
}

/// Identifies a state of a database. Two snapshots with equal revisions have the same contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision {
    main_stamp: Stamp,
    log_header: Option<WalHeader>,
    last_commit_end: Option<u64>,
}

impl DatabaseSnapshot {
    /// Takes a snapshot. Given an `earlier` one, reads only the frames that were added since.
    pub fn take(path: &Path, earlier: Option<&Self>, budget: TimeBudget) -> Result<Self, Fault> {
        let taken_at = Timestamp::now();
        let (main_file, main_metadata) = file::open(path)?;
        let mut snapshot = Self {
            path: path.to_owned(),
            main_file,
            main_stamp: Stamp::from_metadata(&main_metadata),
            log: None,
            log_stamp: None,
            taken_at,
        };
        match file::open(&log_path(path)) {
            Ok((log_file, log_metadata)) => {
                snapshot.log_stamp = Some(Stamp::from_metadata(&log_metadata));
                snapshot.log = index_log(log_file, earlier.and_then(Self::index), budget)?;
            }
            Err(Fault::Absent) => {}
            Err(fault) => return Err(fault),
        }
        Ok(snapshot)
    }

    pub fn revision(&self) -> Revision {
        Revision {
            main_stamp: self.main_stamp,
            log_header: self.index().map(WalIndex::header),
            last_commit_end: self.index().map(WalIndex::end),
        }
    }

    /// Whether nothing has been written since the snapshot was taken. No file is read to tell.
    pub fn is_current(&self) -> bool {
        if let Some(log_stamp) = self.log_stamp
            && !self.would_show_next_write(log_stamp)
        {
            return false;
        }
        Stamp::at(&log_path(&self.path)).ok() == self.log_stamp
            && Stamp::at(&self.path) == Ok(self.main_stamp)
    }

    /// Whether a file's time was old enough that any write after the snapshot must change it.
    fn would_show_next_write(&self, stamp: Stamp) -> bool {
        stamp
            .modified
            .is_some_and(|time| self.taken_at.duration_since(time) > FILE_TIME_RESOLUTION)
    }

    /// Whether the snapshot's pages are still in place. New frames leave them alone, but a
    /// checkpoint or a restart of the log overwrites them.
    pub fn is_intact(&self) -> bool {
        let Ok(main_metadata) = self.main_file.metadata() else {
            return false;
        };
        if Stamp::from_metadata(&main_metadata) != self.main_stamp {
            return false;
        }
        match &self.log {
            Some(log) => read_header(&log.file) == Some(log.index.header()),
            None => true,
        }
    }

    fn index(&self) -> Option<&WalIndex> {
        self.log.as_ref().map(|log| &log.index)
    }
}

impl DatabaseImage for DatabaseSnapshot {
    fn size(&self) -> u64 {
        self.index()
            .and_then(WalIndex::database_size)
            .unwrap_or(self.main_stamp.length)
    }

    /// SQLite never asks for more than one page at a time.
    fn read(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        if let Some(log) = &self.log
            && let Some(offset_in_log) = log.index.locate(offset)
        {
            return files::read_at(&log.file, buffer, offset_in_log);
        }
        files::read_at(&self.main_file, buffer, offset)
    }
}

/// SQLite keeps the log beside the file itself, not beside a link to it.
fn log_path(database: &Path) -> PathBuf {
    let mut path = if database.is_symlink() {
        file::resolve(database)
    } else {
        database.to_owned()
    };
    path.as_mut_os_string().push("-wal");
    path
}

/// Indexes a log, going on from an `earlier` index unless the log has started over since. `None` if
/// the log has no valid header.
fn index_log(
    file: File,
    earlier: Option<&WalIndex>,
    budget: TimeBudget,
) -> Result<Option<IndexedLog>, Fault> {
    let Some(empty) = read_header(&file).and_then(WalIndex::new) else {
        return Ok(None);
    };
    let mut index = match earlier {
        Some(earlier) if earlier.header() == empty.header() => earlier.clone(),
        _ => empty,
    };
    index_new_frames(&mut index, &file, budget)?;
    Ok(Some(IndexedLog { file, index }))
}

fn read_header(log: &File) -> Option<WalHeader> {
    let mut header = WalHeader::default();
    files::read_exact_at(log, &mut header, 0).ok()?;
    Some(header)
}

fn index_new_frames(index: &mut WalIndex, log: &File, budget: TimeBudget) -> Result<(), Fault> {
    let frame_size = index.frame_size();
    let mut buffer = vec![0; frame_size * FRAMES_PER_READ];
    let mut indexer = index.indexer();
    while !budget.is_spent() {
        let length = files::read_at(log, &mut buffer, indexer.offset())?;
        if length == 0 {
            return Ok(());
        }
        for frame in buffer[..length].chunks(frame_size) {
            let is_valid = indexer.add_frame(frame);
            if !is_valid {
                return Ok(());
            }
        }
    }
    Err(budget::TIMED_OUT)
}
