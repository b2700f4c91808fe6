//! Looks a number up in an agent's settings, such as the size of a model's context window.
//!
//! Those may hold keys too, so nothing but the number is kept.

use std::path::{Path, PathBuf};

use super::Fault;
use super::file::{self, MIB, Stamp};
use super::json::{self, Object};
use crate::base::cache::Cache;

/// A catalogue of all models has a few.
const LIMIT: u64 = 16 * MIB;

/// What each file answered to each question, as it was then.
#[derive(Default)]
pub struct Settings(Cache<(PathBuf, String), Option<Answer>>);

type Answer = (Stamp, Result<Option<i64>, Fault>);

impl Settings {
    /// `None` if there is no such file, or `find` finds nothing in it.
    pub fn number(
        &self,
        path: &Path,
        question: &str,
        find: impl FnOnce(&Object<'_>) -> Option<i64>,
    ) -> Result<Option<i64>, Fault> {
        let stamp = match Stamp::at(path) {
            Err(Fault::Absent) => return Ok(None),
            stamp => stamp?,
        };
        self.0.with((path.to_owned(), question.to_owned()), Option::default, |known| {
            known.take_if(|(read, _)| *read != stamp);
            let read = || {
                file::read(path, LIMIT)
                    .and_then(|contents| Ok(find(&json::object(&uncommented(&contents.text))?)))
            };
            known.get_or_insert_with(|| (stamp, read())).1.clone()
        })
    }
}

/// Settings may have comments on lines of their own, and a comma at the end of a list's last line.
pub fn uncommented(settings: &str) -> String {
    let mut plain = String::with_capacity(settings.len());
    for line in settings.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
        if line.starts_with(['}', ']']) && plain.ends_with(',') {
            plain.truncate(plain.len() - 1);
        }
        plain.push_str(line);
    }
    plain
}
