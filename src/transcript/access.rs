//! What a log shows that a session did to files.

use std::borrow::Cow;
use std::path::Path;

use jiff::Timestamp;

use super::join::JoinedCall;
use super::period::Period;
use crate::shell::target::{Action, Target};

/// How the log shows that a session read or wrote a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessSource {
    /// A tool for files succeeded on it.
    Tool,
    /// A shell command names the file, and may have written it even if it failed or still runs.
    Command { succeeded: bool },
}

/// One read or write of a file, whose path is as the log spells it.
#[derive(Debug)]
pub struct FileAccess<'a> {
    pub target: Cow<'a, Target>,
    pub source: AccessSource,
    pub period: Period,
}

impl FileAccess<'_> {
    fn new(path: &Path, action: Action, source: AccessSource, period: Period) -> Self {
        Self {
            target: Cow::Owned(Target::new(path, action)),
            source,
            period,
        }
    }
}

/// The files that a call has read or written. A command's files come in reverse order.
pub fn of_call<'a>(joined: &JoinedCall<'a>) -> Vec<FileAccess<'a>> {
    let call = joined.call;
    let period = joined.period();
    let succeeded = joined.has_succeeded();
    let mut accesses = Vec::new();
    if succeeded && let Some(action) = call.kind.file_action() {
        for path in &call.paths {
            accesses.push(FileAccess::new(path, action, AccessSource::Tool, period));
        }
    }
    for target in call.command_targets().rev() {
        accesses.push(FileAccess {
            target: Cow::Borrowed(target),
            source: AccessSource::Command { succeeded },
            period,
        });
    }
    accesses
}

/// The write that an [`Entry::Wrote`](super::Entry::Wrote) with this `time` reports.
pub fn reported(path: &Path, time: Option<Timestamp>) -> FileAccess<'static> {
    FileAccess::new(
        path,
        Action::Edit,
        AccessSource::Tool,
        Period::ending_at(time),
    )
}
