//! Joins uncommitted files to the sessions that wrote them, reading only the logs that could explain one.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};

use super::activity::FileActivity;
use super::files::UncommittedFile;
use super::owners::{self, Owner};
use crate::base::error::Warning;
use crate::base::{parallel, time};
use crate::collect::{Collector, Listing};
use crate::input::git_status::StatusEntry;
use crate::input::script::target::Action;
use crate::os::context::Context;
use crate::session::{Lookups, Query, Scope, Session};
use crate::transcript::access::AccessSource;

/// How long before a file's last change a session that started outside its tree may have ended.
const REACH_FROM_OUTSIDE: SignedDuration = SignedDuration::from_hours(24);
/// Clocks may differ by this much, as between a container and its host.
const SKEW: SignedDuration = SignedDuration::from_hours(1);

pub struct OwnedFile {
    pub file: UncommittedFile,
    pub owners: Vec<Owner>,
}

/// The running sessions, and those ended ones that have been asked for.
pub struct Attribution<'a> {
    context: &'a Context,
    query: Query,
    pub listing: Listing,
    /// Of each of the listing's sessions, once they are read.
    pub activity: Vec<FileActivity>,
    /// The sessions whose activity could not be read.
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
            activity: Vec::new(),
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
        ended
            .warnings
            .retain(|warning| !self.listing.warnings.contains(warning));
        self.listing.sessions.append(&mut ended.sessions);
        self.listing.transcripts.extend(ended.transcripts);
        self.listing.warnings.append(&mut ended.warnings);
    }

    /// The files with their owners among the sessions, by path. An ignored file is kept only if a session wrote it.
    pub fn attribute(&mut self, files: &[UncommittedFile]) -> Vec<OwnedFile> {
        self.read_deeds(files);
        let mut files: Vec<_> = files.iter().flat_map(|file| self.unfold(file)).collect();
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files.dedup_by(|a, b| a.path == b.path && a.is_region);
        parallel::filter_map(&files, 16, |file| {
            let owners = owners::of(file, &self.activity);
            (!(file.status.is_ignored || file.is_region) || !owners.is_empty()).then(|| OwnedFile {
                file: file.clone(),
                owners,
            })
        })
    }

    /// Reads the logs that have not been read yet. All calls must be for the same `files`.
    fn read_deeds(&mut self, files: &[UncommittedFile]) {
        let first = self.activity.len();
        let since = |session: &Session| {
            files
                .iter()
                .filter(|file| may_explain(session, file))
                .map(|file| file.since)
                .min()
        };
        let read = parallel::filter_map(&self.sessions()[first..], 1, |session| {
            let Some((transcript, since)) = self
                .listing
                .transcripts
                .get(&session.key)
                .zip(since(session))
            else {
                return Some(Ok(FileActivity::default()));
            };
            let activity = FileActivity::read(self.context, session, transcript.as_ref(), since);
            Some(activity.map_err(|fault| Warning::new(transcript.path(), fault)))
        });
        for activity in read {
            if let Err(warning) = &activity {
                self.unread.push(self.activity.len());
                self.listing
                    .warnings
                    .extend((!self.listing.warnings.contains(warning)).then(|| warning.clone()));
            }
            self.activity.push(activity.unwrap_or_default());
        }
        // A sub-agent that has ended leaves its work to the session that started it. A parent may follow its child.
        for child in first..self.activity.len() {
            if let Some(ancestor) = self.root_ancestor(child) {
                let activity = std::mem::take(&mut self.activity[child]);
                self.activity[ancestor].append(activity);
            }
        }
    }

    fn root_ancestor(&self, child: usize) -> Option<usize> {
        let parent = |child: &usize| {
            let child = &self.sessions()[*child];
            let id = child
                .parent
                .as_ref()
                .filter(|_| !child.is_running())?
                .id
                .as_ref()?;
            self.sessions()
                .iter()
                .position(|session| session.has_id(id))
        };
        std::iter::successors(parent(&child), parent)
            .take(16)
            .last()
            .filter(|ancestor| *ancestor != child)
    }

    /// A region or an ignored directory stands for the files in it that were written.
    fn unfold(&self, file: &UncommittedFile) -> Vec<UncommittedFile> {
        if file.is_region {
            let running = self
                .activity
                .iter()
                .zip(self.sessions())
                .filter(|(_, session)| session.is_running());
            let touched: BTreeSet<_> = running
                .flat_map(|(activity, _)| activity.under(&file.path))
                .map(|(path, _)| path)
                .collect();
            let existing = touched
                .into_iter()
                .filter(|path| fs::symlink_metadata(path).is_ok_and(|found| !found.is_dir()));
            return existing
                .map(|path| UncommittedFile::region(path, self.listing.now))
                .collect();
        } else if !(file.status.is_ignored && file.status.is_directory) {
            return vec![file.clone()];
        }
        let touched = self
            .activity
            .iter()
            .flat_map(|activity| activity.under(&file.path));
        let written: BTreeSet<&PathBuf> = touched
            .filter(|(_, accesses)| {
                accesses.iter().any(|access| {
                    access.source == AccessSource::Tool && access.action != Action::Read
                })
            })
            .map(|(path, _)| path)
            .collect();
        // A working tree inside it, such as one of Claude Code's, keeps its own account.
        let is_here = |path: &&PathBuf| {
            let mut between = path
                .ancestors()
                .take_while(|above| above.starts_with(&file.path));
            fs::symlink_metadata(path).is_ok() && !between.any(|above| above.join(".git").exists())
        };
        let inside = written
            .into_iter()
            .filter(is_here)
            .filter_map(|path| path.strip_prefix(&file.tree).ok());
        let entry = |path: &std::path::Path| StatusEntry {
            is_ignored: true,
            ..StatusEntry::untracked(path.to_owned())
        };
        inside
            .map(|path| UncommittedFile {
                since: file.since,
                ..UncommittedFile::new(&file.tree, entry(path))
            })
            .collect()
    }
}

/// The time from which an ended session may have written one of the files.
pub fn earliest(files: &[UncommittedFile]) -> Option<Timestamp> {
    files
        .iter()
        .filter(|file| !file.is_region)
        .map(|file| file.since)
        .min()
}

fn may_explain(session: &Session, file: &UncommittedFile) -> bool {
    if session.is_running() {
        return true;
    }
    let is_near =
        |directory: &PathBuf| directory.starts_with(&file.tree) || file.tree.starts_with(directory);
    let is_near = session
        .local
        .place
        .as_ref()
        .is_some_and(|place| is_near(&place.directory));
    let since = if is_near {
        file.since
    } else {
        file.since
            .max(time::before(file.written, REACH_FROM_OUTSIDE))
    };
    session.updated_at >= Some(time::before(since, SKEW))
        && session
            .started_at
            .is_none_or(|started| time::before(started, SKEW) <= file.changed.max(file.written))
}
