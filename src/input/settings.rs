//! Looks a number up in an agent's settings, such as the size of a model's context window.
//!
//! Those may hold keys too, so nothing but the number is kept.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::Fault;
use super::file::{self, MIB, Stamp};
use super::json::{self, Object};
use crate::base::parallel::lock;

/// A catalogue of all models has a few.
const LIMIT: u64 = 16 * MIB;

/// What each file answered to each question, as it was then.
#[derive(Default)]
pub struct Settings(Mutex<HashMap<(PathBuf, String), Answer>>);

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
        let key = (path.to_owned(), question.to_owned());
        let mut answers = lock(&self.0);
        if let Some((_, answer)) = answers.get(&key).filter(|(read, _)| *read == stamp) {
            return answer.clone();
        }
        let answer = file::read(path, LIMIT)
            .and_then(|contents| Ok(find(&json::object(&uncommented(&contents.text))?)));
        answers.insert(key, (stamp, answer.clone()));
        answer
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
