//! Finds out what is lost of one draft, and whose that was.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::draft::{self, Body, Draft, Sequel, Snapshot, Source, bytes};
use super::elsewhere::Elsewhere;
use super::repository::Repository;
use super::rule::{self, Case, Change, Fate, Means};
use super::vanished::{self, Vanished, Work};
use super::witness::{self, Witness};
use crate::copies::Store;
use crate::input::Fault;

const MANY_LINES: usize = 5;

/// The number of lines by their owner's index. `None` for a file without lines.
type LineCounts = BTreeMap<Option<usize>, Option<usize>>;

/// A draft with work that is lost.
pub struct Loss {
    pub path: PathBuf,
    pub draft: Draft,
    /// The file in the draft's commit.
    pub base: Option<Vec<u8>>,
    /// What a call has written over the work, unless that is committed.
    pub damage: Option<Snapshot>,
    pub change: Change,
    pub lines: LineCounts,
    /// None of the draft's work was left.
    pub is_wiped: bool,
}

pub struct Inquiry<'a, 'g> {
    pub path: &'a Path,
    pub draft: &'a Draft,
    pub store: Option<&'a Store>,
    pub repository: &'a mut Repository<'g>,
    pub witness: &'a mut Witness<'g>,
}

impl Inquiry<'_, '_> {
    /// All of the draft's work, as if it were lost. `None` if it was no longer uncommitted at `time`.
    pub fn version_at(mut self, time: Timestamp) -> Result<Option<Loss>, Fault> {
        if matches!(self.draft.sequel, Sequel::Clean(clean_at, _) if clean_at < time) {
            return Ok(None);
        }
        let snapshot = self.draft.load(self.store)?;
        let base = self.committed(self.draft.base.as_deref(), snapshot.as_ref());
        let texts = [base.as_deref(), bytes(snapshot.as_ref())];
        if self.draft.seen_at < time && self.was_committed_by(time, texts) {
            return Ok(None);
        }
        let mut pieces = Vec::from_iter(
            vanished::between(texts[0], texts[1], texts[0])
                .fates
                .into_keys(),
        );
        if pieces.is_empty() {
            pieces.push(Work::Whole);
        }
        let mut lines = LineCounts::new();
        for (piece, claim) in self.witness.owners(self.path, self.draft, texts, &pieces) {
            count(&mut lines, piece, claim.map(|claim| claim.session));
        }
        Ok(Some(Loss {
            path: self.path.to_owned(),
            draft: self.draft.clone(),
            lines,
            base,
            damage: None,
            change: Change {
                means: Means::Hand,
                session: None,
            },
            is_wiped: false,
        }))
    }

    /// Whether the tree's commit at a time has all of the draft's work, or what became of it.
    fn was_committed_by(&mut self, time: Timestamp, [base, draft]: [Option<&[u8]>; 2]) -> bool {
        let head = self.repository.head_at(time);
        let relative = self.draft.site.relative(self.path);
        let committed = self.repository.checked_out(Some(&head), relative, draft);
        if committed.as_deref() == draft {
            // A copy may differ in its mode alone.
            return self.draft.source == Source::Log || draft != base;
        }
        let vanished = vanished::between(base, draft, committed.as_deref());
        committed.as_deref() != base && !vanished.fates.values().any(|fate| *fate == Fate::Dropped)
    }

    /// `later` are the file's drafts after this one.
    pub fn loss(mut self, later: &[Draft]) -> Result<Option<Loss>, Fault> {
        let (path, draft) = (self.path, self.draft);
        let next = later.first().filter(|_| draft.sequel == Sequel::Next);
        let changed_at = change_time(path, draft, later);
        let made_by = next.and_then(|next| next.made_by);
        let means = made_by.map(|change| change.means);
        // Most drafts end with an edit, and need not even be read.
        if means.or(witness::named_means(draft, changed_at)) == Some(Means::EditTool) {
            return Ok(None);
        }
        let snapshot = draft.load(self.store)?;
        let after = match (next, &draft.sequel) {
            (Some(next), _) => next.load(self.store)?,
            (None, Sequel::Clean(_, head)) if changed_at.is_none() => {
                let text = self.committed(head.as_deref(), snapshot.as_ref());
                text.map(|text| Snapshot {
                    mode: draft.mode,
                    bytes: text.into(),
                })
            }
            (None, _) => Snapshot::of_file(path)?,
        };
        if snapshot == after {
            return Ok(None);
        }

        let base = self.committed(draft.base.as_deref(), snapshot.as_ref());
        let texts = [base.as_deref(), bytes(snapshot.as_ref())];
        let mut vanished = vanished::between(texts[0], texts[1], bytes(after.as_ref()));
        if texts[0] == texts[1]
            && later.is_empty()
            && has_only_lost_its_mode(snapshot.as_ref(), after.as_ref())
        {
            vanished.fates.insert(Work::Whole, Fate::Dropped);
            vanished.total = 1;
        }
        let (is_all_gone, is_wiped) = (vanished.is_all_gone(), vanished.is_wiped());
        if !self.is_nowhere_else(&mut vanished, texts, later, after.is_none()) {
            return Ok(None);
        }

        let change = made_by.unwrap_or_else(|| self.witness.change(path, draft, changed_at));
        let pieces = Vec::from_iter(vanished.fates.keys().copied());
        let mut lines = LineCounts::new();
        for (piece, claim) in self.witness.owners(path, draft, texts, &pieces) {
            let owner = claim.map(|claim| claim.session);
            let case = Case {
                fate: vanished.fates[&piece],
                means: change.means,
                is_by_owner: is_by_owner(change, owner, draft),
                is_generated: claim.is_some_and(|claim| claim.is_inferred),
                is_all_gone,
                is_much: vanished.total >= MANY_LINES,
                is_wiped,
            };
            if rule::is_lost(case) {
                count(&mut lines, piece, owner);
            }
        }
        if lines.is_empty() {
            return Ok(None);
        }
        let damage = after.filter(|after| change.means != Means::Hand && !self.is_committed(after));
        Ok(Some(Loss {
            path: path.to_owned(),
            draft: draft.clone(),
            base,
            damage,
            change,
            lines,
            is_wiped,
        }))
    }

    /// Takes the work that lives on out of `vanished`, and says whether any is left.
    fn is_nowhere_else(
        &mut self,
        vanished: &mut Vanished,
        texts: [Option<&[u8]>; 2],
        later: &[Draft],
        is_file_gone: bool,
    ) -> bool {
        let mut elsewhere = Elsewhere {
            path: self.path,
            draft: self.draft,
            texts,
            store: self.store,
            repository: self.repository,
        };
        if !vanished.fates.is_empty() && texts[0] != texts[1] {
            elsewhere.keep_only_missing(vanished, later);
        }
        !(vanished.fates.is_empty() || is_file_gone && elsewhere.has_moved())
    }

    fn is_committed(&mut self, file: &Snapshot) -> bool {
        let later_head = match &self.draft.sequel {
            Sequel::Clean(_, head) => head.as_deref(),
            Sequel::Next => Some("HEAD"),
        };
        let mut commits = [self.draft.base.as_deref(), later_head].into_iter();
        commits.any(|commit| self.committed(commit, Some(file)).as_deref() == Some(&file.bytes))
    }

    fn committed(&mut self, commit: Option<&str>, model: Option<&Snapshot>) -> Option<Vec<u8>> {
        let relative = self.draft.site.relative(self.path);
        self.repository.checked_out(commit, relative, bytes(model))
    }
}

/// When a file was first written after a draft, if that is known.
fn change_time(path: &Path, draft: &Draft, later: &[Draft]) -> Option<Timestamp> {
    match (&draft.sequel, later.first()) {
        (Sequel::Next, Some(next)) if matches!(next.body, Body::Absent) => None,
        (Sequel::Next, Some(next)) => Some(next.written_at),
        (Sequel::Next, None) => draft::write_time(path),
        (Sequel::Clean(clean_at, _), None) => {
            draft::write_time(path).filter(|time| time <= clean_at)
        }
        (Sequel::Clean(..), Some(_)) => None,
    }
}

fn is_by_owner(change: Change, owner: Option<usize>, draft: &Draft) -> bool {
    match change.means {
        // A command that the logs don't spell out may have taken the line away.
        Means::Hand => owner.is_none() || draft.is_incomplete,
        _ => owner.is_some() && owner == change.session,
    }
}

fn has_only_lost_its_mode(draft: Option<&Snapshot>, after: Option<&Snapshot>) -> bool {
    draft
        .zip(after)
        .is_some_and(|(draft, after)| draft.bytes == after.bytes && draft.mode != after.mode)
}

fn count(lines: &mut LineCounts, piece: Work, owner: Option<usize>) {
    let count = lines.entry(owner).or_default();
    if piece != Work::Whole {
        *count.get_or_insert(0) += 1;
    }
}
