//! Reads a directory of small JSON records that their agents rewrite in place.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use super::Fault;
use super::file::{self, MIB};
use super::json::{self, Object};
use crate::base::error::Warning;
use crate::base::parallel;
use crate::os::files::Directory;

const RECORD_LIMIT: u64 = MIB;
/// How many records a thread reads at a time.
const READ_BATCH: usize = 16;
/// How long a writer gets to finish. A writer that loses its core between truncating and writing
/// needs this much.
const RETRY_TIMEOUT: Duration = Duration::from_millis(50);
const RETRY_PAUSE: Duration = Duration::from_millis(1);
/// A bad file that has not changed for this long is broken, not being written.
const SETTLE_TIME: SignedDuration = SignedDuration::from_secs(1);

/// One file of a registry.
pub struct RegistryRecord<'a> {
    pub name: &'a str,
    pub path: &'a Path,
    pub fields: Object<'a>,
    /// The owner of the file.
    pub uid: Option<u32>,
    pub modified: Option<Timestamp>,
}

/// A record that could not be read or parsed.
struct BadRecord {
    path: PathBuf,
    fault: Fault,
    modified: Option<Timestamp>,
}

impl BadRecord {
    fn may_be_in_writing(&self, now: Timestamp) -> bool {
        let Some(modified) = self.modified else {
            return false;
        };
        self.fault.may_be_torn() && now.duration_since(modified).abs() < SETTLE_TIME
    }
}

/// The names in `directory` that `is_record` accepts.
pub fn names(directory: &Path, is_record: impl Fn(&str) -> bool) -> Result<Vec<String>, Fault> {
    let names = file::names(directory)?
        .into_iter()
        .filter_map(|name| name.into_string().ok())
        .filter(|name| is_record(name));
    Ok(names.collect())
}

/// Parses the named records, and adds a warning for each bad one. Skips a record that has vanished,
/// or for which `parse` returns `Ok(None)`.
pub fn read<T: Send>(
    directory: &Path,
    names: &[String],
    now: Timestamp,
    warnings: &mut Vec<Warning>,
    parse: impl Fn(RegistryRecord<'_>) -> Result<Option<T>, Fault> + Sync,
) -> Result<Vec<T>, Fault> {
    let opened = Directory::open(directory)?;
    let read_one = |name: &str| read_record(&opened, name, directory.join(name), &parse);
    let mut results = parallel::filter_map(names, READ_BATCH, |name| Some(read_one(name)));
    retry_torn(names, &mut results, now, read_one);

    let mut bad_records: Vec<_> = results
        .iter()
        .filter_map(|result| result.as_ref().err())
        .collect();
    bad_records.sort_by_key(|bad| &bad.path);
    for bad in bad_records {
        warnings.extend(bad.fault.warning(&bad.path));
    }
    // Collecting reuses the memory of `results`, which is a quarter of a large listing's.
    Ok(results
        .into_iter()
        .filter_map(|result| result.ok()?)
        .collect())
}

fn read_record<T>(
    directory: &Directory,
    name: &str,
    path: PathBuf,
    parse: impl Fn(RegistryRecord<'_>) -> Result<T, Fault>,
) -> Result<T, BadRecord> {
    let contents = match file::read_in(directory, Path::new(name), &path, RECORD_LIMIT) {
        Ok(contents) => contents,
        Err(fault) => {
            return Err(BadRecord {
                path,
                fault,
                modified: None,
            });
        }
    };
    let parsed = json::object(&contents.text).and_then(|fields| {
        parse(RegistryRecord {
            name,
            path: &path,
            fields,
            uid: contents.uid,
            modified: contents.modified,
        })
    });
    parsed.map_err(|fault| BadRecord {
        path,
        fault,
        modified: contents.modified,
    })
}

/// Rereads each record that looks half written: once, and then for as long as it stays so and was
/// modified just now. `results` has the result for each of `names`.
fn retry_torn<T>(
    names: &[String],
    results: &mut [Result<T, BadRecord>],
    now: Timestamp,
    read_one: impl Fn(&str) -> Result<T, BadRecord>,
) {
    let mut torn = Vec::new();
    for (name, result) in names.iter().zip(results) {
        if result.as_ref().is_err_and(|bad| bad.fault.may_be_torn()) {
            torn.push((name, result));
        }
    }
    let started = Instant::now();
    while !torn.is_empty() && started.elapsed() < RETRY_TIMEOUT {
        thread::sleep(RETRY_PAUSE);
        for (name, result) in &mut torn {
            **result = read_one(name);
        }
        torn.retain(|(_, result)| matches!(result, Err(bad) if bad.may_be_in_writing(now)));
    }
}
