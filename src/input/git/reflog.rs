//! Finds the last move of HEAD in its reflog.

use std::ops::ControlFlow;

use jiff::Timestamp;

use super::Worktree;
use super::refs::is_commit_id;
use crate::input::file::MIB;
use crate::input::lines;

/// The last move of HEAD to another commit or branch: its time, to the second, the commit before
/// and the commit after.
pub fn last_move(worktree: &Worktree) -> Option<(Timestamp, String, String)> {
    let mut found = None;
    let scanned = lines::backwards(&worktree.git_dir.join("logs/HEAD"), MIB, |line| {
        found = parse_move(&String::from_utf8_lossy(line));
        match found {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }
    });
    if scanned.is_ok() { found } else { None }
}

/// Parses `OLD NEW AUTHOR SECONDS ZONE<tab>MESSAGE`. `None` if HEAD stayed where it was.
fn parse_move(line: &str) -> Option<(Timestamp, String, String)> {
    let (entry, message) = line.split_once('\t').unwrap_or((line, ""));
    let fields: Vec<_> = entry.split(' ').collect();
    let [old, new, .., seconds, _zone] = fields[..] else {
        return None;
    };
    // A checkout may switch to another branch that is at the same commit.
    let has_moved = old != new || message.starts_with("checkout");
    if !has_moved || !is_commit_id(old) || !is_commit_id(new) {
        return None;
    }
    let time = Timestamp::from_second(seconds.parse().ok()?).ok()?;
    Some((time, old.to_owned(), new.to_owned()))
}
