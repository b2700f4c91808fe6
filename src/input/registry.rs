//! Reads a directory of small JSON records that their agents rewrite in place.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use super::Fault;
use super::file::{self, MIB};
use super::json::{self, Object};
use crate::base::error::Warning;
use crate::base::parallel;
use crate::os::files::Directory;

const RECORD_LIMIT: u64 = MIB;
/// How long a writer gets to finish. One that lost its core between truncating and writing needs this.
const PATIENCE: Duration = Duration::from_millis(50);
const RETRY_PAUSE: Duration = Duration::from_millis(1);
/// A file that has not changed for this long is broken, not being written.
const SETTLED: SignedDuration = SignedDuration::from_secs(1);

/// One file of a registry.
pub struct Record<'a> {
    pub name: &'a str,
    pub path: &'a Path,
    pub fields: Object<'a>,
    pub uid: u32,
    pub modified: Option<Timestamp>,
}

struct Failure {
    path: PathBuf,
    fault: Fault,
    modified: Option<Timestamp>,
}

/// The names in `directory` that `is_record` accepts.
pub fn names(directory: &Path, is_record: impl Fn(&str) -> bool) -> Result<Vec<String>, Fault> {
    let names = file::names(directory)?
        .into_iter()
        .filter_map(|name| name.into_string().ok());
    Ok(names.filter(|name| is_record(name)).collect())
}

/// Parses the named records. One that has vanished, or that `parse` has no use for, is skipped.
/// A bad one is a warning.
pub fn read<T: Send>(
    directory: &Path,
    names: &[String],
    now: Timestamp,
    warnings: &mut Vec<Warning>,
    parse: impl Fn(Record<'_>) -> Result<Option<T>, Fault> + Sync,
) -> Result<Vec<T>, Fault> {
    let handle = Directory::open(directory)?;
    let attempt = |name: &str| {
        let path = directory.join(name);
        let mut modified = None;
        let contents = file::read_in(&handle, name.as_ref(), &path, RECORD_LIMIT);
        let parsed = contents.and_then(|contents| {
            modified = contents.modified;
            let fields = json::object(&contents.text)?;
            parse(Record {
                name,
                path: &path,
                fields,
                uid: contents.uid,
                modified,
            })
        });
        parsed.map_err(|fault| Failure {
            path,
            fault,
            modified,
        })
    };

    let mut results = parallel::filter_map(names, 16, |name| Some(attempt(name)));
    retry_torn(names, &mut results, now, attempt);

    let mut failures = Vec::new();
    let records = results
        .into_iter()
        .filter_map(|result| result.map_err(|failure| failures.push(failure)).ok()?);
    let records = records.collect();
    failures.sort_by(|a, b| a.path.cmp(&b.path));
    warnings.extend(
        failures
            .iter()
            .filter_map(|failure| failure.fault.warning(&failure.path)),
    );
    Ok(records)
}

/// Retries each record that looks torn: once, and again while it is being written.
fn retry_torn<T>(
    names: &[String],
    results: &mut [Result<T, Failure>],
    now: Timestamp,
    attempt: impl Fn(&str) -> Result<T, Failure>,
) {
    let is_torn = |result: &Result<T, Failure>| {
        result
            .as_ref()
            .is_err_and(|failure| failure.fault.may_be_torn())
    };
    let is_recent = |failure: &Failure| {
        failure
            .modified
            .is_some_and(|time| now.duration_since(time).abs() < SETTLED)
    };
    let mut torn: Vec<_> = names
        .iter()
        .zip(results)
        .filter(|(_, result)| is_torn(result))
        .collect();
    let started = Instant::now();
    while !torn.is_empty() && started.elapsed() < PATIENCE {
        std::thread::sleep(RETRY_PAUSE);
        torn.retain_mut(|(name, result)| {
            **result = attempt(name);
            is_torn(result) && result.as_ref().is_err_and(is_recent)
        });
    }
}
