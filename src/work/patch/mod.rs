//! Takes a change apart into a patch for each owner.

mod from_git;
mod partial;
pub mod unified;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;

pub use self::from_git::DIFF_NEW_FILE;
use self::from_git::NewFileRules;
use self::partial::{Chooser, Fingerprint, OwnedChange};
use super::attribution::Attribution;
use super::contents;
use super::files::{ChangedFile, Comparison};
use super::git::Git;
use super::ownership::{self, Claim, Part};
use crate::base::error::Error;
use crate::input::git_patch::Versions;
use crate::input::git_status::{FileState, StatusEntry};

/// Whose lines are wanted.
pub enum Wanted {
    /// One patch, with the lines of the sessions that have these indices.
    Sessions {
        indices: Vec<usize>,
        takes_inferred: bool,
    },
    /// A patch for each owner, of which each applies on top of those before it.
    EachOwner,
}

pub struct Request {
    pub wanted: Wanted,
    /// Only what is not staged yet.
    pub is_unstaged: bool,
    /// Whether a binary file's patch has its contents.
    pub has_binary_data: bool,
}

/// The owner of a patch. The order is that in which the patches apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PatchOwner {
    Session {
        index: usize,
        is_inferred: bool,
    },
    Nobody,
    /// The sessions that were asked for.
    Wanted,
}

impl PatchOwner {
    fn of(claim: Option<Claim>) -> Self {
        match claim {
            Some(claim) => Self::Session {
                index: claim.session,
                is_inferred: claim.is_inferred,
            },
            None => Self::Nobody,
        }
    }
}

/// Something about a file that its patch doesn't show.
pub enum Caveat {
    /// Some lines are also these owners'. `None` stands for nobody.
    Tied(BTreeSet<Option<usize>>),
    Inferred,
    Ignored,
    /// The changes are inside a submodule or a nested repository.
    OwnRepository,
    /// The change is staged, and the working tree no longer has it.
    OnlyStaged,
}

#[derive(Default)]
pub struct Patches {
    pub by_owner: BTreeMap<PatchOwner, Vec<u8>>,
    /// Each with its file's path in the working tree.
    pub caveats: Vec<(PathBuf, Caveat)>,
}

#[derive(Default)]
struct FilePatches {
    by_owner: Vec<(PatchOwner, Vec<u8>)>,
    caveats: Vec<Caveat>,
    fingerprint: Fingerprint,
}

impl FilePatches {
    fn add(&mut self, owner: PatchOwner, patch: Vec<u8>, tied: BTreeSet<Option<usize>>) {
        if patch.is_empty() {
            return;
        }
        self.by_owner.push((owner, patch));
        if !tied.is_empty() {
            self.caveats.push(Caveat::Tied(tied));
        }
    }
}

/// Makes the patches of `files`, which are all of one tree and have been prepared.
pub fn make(
    git: Git<'_>,
    attribution: &Attribution<'_>,
    files: &[ChangedFile],
    request: &Request,
) -> Result<Patches, Error> {
    let files = pair_moves(files, attribution);
    let files: Vec<_> = files
        .iter()
        .filter(|file| request.may_want(file, attribution))
        .collect();
    let maker = Maker {
        git,
        attribution,
        request,
        rules: NewFileRules::read(git, &files)?,
    };
    let mut made = maker.make_all(git, &files)?;
    maker.fit_to_index(&files, &mut made)?;

    let mut patches = Patches::default();
    for (file, made) in files.iter().zip(made) {
        for (owner, patch) in made.by_owner {
            patches.by_owner.entry(owner).or_default().extend(patch);
        }
        patches.caveats.extend(
            made.caveats
                .into_iter()
                .map(|caveat| (file.status.path.clone(), caveat)),
        );
    }
    Ok(patches)
}

/// Makes one renamed file of the two that a plain `mv` leaves, so that each line keeps its owner.
fn pair_moves(files: &[ChangedFile], attribution: &Attribution<'_>) -> Vec<ChangedFile> {
    let is_gone = |file: &&ChangedFile| file.is_deleted() && !file.status.is_staged;
    let mut gone: HashMap<_, _> = files
        .iter()
        .filter(is_gone)
        .map(|file| (&file.path, &file.status.path))
        .collect();
    let mut paired = files.to_vec();
    for file in &mut paired {
        let is_new = !file.is_tracked() && !file.status.is_ignored && !file.status.is_directory;
        if is_new && let Some(source) = attribution.moved_from(file) {
            file.status.old_path = gone.remove(&source).cloned();
        }
    }
    paired.retain(|file| !is_gone(&file) || gone.contains_key(&file.path));
    paired
}

impl Request {
    /// Whether the file may have wanted lines, judged without reading it.
    fn may_want(&self, file: &ChangedFile, attribution: &Attribution<'_>) -> bool {
        let mut sessions = attribution.evidence(file).sessions().into_iter();
        match &self.wanted {
            Wanted::Sessions { indices, .. } => sessions.any(|session| indices.contains(&session)),
            Wanted::EachOwner => !file.status.is_ignored || sessions.next().is_some(),
        }
    }

    /// Whether the claim is that of an owner who was asked for, whatever the evidence.
    fn names(&self, claim: Option<Claim>) -> bool {
        match &self.wanted {
            Wanted::Sessions { indices, .. } => {
                claim.is_some_and(|claim| indices.contains(&claim.session))
            }
            Wanted::EachOwner => true,
        }
    }

    fn wants(&self, claim: Option<Claim>) -> bool {
        let takes_inferred = match self.wanted {
            Wanted::Sessions { takes_inferred, .. } => takes_inferred,
            Wanted::EachOwner => true,
        };
        self.names(claim) && (takes_inferred || claim.is_none_or(|claim| !claim.is_inferred))
    }
}

struct Maker<'a> {
    git: Git<'a>,
    attribution: &'a Attribution<'a>,
    request: &'a Request,
    rules: NewFileRules,
}

impl Maker<'_> {
    fn make_all(&self, git: Git<'_>, files: &[&ChangedFile]) -> Result<Vec<FilePatches>, Error> {
        let (made, mut failures) = contents::map(git, files, |file, versions| {
            self.make_one(git, file, versions)
        });
        match failures.pop() {
            Some((_, error)) => Err(error),
            None => made.into_iter().collect(),
        }
    }

    /// Where only others' lines are staged, makes the patch against the index, since their lines may
    /// be in its context. `git apply --cached` then takes it.
    fn fit_to_index(&self, files: &[&ChangedFile], made: &mut [FilePatches]) -> Result<(), Error> {
        let git = self.git.with_callers_index();
        let may_be_staged = git.has_other_index() || files.iter().any(|file| file.status.is_staged);
        let is_for_index =
            self.request.is_unstaged || matches!(self.request.wanted, Wanted::Sessions { .. });
        let Some(first) = files
            .first()
            .filter(|file| file.comparison.committed_in().is_none())
        else {
            return Ok(());
        };
        if !may_be_staged || !is_for_index {
            return Ok(());
        }
        let staged = from_git::staged_paths(git, first)?;
        let comparison = Arc::new(Comparison::Unstaged(first.comparison.base().cloned()));
        let indices: Vec<_> = (0..files.len())
            .filter(|index| staged.contains(&files[*index].status.path))
            .collect();
        let unstaged: Vec<_> = indices
            .iter()
            .map(|index| against_index(files[*index], &comparison))
            .collect();
        for (index, remade) in indices
            .into_iter()
            .zip(self.make_all(git, &Vec::from_iter(&unstaged))?)
        {
            let is_same =
                !remade.by_owner.is_empty() && remade.fingerprint == made[index].fingerprint;
            if self.request.is_unstaged || is_same {
                made[index] = remade;
            }
        }
        Ok(())
    }

    fn make_one(
        &self,
        git: Git<'_>,
        file: &ChangedFile,
        mut versions: Option<Versions>,
    ) -> Result<FilePatches, Error> {
        if !file.is_tracked()
            && !file.status.is_ignored
            && let Some(on_disk) = versions.take()
        {
            versions = Some(self.rules.convert(git, file, on_disk)?);
        }
        let file_change = contents::describe(file, versions.as_ref());
        let no_versions = Versions::default();
        let mut change = OwnedChange {
            old_path: file.status.old_path.as_ref().unwrap_or(&file.status.path),
            path: &file.status.path,
            versions: versions.as_ref().unwrap_or(&no_versions),
            ownership: ownership::of(&file_change, &self.attribution.evidence(file)),
        };
        let mut made = FilePatches::default();
        if !change.has_any(&|claim| self.request.names(claim)) {
            return Ok(made);
        }
        if file.status.is_ignored {
            made.caveats.push(Caveat::Ignored);
        } else if file.status.is_directory && !file.is_tracked() {
            made.caveats.push(Caveat::OwnRepository);
        } else if versions.is_none() && !file.status.is_directory {
            made.caveats.extend(explain_missing_versions(file)?);
        } else {
            self.add_patches(git, file, &mut change, &mut made)?;
        }
        Ok(made)
    }

    fn add_patches(
        &self,
        git: Git<'_>,
        file: &ChangedFile,
        change: &mut OwnedChange<'_>,
        made: &mut FilePatches,
    ) -> Result<(), Error> {
        let is_wanted = |claim| self.request.wants(claim);
        if matches!(self.request.wanted, Wanted::EachOwner) {
            made.caveats.extend(rename_first(change));
            let owners: BTreeSet<_> = change.claims().into_iter().map(PatchOwner::of).collect();
            for owner in owners {
                let before = |claim| PatchOwner::of(claim) < owner;
                let after = |claim| PatchOwner::of(claim) <= owner;
                let patch = self.patch_between(git, file, change, &before, &after)?;
                made.add(owner, patch, change.tied_owners(&after));
            }
        } else {
            let patch = self.patch_between(git, file, change, &|_| false, &is_wanted)?;
            made.add(PatchOwner::Wanted, patch, change.tied_owners(&is_wanted));
            made.fingerprint = change.fingerprint(&is_wanted);
        }
        if made.by_owner.is_empty() {
            if !change.has_any(&is_wanted) {
                made.caveats.push(Caveat::Inferred);
            } else if file.status.is_directory {
                made.caveats.push(Caveat::OwnRepository);
            }
        }
        Ok(())
    }

    /// The patch from the file with the changes that `before` chooses to that with those of `after`.
    fn patch_between(
        &self,
        git: Git<'_>,
        file: &ChangedFile,
        change: &OwnedChange<'_>,
        before: Chooser<'_>,
        after: Chooser<'_>,
    ) -> Result<Vec<u8>, Error> {
        if !change.is_opaque() {
            let [before, after] = [before, after].map(|chooser| change.state(chooser));
            Ok(unified::patch(before.as_ref(), after.as_ref()))
        } else if change.has_any(after) && !change.has_any(before) {
            from_git::whole_patch(git, file, self.request.has_binary_data)
        } else {
            Ok(Vec::new())
        }
    }
}

/// `git apply` can't rename a file that an earlier patch in its input has changed. So the rename goes
/// into the file's first patch, whoever made it.
fn rename_first(change: &mut OwnedChange<'_>) -> Option<Caveat> {
    let first = change
        .claims()
        .into_iter()
        .min_by_key(|claim| PatchOwner::of(*claim))?;
    let (_, renamer) = change
        .ownership
        .parts
        .iter_mut()
        .find(|(part, _)| *part == Part::Name)?;
    let renamer = std::mem::replace(renamer, first);
    let is_others = PatchOwner::of(renamer) != PatchOwner::of(first);
    is_others.then(|| Caveat::Tied(BTreeSet::from([renamer.map(|claim| claim.session)])))
}

/// Git has printed nothing for a tracked file, or an untracked one can't be read.
fn explain_missing_versions(file: &ChangedFile) -> Result<Option<Caveat>, Error> {
    match *file.comparison {
        Comparison::Unstaged(_) => Ok(None),
        _ if file.is_tracked() => Ok(Some(Caveat::OnlyStaged)),
        _ if file.path.symlink_metadata().is_err() => Ok(None),
        _ => Err(from_git::unreadable(&file.status.path)),
    }
}

/// The same file, compared with the index.
fn against_index(file: &ChangedFile, comparison: &Arc<Comparison>) -> ChangedFile {
    let state = if file.is_deleted() {
        FileState::Deleted
    } else {
        FileState::Modified
    };
    ChangedFile {
        status: StatusEntry {
            old_path: None,
            state,
            ..file.status.clone()
        },
        comparison: Arc::clone(comparison),
        ..file.clone()
    }
}
