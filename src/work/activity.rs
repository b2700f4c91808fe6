//! What one session has done to files, by its transcript.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use jiff::Timestamp;

use crate::collect::PathResolver;
use crate::input::Fault;
use crate::input::script::effect::Effect;
use crate::input::script::git::Verb;
use crate::input::script::target::{Action, Target};
use crate::input::script::word::known_part;
use crate::os::context::Context;
use crate::session::{Fields, Session, Status};
use crate::transcript::access::{self, AccessSource, FileAccess};
use crate::transcript::{
    CallJoiner, Direction, Entry, JoinedCall, Line, Period, Transcript, TurnMark,
};

/// A log's times are not quite in order, so the reading goes on until this many lines in a row are too old.
const OVERRUN: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct RecordedAccess {
    pub action: Action,
    pub source: AccessSource,
    pub period: Period,
    /// If the path is a directory, all that is under it counts.
    pub is_recursive: bool,
}

/// What a command may have written without naming it.
#[derive(Debug)]
pub enum UnnamedWrite {
    Pattern(glob::Pattern),
    /// Anything in the working tree of this directory.
    Anything(PathBuf),
    /// Git has discarded files there.
    Discard(PathBuf),
}

/// Its paths are absolute, and have no links.
#[derive(Debug, Default)]
pub struct FileActivity {
    pub accesses: BTreeMap<PathBuf, Vec<RecordedAccess>>,
    /// By their start.
    pub unnamed_writes: Vec<(Period, UnnamedWrite)>,
    /// The files and directories that it has staged, and when.
    pub staged: Vec<(PathBuf, Period)>,
}

impl FileActivity {
    /// What the session and its sub-agents did at or after `since`.
    pub fn read(
        context: &Context,
        session: &Session,
        transcript: &dyn Transcript,
        since: Timestamp,
    ) -> Result<Self, Fault> {
        let (mut activity, mut resolver) = (Self::default(), PathResolver::default());
        let (subagents, mut accesses) = (transcript.subagents(since)?, HashMap::default());
        for transcript in [transcript]
            .into_iter()
            .chain(subagents.iter().map(AsRef::as_ref))
        {
            let last_write = transcript.last_write();
            let mut reader = Reader {
                activity: &mut activity,
                accesses: &mut accesses,
                resolver: &mut resolver,
                context,
                session,
                since,
                calls: CallJoiner::default(),
                time: last_write,
                turn_end: last_write
                    .filter(|_| !session.is_running() || session.status == Status::Idle),
                old_lines: 0,
            };
            match transcript.read(
                Direction::Backward,
                Fields::WRITES | Fields::TURN,
                &mut |line| reader.take(line),
            ) {
                Ok(()) | Err(Fault::Absent) => {}
                Err(fault) => return Err(fault),
            }
        }
        for (target, mut accesses) in accesses {
            let path = resolve(context, session, &mut resolver, target);
            activity
                .accesses
                .entry(path)
                .or_default()
                .append(&mut accesses);
        }
        activity
            .unnamed_writes
            .sort_by_key(|(period, _)| period.start());
        Ok(activity)
    }

    pub fn append(&mut self, mut other: Self) {
        for (path, mut accesses) in other.accesses {
            self.accesses.entry(path).or_default().append(&mut accesses);
        }
        self.staged.append(&mut other.staged);
        self.unnamed_writes.append(&mut other.unnamed_writes);
        self.unnamed_writes
            .sort_by_key(|(period, _)| period.start());
    }

    /// The accesses to the path itself.
    pub fn of(&self, path: &Path) -> &[RecordedAccess] {
        self.accesses.get(path).map_or(&[], Vec::as_slice)
    }

    /// The paths at or under a directory.
    pub fn under<'a>(
        &'a self,
        directory: &'a Path,
    ) -> impl Iterator<Item = (&'a PathBuf, &'a Vec<RecordedAccess>)> {
        self.accesses
            .range(directory.to_owned()..)
            .take_while(move |(path, _)| path.starts_with(directory))
    }

    /// The files that it has written, and the directories in which it has run a program.
    pub fn places(&self) -> impl Iterator<Item = &Path> {
        let written = self
            .accesses
            .iter()
            .filter(|(_, all)| all.iter().any(|access| access.action != Action::Read));
        let directories = self
            .unnamed_writes
            .iter()
            .filter_map(|(_, unnamed)| match unnamed {
                UnnamedWrite::Anything(directory) | UnnamedWrite::Discard(directory) => {
                    Some(directory)
                }
                UnnamedWrite::Pattern(_) => None,
            });
        written
            .map(|(path, _)| path)
            .chain(directories)
            .map(PathBuf::as_path)
    }

    /// The commands that ran at this time.
    pub fn unnamed_writes_at(
        &self,
        time: Timestamp,
    ) -> impl Iterator<Item = &(Period, UnnamedWrite)> {
        /// A session has few commands running at once.
        const AT_ONCE: usize = 256;
        let end = self
            .unnamed_writes
            .partition_point(|(period, _)| period.has_begun(time));
        self.unnamed_writes[..end]
            .iter()
            .rev()
            .take(AT_ONCE)
            .filter(move |(period, _)| period.covers(time))
    }
}

/// Takes the lines of one transcript, newest first.
struct Reader<'a> {
    activity: &'a mut FileActivity,
    /// By the target as the log spells it. A session comes back to its files, so each is resolved once, at the end.
    accesses: &'a mut HashMap<Target, Vec<RecordedAccess>>,
    resolver: &'a mut PathResolver,
    context: &'a Context,
    session: &'a Session,
    since: Timestamp,
    calls: CallJoiner,
    /// Of this line, or else of the nearest newer one.
    time: Option<Timestamp>,
    /// When a call that has no result was over at the latest. `None` in a turn that is still open.
    turn_end: Option<Timestamp>,
    old_lines: usize,
}

impl Reader<'_> {
    fn take(&mut self, line: Line) -> ControlFlow<()> {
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
        if let Entry::Turn(
            TurnMark::Began | TurnMark::Ended | TurnMark::Failed(_) | TurnMark::Opened,
            _,
        ) = entry
        {
            self.turn_end = self.time;
        }
        if let Entry::Wrote(path) = entry {
            self.record(access::reported(path, self.time));
        }
        if let Some(joined) = self.calls.take(entry, self.time) {
            self.take_call(&joined);
        }
    }

    fn take_call(&mut self, joined: &JoinedCall<'_>) {
        let mut period = joined.period();
        if joined.end.is_none() {
            // A call that awaits approval has done nothing.
            if self.session.status == Status::Waiting && self.turn_end.is_none() {
                return;
            }
            period.ended = self.turn_end;
        }
        if !self.is_recent(period) {
            return;
        }
        for access in access::of_call(joined) {
            self.record(FileAccess { period, ..access });
        }
        for effect in &joined.call.effects().list {
            self.take_effect(effect, period, joined.has_succeeded());
        }
    }

    fn is_recent(&self, period: Period) -> bool {
        period.ended.is_none_or(|ended| ended >= self.since)
    }

    /// Takes what a command may have done to files that it doesn't name outright.
    fn take_effect(&mut self, effect: &Effect, period: Period, succeeded: bool) {
        let unnamed = match effect {
            Effect::File(target) if !target.is_known() || !target.is_pattern() => return,
            Effect::File(target) if target.action == Action::Read => return,
            Effect::File(target) => {
                let pattern = resolve(self.context, self.session, self.resolver, target.clone());
                glob::Pattern::new(&pattern.to_string_lossy())
                    .ok()
                    .map(UnnamedWrite::Pattern)
            }
            Effect::Opaque(directory) => Some(UnnamedWrite::Anything(self.directory(directory))),
            Effect::Git(request) if request.verb == Verb::Discard && succeeded => {
                Some(UnnamedWrite::Discard(self.directory(&request.directory)))
            }
            Effect::Git(request) if request.verb == Verb::Add && succeeded => {
                let directory = self.directory(&request.directory);
                let named = request.pathspecs.iter().map(|name| {
                    if name.contains(['*', '?', '\0', ':']) {
                        ""
                    } else {
                        name
                    }
                });
                let everything = request.pathspecs.is_empty().then_some("/");
                let paths = named
                    .chain(everything)
                    .map(|name| (self.resolver.resolve(&directory.join(name)), period));
                return self.activity.staged.extend(paths);
            }
            Effect::Git(_) | Effect::Signal(_) => None,
        };
        self.activity
            .unnamed_writes
            .extend(unnamed.map(|unnamed| (period, unnamed)));
    }

    fn record(&mut self, access: FileAccess<'_>) {
        if !self.is_recent(access.period) {
            return;
        }
        let target = access.target.into_owned();
        let recorded = RecordedAccess {
            action: target.action,
            source: access.source,
            period: access.period,
            is_recursive: target.is_recursive,
        };
        self.accesses.entry(target).or_default().push(recorded);
    }

    fn directory(&mut self, directory: &Path) -> PathBuf {
        self.resolver
            .place(&locate(self.context, self.session, &known_part(directory)))
            .directory
            .clone()
    }
}

/// Where a path in a session's log is on this machine.
fn locate(context: &Context, session: &Session, path: &Path) -> PathBuf {
    session.path_on_this_machine(&context.resolve_from(Path::new(""), path))
}

fn resolve(
    context: &Context,
    session: &Session,
    resolver: &mut PathResolver,
    target: Target,
) -> PathBuf {
    resolver.resolve_written(&Target {
        path: locate(context, session, &target.path),
        ..target
    })
}
