//! Finds the last move of HEAD in its reflog.

use std::ops::ControlFlow;

use jiff::Timestamp;

use super::Worktree;
use super::refs::is_commit;
use crate::input::file::MIB;
use crate::input::lines;

/// When HEAD last came to another commit or branch, to the second, and the commits before and after.
pub fn last_move(worktree: &Worktree) -> Option<(Timestamp, String, String)> {
    let mut found = None;
    let scanned = lines::backwards(&worktree.git_dir.join("logs/HEAD"), MIB, |line| {
        let line = String::from_utf8_lossy(line);
        let (entry, message) = line.split_once('\t').unwrap_or((&line, ""));
        if let [old, new, .., seconds, _zone] = entry.split(' ').collect::<Vec<_>>()[..]
            && is_commit(old)
            && is_commit(new)
            && (old != new || message.starts_with("checkout"))
        {
            found = seconds
                .parse()
                .ok()
                .and_then(|seconds| Timestamp::from_second(seconds).ok())
                .map(|time| (time, old.to_owned(), new.to_owned()));
        }
        if found.is_some() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    scanned.ok().and(found)
}
