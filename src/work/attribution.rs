//! Joins changed files to the sessions that wrote them, reading only the logs that could explain one.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::contents;
use super::files::ChangedFile;
use super::git::Git;
use super::ownership::{self, Evidence, Owners};
use super::wanted::WantedPaths;
use super::write_log::{LoggedProgram, LoggedWrite, WriteLog};
use super::writes::WriteReader;
use crate::base::error::Warning;
use crate::base::{parallel, time};
use crate::collect::{Collector, Listing};
use crate::input::git_status::StatusEntry;
use crate::os::context::Context;
use crate::session::{Lookups, Query, Scope, Session};

/// How long before a file's last change a session that started outside its tree may have ended.
const REACH_FROM_OUTSIDE: SignedDuration = SignedDuration::from_hours(24);
/// Clocks may differ by this much, as between a container and its host.
const SKEW: SignedDuration = SignedDuration::from_hours(1);
/// Sub-agents are followed up to their parents this many times.
const MAX_DEPTH: usize = 16;

pub struct OwnedFile {
    pub file: ChangedFile,
    pub owners: Owners,
}

/// Which files are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counting {
    /// Only those that a session has written. Any other has the same owner whatever is in it.
    WhereNeeded,
    AllLines,
}

/// The running sessions, and those ended ones that have been asked for.
pub struct Attribution<'a> {
    context: &'a Context,
    query: Query,
    pub listing: Listing,
    wanted: WantedPaths,
    writes: WriteLog,
    /// How many of the listing's sessions have been read.
    read_count: usize,
    /// The sessions of which a log could not be read.
    pub unread: Vec<usize>,
}

impl<'a> Attribution<'a> {
    /// The `query` says what to know of each session.
    pub fn of_running(context: &'a Context, mut query: Query) -> Self {
        query.extra_needs.lookups |= Lookups::PLACE
            | Lookups::CALLER
            | Lookups::PARENTS
            | Lookups::SUBAGENTS
            | Lookups::STRAYS;
        let mut listing = Collector::once(context, &query);
        listing.sessions.retain(Session::is_running);
        Self {
            context,
            query,
            listing,
            wanted: WantedPaths::default(),
            writes: WriteLog::default(),
            read_count: 0,
            unread: Vec::new(),
        }
    }

    pub fn sessions(&self) -> &[Session] {
        &self.listing.sessions
    }

    /// Adds the ended sessions that were active at or after `since`.
    pub fn add_ended(&mut self, since: Timestamp) {
        let scope =
            Scope::Ended(self.listing.now.duration_since(since) + SignedDuration::from_secs(2));
        let mut ended = Collector::once(
            self.context,
            &Query {
                scope,
                ..self.query.clone()
            },
        );
        let known: HashSet<_> = self
            .sessions()
            .iter()
            .map(|session| (&session.agent, &session.id))
            .collect();
        ended
            .sessions
            .retain(|session| !known.contains(&(&session.agent, &session.id)));
        ended
            .sessions
            .sort_by_key(|session| (session.updated_at, session.key));
        self.listing.sessions.append(&mut ended.sessions);
        self.listing.transcripts.extend(ended.transcripts);
        self.warn_all(ended.warnings);
    }

    /// The prepared files with their owners, by path. An ignored file is kept only if a session has
    /// work in it.
    pub fn attribute(
        &mut self,
        git: Git<'_>,
        files: &[ChangedFile],
        counting: Counting,
    ) -> Vec<OwnedFile> {
        let has_writes = |file: &ChangedFile| !self.evidence(file).sessions().is_empty();
        let (to_read, unread): (Vec<_>, Vec<_>) = files.iter().partition(|file| {
            (counting == Counting::AllLines && !file.status.is_ignored) || has_writes(file)
        });
        let find_owners = |file: &ChangedFile, versions: Option<_>| {
            let change = contents::describe(file, versions.as_ref());
            OwnedFile {
                file: file.clone(),
                owners: ownership::of(&change, &self.evidence(file)).owners(),
            }
        };
        let (mut owned, failures) = contents::map(git, &to_read, find_owners);
        owned.extend(unread.into_iter().map(|file| find_owners(file, None)));
        owned.retain(|OwnedFile { file, owners }| {
            !owners.sessions.is_empty() || !(file.status.is_ignored || file.is_region())
        });
        owned.sort_by(|a, b| a.file.path.cmp(&b.file.path));
        for (tree, error) in failures {
            self.warn_all([Warning::new(
                &tree,
                format!("the owners of lines are not known, as {error}"),
            )]);
        }
        owned
    }

    /// Reads the logs that have not been read yet. All calls must be for the same `files`.
    pub fn read(&mut self, files: &[ChangedFile]) {
        self.wanted = WantedPaths::new(files);
        self.read_logs(&Reach::of_trees(files));
    }

    /// Like [`Self::read`], and returns the files to attribute, by tree.
    pub fn prepare(&mut self, files: &[ChangedFile]) -> Vec<ChangedFile> {
        self.read(files);
        let mut unfolded: Vec<_> = files.iter().flat_map(|file| self.unfold(file)).collect();
        // A region may hold a tree, whose own account of a file is better.
        unfolded.sort_by(|a, b| (&a.path, a.is_region()).cmp(&(&b.path, b.is_region())));
        unfolded.dedup_by(|later, earlier| later.path == earlier.path && later.is_region());
        unfolded.sort_by(|a, b| a.tree.cmp(&b.tree));
        unfolded
    }

    /// What the logs say of one of the prepared files.
    pub fn evidence(&self, file: &ChangedFile) -> Evidence<'_> {
        let mut evidence = self.writes.evidence(file, &self.wanted);
        if file.is_region() {
            evidence
                .writes
                .retain(|write| self.sessions()[write.claim.session].is_running());
        }
        evidence
    }

    /// The paths at or under a prepared directory that sessions have written, with those writes.
    pub fn writes_under<'s>(
        &'s self,
        directory: &Path,
    ) -> impl Iterator<Item = (&'s PathBuf, &'s Vec<LoggedWrite>)> {
        self.writes.under(directory)
    }

    /// The programs that ran while one of the prepared files was written.
    pub fn programs(&self) -> &[LoggedProgram] {
        &self.writes.programs
    }

    /// The deleted file that a session has moved to this untracked one.
    pub fn moved_from(&self, file: &ChangedFile) -> Option<PathBuf> {
        self.writes.moved_from(file, &self.wanted)
    }

    fn warn_all(&mut self, warnings: impl IntoIterator<Item = Warning>) {
        for warning in warnings {
            if !self.listing.warnings.contains(&warning) {
                self.listing.warnings.push(warning);
            }
        }
    }

    fn read_logs(&mut self, reaches: &BTreeMap<&Path, Reach>) {
        let indices: Vec<_> = (self.read_count..self.sessions().len()).collect();
        let logs = parallel::filter_map(&indices, 1, |&index| {
            let session = &self.sessions()[index];
            let transcript = self.listing.transcripts.get(&session.key)?;
            let explained = reaches
                .iter()
                .filter(|(tree, reach)| self.may_explain(session, tree, reach));
            let since = explained.map(|(_, reach)| reach.since).min()?;
            let reader = WriteReader::new(
                self.context,
                session,
                self.root_ancestor(index),
                &self.wanted,
            );
            Some((index, reader.read(transcript.as_ref(), since)))
        });
        self.read_count = self.sessions().len();
        for (index, (writes, warnings)) in logs {
            self.writes.append(writes);
            if !warnings.is_empty() {
                self.unread.push(index);
            }
            self.warn_all(warnings);
        }
    }

    fn may_explain(&self, session: &Session, tree: &Path, reach: &Reach) -> bool {
        if session.is_running() {
            return true;
        }
        let is_near = session.local.place.as_ref().is_some_and(|place| {
            place.directory.starts_with(tree)
                || tree.starts_with(&place.directory)
                || self.wanted.may_have_committed_from(place)
        });
        let since = if is_near {
            reach.since
        } else {
            reach.since_from_outside
        };
        let has_started_in_time = session
            .started_at
            .is_none_or(|started| time::before(started, SKEW) <= reach.until);
        has_started_in_time && session.updated_at >= Some(time::before(since, SKEW))
    }

    /// A sub-agent that has ended leaves its work to the session that started it.
    fn root_ancestor(&self, mut index: usize) -> usize {
        for _ in 0..MAX_DEPTH {
            let session = &self.sessions()[index];
            let parent_id = session
                .parent
                .as_ref()
                .and_then(|parent| parent.id.as_ref());
            if !session.is_running()
                && let Some(id) = parent_id
                && let Some(parent) = self.sessions().iter().position(|other| other.has_id(id))
            {
                index = parent;
            } else {
                break;
            }
        }
        index
    }

    /// A region or an ignored directory stands for the files in it that were written.
    fn unfold(&self, file: &ChangedFile) -> Vec<ChangedFile> {
        let is_ignored_directory = file.status.is_ignored && file.status.is_directory;
        if !is_ignored_directory && !file.is_region() {
            return vec![file.clone()];
        }
        let mut files = Vec::new();
        for (path, writes) in self.writes.under(&file.path) {
            if !fs::symlink_metadata(path).is_ok_and(|found| !found.is_dir()) {
                continue;
            }
            if file.is_region() {
                files.push(ChangedFile::region(path, self.listing.now));
            } else if writes.iter().any(LoggedWrite::is_by_tool) {
                files.extend(self.ignored_file_in(file, path));
            }
        }
        files
    }

    /// `None` if the path is in a working tree of its own, such as one of Claude Code's.
    fn ignored_file_in(&self, directory: &ChangedFile, path: &Path) -> Option<ChangedFile> {
        let mut between = path
            .ancestors()
            .take_while(|above| above.starts_with(&directory.path));
        if between.any(|above| above.join(".git").exists()) {
            return None;
        }
        let status = StatusEntry {
            is_ignored: true,
            ..StatusEntry::untracked(path.strip_prefix(&directory.tree).ok()?.to_owned())
        };
        Some(ChangedFile {
            since: directory.since,
            ..ChangedFile::on_disk(
                &directory.tree,
                status,
                &directory.comparison,
                self.listing.now,
            )
        })
    }
}

/// The time in which sessions may have written the changed files of one tree.
#[derive(Clone, Copy)]
struct Reach {
    since: Timestamp,
    /// The same for a session that started outside the tree, and has ended.
    since_from_outside: Timestamp,
    until: Timestamp,
}

impl Reach {
    fn of_trees(files: &[ChangedFile]) -> BTreeMap<&Path, Self> {
        let mut reaches: BTreeMap<&Path, Self> = BTreeMap::new();
        for file in files.iter().filter(|file| !file.is_long_ignored()) {
            let own = Self::of(file);
            let reach = reaches.entry(&file.tree).or_insert(own);
            reach.since = reach.since.min(own.since);
            reach.since_from_outside = reach.since_from_outside.min(own.since_from_outside);
            reach.until = reach.until.max(own.until);
        }
        reaches
    }

    fn of(file: &ChangedFile) -> Self {
        // A directory's times say nothing of the files in it.
        let written_at = file.written_at().filter(|_| !file.status.is_directory);
        let changed_at = file.times.map(|times| times.changed).max(written_at);
        let day_before = written_at.map(|written| time::before(written, REACH_FROM_OUTSIDE));
        Self {
            since: file.since,
            since_from_outside: day_before.unwrap_or(file.since).max(file.since),
            until: written_at.and(changed_at).unwrap_or(Timestamp::MAX),
        }
    }
}

/// The time from which an ended session may have written one of the files.
pub fn earliest(files: &[ChangedFile]) -> Option<Timestamp> {
    let known_to_git = files
        .iter()
        .filter(|file| !file.is_region() && !file.is_long_ignored());
    known_to_git.map(|file| file.since).min()
}
