//! What a script has done to the file system so far, over what the machine has now.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;

use crate::base::path::normalize;
use crate::input::edit::TextChange;
use crate::shell::effect::Effect;
use crate::shell::machine::{Machine, Presence};

enum Entry {
    Directory,
    /// A new repository or working tree, in which nobody has work.
    Repository,
    /// A file with this text, which may be run as a script.
    Text(Rc<str>),
    /// The path was written or removed.
    Changed,
}

#[derive(Default)]
pub struct Overlay {
    entries: HashMap<PathBuf, Entry>,
    /// Something has run that may have made any file.
    may_have_made_files: bool,
}

impl Overlay {
    pub fn take(&mut self, effect: &Effect) {
        for target in effect.targets() {
            if target.removes() || self.text(&target.path).is_some() {
                self.entries.insert(normalize(&target.path), Entry::Changed);
            }
            self.may_have_made_files |= !target.removes();
        }
        match effect {
            Effect::Text(edit) if let TextChange::Overwrite(text) = &edit.change => {
                let entry = Entry::Text(text.as_str().into());
                self.entries.insert(normalize(&edit.path), entry);
            }
            Effect::Unseen { .. } => self.may_have_made_files = true,
            _ => {}
        }
    }

    pub fn make_directory(&mut self, path: &Path) {
        for directory in normalize(path).ancestors() {
            if !matches!(self.entries.get(directory), Some(Entry::Repository)) {
                self.entries.insert(directory.to_owned(), Entry::Directory);
            }
        }
    }

    pub fn make_repository(&mut self, path: &Path) {
        self.entries.insert(normalize(path), Entry::Repository);
    }

    pub fn is_in_new_repository(&self, path: &Path) -> bool {
        let is_new = |above| matches!(self.entries.get(above), Some(Entry::Repository));
        normalize(path).ancestors().any(is_new)
    }

    pub fn text(&self, path: &Path) -> Option<Rc<str>> {
        if self.entries.is_empty() {
            return None;
        }
        match self.entries.get(&normalize(path))? {
            Entry::Text(text) => Some(Rc::clone(text)),
            _ => None,
        }
    }

    /// A file is taken to stay unless it is seen to go, but a missing one may have been made.
    pub fn presence(&self, path: &Path, machine: &dyn Machine) -> Option<Presence> {
        let normal = normalize(path);
        match self.entries.get(&normal) {
            Some(Entry::Directory | Entry::Repository) => return Some(Presence::Directory),
            Some(Entry::Text(_)) => return Some(Presence::File),
            _ => {}
        }
        let is_changed = |above| matches!(self.entries.get(above), Some(Entry::Changed));
        if normal.ancestors().any(is_changed) {
            return None;
        }
        match machine.presence(path) {
            Presence::Absent if self.may_have_made_files => None,
            presence => Some(presence),
        }
    }
}
