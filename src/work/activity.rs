//! Where and when one session has been at work, by its transcript.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::calls::{self, LogPaths, Logged};
use crate::input::Fault;
use crate::os::context::Context;
use crate::session::{Fields, Session};
use crate::shell::effect::Effect;
use crate::shell::git::{GitRequest, Verb};
use crate::shell::target::Action;
use crate::shell::word::UNKNOWN;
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
    /// The files and directories that the session has staged, and when.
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
                Effect::Opaque { directory, .. } => {
                    self.programs.push((paths.directory(directory), period))
                }
                Effect::Git(request) if request.verb == Verb::Add && joined.has_succeeded() => {
                    self.take_staging(request, period, paths);
                }
                _ => {}
            }
        }
    }

    fn take_staging(&mut self, request: &GitRequest, period: Period, paths: &mut LogPaths<'_>) {
        if request.pathspecs.is_empty() {
            self.staged.push(("/".into(), period));
        }
        let directory = paths.directory(&request.directory);
        for name in &request.pathspecs {
            let is_plain = !name.contains(['*', '?', ':']) && !name.contains(UNKNOWN);
            let path = if is_plain {
                paths.resolver.resolve(&directory.join(name))
            } else {
                directory.clone()
            };
            self.staged.push((path, period));
        }
    }

    fn record(&mut self, access: &FileAccess<'_>, period: Period, paths: &mut LogPaths<'_>) {
        let recorded = RecordedAccess {
            action: access.target.action,
            source: access.source,
            period,
        };
        self.accesses
            .entry(paths.file(&access.target))
            .or_default()
            .push(recorded);
    }
}
