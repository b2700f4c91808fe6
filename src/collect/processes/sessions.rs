//! Finds the row of the session that owns a process, even if that session has ended.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::orphan;
use super::owner::ProcessOwner;
use crate::agents;
use crate::collect::collector::Collector;
use crate::os::context::Context;
use crate::session::{Health, Query, Scope, Session};

/// A session's last write to its log may come this long before the start of one of its processes.
const ACTIVITY_MARGIN: SignedDuration = SignedDuration::from_hours(1);

pub struct OwningSession {
    pub session: Arc<Session>,
    pub has_ended: bool,
}

/// The sessions that processes may belong to.
pub struct KnownSessions<'a> {
    pub running: &'a [Session],
    pub ended: Vec<Session>,
}

impl KnownSessions<'_> {
    pub fn look_up(&self, owner: &ProcessOwner) -> OwningSession {
        let (agent, id, health) = match owner {
            ProcessOwner::Running(index) => {
                return OwningSession {
                    session: Arc::new(self.running[*index].clone()),
                    has_ended: false,
                };
            }
            ProcessOwner::Unsure { agent, id } => (*agent, id, Health::Unknown),
            ProcessOwner::Ended { agent, id } => (*agent, id, Health::Dead),
        };
        let logged = id.as_deref().and_then(|id| self.find_ended(agent, id));
        let session = match logged {
            Some(session) => session.clone(),
            None => Session {
                agent: agent.into(),
                id: id.clone(),
                health,
                ..Session::default()
            },
        };
        let variables = agents::find(agent).map(|agent| agent.spec().variables);
        let variables = variables.unwrap_or_default();
        OwningSession {
            session: Arc::new(session),
            has_ended: orphan::has_session_ended(owner, logged, variables, self.running),
        }
    }

    fn find_ended(&self, agent: &str, id: &str) -> Option<&Session> {
        let mut sessions = self.ended.iter();
        sessions.find(|session| session.agent == agent && session.has_id(id))
    }
}

/// Lists the ended sessions that can have started a process at or after `oldest_start`.
pub fn list_ended(context: &Context, query: &Query, oldest_start: Timestamp) -> Vec<Session> {
    let now = (context.clock)();
    let query = Query {
        scope: Scope::Ended(now.duration_since(oldest_start) + ACTIVITY_MARGIN),
        ..query.clone()
    };
    Collector::once(context, &query).sessions
}
