//! Rebuilds the drafts that no copy has, by playing the sessions' logged edits in order.

use std::mem;
use std::path::Path;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::draft::{self, Body, Draft, Sequel, Site, Snapshot, Source};
use super::misfit::Misfit;
use super::replay::{self, Replayed};
use super::repository::Repository;
use super::rule::Change;
use super::{vanished, witness};
use crate::base::time;
use crate::copies::Store;
use crate::copies::record::Intent;
use crate::input::edit::TextChange;
use crate::input::git_patch::REGULAR_MODE;
use crate::work::ownership::WriteKind;
use crate::work::write_log::LoggedWrite;

/// A copy of a file that was written at most this long after an edit has that edit's result.
const LOG_LAG: SignedDuration = SignedDuration::from_secs(2);

pub struct Rebuilder<'a, 'g> {
    pub path: &'a Path,
    pub site: &'a Arc<Site>,
    pub store: Option<&'a Store>,
    pub repository: &'a mut Repository<'g>,
    /// No later write is played.
    pub until: Option<Timestamp>,
    /// The last edit since the last copy that could not be played.
    pub misfit: Option<Misfit>,
}

impl Rebuilder<'_, '_> {
    /// The file's `copies`, with the drafts between and after them that its `writes` give.
    pub fn interleave(&mut self, copies: Vec<Draft>, writes: &[LoggedWrite]) -> Vec<Draft> {
        let writes = oldest_first(writes);
        let mut rest = &writes[..];
        let mut drafts = Vec::new();
        for copy in copies {
            let count = rest.partition_point(|write| is_in_copy(write, &copy));
            let (before, after) = rest.split_at(count);
            let has_result =
                |last: &&LoggedWrite| copy.written_at.duration_since(time_of(last)) <= LOG_LAG;
            self.note_wipe(before, &mut drafts, Some(&copy));
            let is_copy_too_new = self.until.is_some_and(|until| until < copy.written_at);
            if is_copy_too_new || !before.last().is_some_and(has_result) {
                self.play(before, &mut drafts);
            }
            self.misfit = None;
            drafts.push(copy);
            rest = after;
        }
        self.note_wipe(rest, &mut drafts, None);
        self.play(rest, &mut drafts);
        drafts
    }

    /// Ends the last copy before some edits, if it had been wiped by then. The edits would hide that.
    /// `next` is the copy after them, if there is one.
    fn note_wipe(&mut self, writes: &[&LoggedWrite], drafts: &mut [Draft], next: Option<&Draft>) {
        let (Some(copy), Some(first)) = (drafts.last_mut(), writes.first()) else {
            return;
        };
        // The hook has seen an edit that follows its own copy.
        let is_open = copy.sequel == Sequel::Next && copy.intent != Some(Intent::Edit);
        if is_open && self.is_wiped(copy, writes, next) == Some(true) {
            let began = first.period.start().unwrap_or(copy.seen_at);
            let clean_at = time::before(began, SignedDuration::from_millis(1));
            copy.sequel = Sequel::Clean(clean_at, copy.base.clone());
        }
    }

    /// Whether an edit fits only the committed text, or the edits don't explain that all work is gone.
    fn is_wiped(
        &mut self,
        copy: &Draft,
        writes: &[&LoggedWrite],
        next: Option<&Draft>,
    ) -> Option<bool> {
        let saved = copy.load(self.store).ok()??.bytes;
        let relative = self.site.relative(self.path);
        let base = self
            .repository
            .checked_out(copy.base.as_deref(), relative, Some(&saved))?;
        let mut edited = saved.to_vec();
        for write in writes {
            let WriteKind::Edit(TextChange::Replace { old, new }) = &write.kind else {
                return None;
            };
            match replay::replace(&edited, old, new) {
                Replayed::Done(text) => edited = text,
                Replayed::AlreadyThere => {}
                Replayed::Misfit => {
                    return Some(replay::replace(&base, old, new) != Replayed::Misfit);
                }
            }
        }
        let after = next.map_or_else(
            || Snapshot::of_file(self.path),
            |next| next.load(self.store),
        );
        let lacks_all = |text| vanished::between(Some(&base), Some(&saved), text).is_wiped();
        Some(lacks_all(draft::bytes(after.as_ref().ok()?.as_ref())) && !lacks_all(Some(&edited)))
    }

    /// Adds the drafts that some writes give. They begin with the last copy, if the file had that.
    fn play(&mut self, writes: &[&LoggedWrite], drafts: &mut Vec<Draft>) {
        let mut open: Option<Draft> = None;
        for write in writes {
            if self.until.is_some_and(|until| until < time_of(write)) {
                break;
            }
            let WriteKind::Edit(change) = &write.kind else {
                if let Some(draft) = &mut open {
                    draft.is_incomplete |=
                        !write.kind.removes() && write.is_by_tool() || is_unlogged(write, writes);
                }
                continue;
            };
            let time = time_of(write);
            let mut draft = match open.take() {
                Some(draft) => self.rebased(draft, time),
                None => self.start(write, drafts),
            };
            let is_others = draft
                .made_by
                .is_some_and(|made| made.session != Some(write.session));
            let result = match (change, &draft.body) {
                (TextChange::Replace { old, new }, _) => {
                    self.replace(&mut draft, old, new, write, drafts)
                }
                (TextChange::Overwrite(text), _) => Some(Body::Rebuilt(text.as_bytes().into())),
                (TextChange::Delete, _) => Some(Body::Absent),
                (TextChange::MoveFrom(_), _) => None,
            };
            // The lines so far may be lost to this very write.
            let replaces_all = matches!(change, TextChange::Delete)
                || is_others && matches!(change, TextChange::Overwrite(_));
            if replaces_all && draft.made_by.is_some() {
                drafts.push(draft.clone());
                draft.made_by = None;
            }
            match result {
                Some(body) => {
                    draft.body = body;
                    draft.made_by.get_or_insert(Change {
                        means: witness::means_of(&write.kind),
                        session: Some(write.session),
                    });
                    (draft.written_at, draft.seen_at) = (time, time);
                }
                None => {
                    draft.is_incomplete = true;
                    self.note_misfit(change, time);
                }
            }
            open = Some(draft);
        }
        drafts.extend(open.filter(|draft| draft.made_by.is_some()));
    }

    fn note_misfit(&mut self, change: &TextChange, time: Timestamp) {
        if let TextChange::Replace { new, .. } = change {
            self.misfit = Some(Misfit {
                path: self.path.to_owned(),
                site: Arc::clone(self.site),
                text: new.clone(),
                time,
            });
        }
    }

    /// The file before a write: as the last copy has it, or else as it was committed.
    fn start(&mut self, write: &LoggedWrite, drafts: &mut [Draft]) -> Draft {
        let time = time_of(write);
        let mut draft = self.committed(time);
        if let Some(copy) = drafts.last_mut()
            && !matches!(copy.sequel, Sequel::Clean(clean_at, _) if write.period.start() > Some(clean_at))
            && let Ok(snapshot) = copy.load(self.store)
        {
            copy.sequel = Sequel::Next;
            draft.base.clone_from(&copy.base);
            draft.mode = snapshot
                .as_ref()
                .map_or(REGULAR_MODE, |snapshot| snapshot.mode);
            draft.body = snapshot.map_or(Body::Absent, |snapshot| Body::Rebuilt(snapshot.bytes));
        }
        draft
    }

    fn committed(&mut self, time: Timestamp) -> Draft {
        let base = self.repository.head_at(time);
        let text = self
            .repository
            .file_in(Some(&base), self.site.relative(self.path));
        let present = Snapshot::of_file(self.path).ok().flatten();
        Draft {
            site: Arc::clone(self.site),
            source: Source::Log,
            body: text.map_or(Body::Absent, |text| Body::Rebuilt(text.into())),
            mode: present
                .filter(Snapshot::is_text)
                .map_or(REGULAR_MODE, |present| present.mode),
            base: Some(base),
            written_at: time,
            seen_at: time,
            sequel: Sequel::Next,
            call: None,
            intent: None,
            made_by: None,
            is_incomplete: false,
        }
    }

    /// Once the edits so far have been committed, the later ones are played on that commit.
    fn rebased(&mut self, draft: Draft, time: Timestamp) -> Draft {
        if draft.base.as_deref() == Some(&self.repository.head_at(time)) {
            return draft;
        }
        let committed = self.committed(time);
        let base = self
            .repository
            .file_in(draft.base.as_deref(), self.site.relative(self.path));
        let [ours, theirs] = [&draft, &committed].map(|draft| draft.load(None).ok().flatten());
        let vanished = vanished::between(
            base.as_deref(),
            draft::bytes(ours.as_ref()),
            draft::bytes(theirs.as_ref()),
        );
        if vanished.total > 0 && vanished.is_wiped() {
            draft
        } else {
            committed
        }
    }

    /// Plays an edit. One that fits only the committed text shows that the draft had been discarded.
    fn replace(
        &mut self,
        draft: &mut Draft,
        old: &str,
        new: &str,
        write: &LoggedWrite,
        drafts: &mut Vec<Draft>,
    ) -> Option<Body> {
        if let Some(body) = replace_in(&draft.body, old, new) {
            return Some(body);
        }
        let committed = self.committed(time_of(write));
        let body = replace_in(&committed.body, old, new).filter(|_| !old.is_empty())?;
        let mut discarded = mem::replace(draft, committed);
        if discarded.made_by.is_some() {
            discarded.sequel = Sequel::Clean(time_of(write), draft.base.clone());
            drafts.push(discarded);
        }
        Some(body)
    }
}

/// A log may have only the end of a call. A hook runs before its own call has ended.
fn is_in_copy(write: &LoggedWrite, copy: &Draft) -> bool {
    write.period.has_begun(copy.written_at)
        && (write.period.began.is_some() || time_of(write) <= copy.seen_at)
}

fn replace_in(body: &Body, old: &str, new: &str) -> Option<Body> {
    let text: &[u8] = match body {
        Body::Rebuilt(text) => text,
        _ => &[],
    };
    match replay::replace(text, old, new) {
        Replayed::Done(text) => Some(Body::Rebuilt(text.into())),
        Replayed::AlreadyThere if !text.is_empty() => Some(body.clone()),
        Replayed::AlreadyThere | Replayed::Misfit => None,
    }
}

/// Whether a command has written the file with no here-document that shows how.
fn is_unlogged(write: &LoggedWrite, all: &[&LoggedWrite]) -> bool {
    let start = all.partition_point(|other| time_of(other) < time_of(write));
    let mut same_call = all[start..]
        .iter()
        .take_while(|other| time_of(other) == time_of(write));
    matches!(&write.kind, WriteKind::Command(command) if !command.removes)
        && !same_call.any(|other| matches!(other.kind, WriteKind::Edit(_)))
}

fn time_of(write: &LoggedWrite) -> Timestamp {
    write.period.end().unwrap_or_default()
}

/// Each log's writes are newest first, and a forked session repeats its parent's.
fn oldest_first(writes: &[LoggedWrite]) -> Vec<&LoggedWrite> {
    let mut seen = foldhash::HashSet::default();
    let mut ordered: Vec<_> = writes.iter().rev().collect();
    ordered.sort_by_key(|write| time_of(write));
    ordered.retain(|write| match &write.kind {
        WriteKind::Edit(change) => seen.insert((time_of(write), change)),
        _ => true,
    });
    ordered
}
