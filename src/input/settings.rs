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
        self.0.with(
            (path.to_owned(), question.to_owned()),
            Option::default,
            |known| {
                known.take_if(|(read, _)| *read != stamp);
                let read = || {
                    let mut text = file::read(path, LIMIT)?.text;
                    json_strip_comments::strip(&mut text)
                        .map_err(|_| Fault::Shape("a comment in it is not closed"))?;
                    Ok(find(&json::object(&text)?))
                };
                known.get_or_insert_with(|| (stamp, read())).1.clone()
            },
        )
    }
}
