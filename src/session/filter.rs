//! Chooses sessions by the values of flags such as `--project` and `--status`.

use std::path::{Path, PathBuf};

use super::condition::Condition;
use super::key::Key;
use super::{Health, Session, Status};
use crate::base::caseless;
use crate::base::vocabulary::Vocabulary;

/// A value of `--project`.
#[derive(Clone)]
pub enum ProjectFilter {
    Name(String),
    /// The project of this path, and not another of the same name.
    Path(PathBuf),
}

impl ProjectFilter {
    fn accepts(&self, session: &Session) -> bool {
        match self {
            Self::Name(name) => {
                let project = session.project.as_ref();
                project.is_some_and(|project| caseless::are_equal(project, name))
            }
            Self::Path(root) => {
                let place = session.local.place.as_ref();
                has_passed_on_its_host(session)
                    || place.is_some_and(|place| place.project_root == *root)
            }
        }
    }
}

/// A value of `--status`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StatusFilter {
    Is(Status),
    Asked,
    Failed,
}

impl StatusFilter {
    fn accepts(self, session: &Session) -> bool {
        match self {
            Self::Is(status) => status == session.status,
            Self::Asked => session.question().is_some(),
            Self::Failed => session.error().is_some(),
        }
    }

    /// Any session may have asked or failed, as long as its log has not been read.
    fn may_accept(self, session: &Session) -> bool {
        matches!(self, Self::Asked | Self::Failed) || self.accepts(session)
    }
}

impl Vocabulary for StatusFilter {
    fn all() -> &'static [Self] {
        &[
            Self::Is(Status::Idle),
            Self::Is(Status::Busy),
            Self::Is(Status::Shell),
            Self::Is(Status::Waiting),
            Self::Is(Status::Unknown),
            Self::Asked,
            Self::Failed,
        ]
    }

    fn word(self) -> &'static str {
        match self {
            Self::Is(status) => status.word(),
            Self::Asked => "asked",
            Self::Failed => "failed",
        }
    }

    fn meaning(self) -> &'static str {
        match self {
            Self::Is(status) => status.meaning(),
            Self::Asked => "idle, after a reply that ends with a question",
            Self::Failed => "its last turn has an error, whatever its status",
        }
    }
}

/// A session must pass every field: all of `conditions`, all of `texts`, and any one value of each
/// other list.
///
/// The paths are absolute. Before a filter is applied, the collector resolves their links, and
/// replaces the path of a project with that of its root.
#[derive(Clone, Default)]
pub struct Filter {
    pub projects: Vec<ProjectFilter>,
    pub directories: Vec<PathBuf>,
    pub statuses: Vec<StatusFilter>,
    pub healths: Vec<Health>,
    pub agents: Vec<String>,
    pub running: bool,
    /// If set, only the session with this key passes.
    pub key: Option<Key>,
    pub conditions: Vec<Condition<Session>>,
    /// The texts of `--grep`.
    pub texts: Vec<String>,
}

impl Filter {
    pub fn accepts(&self, session: &Session) -> bool {
        // The search gives an excerpt only to a session that has all the texts.
        let has_texts = self.texts.is_empty() || session.excerpt.is_some();
        self.may_accept(session)
            && has_texts
            && is_empty_or_any(&self.statuses, |status| status.accepts(session))
            && self
                .conditions
                .iter()
                .all(|condition| condition.holds(session))
    }

    /// Whether a session passes, as far as that can be told without the costly columns.
    pub fn may_accept(&self, session: &Session) -> bool {
        (!self.running || session.is_running())
            && self.key.is_none_or(|key| key == session.key)
            && self.admits_agent(&session.agent)
            && is_empty_or_any(&self.statuses, |status| status.may_accept(session))
            && is_empty_or_any(&self.healths, |health| *health == session.health)
            && is_empty_or_any(&self.projects, |project| project.accepts(session))
            && is_empty_or_any(&self.directories, |directory| is_under(session, directory))
    }

    /// Whether the filter lets every session pass.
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
        projects.is_empty()
            && directories.is_empty()
            && statuses.is_empty()
            && healths.is_empty()
            && agents.is_empty()
            && !running
            && conditions.is_empty()
            && texts.is_empty()
            && key.is_none()
    }

    pub fn admits_agent(&self, agent: &str) -> bool {
        is_empty_or_any(&self.agents, |wanted| caseless::are_equal(wanted, agent))
    }
}

fn is_empty_or_any<T>(values: &[T], test: impl Fn(&T) -> bool) -> bool {
    values.is_empty() || values.iter().any(test)
}

fn is_under(session: &Session, directory: &Path) -> bool {
    let place = session.local.place.as_ref();
    has_passed_on_its_host(session)
        || place.is_some_and(|place| place.directory.starts_with(directory))
}

/// Only a remote session's own host can compare its paths with the filter's.
fn has_passed_on_its_host(session: &Session) -> bool {
    session
        .remote
        .is_some_and(|remote| remote.passes_path_filters)
}
