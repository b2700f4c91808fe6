//! Filters: the values of one are alternatives, and a session must pass them all.

use std::path::PathBuf;

use super::condition::Condition;
use super::key::Key;
use super::{Health, Session, Status};
use crate::base::caseless;
use crate::base::vocabulary::Vocabulary;

#[derive(Clone)]
pub enum ProjectFilter {
    Name(String),
    /// The project of this path, and not another of the same name.
    Path(PathBuf),
}

/// A value of `--status`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StatusFilter {
    Is(Status),
    Failed,
}

impl Vocabulary for StatusFilter {
    const ALL: &'static [Self] = &[
        Self::Is(Status::Idle),
        Self::Is(Status::Busy),
        Self::Is(Status::Shell),
        Self::Is(Status::Waiting),
        Self::Is(Status::Unknown),
        Self::Failed,
    ];

    fn word(self) -> &'static str {
        if let Self::Is(status) = self {
            status.word()
        } else {
            "failed"
        }
    }

    fn meaning(self) -> &'static str {
        if let Self::Is(status) = self {
            status.meaning()
        } else {
            "its last turn has an error, whatever its status"
        }
    }
}

/// Its paths are absolute. The collector resolves them, a project's to its root, before it applies the filter.
#[derive(Clone, Default)]
pub struct Filter {
    pub projects: Vec<ProjectFilter>,
    pub directories: Vec<PathBuf>,
    pub statuses: Vec<StatusFilter>,
    pub healths: Vec<Health>,
    pub agents: Vec<String>,
    pub running: bool,
    /// Just this session.
    pub key: Option<Key>,
    pub conditions: Vec<Condition<Session>>,
    /// The texts of `--grep`.
    pub texts: Vec<String>,
}

impl Filter {
    pub fn accepts(&self, session: &Session) -> bool {
        let has = |wanted: &StatusFilter| match wanted {
            StatusFilter::Is(status) => *status == session.status,
            StatusFilter::Failed => session.error().is_some(),
        };
        self.may_accept(session)
            && (self.texts.is_empty() || session.excerpt.is_some())
            && any(&self.statuses, has)
            && self
                .conditions
                .iter()
                .all(|condition| condition.holds(session))
    }

    /// Whether a session passes, as far as that can be told before its log is read for its error.
    pub fn may_accept(&self, session: &Session) -> bool {
        let place = session.local.place.as_deref();
        let is_in_remote_place = session.remote.is_some_and(|remote| remote.is_in_place);
        let in_project = |project: &ProjectFilter| match project {
            ProjectFilter::Name(name) => session
                .project
                .as_ref()
                .is_some_and(|project| caseless::are_equal(project, name)),
            ProjectFilter::Path(root) => {
                is_in_remote_place || place.is_some_and(|place| place.project_root == *root)
            }
        };
        (!self.running || session.is_running())
            && self.key.is_none_or(|key| key == session.key)
            && self.admits(&session.agent)
            && any(&self.statuses, |wanted| {
                [StatusFilter::Is(session.status), StatusFilter::Failed].contains(wanted)
            })
            && any(&self.healths, |health| *health == session.health)
            && any(&self.projects, in_project)
            && any(&self.directories, |directory| {
                is_in_remote_place
                    || place.is_some_and(|place| place.directory.starts_with(directory))
            })
    }

    /// Whether it lets everything pass.
    pub fn is_empty(&self) -> bool {
        let Self {
            projects,
            directories,
            statuses,
            healths,
            agents,
            running,
            conditions,
            texts,
            key,
        } = self;
        projects.len()
            + directories.len()
            + statuses.len()
            + healths.len()
            + agents.len()
            + conditions.len()
            + texts.len()
            == 0
            && !running
            && key.is_none()
    }

    pub fn admits(&self, agent: &str) -> bool {
        any(&self.agents, |wanted| caseless::are_equal(wanted, agent))
    }
}

/// A filter without values lets everything pass.
fn any<T>(values: &[T], test: impl Fn(&T) -> bool) -> bool {
    values.is_empty() || values.iter().any(test)
}
