//! A database file with its log's committed pages laid over it.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::budget::{self, Budget};
use super::wal::{self, Index};
use crate::input::Fault;
use crate::input::file::{self, Stamp};
use crate::os::files;
use crate::os::vfs::Image;

/// Two writes this close together may leave the same time on a file.
const CLOCK_GRAIN: SignedDuration = SignedDuration::from_millis(50);
const FRAMES_A_READ: usize = 16;

pub struct Snapshot {
    path: PathBuf,
    main: File,
    main_stamp: Stamp,
    log: Option<(File, Index)>,
    log_stamp: Option<Stamp>,
    taken: Timestamp,
}

/// Equal for two snapshots of a database only if they hold the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision(Stamp, Option<([u8; wal::HEADER], u64)>);

impl Snapshot {
    /// Reads only the frames that were added to the log since the `earlier` one.
    pub fn take(path: &Path, earlier: Option<&Self>, budget: Budget) -> Result<Self, Fault> {
        let taken = Timestamp::now();
        let (main, metadata) = file::open(path)?;
        let main_stamp = Stamp::of(&metadata);
        let mut snapshot = Self {
            path: path.to_owned(),
            main,
            main_stamp,
            log: None,
            log_stamp: None,
            taken,
        };
        let (log, metadata) = match file::open(&log_path(path)) {
            Err(Fault::Absent) => return Ok(snapshot),
            opened => opened?,
        };
        snapshot.log_stamp = Some(Stamp::of(&metadata));
        if let Some(mut index) = header(&log).and_then(Index::new) {
            if let Some(known) = earlier
                .and_then(Self::index)
                .filter(|known| known.header() == index.header())
            {
                index = known.clone();
            }
            catch_up(&mut index, &log, budget)?;
            snapshot.log = Some((log, index));
        }
        Ok(snapshot)
    }

    pub fn revision(&self) -> Revision {
        Revision(
            self.main_stamp,
            self.index().map(|index| (index.header(), index.end())),
        )
    }

    /// Whether nothing has been written since, which takes no read to tell.
    pub fn is_current(&self) -> bool {
        let had_settled = |stamp: Stamp| {
            stamp
                .modified
                .is_some_and(|time| self.taken.duration_since(time) > CLOCK_GRAIN)
        };
        self.log_stamp.is_none_or(had_settled)
            && Stamp::at(&log_path(&self.path)).ok() == self.log_stamp
            && Stamp::at(&self.path) == Ok(self.main_stamp)
    }

    /// Whether its pages are still in place. New frames leave them be; a checkpoint or a new log doesn't.
    pub fn is_intact(&self) -> bool {
        self.main
            .metadata()
            .is_ok_and(|metadata| Stamp::of(&metadata) == self.main_stamp)
            && self
                .log
                .as_ref()
                .is_none_or(|(log, index)| header(log) == Some(index.header()))
    }

    fn index(&self) -> Option<&Index> {
        self.log.as_ref().map(|(_, index)| index)
    }
}

impl Image for Snapshot {
    fn size(&self) -> u64 {
        self.index()
            .and_then(Index::database_size)
            .unwrap_or(self.main_stamp.length)
    }

    /// SQLite never asks for more than one page at a time.
    fn read(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        if let Some((log, index)) = &self.log
            && let Some(offset) = index.locate(offset)
        {
            return files::read_at(log, buffer, offset);
        }
        files::read_at(&self.main, buffer, offset)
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

fn header(log: &File) -> Option<[u8; wal::HEADER]> {
    let mut header = [0; wal::HEADER];
    files::read_exact_at(log, &mut header, 0).ok()?;
    Some(header)
}

fn catch_up(index: &mut Index, log: &File, budget: Budget) -> Result<(), Fault> {
    let frame_size = index.frame_size();
    let mut frames = vec![0; frame_size * FRAMES_A_READ];
    let mut scan = index.scan();
    while !budget.is_spent() {
        let count = files::read_at(log, &mut frames, scan.offset())?;
        if count == 0
            || !frames[..count]
                .chunks(frame_size)
                .all(|frame| scan.take(frame))
        {
            return Ok(());
        }
    }
    Err(budget::SPENT)
}
