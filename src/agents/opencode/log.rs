//! Follows the log that all opencode processes share. Each line names the run that wrote it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::ops::{ControlFlow, Range};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use super::event::{self, RunEvent};
use super::pairs::Pairs;
use super::run::OpencodeRun;
use crate::base::{text, time};
use crate::input::file::{self, MIB, Stamp};
use crate::input::{Fault, lines};
use crate::transcript::MAX_SUMMARY_BYTES;

/// Processes flush their lines late, so the log may be out of order by this much.
const MAX_DISORDER: SignedDuration = SignedDuration::from_secs(60);
/// A line is longer than this only for a stack trace or a huge command.
const LONGEST_LINE: u64 = MIB;

/// The runs in one log, as far as it has been read, less those that have been forgotten.
#[derive(Default)]
pub struct Runs {
    pub by_id: BTreeMap<String, OpencodeRun>,
    last_read: Option<LastRead>,
}

#[derive(Clone, Copy)]
struct LastRead {
    /// The log as it was then.
    stamp: Stamp,
    /// The offset at which its last whole line ended.
    end: u64,
}

impl LastRead {
    /// Whether the log is still the same file, and has not been cut short.
    fn is_valid_for(&self, current: Stamp) -> bool {
        self.stamp.inode == current.inode && self.end <= current.length
    }
}

impl Runs {
    /// Reads the lines that were appended, or those from `since` on if the log is new.
    ///
    /// A run may have been forgotten before its process was first seen. So the earlier lines are
    /// read again from `new_process_start` on, for the runs that are missing.
    pub fn update(
        &mut self,
        path: &Path,
        since: Timestamp,
        new_process_start: Option<Timestamp>,
    ) -> Result<(), Fault> {
        let (file, metadata) = file::open(path)?;
        let stamp = Stamp::from_metadata(&metadata);
        let mut start = 0;
        match self.last_read {
            Some(last_read) if last_read.is_valid_for(stamp) => {
                start = last_read.end;
                if let Some(process_start) = new_process_start {
                    self.recover_forgotten(&file, last_read.end, process_start)?;
                }
                if last_read.stamp == stamp {
                    return Ok(());
                }
            }
            _ => self.by_id.clear(),
        }
        let end = lines::end_of_complete_lines(&file, start..stamp.length)?;
        for (run_id, events) in read_events(&file, start..end, since)? {
            self.apply(run_id, &events);
        }
        self.last_read = Some(LastRead { stamp, end });
        Ok(())
    }

    #[cfg(fuzzing)]
    pub fn take_line(&mut self, line: &[u8]) {
        if let Some(line) = RunLine::parse(&text::lossy(line))
            && let Some(event) = event::parse(&line.pairs)
        {
            self.apply(line.run_id.into_owned(), &[(line.time, event)]);
        }
    }

    fn recover_forgotten(&mut self, file: &File, end: u64, since: Timestamp) -> Result<(), Fault> {
        for (run_id, events) in read_events(file, 0..end, since)? {
            if !self.by_id.contains_key(&run_id) {
                self.apply(run_id, &events);
            }
        }
        Ok(())
    }

    fn apply(&mut self, run_id: String, newest_first: &[(Timestamp, RunEvent)]) {
        let run = self.by_id.entry(run_id).or_default();
        for (time, event) in newest_first.iter().rev() {
            run.apply(*time, event);
        }
    }
}

/// The id of the run that wrote the line which ends at `offset`.
pub fn run_id_ending_at(path: &Path, offset: u64) -> Option<String> {
    let (file, _) = file::open(path).ok()?;
    let mut run_id = None;
    let read = lines::backwards_in_range(&file, 0..offset, LONGEST_LINE, |line, _| {
        run_id = RunLine::parse(&text::lossy(line)).map(|line| line.run_id.into_owned());
        ControlFlow::Break(())
    });
    read.ok()?;
    run_id
}

/// A line that some run has written.
struct RunLine<'a> {
    time: Timestamp,
    run_id: Cow<'a, str>,
    pairs: Pairs<'a>,
}

impl<'a> RunLine<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let pairs = Pairs::parse(line);
        Some(Self {
            time: time::from_rfc3339(&pairs.get("timestamp")?)?,
            run_id: pairs.get("run")?,
            pairs,
        })
    }
}

/// Each run's events, newest first.
type EventsByRun = BTreeMap<String, Vec<(Timestamp, RunEvent)>>;

/// The events in a range of the log, from about `since` on.
fn read_events(file: &File, range: Range<u64>, since: Timestamp) -> Result<EventsByRun, Fault> {
    let earliest = time::before(since, MAX_DISORDER);
    let mut by_run = EventsByRun::new();
    lines::backwards_in_range(file, range, MAX_SUMMARY_BYTES, |line, _| {
        let line = text::lossy(line);
        let Some(line) = RunLine::parse(&line) else {
            return ControlFlow::Continue(());
        };
        if line.time < earliest {
            return ControlFlow::Break(());
        }
        if let Some(event) = event::parse(&line.pairs) {
            match by_run.get_mut(&*line.run_id) {
                Some(events) => events.push((line.time, event)),
                None => _ = by_run.insert(line.run_id.into_owned(), vec![(line.time, event)]),
            }
        }
        ControlFlow::Continue(())
    })?;
    Ok(by_run)
}
