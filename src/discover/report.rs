//! What a source says about one session, before it is checked.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use jiff::SignedDuration;

use super::evidence::Evidence;
use super::resume::Resume;
use crate::base::text;
use crate::os::{self, Pid, Process};
use crate::session::{Hosting, Key, Parent, Session};
use crate::transcript::{LogSummary, Transcript};

/// Dereferences to its session, which the later stages complete. Until then, `name` is only a name that the agent
/// or its user gave, and `status` is the source's word even for a session that has died.
#[derive(Clone, Default)]
pub struct SessionReport {
    pub session: Session,
    pub evidence: Evidence,
    /// Its process, once the evidence has been checked.
    pub found: Option<Process>,
    /// The longest that `updated_at` may stand still, for an agent with a heartbeat.
    pub heartbeat: Option<SignedDuration>,
    pub transcript: Option<Arc<dyn Transcript>>,
    /// The part of the transcript's summary that the reader has needed already.
    pub summary: Option<Arc<LogSummary>>,
    pub resume: Option<Resume>,
    /// Its log is known to lack one of the texts of `--grep`.
    pub lacks_a_text: bool,
}

impl SessionReport {
    pub fn new(session: Session, evidence: Evidence) -> Self {
        Self {
            session,
            lacks_a_text: false,
            evidence,
            found: None,
            heartbeat: None,
            transcript: None,
            summary: None,
            resume: None,
        }
    }

    /// A session that is known by its process, with just what the process table says.
    pub fn of_process(agent: &'static str, pid: Pid, process: Process) -> Self {
        let process = Process {
            started: os::started(pid, &process),
            ..process
        };
        let start = process
            .start_ticks
            .map_or_else(|| process.started.to_string(), |ticks| ticks.to_string());
        let session = Session {
            key: Key::new(agent, Some(pid), &[Some(&start)]),
            agent: agent.into(),
            pid: Some(pid),
            started_at: Some(process.started),
            cwd: os::cwd(pid),
            uid: Some(os::user_id()),
            ..Session::default()
        };
        Self::new(session, Evidence::Seen(process))
    }

    /// The process is a daemon, whose directory and terminal say nothing of a session in it.
    pub fn in_daemon(mut self) -> Self {
        (self.cwd, self.local.hosting) = (None, Hosting::Daemon);
        self
    }

    /// Gives it an id, in a process that may have other sessions too.
    pub fn identify(&mut self, id: String) {
        self.key = self.key_of(&id);
        self.id = Some(id);
    }

    /// Gives it a parent that has been identified in the same process, or none.
    pub fn set_parent(&mut self, id: Option<String>) {
        self.parent = id.map(|id| {
            Arc::new(Parent {
                key: Some(self.key_of(&id)),
                id: Some(id),
                name: None,
            })
        });
    }

    fn key_of(&self, id: &str) -> Key {
        Key::new(&self.agent, self.pid, &[Some(id)])
    }

    /// Its process, if the reader found it in the process table.
    pub fn seen(&self) -> Option<Process> {
        match self.evidence {
            Evidence::Seen(process) => Some(process),
            _ => None,
        }
    }

    /// Its own name, else its supervisor's, else its directory's.
    pub fn best_name(&self) -> Option<String> {
        let given = self
            .name
            .clone()
            .or_else(|| self.supervision.as_ref()?.name.clone());
        given.or_else(|| text::last_part(self.cwd.as_ref()?))
    }
}

impl Deref for SessionReport {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}

impl DerefMut for SessionReport {
    fn deref_mut(&mut self) -> &mut Session {
        &mut self.session
    }
}
