//! Adds the costly columns, once a listing has been narrowed: branch, host and transcript details.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Atlas, Listing};
use crate::base::error::Warning;
use crate::base::parallel;
use crate::collect::agent::Transcript;
use crate::input::git;
use crate::os;
use crate::session::{Details, Key, Needs, Session};

/// The details of the last listing, so that a `watch` reads a transcript again only once it has changed.
#[derive(Default)]
pub struct Memory(HashMap<Key, (Vec<Transcript>, Arc<Details>)>);

/// One session's details on their way from its transcripts.
struct Job<'a> {
    session: &'a mut Session,
    transcripts: Vec<Transcript>,
    remembered: bool,
    warning: Option<Warning>,
}

impl Listing<'_> {
    pub fn describe(&mut self, memory: &mut Memory) {
        if self.needs.contains(Needs::HOST) {
            let host = os::host_name().map(Arc::<str>::from);
            self.sessions.iter_mut().for_each(|session| session.host.clone_from(&host));
        }
        if self.needs.contains(Needs::BRANCH) {
            let mut branches = HashMap::new();
            for session in &mut self.sessions {
                let worktree = session.worktree();
                session.branch = worktree.and_then(|tree| {
                    branches.entry(tree.root.clone()).or_insert_with(|| git::branch(tree)).clone()
                });
            }
        }
        if self.needs.contains(Needs::SUMMARY) || self.needs.contains(Needs::WRITES) {
            self.read_details(memory);
        }
    }

    fn read_details(&mut self, memory: &mut Memory) {
        let (survey, needs, known) = (&self.survey, self.needs, std::mem::take(&mut memory.0));
        let new_job = |session| Job { session, transcripts: Vec::new(), remembered: false, warning: None };
        let mut jobs: Vec<_> = self.sessions.iter_mut().map(new_job).collect();
        parallel::for_each(&mut jobs, 1, |job| {
            let Some(driver) = survey.driver(&job.session.agent).filter(|_| !job.session.is_terminal) else {
                return;
            };
            job.transcripts = driver.transcripts(job.session);
            let Some(first) = job.transcripts.first() else { return };
            if let Some((_, details)) =
                known.get(&job.session.key).filter(|(read, _)| *read == job.transcripts)
            {
                (job.session.details, job.remembered) = (Some(Arc::clone(details)), true);
                return;
            }
            match driver.details(&job.transcripts, needs) {
                Ok(details) => job.session.details = Some(Arc::new(details)),
                Err(fault) => job.warning = fault.warning(&first.path),
            }
        });
        for job in jobs {
            if !job.remembered && needs.contains(Needs::WRITES) {
                resolve_paths(job.session, &mut self.atlas);
            }
            self.warnings.extend(job.warning.filter(|warning| !self.warnings.contains(warning)));
            if let Some(details) = job.session.details.clone().filter(|_| !job.transcripts.is_empty()) {
                memory.0.insert(job.session.key, (job.transcripts, details));
            }
        }
    }
}

/// Makes a session's paths comparable: absolute, with their links resolved, and each once.
fn resolve_paths(session: &mut Session, atlas: &mut Atlas) {
    let Some(details) = session.details.as_mut().map(Arc::make_mut) else { return };
    let cwd = session.cwd.clone().unwrap_or_default();
    for paths in [&mut details.paths_written, &mut details.claims].into_iter().flatten() {
        let mut seen = HashSet::with_capacity(paths.len());
        paths.retain_mut(|path| {
            *path = atlas.resolve(&cwd.join(&path));
            seen.insert(path.clone().into_os_string())
        });
    }
}
