//! Goes through a session's finished calls and those of its sub-agents, newest first.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use jiff::Timestamp;

use crate::collect::PathResolver;
use crate::input::Fault;
use crate::input::edit::Edit;
use crate::os::context::Context;
use crate::session::{Fields, Session, Status};
use crate::shell::target::Target;
use crate::shell::value::Location;
use crate::transcript::{
    CallJoiner, Direction, Entry, JoinedCall, Line, Period, Transcript, TurnMark,
};

/// A log's times are not quite in order, so the reading goes on until this many lines in a row are
/// too old.
const OVERRUN: usize = 32;

/// Something that a session did, or that its agent says of a call.
#[derive(Clone, Copy)]
pub enum Logged<'a> {
    Call(&'a JoinedCall<'a>),
    Wrote(&'a Path),
    Edited(&'a [Edit]),
}

/// Visits all that ended at or after `since`. Returns the logs that could not be read to that time.
pub fn read(
    session: &Session,
    transcript: &dyn Transcript,
    since: Timestamp,
    more_fields: Fields,
    visit: &mut dyn FnMut(Logged<'_>, Period),
) -> Vec<(PathBuf, Fault)> {
    let mut faults = Vec::new();
    let subagents = transcript.subagents(since).unwrap_or_else(|fault| {
        faults.push((transcript.path().to_owned(), fault));
        Vec::new()
    });
    let is_between_turns = !session.is_running() || session.status == Status::Idle;
    for log in [transcript]
        .into_iter()
        .chain(subagents.iter().map(AsRef::as_ref))
    {
        let last_write = log.last_write();
        let mut reader = Reader {
            visit,
            since,
            is_waiting: session.status == Status::Waiting,
            calls: CallJoiner::default(),
            time: last_write,
            turn_end: if is_between_turns { last_write } else { None },
            old_lines: 0,
        };
        let fields = Fields::WRITES | Fields::TURN | more_fields;
        match log.read(Direction::Backward, fields, &mut |line| reader.take(&line)) {
            Ok(()) | Err(Fault::Absent) => {}
            Err(fault) => faults.push((log.path().to_owned(), fault)),
        }
    }
    faults
}

/// Takes the lines of one transcript, newest first.
struct Reader<'a> {
    visit: &'a mut dyn FnMut(Logged<'_>, Period),
    since: Timestamp,
    is_waiting: bool,
    calls: CallJoiner,
    /// The time of this line, or else of the nearest newer one.
    time: Option<Timestamp>,
    /// When a call that has no result was over at the latest. `None` in a turn that is still open.
    turn_end: Option<Timestamp>,
    old_lines: usize,
}

impl Reader<'_> {
    fn take(&mut self, line: &Line) -> ControlFlow<()> {
        if let Some(time) = line.time {
            self.time = Some(time);
            self.old_lines = if time < self.since {
                self.old_lines + 1
            } else {
                0
            };
        }
        for entry in line.entries.iter().rev() {
            self.take_entry(entry);
        }
        if self.old_lines < OVERRUN {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }

    fn take_entry(&mut self, entry: &Entry) {
        match entry {
            Entry::Turn(TurnMark::Working | TurnMark::Unrecognised, _) => {}
            Entry::Turn(..) => self.turn_end = self.time,
            Entry::Wrote(path) => self.give(Logged::Wrote(path), Period::ending_at(self.time)),
            Entry::Edited(edits) => self.give(Logged::Edited(edits), Period::ending_at(self.time)),
            _ => {
                if let Some(joined) = self.calls.take(entry, self.time) {
                    self.take_call(&joined);
                }
            }
        }
    }

    fn take_call(&mut self, joined: &JoinedCall<'_>) {
        let mut period = joined.period();
        if joined.end.is_none() {
            // A call that awaits approval has done nothing.
            if self.is_waiting && self.turn_end.is_none() {
                return;
            }
            period.ended = self.turn_end;
        }
        self.give(Logged::Call(joined), period);
    }

    fn give(&mut self, logged: Logged<'_>, period: Period) {
        if period.ended.is_none_or(|ended| ended >= self.since) {
            (self.visit)(logged, period);
        }
    }
}

/// Turns the paths in a session's log into absolute ones on this machine, without links.
pub struct LogPaths<'a> {
    context: &'a Context,
    session: &'a Session,
    pub resolver: PathResolver,
    /// A session comes back to its files, so each is resolved only once.
    files: HashMap<Target, Option<PathBuf>>,
}

impl<'a> LogPaths<'a> {
    pub fn new(context: &'a Context, session: &'a Session) -> Self {
        Self {
            context,
            session,
            resolver: PathResolver::default(),
            files: HashMap::default(),
        }
    }

    /// `None` for a file in a directory, whose name is not known.
    pub fn file(&mut self, target: &Target) -> Option<PathBuf> {
        if let Some(known) = self.files.get(target) {
            return known.clone();
        }
        let located = Target {
            path: self.locate(&target.path),
            ..target.clone()
        };
        let path = self.resolver.resolve_written(&located);
        self.files.insert(target.clone(), path.clone());
        path
    }

    pub fn directory(&mut self, directory: &Path) -> PathBuf {
        let located = self.locate(directory);
        self.resolver.place(&located).directory.clone()
    }

    /// Where a program ran. A directory that is not known is taken to be the session's own.
    pub fn working_directory(&mut self, location: &Location) -> Option<PathBuf> {
        match location {
            Location::Known(path) | Location::Submodules(path) => Some(self.directory(path)),
            Location::Unknown => Some(self.directory(Path::new(""))),
            Location::Temporary => None,
        }
    }

    fn locate(&self, path: &Path) -> PathBuf {
        let path = self.context.resolve_from(Path::new(""), path);
        self.session.path_on_this_machine(&path)
    }
}
