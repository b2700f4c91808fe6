//! Makes one copy: saves the files of a tree that have changed since its last one.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io;
use std::path::PathBuf;
use std::time::Instant;

use jiff::Timestamp;

use super::contents::{self, MAX_FILE};
use super::history::{History, SavedVersion};
use super::journal::Journal;
use super::record::{Call, FileStamp, Intent, Record, SavedFile, StoredPath, Tree};
use super::space::Space;
use super::store::Store;
use crate::base::error;
use crate::input::Fault;
use crate::input::file::{self, MIB};

/// One copy holds at most this much, so that no tree can push all others out of the folder.
pub const MAX_FILES: usize = 10_000;
const MAX_BYTES: u64 = 256 * MIB;
/// A file's times move in steps, of at most this many microseconds if they have fractions at all.
const FINE_STEP: i64 = 20_000;
const COARSE_STEP: i64 = 2_000_000;

pub struct Request<'a> {
    pub tree: Tree,
    pub head: Option<String>,
    pub call: &'a Call,
    /// The most important first.
    pub files: Vec<Wanted>,
}

pub struct Wanted {
    /// Relative to the tree's root.
    pub path: PathBuf,
    pub intent: Option<Intent>,
    /// Git doesn't list the file as uncommitted.
    pub is_named: bool,
    /// The file is not read after this.
    pub deadline: Instant,
}

#[derive(Default)]
pub struct Outcome {
    /// The files of which no copy is kept, each with the cause.
    pub missed: HashMap<PathBuf, String>,
    /// The versions of the last copy that this one doesn't have.
    pub ended: Vec<SavedVersion>,
}

/// `deadline` is for waiting on other hooks.
pub fn make(store: &Store, request: &Request<'_>, deadline: Instant) -> Outcome {
    let journal = Journal::of(store, &request.tree.root.to_path());
    let mut newest = journal.newest(store);
    if request.files.is_empty() && newest.history.paths().next().is_none() {
        return Outcome::default();
    }
    let mut copier = Copier {
        store,
        space: Space::open(store, deadline),
        root: request.tree.root.to_path(),
        earlier: &newest.history,
        renews: newest.open_part.is_none(),
        saved: BTreeMap::new(),
        missed: HashMap::new(),
    };
    copier.save_all(&request.files);
    // Making room may have removed contents that this very copy had counted on.
    if copier.space.as_ref().is_ok_and(|space| space.has_evicted) {
        copier.renews = true;
        copier.save_all(&request.files);
    }

    let record = copier.record(request, newest.open_part.is_none());
    let written = copier.space().and_then(|space| {
        match &newest.open_part {
            Some(part) => space.append(part, &record.to_line()),
            None => space.write(&journal.new_part(store.now), &record.to_line()),
        }
        .map_err(|cause| describe(&cause))
    });
    if let Err(cause) = written {
        copier.miss_unrecorded(&cause);
    }

    Outcome {
        missed: copier.missed,
        ended: newest.history.take(record),
    }
}

/// Why a file would not be copied, as far as that shows without copying it.
pub fn foresee_miss(store: &Store, size: u64) -> Option<String> {
    if size > MAX_FILE {
        Some(too_large())
    } else if !store.is_writable() {
        Some("the folder for copies can't be written".to_owned())
    } else {
        None
    }
}

fn too_large() -> String {
    format!("it is over {} MiB", MAX_FILE / MIB)
}

fn describe(cause: &io::Error) -> String {
    format!(
        "the folder for copies can't be written: {}",
        error::describe(cause)
    )
}

struct Copier<'a> {
    store: &'a Store,
    space: io::Result<Space<'a>>,
    root: PathBuf,
    earlier: &'a History,
    /// Whether the contents of unchanged files are marked as still in use.
    renews: bool,
    saved: BTreeMap<StoredPath, SavedFile>,
    missed: HashMap<PathBuf, String>,
}

impl<'a> Copier<'a> {
    fn space(&mut self) -> Result<&mut Space<'a>, String> {
        self.space.as_mut().map_err(|cause| describe(cause))
    }

    fn save_all(&mut self, files: &[Wanted]) {
        self.saved.clear();
        self.missed.clear();
        let mut room = MAX_BYTES;
        for wanted in files {
            match self.save(wanted, room) {
                Ok(Some(file)) => {
                    room = room.saturating_sub(file.stamp.size);
                    self.saved.insert(file.path.clone(), file);
                }
                Ok(None) => {}
                Err(cause) => _ = self.missed.insert(wanted.path.clone(), cause),
            }
        }
    }

    /// `None` for something that has no contents, such as a socket.
    fn save(&mut self, wanted: &Wanted, room: u64) -> Result<Option<SavedFile>, String> {
        let too_many = || "there are too many files to copy".to_owned();
        if self.saved.len() >= MAX_FILES {
            return Err(too_many());
        }
        let path = self.root.join(&wanted.path);
        let mut file = SavedFile {
            path: StoredPath::new(&wanted.path),
            sha256: None,
            stamp: FileStamp::default(),
            named: wanted.is_named,
            recheck: false,
        };
        match fs::symlink_metadata(&path) {
            Ok(found) if found.is_file() || found.is_symlink() => {
                file.stamp = contents::stamp(&found)
            }
            Ok(_) => return Ok(None),
            Err(cause) if file::is_missing(&cause) => return Ok((!wanted.is_named).then_some(file)),
            Err(cause) => return Err(unreadable(&cause.into())),
        }
        if file.stamp.size > MAX_FILE {
            return Err(too_large());
        }
        if file.stamp.size > room {
            return Err(too_many());
        }
        file.sha256 = self.unchanged_contents(&file);
        if file.sha256.is_none() {
            if Instant::now() > wanted.deadline {
                return Err("there was no time to copy it".to_owned());
            }
            file.recheck = is_too_fresh(file.stamp, Timestamp::now());
            let bytes = contents::read(&path).map_err(|fault| unreadable(&fault))?;
            let saved = contents::save(self.space()?, &bytes);
            file.sha256 = Some(saved.map_err(|cause| describe(&cause))?);
            file.stamp.size = bytes.len() as u64;
        }
        Ok(Some(file))
    }

    /// The name of a file's contents, if the last copy has them and they are still in the folder.
    fn unchanged_contents(&mut self, file: &SavedFile) -> Option<String> {
        let earlier = self.earlier.file(&file.path)?;
        if earlier.stamp != file.stamp || earlier.recheck {
            return None;
        }
        let sha256 = earlier.sha256.as_ref()?;
        let path = contents::path_of(self.store, sha256);
        if self.renews
            && let Ok(space) = &mut self.space
        {
            space.renew(&path, file.stamp.size);
        }
        let is_kept = fs::metadata(&path).is_ok_and(|found| found.len() == file.stamp.size);
        is_kept.then(|| sha256.clone())
    }

    fn record(&self, request: &Request<'_>, begins_part: bool) -> Record {
        let mut record = Record {
            at: self.store.now.as_millisecond(),
            head: request.head.clone(),
            call: request.call.clone(),
            ..Record::default()
        };
        for wanted in request.files.iter().take(MAX_FILES) {
            record.intents.extend(
                wanted
                    .intent
                    .map(|intent| (StoredPath::new(&wanted.path), intent)),
            );
        }
        if begins_part {
            record.tree = Some(request.tree.clone());
            record.files = self.saved.values().cloned().collect();
        } else {
            record.files = self
                .saved
                .values()
                .filter(|file| self.is_new(file))
                .cloned()
                .collect();
            let gone = self
                .earlier
                .paths()
                .filter(|path| !self.saved.contains_key(path));
            record.gone = gone.cloned().collect();
        }
        record
    }

    fn is_new(&self, file: &SavedFile) -> bool {
        self.earlier.file(&file.path) != Some(file)
    }

    /// Contents that no record names can't be found again.
    fn miss_unrecorded(&mut self, cause: &str) {
        for file in self.saved.values() {
            let earlier = self.earlier.file(&file.path);
            if earlier.is_none_or(|earlier| earlier.sha256 != file.sha256) {
                self.missed.insert(file.path.to_path(), cause.to_owned());
            }
        }
    }
}

fn unreadable(fault: &Fault) -> String {
    format!("it can't be read: {fault}")
}

fn is_too_fresh(stamp: FileStamp, now: Timestamp) -> bool {
    let step = if stamp.changed % 1_000_000 == 0 {
        COARSE_STEP
    } else {
        FINE_STEP
    };
    now.as_microsecond() - stamp.changed < step
}
