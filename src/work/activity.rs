//! Where and when one session has been at work, by its transcript.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::calls::{self, LogPaths, Logged};
use crate::input::Fault;
use crate::os::context::Context;
use crate::session::{Fields, Session};
use crate::shell::effect::{Effect, GitCommand, Verb};
use crate::shell::target::Action;
use crate::transcript::access::{self, AccessSource, FileAccess};
use crate::transcript::{JoinedCall, Period, Transcript};

#[derive(Clone, Copy, Debug)]
pub struct RecordedAccess {
    pub action: Action,
    pub source: AccessSource,
    pub period: Period,
}

/// All paths are absolute, and have no links.
#[derive(Debug, Default)]
pub struct FileActivity {
    pub accesses: BTreeMap<PathBuf, Vec<RecordedAccess>>,
    /// The directories in which the session has run a program that may write, and when.
    pub programs: Vec<(PathBuf, Period)>,
    /// The directories in which the session has run git.
    pub git_directories: Vec<PathBuf>,
    /// What the session has staged: files, directories and patterns.
    staged: Vec<(PathBuf, Period)>,
}

impl FileActivity {
    /// What the session and its sub-agents did at or after `since`.
    pub fn read(
        context: &Context,
        session: &Session,
        transcript: &dyn Transcript,
        since: Timestamp,
    ) -> Result<Self, Fault> {
        let mut activity = Self::default();
        let mut paths = LogPaths::new(context, session);
        let mut take = |logged: Logged<'_>, period: Period| match logged {
            Logged::Call(joined) => activity.take_call(joined, period, &mut paths),
            Logged::Wrote(path) => {
                activity.record(&access::reported(path, period.ended), period, &mut paths)
            }
            Logged::Edited(_) => {}
        };
        match calls::read(session, transcript, since, Fields::empty(), &mut take).pop() {
            Some((_, fault)) => Err(fault),
            None => Ok(activity),
        }
    }

    pub fn of(&self, path: &Path) -> &[RecordedAccess] {
        self.accesses.get(path).map_or(&[], Vec::as_slice)
    }

    /// Whether the session has staged a file, at or after `since`.
    pub fn has_staged(&self, path: &Path, since: Timestamp) -> bool {
        let matches = |staged: &Path| {
            let pattern = glob::Pattern::new(&staged.to_string_lossy());
            path.starts_with(staged) || pattern.is_ok_and(|pattern| pattern.matches_path(path))
        };
        let mut staged = self.staged.iter();
        staged.any(|(staged, period)| period.ended >= Some(since) && matches(staged))
    }

    /// Whether a call of the session that writes files or the index has ended after `time`.
    pub fn has_written_after(&self, time: Timestamp) -> bool {
        let accesses = self.accesses.values().flatten();
        let writes = accesses.filter(|access| access.action != Action::Read);
        let staged = self.staged.iter().map(|(_, period)| period);
        let mut periods = writes.map(|access| &access.period).chain(staged);
        periods.any(|period| period.ended > Some(time))
    }

    /// The files that the session has written, and the directories in which it has run a program.
    pub fn places(&self) -> Vec<&Path> {
        let mut places: Vec<_> = self
            .programs
            .iter()
            .map(|(directory, _)| directory.as_path())
            .collect();
        for (path, accesses) in &self.accesses {
            if accesses.iter().any(|access| access.action != Action::Read) {
                places.push(path);
            }
        }
        places
    }

    fn take_call(&mut self, joined: &JoinedCall<'_>, period: Period, paths: &mut LogPaths<'_>) {
        for access in access::of_call(joined) {
            self.record(&access, period, paths);
        }
        for effect in &joined.call.effects().list {
            match effect {
                Effect::Unseen { directory, .. } => {
                    let directory = paths.working_directory(directory);
                    self.programs
                        .extend(directory.map(|directory| (directory, period)));
                }
                Effect::Git(git) if joined.has_succeeded() => self.take_git(git, period, paths),
                _ => {}
            }
        }
    }

    fn take_git(&mut self, git: &GitCommand, period: Period, paths: &mut LogPaths<'_>) {
        let directory = paths.directory(&git.directory);
        for step in git.steps.iter().filter(|step| step.verb == Verb::Add) {
            if step.pathspecs.is_empty() {
                let tree = paths.resolver.place(&directory).tree().to_owned();
                self.staged.push((tree, period));
            }
            for name in &step.pathspecs {
                self.staged
                    .push((paths.resolver.resolve(&directory.join(name)), period));
            }
        }
        if self.git_directories.last() != Some(&directory) {
            self.git_directories.push(directory);
        }
    }

    fn record(&mut self, access: &FileAccess<'_>, period: Period, paths: &mut LogPaths<'_>) {
        let recorded = RecordedAccess {
            action: access.target.action,
            source: access.source,
            period,
        };
        if let Some(path) = paths.file(&access.target) {
            self.accesses.entry(path).or_default().push(recorded);
        }
    }
}
