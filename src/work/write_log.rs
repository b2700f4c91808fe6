//! The sessions' writes by path, and the evidence that they give for one file.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use jiff::Timestamp;

use super::files::{ChangedFile, FileTimes};
use super::ownership::{Claim, Evidence, ProgramRun, Write, WriteKind};
use super::wanted::WantedPaths;
use crate::input::edit::TextChange;
use crate::transcript::Period;

const AS_THE_SHELL: glob::MatchOptions = glob::MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};
/// A log's several accounts of one call are at most this many writes to the file apart.
const MAX_DISTANCE_OF_REPEAT: usize = 64;

/// Where in a log a write stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reporter {
    /// In a shell command.
    Command,
    /// In the call of a tool for files, or in its result.
    Tool,
    /// In the agent's own account of what a tool has changed.
    Agent,
}

pub struct LoggedWrite {
    pub session: usize,
    pub kind: WriteKind,
    pub period: Period,
    pub reporter: Reporter,
    /// If the path is a directory, all that is under it counts.
    pub is_recursive: bool,
    /// The path may have been another project's.
    pub is_guess: bool,
}

/// A program that may have written files without naming them.
pub struct LoggedProgram {
    pub session: usize,
    pub directory: PathBuf,
    pub period: Period,
    pub is_git: bool,
}

/// All paths are absolute and have no links. Each transcript's writes are newest first.
#[derive(Default)]
pub struct WriteLog {
    pub by_path: BTreeMap<PathBuf, Vec<LoggedWrite>>,
    pub by_pattern: Vec<(glob::Pattern, LoggedWrite)>,
    pub programs: Vec<LoggedProgram>,
}

impl LoggedWrite {
    /// Whether `other` is a better account of the same call.
    fn is_repeated_by(&self, other: &Self) -> bool {
        let ends_within = |a: &Self, b: &Self| {
            let (end, period) = (a.period.ended, b.period);
            period.start() <= end && end <= period.ended
        };
        match (&self.kind, &other.kind) {
            (WriteKind::Tool, WriteKind::Edit(_)) => {
                ends_within(self, other) || ends_within(other, self)
            }
            (WriteKind::Edit(_), WriteKind::Edit(_)) => {
                self.reporter != Reporter::Agent
                    && other.reporter == Reporter::Agent
                    && ends_within(other, self)
            }
            _ => false,
        }
    }

    pub fn is_by_tool(&self) -> bool {
        self.reporter != Reporter::Command
    }
}

impl WriteLog {
    /// Keeps only the best account of each call. All writes must be one session's.
    pub fn drop_repeats(&mut self) {
        for writes in self.by_path.values_mut() {
            let is_repeat = |index: usize| {
                let near = index.saturating_sub(MAX_DISTANCE_OF_REPEAT)
                    ..writes.len().min(index + MAX_DISTANCE_OF_REPEAT);
                writes[near]
                    .iter()
                    .any(|other| writes[index].is_repeated_by(other))
            };
            let mut repeats = Vec::from_iter((0..writes.len()).map(is_repeat)).into_iter();
            writes.retain(|_| repeats.next() != Some(true));
        }
    }

    pub fn append(&mut self, mut other: Self) {
        for (path, mut writes) in other.by_path {
            self.by_path.entry(path).or_default().append(&mut writes);
        }
        self.by_pattern.append(&mut other.by_pattern);
        self.programs.append(&mut other.programs);
    }

    /// The paths at or under a directory, with their writes.
    pub fn under<'a>(
        &'a self,
        directory: &Path,
    ) -> impl Iterator<Item = (&'a PathBuf, &'a Vec<LoggedWrite>)> {
        let from = self.by_path.range(directory.to_owned()..);
        from.take_while(move |(path, _)| path.starts_with(directory))
    }

    pub fn evidence(&self, file: &ChangedFile, wanted: &WantedPaths) -> Evidence<'_> {
        let mut writes = self.writes_to(&file.path, file, wanted);
        let mut writes_to_old_path = Vec::new();
        if let Some(old_path) = file.old_path().or_else(|| self.moved_from(file, wanted)) {
            writes_to_old_path = self.writes_to(&old_path, file, wanted);
            writes.extend(
                writes_to_old_path
                    .iter()
                    .filter(|write| has_text(write.kind)),
            );
        }
        sort_newest_first(&mut writes);
        sort_newest_first(&mut writes_to_old_path);
        // A forked session repeats its parent's calls, and a model often repeats its own.
        let mut seen = HashSet::default();
        writes.retain(|write| match write.kind {
            WriteKind::Edit(change) => seen.insert(change),
            _ => true,
        });
        Evidence {
            writes,
            writes_to_old_path,
            programs: self.programs_at(file),
        }
    }

    /// The writes that may have reached `path`, which is the file's own or an earlier one.
    fn writes_to(&self, path: &Path, file: &ChangedFile, wanted: &WantedPaths) -> Vec<Write<'_>> {
        let mut found: Vec<(&LoggedWrite, bool)> = Vec::new();
        for (written, writes) in self.under(path) {
            // A submodule is one file to git, and its own files' texts say nothing of that.
            if written == path || file.status.is_directory {
                found.extend(writes.iter().map(|write| (write, true)));
            }
        }
        for (write, below) in self.recursive_writes(path) {
            let is_moved = write
                .kind
                .source()
                .is_some_and(|source| wanted.has_file(&source.join(below)));
            found.push((write, is_moved));
        }
        for (pattern, write) in &self.by_pattern {
            if path
                .ancestors()
                .any(|path| pattern.matches_path_with(path, AS_THE_SHELL))
            {
                found.push((write, false));
            }
        }
        // Compilers and package managers write ignored files by the thousand.
        found.retain(|(write, _)| {
            file.is_in_reach(write.period) && (!file.status.is_ignored || write.is_by_tool())
        });
        found
            .into_iter()
            .map(|(write, is_exact)| weigh(write, is_exact, file))
            .collect()
    }

    /// The writes to whole directories above `path`, each with the rest of the path.
    fn recursive_writes<'p>(&self, path: &'p Path) -> Vec<(&LoggedWrite, &'p Path)> {
        let mut found = Vec::new();
        for directory in path.ancestors().skip(1) {
            if let Some(writes) = self.by_path.get(directory)
                && let Ok(below) = path.strip_prefix(directory)
            {
                found.extend(
                    writes
                        .iter()
                        .filter(|write| write.is_recursive)
                        .map(|write| (write, below)),
                );
            }
        }
        found
    }

    /// The changed file that a session has moved here without telling git.
    pub fn moved_from(&self, file: &ChangedFile, wanted: &WantedPaths) -> Option<PathBuf> {
        let mut sources: Vec<PathBuf> = Vec::new();
        for write in self.by_path.get(&file.path).into_iter().flatten() {
            sources.extend(write.kind.source().cloned());
        }
        for (write, below) in self.recursive_writes(&file.path) {
            sources.extend(write.kind.source().map(|source| source.join(below)));
        }
        sources
            .into_iter()
            .find(|source| wanted.has_file(source) && !source.exists())
    }

    fn programs_at(&self, file: &ChangedFile) -> Vec<ProgramRun> {
        let mut runs = Vec::new();
        for program in &self.programs {
            let written_at = match file.times {
                None => program.period.end(),
                Some(FileTimes { written, .. }) => {
                    let ran_then =
                        program.period.covers(written) && program.directory.starts_with(&file.tree);
                    (ran_then && file.has_own_times()).then_some(written)
                }
            };
            if let Some(written_at) = written_at {
                let claim = Claim {
                    session: program.session,
                    written_at,
                    is_inferred: true,
                };
                runs.push(ProgramRun {
                    claim,
                    is_git: program.is_git,
                });
            }
        }
        runs
    }
}

fn has_text(kind: &WriteKind) -> bool {
    matches!(
        kind,
        WriteKind::Edit(TextChange::Replace { .. } | TextChange::Overwrite(_))
    )
}

/// The sort is stable, so the edits of one call stay in their order.
fn sort_newest_first(writes: &mut [Write<'_>]) {
    writes.sort_by_key(|write| (Reverse(write.claim.written_at), write.claim.session));
}

/// Turns a write's time into the few facts that the policy needs of it.
fn weigh<'a>(write: &'a LoggedWrite, is_exact: bool, file: &ChangedFile) -> Write<'a> {
    let period = write.period;
    let written_at = period.end().unwrap_or(Timestamp::UNIX_EPOCH);
    let born = file.times.and_then(|times| times.born);
    Write {
        claim: Claim {
            session: write.session,
            written_at,
            is_inferred: write.is_guess,
        },
        kind: &write.kind,
        is_exact,
        is_last_change: file
            .times
            .is_some_and(|times| period.covers(times.written) || period.covers(times.changed)),
        has_created_file: !file.is_tracked() && born.is_some_and(|born| period.covers(born)),
        is_after_base: file
            .comparison
            .base_time()
            .is_none_or(|base| written_at >= base),
    }
}
