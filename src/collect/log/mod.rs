//! Agents' logs. A format turns a line into steps, and one fold turns the steps of any format into a story.

mod fold;
mod search;
mod step;
mod story;
mod tail;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub use fold::{Fold, MAX_WRITES};
use foldhash::HashMap;
pub(crate) use search::{after, has};
pub use step::{Call, Gate, Mark, Step, texts, typed};
pub use story::Story;
use tail::Tail;

use crate::base::parallel::lock;
use crate::input::Fault;
use crate::input::file::MIB;
use crate::session::Needs;

/// How much of one session's logs is read at the most.
pub const LIMIT: u64 = 64 * MIB;

/// One kind of log.
pub struct Format {
    /// What such a log can answer. Nothing else is searched for.
    pub tells: Needs,
    /// The steps in one line, in the order in which they happened. Most lines are of no interest and many
    /// are huge, so it may pass over any that can't answer what is still `open`.
    pub steps: fn(line: &[u8], open: Needs) -> Line,
}

/// What one line says.
#[derive(Default)]
pub struct Line {
    pub time: Option<jiff::Timestamp>,
    pub steps: Vec<Step>,
}

/// A log, or its beginning.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Part {
    pub path: PathBuf,
    /// Where it ends, if before the file does.
    pub end: Option<u64>,
    /// How much of it may be read.
    pub limit: u64,
}

impl Part {
    pub fn whole(path: &Path) -> Self {
        Self { path: path.to_owned(), end: None, limit: LIMIT }
    }
}

/// The tails that have been read, so that a later look parses only what was appended.
pub struct Logs {
    is_following: bool,
    /// Those of this look, and those of the one before that it has not asked for yet.
    tails: Mutex<[HashMap<(Part, Needs), Tail>; 2]>,
}

impl Logs {
    pub fn new(is_following: bool) -> Self {
        Self { is_following, tails: Mutex::default() }
    }

    /// Reads a log back until it has answered the `needs`.
    pub fn story(&self, part: Part, format: &Format, needs: Needs) -> Result<Arc<Story>, Fault> {
        let key = (part, needs & format.tells);
        if !self.is_following {
            return tail::read_once(&key.0, format, key.1).map(Arc::new);
        }
        let known = lock(&self.tails).iter_mut().find_map(|tails| tails.remove(&key));
        let mut tail = known.unwrap_or_default();
        let story = tail.story(&key.0, format, key.1)?;
        lock(&self.tails)[0].insert(key, tail);
        Ok(story)
    }

    /// Forgets the logs that the look now ending had no use for.
    pub fn sweep(&self) {
        let [current, previous] = &mut *lock(&self.tails);
        *previous = std::mem::take(current);
    }
}

#[cfg(fuzzing)]
impl Format {
    /// The story of a log that is in memory.
    pub fn story(&self, log: &[u8], needs: Needs) -> Story {
        let mut fold = Fold::new(needs & self.tells);
        for line in log.rsplit(|byte| *byte == b'\n') {
            if fold.take(&(self.steps)(line, fold.open())).is_break() {
                break;
            }
        }
        fold.finish(true, 0)
    }
}
