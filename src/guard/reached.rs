//! The files that a call reaches: what it does to each, their copies, and their owners.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::backup::{self, Backup, Missed};
use super::finding::Finding;
use super::harm::{self, Harm, Harms, Step};
use super::inventory::Inventory;
use super::stakes::{Exposed, Scene};
use super::steps;
use super::workspace::Workspace;
use crate::copies::Store;
use crate::copies::record::Call;
use crate::recover::draft::{Timelines, write_time};
use crate::shell::effect::Effect;
use crate::work::attribution::Counting;
use crate::work::files::ChangedFile;
use crate::work::git::Git;
use crate::work::ownership::Owners;

pub struct Reached<'a> {
    pub steps: Vec<Step>,
    pub inventory: Inventory,
    pub backup: Backup<'a>,
    pub harms: BTreeMap<PathBuf, Harms>,
    missed: Missed,
}

/// One judgement of the files, by the logs that have been read so far.
#[derive(Default)]
pub struct Round {
    pub findings: Vec<Finding>,
    pub wants_ended_sessions: bool,
    /// The peers beside files that have nobody's lines.
    pub suspects: BTreeSet<usize>,
}

impl<'a> Reached<'a> {
    /// Finds the files, and copies them. Without a call, it only finds out what could be copied.
    pub fn copy(
        effects: &[Effect],
        store: Option<&'a Store>,
        call: Option<Call>,
        workspace: &mut Workspace<'_>,
    ) -> Self {
        let mut inventory = Inventory::new(workspace);
        let steps = steps::of(effects, &mut inventory, workspace);
        let trees = call.as_ref().map(|_| backup::trees_of(effects, workspace));
        let mut reached = Self {
            steps,
            inventory,
            backup: Backup {
                store,
                call,
                trees: trees.unwrap_or_default(),
                ended: Timelines::new(),
                has_unseen_program: effects
                    .iter()
                    .any(|effect| matches!(effect, Effect::Unseen { .. })),
            },
            harms: BTreeMap::new(),
            missed: Missed::new(),
        };
        reached.play_and_copy(workspace);
        reached
    }

    fn play_and_copy(&mut self, workspace: &mut Workspace<'_>) {
        let items = self
            .inventory
            .items
            .iter()
            .map(|(path, item)| (path.as_path(), &item.status));
        self.harms = harm::play(&self.steps, items, |path| {
            fs::symlink_metadata(path).is_ok()
        });
        self.missed = self
            .backup
            .make(&self.harms, &mut self.inventory, workspace);
    }

    pub fn destroys_uncopied(&self) -> bool {
        self.missed
            .keys()
            .any(|path| self.harms.get(path).is_some_and(Harms::destroy))
    }

    pub fn judge(
        &mut self,
        changed: &[ChangedFile],
        git: Git<'_>,
        workspace: &mut Workspace<'_>,
    ) -> Round {
        let mut prepared = workspace.company().attribution.prepare(changed);
        // Telling whose a file is would open it.
        prepared.retain(|file| !self.inventory.worth.is_credential(&file.path));
        if self.inventory.add_logged(&prepared) {
            self.play_and_copy(workspace);
        }
        let (context, here) = (workspace.context, Arc::clone(&workspace.here));
        let company = workspace.company();
        let partly_staged = self.staged_parts(&prepared);
        let [owners, staged_owners] =
            [&prepared, &partly_staged].map(|files| -> HashMap<PathBuf, Owners> {
                let owned = company
                    .attribution
                    .attribute(git, files, Counting::WhereNeeded);
                owned
                    .into_iter()
                    .map(|owned| (owned.file.path, owned.owners))
                    .collect()
            });
        let exposed = self.exposed(&owners, &staged_owners);
        let activity = company
            .caller()
            .zip(oldest_write_by_others(&exposed, company.caller));
        let activity =
            activity.and_then(|(caller, since)| company.activity(context, caller, since));
        let scene = Scene {
            here: &here,
            company,
            callers_activity: &activity.unwrap_or_default(),
        };
        let mut round = Round::default();
        for file in &exposed {
            round.findings.extend(scene.findings(file));
            round.wants_ended_sessions |= file.wants_ended_sessions();
            if file.owners.is_some_and(|owners| owners.has_unowned_work) {
                round.suspects.extend(
                    scene
                        .peers_at(file.item)
                        .into_iter()
                        .map(|(index, _)| index),
                );
            }
        }
        round
    }

    /// The staged part of each file of which the call takes only that.
    fn staged_parts(&self, files: &[ChangedFile]) -> Vec<ChangedFile> {
        let takes_staged = |harms: &Harms| harms.all.contains(&Harm::Take) && !harms.takes_unstaged;
        let mut parts = Vec::new();
        for file in files {
            if file.status.is_unstaged && self.harms.get(&file.path).is_some_and(takes_staged) {
                parts.push(file.staged_part());
            }
        }
        parts
    }

    fn exposed<'e>(
        &'e mut self,
        owners: &'e HashMap<PathBuf, Owners>,
        staged_owners: &'e HashMap<PathBuf, Owners>,
    ) -> Vec<Exposed<'e>> {
        let mut expendable = BTreeSet::new();
        for path in self.harms.keys() {
            if self
                .inventory
                .is_expendable(path, !self.missed.contains_key(path))
            {
                expendable.insert(path);
            }
        }
        let mut exposed = Vec::new();
        for (path, harms) in &self.harms {
            exposed.push(Exposed {
                path,
                item: &self.inventory.items[path],
                harms,
                owners: owners.get(path),
                staged_owners: staged_owners.get(path),
                missed: self.missed.get(path).map(String::as_str),
                is_expendable: expendable.contains(path),
            });
        }
        exposed
    }
}

/// The time from which the caller's own calls bear on the verdicts.
fn oldest_write_by_others(files: &[Exposed<'_>], caller: Option<usize>) -> Option<Timestamp> {
    let mut times = Vec::new();
    for file in files {
        match file.owners {
            Some(owners) => {
                let others = owners
                    .sessions
                    .iter()
                    .filter(|owner| Some(owner.session) != caller);
                times.extend(others.map(|owner| owner.written_at));
            }
            None if !file.is_expendable => times.extend(write_time(file.path)),
            None => {}
        }
    }
    times.into_iter().min()
}
