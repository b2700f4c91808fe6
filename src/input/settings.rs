//! Looks a number up in an agent's settings, such as the size of a model's context window.
//!
//! Settings may hold API keys too, so nothing but the number is kept.

use std::path::{Path, PathBuf};

use super::Fault;
use super::file::{self, MIB, Stamp};
use super::json::{self, Object};
use crate::base::cache::Cache;

/// A catalogue of all models takes a few MiB.
const FILE_LIMIT: u64 = 16 * MIB;

/// A cache of the numbers that were found, by the file's path and the name of the lookup.
#[derive(Default)]
pub struct SettingsCache(Cache<(PathBuf, String), Option<CachedNumber>>);

struct CachedNumber {
    /// The state of the file when it was read.
    stamp: Stamp,
    number: Result<Option<i64>, Fault>,
}

impl SettingsCache {
    /// Runs `find` on a file of JSON with comments. The result is cached under `key`, which must
    /// identify `find`, until the file changes.
    ///
    /// `None` if there is no such file, or `find` finds nothing in it.
    pub fn number(
        &self,
        path: &Path,
        key: &str,
        find: impl FnOnce(&Object<'_>) -> Option<i64>,
    ) -> Result<Option<i64>, Fault> {
        let stamp = match Stamp::at(path) {
            Ok(stamp) => stamp,
            Err(Fault::Absent) => return Ok(None),
            Err(fault) => return Err(fault),
        };
        let cache_key = (path.to_owned(), key.to_owned());
        self.0.with_entry(cache_key, Option::default, |entry| {
            if let Some(cached) = entry
                && cached.stamp == stamp
            {
                return cached.number.clone();
            }
            let number = read_number(path, find);
            *entry = Some(CachedNumber {
                stamp,
                number: number.clone(),
            });
            number
        })
    }
}

fn read_number(
    path: &Path,
    find: impl FnOnce(&Object<'_>) -> Option<i64>,
) -> Result<Option<i64>, Fault> {
    let mut text = file::read(path, FILE_LIMIT)?.text;
    if json_strip_comments::strip(&mut text).is_err() {
        return Err(Fault::Shape("invalid JSON: a slash that starts no comment"));
    }
    let settings = json::object(&text)?;
    Ok(find(&settings))
}
