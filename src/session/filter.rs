//! Filters: the values of one are alternatives, and a session must pass them all.

use std::path::PathBuf;

use crate::base::text::equal_in_any_case;
use crate::session::{Health, Session, Status};

#[derive(Clone)]
pub enum ProjectFilter {
    Name(String),
    /// The project with this root, and not another of the same name.
    Root(PathBuf),
}

#[derive(Clone, Default)]
pub struct Filter {
    pub projects: Vec<ProjectFilter>,
    /// With their links resolved.
    pub directories: Vec<PathBuf>,
    pub statuses: Vec<Status>,
    pub healths: Vec<Health>,
    pub agents: Vec<String>,
    pub running: bool,
}

impl Filter {
    pub fn accepts(&self, session: &Session) -> bool {
        let place = session.place.as_deref();
        let in_project = |project: &ProjectFilter| match project {
            ProjectFilter::Name(name) => {
                session.project().is_some_and(|project| equal_in_any_case(project, name))
            }
            ProjectFilter::Root(root) => place.is_some_and(|place| place.project_root == *root),
        };
        (!self.running || session.is_running())
            && any(&self.statuses, |status| *status == session.status())
            && any(&self.healths, |health| *health == session.health())
            && any(&self.agents, |agent| equal_in_any_case(agent, &session.agent))
            && any(&self.projects, in_project)
            && any(&self.directories, |directory| {
                place.is_some_and(|place| place.directory.starts_with(directory))
            })
    }
}

/// A filter without values lets everything pass.
fn any<T>(values: &[T], test: impl Fn(&T) -> bool) -> bool {
    values.is_empty() || values.iter().any(test)
}
