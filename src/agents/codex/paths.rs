//! Where Codex files its rollouts, and what their paths say.
//!
//! A rollout is `<home>/sessions/<year>/<month>/<day>/<name>` or `<home>/archived_sessions/<name>`.

use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use crate::base::time;
use crate::input::{Fault, file};

pub const SESSIONS_FOLDER: &str = "sessions";
pub const ARCHIVE_FOLDER: &str = "archived_sessions";
/// The levels of folders in `sessions`: a year, a month and a day.
pub const DATE_LEVELS: usize = 3;

const UUID_LENGTH: usize = 36;

/// When a thread was created. A thread's id is a UUIDv7: twelve hex digits of milliseconds, then a
/// `7`.
pub fn creation_time(id: &str) -> Option<Timestamp> {
    const TIME_DIGITS: usize = 12;
    let digits = id.chars().filter(|c| *c != '-');
    let time_and_version: String = digits.take(TIME_DIGITS + 1).collect();
    let millis = time_and_version.strip_suffix('7')?;
    if millis.len() != TIME_DIGITS {
        return None;
    }
    time::from_millis(i64::from_str_radix(millis, 16).ok()?)
}

/// The ids in `rollout-<time>-<id>.jsonl`, which has `_<a further id>` after a rewind.
pub fn ids_in_name(path: &Path) -> impl Iterator<Item = &str> {
    let parts = rollout_stem(path).unwrap_or_default().split('_');
    parts.filter_map(uuid_at_end)
}

fn rollout_stem(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    name.strip_prefix("rollout-")?.strip_suffix(".jsonl")
}

fn uuid_at_end(text: &str) -> Option<&str> {
    let start = text.len().checked_sub(UUID_LENGTH)?;
    text.get(start..)
}

/// The rollouts that have `id` in their name, oldest first.
pub fn find_rollouts(home: &Path, id: &str) -> Result<Vec<PathBuf>, Fault> {
    let Some(created) = creation_time(id) else {
        return Ok(Vec::new());
    };
    let has_id = |name: &str| ids_in_name(Path::new(name)).any(|named| named == id);
    let mut rollouts = Vec::new();
    // A rollout is filed by the local date of its creation, which is within a day of that in UTC.
    for hours in [-24, 0, 24] {
        if let Ok(day) = created.checked_add(SignedDuration::from_hours(hours)) {
            let date = day.strftime("%Y/%m/%d").to_string();
            let folder = home.join(SESSIONS_FOLDER).join(date);
            rollouts.extend(file::children(&folder, has_id)?);
        }
    }
    rollouts.sort();
    Ok(rollouts)
}

/// The home of Codex that a rollout is in.
pub fn home_of(rollout: &Path) -> Option<&Path> {
    let folder = rollout.parent()?;
    if is_archived(rollout) {
        folder.parent()
    } else {
        folder.ancestors().nth(DATE_LEVELS)?.parent()
    }
}

pub fn is_archived(rollout: &Path) -> bool {
    rollout
        .parent()
        .is_some_and(|folder| folder.ends_with(ARCHIVE_FOLDER))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_version_7_id_has_a_time() {
        let created = creation_time("018f0000-0001-7000-8000-000000000000").unwrap();
        assert_eq!(created.as_millisecond(), 0x018f_0000_0001);
        assert_eq!(creation_time("018f0000-0001-4000-8000-000000000000"), None);
        assert_eq!(creation_time("é7"), None);
    }
}
