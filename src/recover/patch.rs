//! The patch that brings lost work back into the files as they are now.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::draft::{Body, Snapshot, bytes};
use super::loss::Loss;
use super::merge::{OnConflict, merge};
use super::{replay, vanished};
use crate::base::error::Error;
use crate::base::text;
use crate::copies::{Store, contents};
use crate::input::git_patch::{self, LINK_MODE};
use crate::os::files::path_from_bytes;
use crate::os::normal_form;
use crate::work::git::Git;
use crate::work::patch::DIFF_NEW_FILE;
use crate::work::patch::unified::{self, FileState};

/// So many paths fit on any system's command line.
const MAX_OPERANDS: usize = 200;

/// Something about a file that its patch doesn't show.
pub enum Caveat {
    /// Lost lines and newer ones stand between conflict markers.
    Conflicts,
    /// The lost lines take the place of what the call wrote over them.
    Replaces,
    /// The file has changed since in a way that can't be merged with this loss.
    LeftOut(usize),
    /// The patch can't reach the file, for this cause.
    Unreachable(String),
}

#[derive(Default)]
pub struct Patch {
    pub bytes: Vec<u8>,
    pub caveats: Vec<(PathBuf, Caveat)>,
}

pub struct Maker<'a> {
    pub git: Git<'a>,
    pub store: Option<&'a Store>,
    /// The directory in which the patch is to be applied.
    pub root: &'a Path,
    /// Each file gets its draft exactly, and nothing that was written since is kept.
    pub is_exact: bool,
    /// Whether a binary file's patch has its contents.
    pub has_binary_data: bool,
}

impl Maker<'_> {
    /// `chosen` are indices into `losses`, which are newest first.
    pub fn make(&self, losses: &[Loss], chosen: &[usize]) -> Result<Patch, Error> {
        let mut by_path: BTreeMap<&Path, Vec<usize>> = BTreeMap::new();
        for &index in chosen {
            by_path.entry(&losses[index].path).or_default().push(index);
        }
        let converted = self.converted(by_path.keys().copied());
        let mut patch = Patch::default();
        for (path, indices) in by_path {
            let added = if converted.contains(path) {
                Err("git would run it through a filter or an encoding".to_owned())
            } else {
                self.add_file(path, losses, &indices, &mut patch)
            };
            if let Err(cause) = added {
                patch
                    .caveats
                    .push((path.to_owned(), Caveat::Unreachable(cause)));
            }
        }
        Ok(patch)
    }

    /// The files that `git apply` converts as it writes them. A copy has the converted bytes already.
    fn converted<'p>(&self, paths: impl Iterator<Item = &'p Path>) -> HashSet<PathBuf> {
        let paths = Vec::from_iter(paths.filter_map(|path| path.strip_prefix(self.root).ok()));
        let mut converted = HashSet::new();
        for some in paths.chunks(MAX_OPERANDS) {
            let words = "check-attr -z filter ident working-tree-encoding --";
            // Outside git this fails, and nothing is converted.
            let output = self.git.run(self.root, words, some).unwrap_or_default();
            for answer in Vec::from_iter(output.split(|byte| *byte == 0)).chunks_exact(3) {
                if !matches!(answer[2], b"unspecified" | b"unset") {
                    converted.insert(normal_form(self.root.join(path_from_bytes(answer[0]))));
                }
            }
        }
        converted
    }

    fn add_file(
        &self,
        path: &Path,
        losses: &[Loss],
        indices: &[usize],
        patch: &mut Patch,
    ) -> Result<(), String> {
        let relative = path
            .strip_prefix(self.root)
            .map_err(|_| "it lies outside this tree")?;
        let mut above = path
            .ancestors()
            .skip(1)
            .take_while(|above| *above != self.root);
        if path.is_dir() && !path.is_symlink()
            || above.any(|above| above.is_symlink() || above.is_file())
        {
            return Err("something else has taken its place".to_owned());
        }
        let present = Snapshot::of_file(path).map_err(|fault| fault.to_string())?;
        let mut wanted = present.clone();
        let mut saved_as = None;
        for (rank, &index) in indices.iter().enumerate() {
            let loss = &losses[index];
            let draft = loss
                .draft
                .load(self.store)
                .map_err(|fault| fault.to_string())?;
            let restored = if self.is_exact {
                Some((draft, None))
            } else {
                bring_back(loss, draft, wanted.as_ref())
            };
            match restored {
                // Only the newest loss is worth a conflict.
                Some((file, caveat))
                    if rank == 0 || caveat.is_none() && loss.is_wiped && loss.base.is_some() =>
                {
                    wanted = file;
                    saved_as = saved_as.or(Some(&loss.draft.body));
                    patch
                        .caveats
                        .extend(caveat.map(|caveat| (path.to_owned(), caveat)));
                }
                _ => patch
                    .caveats
                    .push((path.to_owned(), Caveat::LeftOut(index))),
            }
        }
        let is_link = |file: &Option<Snapshot>| file.as_ref().map(|file| file.mode == LINK_MODE);
        let mut present = present;
        if is_link(&present)
            .zip(is_link(&wanted))
            .is_some_and(|(old, new)| old != new)
        {
            patch
                .bytes
                .extend(self.patch(relative, present.take().as_ref(), None, None)?);
        }
        patch
            .bytes
            .extend(self.patch(relative, present.as_ref(), wanted.as_ref(), saved_as)?);
        Ok(())
    }

    fn patch(
        &self,
        path: &Path,
        old: Option<&Snapshot>,
        new: Option<&Snapshot>,
        saved_as: Option<&Body>,
    ) -> Result<Vec<u8>, String> {
        let [old_state, new_state] = [old, new].map(|file| {
            file.map(|file| FileState {
                path,
                mode: file.mode,
                text: file.bytes.to_vec(),
            })
        });
        let is_binary = |file: &&Snapshot| !git_patch::is_text(&file.bytes);
        let new_file = match (new, saved_as, self.store) {
            (None, ..) => Some(PathBuf::from("/dev/null")),
            (_, Some(Body::Saved(sha256)), Some(store)) => Some(contents::path_of(store, sha256)),
            _ => None,
        };
        if bytes(old) != bytes(new)
            && old.iter().chain(&new).any(is_binary)
            && let Some(new_file) = new_file
            && let Some(data) = self
                .binary_data(old.map(|_| path), &new_file)
                .map_err(|error| error.to_string())?
        {
            return Ok([
                unified::header(old_state.as_ref(), new_state.as_ref()),
                data,
            ]
            .concat());
        }
        Ok(unified::patch(old_state.as_ref(), new_state.as_ref()))
    }

    /// What follows the header in git's own patch from one file to another, if that is binary.
    fn binary_data(&self, old: Option<&Path>, new: &Path) -> Result<Option<Vec<u8>>, Error> {
        if !self.has_binary_data {
            return Ok(Some(b"Binary files differ\n".to_vec()));
        }
        let old = old.map_or("/dev/null".into(), |old| Path::new(".").join(old));
        let operands: [&OsStr; 2] = [old.as_ref(), new.as_ref()];
        let output = self.git.run_diff(
            self.root,
            &format!("{DIFF_NEW_FILE} --binary --"),
            &operands,
        )?;
        let output = text::lossy(&output);
        let Some((header, data)) = output.split_once("\nGIT binary patch\n") else {
            return Ok(None);
        };
        // The last line of the header is `index OLD..NEW`, and then perhaps the copy's own mode.
        let ids = header
            .rsplit("\nindex ")
            .next()
            .and_then(|line| line.split(' ').next());
        Ok(ids.map(|ids| format!("index {ids}\nGIT binary patch\n{data}").into_bytes()))
    }
}

/// The file with a loss undone, and what to say of that. `None` if it can't be done.
fn bring_back(
    loss: &Loss,
    draft: Option<Snapshot>,
    present: Option<&Snapshot>,
) -> Option<(Option<Snapshot>, Option<Caveat>)> {
    let base = loss.base.as_deref();
    let Some(present) = present.filter(|present| Some(&*present.bytes) != base) else {
        return Some((draft, None));
    };
    let draft = draft?;
    let damage = bytes(loss.damage.as_ref());
    if !draft.is_text() || !present.is_text() {
        let is_only_damage = Some(&*present.bytes) == damage;
        return is_only_damage.then_some((Some(draft), Some(Caveat::Replaces)));
    }
    let [base, lost] = [base.unwrap_or_default(), &draft.bytes]
        .map(|text| replay::with_line_breaks_of(&present.bytes, text));
    let mut merged = merge(&base, &lost, &present.bytes, OnConflict::Mark);
    let mut caveat = None;
    // What a call has written in the very place of the work is nothing to keep.
    if let Some(damage) = damage {
        let is_ruined = !base.is_empty() && !vanished::has_most_lines(&base, damage);
        if is_ruined || merged.has_conflicts {
            let undamaged = if is_ruined {
                lost
            } else {
                merge(&base, &lost, damage, OnConflict::KeepLost).text
            };
            merged = merge(damage, &undamaged, &present.bytes, OnConflict::Mark);
            caveat = (!damage.is_empty()).then_some(Caveat::Replaces);
        }
    }
    if merged.has_conflicts {
        caveat = Some(Caveat::Conflicts);
    }
    let file = Snapshot {
        mode: draft.mode,
        bytes: merged.text.into(),
    };
    Some((Some(file), caveat))
}
