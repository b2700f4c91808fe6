//! Reads from one session's transcript how it wrote the files that matter.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;

use super::calls::{self, LogPaths, Logged};
use super::ownership::{NamingCommand, WriteKind};
use super::wanted::{WantedPath, WantedPaths};
use super::write_log::{LoggedProgram, LoggedWrite, Reporter, WriteLog};
use crate::base::error::Warning;
use crate::input::edit::{Edit, TextChange};
use crate::os::context::Context;
use crate::session::{Fields, Session};
use crate::shell::effect::{Effect, Verb};
use crate::shell::target::{Action, Target};
use crate::shell::value::Location;
use crate::transcript::{JoinedCall, Period, Transcript};

/// Of one session's edits to one file, only the newest this many bytes are kept.
const MAX_EDIT_BYTES: usize = 16 << 20;

pub struct WriteReader<'a> {
    session: &'a Session,
    /// The index of the session that the writes count for.
    owner: usize,
    wanted: &'a WantedPaths,
    paths: LogPaths<'a>,
    found: HashMap<Target, Option<WantedPath>>,
    edit_bytes: HashMap<PathBuf, usize>,
    /// The session made the commit that is looked at, and its commit before that is yet to come.
    is_before_commit: bool,
    log: WriteLog,
}

impl<'a> WriteReader<'a> {
    pub fn new(
        context: &'a Context,
        session: &'a Session,
        owner: usize,
        wanted: &'a WantedPaths,
    ) -> Self {
        Self {
            session,
            owner,
            wanted,
            paths: LogPaths::new(context, session),
            found: HashMap::default(),
            edit_bytes: HashMap::default(),
            is_before_commit: false,
            log: WriteLog::default(),
        }
    }

    /// The writes at or after `since`, with a warning for each log that could not be read.
    pub fn read(
        mut self,
        transcript: &dyn Transcript,
        since: Timestamp,
    ) -> (WriteLog, Vec<Warning>) {
        let session = self.session;
        let faults = calls::read(
            session,
            transcript,
            since,
            Fields::EDITS,
            &mut |logged, period| self.take(logged, period),
        );
        self.log.drop_repeats();
        let warnings = faults
            .into_iter()
            .map(|(path, fault)| Warning::new(&path, fault));
        (self.log, warnings.collect())
    }

    fn take(&mut self, logged: Logged<'_>, period: Period) {
        match logged {
            Logged::Wrote(path) => self.add_tool_write(path, period),
            Logged::Edited(edits) => self.add_edits(edits, period, Reporter::Agent),
            Logged::Call(joined) if joined.call.command.is_some() => {
                self.take_command(joined, period)
            }
            Logged::Call(joined) if joined.has_succeeded() => {
                for path in joined.call.writes() {
                    self.add_tool_write(path, period);
                }
                self.add_edits(&joined.call.edits, period, Reporter::Tool);
            }
            Logged::Call(_) => {}
        }
    }

    fn add_tool_write(&mut self, path: &Path, period: Period) {
        if let Some(file) = self.find(&Target::new(path, Action::Edit)) {
            self.add(file, WriteKind::Tool, period, Reporter::Tool, false);
        }
    }

    fn add_edits(&mut self, edits: &[Edit], period: Period, reporter: Reporter) {
        for edit in edits.iter().rev() {
            let Some(file) = self.find(&Target::new(&edit.path, Action::Edit)) else {
                continue;
            };
            let bytes = self.edit_bytes.entry(file.path.clone()).or_default();
            if *bytes > MAX_EDIT_BYTES {
                continue;
            }
            *bytes += edit.change.size();
            let change = match &edit.change {
                TextChange::MoveFrom(source) => TextChange::MoveFrom(self.source(source)),
                change => change.clone(),
            };
            self.add(file, WriteKind::Edit(change), period, reporter, false);
        }
    }

    /// A command counts whatever its exit code, since it may have failed after writing.
    fn take_command(&mut self, joined: &JoinedCall<'_>, period: Period) {
        let effects = &joined.call.effects().list;
        let mut text = None;
        for effect in effects.iter().rev() {
            for target in effect.targets().rev() {
                self.add_named(target, joined, &mut text, period);
            }
            match effect {
                Effect::Chmod(target) if joined.has_succeeded() => self.add_chmod(target, period),
                Effect::Git(git) if git.steps.iter().any(|step| step.verb == Verb::Commit) => {
                    self.take_commit(&git.directory, period);
                }
                Effect::Unseen { directory, is_git } => {
                    self.take_program(directory, *is_git, period)
                }
                _ => {}
            }
        }
        for effect in effects.iter().rev() {
            if let Effect::Text(edit) = effect {
                self.add_edits(std::slice::from_ref(edit), period, Reporter::Command);
            }
        }
    }

    fn add_chmod(&mut self, target: &Target, period: Period) {
        if let Some(file) = self.find(target) {
            self.add(
                file,
                WriteKind::Chmod,
                period,
                Reporter::Command,
                target.is_recursive,
            );
        }
    }

    fn take_commit(&mut self, directory: &Path, period: Period) {
        self.is_before_commit = self.wanted.was_committed_during(period) && {
            let directory = self.paths.directory(directory);
            self.wanted
                .may_have_committed_from(&self.paths.resolver.place(&directory))
        };
    }

    /// A committed file has no times. Any program that its committer ran for it may have written it.
    fn take_program(&mut self, directory: &Location, is_git: bool, period: Period) {
        let matters = self.wanted.was_written_during(period) || (self.is_before_commit && !is_git);
        if matters && let Some(directory) = self.paths.working_directory(directory) {
            self.log.programs.push(LoggedProgram {
                session: self.owner,
                directory,
                period,
                is_git,
            });
        }
    }

    /// Adds a file or a pattern that a command writes. All of those share one copy of its `text`.
    fn add_named(
        &mut self,
        target: &Target,
        joined: &JoinedCall<'_>,
        text: &mut Option<Arc<str>>,
        period: Period,
    ) {
        let file = if target.is_pattern() {
            self.find_pattern(target)
        } else {
            self.find(target)
        };
        let Some(file) = file else {
            return;
        };
        let command = joined.call.command.as_deref().unwrap_or_default();
        let kind = WriteKind::Command(NamingCommand {
            text: Arc::clone(text.get_or_insert_with(|| command.into())),
            action: target.action,
            succeeded: joined.failed() == Some(false),
            removes: target.removes(),
            source: target.source.as_deref().map(|source| self.source(source)),
        });
        if !target.is_pattern() {
            self.add(file, kind, period, Reporter::Command, target.is_recursive);
        } else if let Ok(pattern) = glob::Pattern::new(&file.path.to_string_lossy()) {
            let write = self.write(kind, period, Reporter::Command);
            self.log.by_pattern.push((pattern, write));
        }
    }

    fn find(&mut self, target: &Target) -> Option<WantedPath> {
        if let Some(known) = self.found.get(target) {
            return known.clone();
        }
        let path = self.paths.file(target)?;
        let found = self
            .wanted
            .find(path, self.session, &mut self.paths.resolver);
        self.found.insert(target.clone(), found.clone());
        found
    }

    /// The pattern as an absolute one, if it may match a file that matters.
    fn find_pattern(&mut self, target: &Target) -> Option<WantedPath> {
        let path = self.paths.file(target)?;
        let is_plain = |directory: &&Path| !Target::new(directory, Action::Read).is_pattern();
        let may_match = self.wanted.has(path.ancestors().find(is_plain)?);
        may_match.then_some(WantedPath {
            path,
            is_guess: false,
        })
    }

    /// The path that a file was copied or moved from.
    fn source(&mut self, source: &Path) -> PathBuf {
        let target = Target::new(source, Action::Read);
        match self.find(&target) {
            Some(file) => file.path,
            None => self.paths.file(&target).unwrap_or_default(),
        }
    }

    fn write(&self, kind: WriteKind, period: Period, reporter: Reporter) -> LoggedWrite {
        LoggedWrite {
            session: self.owner,
            kind,
            period,
            reporter,
            is_recursive: false,
            is_guess: false,
        }
    }

    fn add(
        &mut self,
        file: WantedPath,
        kind: WriteKind,
        period: Period,
        reporter: Reporter,
        is_recursive: bool,
    ) {
        let write = LoggedWrite {
            is_recursive,
            is_guess: file.is_guess,
            ..self.write(kind, period, reporter)
        };
        self.log.by_path.entry(file.path).or_default().push(write);
    }
}
