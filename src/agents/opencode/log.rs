//! Follows the log that all opencode processes share. Each line names the run that wrote it.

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
        for line in read_event_lines(&file, start..end, since)? {
            self.apply(line);
        }
        self.last_read = Some(LastRead { stamp, end });
        Ok(())
    }

    #[cfg(fuzzing)]
    pub fn take_line(&mut self, line: &[u8]) {
        if let Some(line) = parse_line(line) {
            self.apply(line);
        }
    }

    fn recover_forgotten(&mut self, file: &File, end: u64, since: Timestamp) -> Result<(), Fault> {
        let mut lines = read_event_lines(file, 0..end, since)?;
        lines.retain(|line| !self.by_id.contains_key(&line.run_id));
        for line in lines {
            self.apply(line);
        }
        Ok(())
    }

    fn apply(&mut self, line: RunLine) {
        if let Some(event) = line.event {
            let run = self.by_id.entry(line.run_id).or_default();
            run.apply(line.time, event);
        }
    }
}

/// The id of the run that wrote the line which ends at `offset`.
pub fn run_id_ending_at(path: &Path, offset: u64) -> Option<String> {
    let (file, _) = file::open(path).ok()?;
    let mut last_line = None;
    let read = lines::backwards_in_range(&file, 0..offset, LONGEST_LINE, |line, _| {
        last_line = parse_line(line);
        ControlFlow::Break(())
    });
    read.ok()?;
    Some(last_line?.run_id)
}

/// A parsed line of the log.
struct RunLine {
    time: Timestamp,
    run_id: String,
    event: Option<RunEvent>,
}

/// The lines with an event in a range of the log, from about `since` on, oldest first.
fn read_event_lines(
    file: &File,
    range: Range<u64>,
    since: Timestamp,
) -> Result<Vec<RunLine>, Fault> {
    let mut event_lines = Vec::new();
    lines::backwards_in_range(file, range, MAX_SUMMARY_BYTES, |line, _| {
        let Some(line) = parse_line(line) else {
            return ControlFlow::Continue(());
        };
        if since.duration_since(line.time) > MAX_DISORDER {
            return ControlFlow::Break(());
        }
        if line.event.is_some() {
            event_lines.push(line);
        }
        ControlFlow::Continue(())
    })?;
    event_lines.reverse();
    Ok(event_lines)
}

fn parse_line(line: &[u8]) -> Option<RunLine> {
    let line = text::lossy(line);
    let pairs = Pairs::parse(&line);
    Some(RunLine {
        time: time::from_rfc3339(&pairs.get("timestamp")?)?,
        run_id: pairs.get("run")?.into_owned(),
        event: event::parse(&pairs),
    })
}
