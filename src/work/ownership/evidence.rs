//! The input of the policy: how a file has changed, and what the logs say of it.

use std::path::PathBuf;
use std::sync::Arc;

use super::lines::Claim;
use crate::input::edit::TextChange;
use crate::shell::target::Action;

/// How a file differs from the version that it is compared with.
#[derive(Clone, Copy, Default)]
pub struct FileChange<'a> {
    /// The text before and after. `None` if the file has none, or it is not known.
    pub texts: Option<(&'a [u8], &'a [u8])>,
    pub has_new_contents: bool,
    pub has_new_mode: bool,
    pub is_new: bool,
    pub is_deleted: bool,
    pub is_renamed: bool,
}

impl FileChange<'_> {
    pub(super) fn has_lines(&self) -> bool {
        self.texts.is_some_and(|(old, new)| old != new)
    }
}

/// How a session wrote a file.
#[derive(Debug)]
pub enum WriteKind {
    /// The log has the text.
    Edit(TextChange),
    /// A tool wrote the file, and the log has no text.
    Tool,
    Command(NamingCommand),
    Chmod,
}

/// A shell command that names a file which it may write.
#[derive(Debug)]
pub struct NamingCommand {
    pub text: Arc<str>,
    pub action: Action,
    pub succeeded: bool,
    /// The command removes the file, or moves it away.
    pub removes: bool,
    /// What the command copies or moves there.
    pub source: Option<PathBuf>,
}

impl WriteKind {
    pub fn removes(&self) -> bool {
        match self {
            Self::Edit(change) => *change == TextChange::Delete,
            Self::Command(command) => command.removes && command.succeeded,
            Self::Tool | Self::Chmod => false,
        }
    }

    /// The path that the file was copied or moved from.
    pub fn source(&self) -> Option<&PathBuf> {
        match self {
            Self::Edit(TextChange::MoveFrom(source)) => Some(source),
            Self::Command(command) => command.source.as_ref(),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Write<'a> {
    pub claim: Claim,
    pub kind: &'a WriteKind,
    /// The write names the very file, and not a pattern or a directory that may have held it.
    pub is_exact: bool,
    /// The file last changed while the call ran.
    pub is_last_change: bool,
    /// The file came into being while the call ran.
    pub has_created_file: bool,
    /// The write is later than the commit that the file is compared with.
    pub is_after_base: bool,
}

impl Write<'_> {
    /// What a command does to the file. `None` for any other write.
    pub fn action(&self) -> Option<Action> {
        match self.kind {
            WriteKind::Command(command) => Some(command.action),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Evidence<'a> {
    /// Newest first, with the edits that the file had under an earlier name.
    pub writes: Vec<Write<'a>>,
    /// The writes to the path that a renamed file had, newest first.
    pub writes_to_old_path: Vec<Write<'a>>,
    /// The programs that ran in the file's tree as the file last changed.
    pub programs: Vec<ProgramRun>,
}

impl Evidence<'_> {
    /// The sessions that may have work in the file, some of them several times.
    pub fn sessions(&self) -> Vec<usize> {
        let writers = self
            .writes
            .iter()
            .chain(&self.writes_to_old_path)
            .map(|write| write.claim);
        let claims = writers.chain(self.programs.iter().map(|run| run.claim));
        claims.map(|claim| claim.session).collect()
    }
}

#[derive(Clone, Copy)]
pub struct ProgramRun {
    pub claim: Claim,
    pub is_git: bool,
}
