//! Filters: the values of one are alternatives, and a session must pass them all.

use std::path::PathBuf;

use super::{Health, Session, Status};
use crate::base::text::equal_in_any_case;

#[derive(Clone)]
pub enum ProjectFilter {
    Name(String),
    /// The project of this path, and not another of the same name.
    Path(PathBuf),
}

/// Its paths are absolute. The collector resolves them, a project's to its root, before it applies the filter.
#[derive(Clone, Default)]
pub struct Filter {
    pub projects: Vec<ProjectFilter>,
    pub directories: Vec<PathBuf>,
    pub statuses: Vec<Status>,
    pub healths: Vec<Health>,
    pub agents: Vec<String>,
    pub running: bool,
}

impl Filter {
    pub fn accepts(&self, session: &Session) -> bool {
        let place = session.local.place.as_deref();
        let is_in_remote_place = session.remote.is_some_and(|remote| remote.is_in_place);
        let in_project = |project: &ProjectFilter| match project {
            ProjectFilter::Name(name) => {
                session.project.as_ref().is_some_and(|project| equal_in_any_case(project, name))
            }
            ProjectFilter::Path(root) => {
                is_in_remote_place || place.is_some_and(|place| place.project_root == *root)
            }
        };
        (!self.running || session.is_running())
            && self.admits(&session.agent)
            && any(&self.statuses, |status| *status == session.status)
            && any(&self.healths, |health| *health == session.health)
            && any(&self.projects, in_project)
            && any(&self.directories, |directory| {
                is_in_remote_place || place.is_some_and(|place| place.directory.starts_with(directory))
            })
    }

    /// Whether it lets everything pass.
    pub fn is_empty(&self) -> bool {
        let Self { projects, directories, statuses, healths, agents, running } = self;
        projects.len() + directories.len() + statuses.len() + healths.len() + agents.len() == 0 && !running
    }

    pub fn admits(&self, agent: &str) -> bool {
        any(&self.agents, |wanted| equal_in_any_case(wanted, agent))
    }
}

/// A filter without values lets everything pass.
fn any<T>(values: &[T], test: impl Fn(&T) -> bool) -> bool {
    values.is_empty() || values.iter().any(test)
}
