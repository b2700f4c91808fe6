//! What a source says about one session, before it is checked.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use jiff::SignedDuration;

use super::evidence::Evidence;
use super::resume::ResumeCommand;
use crate::base::text;
use crate::os::{self, Pid, Process};
use crate::session::{Hosting, Key, Parent, Session};
use crate::transcript::{LogSummary, Transcript};

/// A session as its source describes it, with what the later stages need to check and complete it.
///
/// A report dereferences to its session. Until those stages have run, `name` is set only if the
/// agent or the user gave one, and `status` is the source's word even for a session that has died.
#[derive(Clone, Default)]
pub struct SessionReport {
    pub session: Session,
    pub evidence: Evidence,
    /// The session's process, once it has been verified against the evidence.
    pub verified_process: Option<Process>,
    /// The longest that `updated_at` may stand still, for an agent with a heartbeat.
    pub heartbeat_timeout: Option<SignedDuration>,
    pub transcript: Option<Arc<dyn Transcript>>,
    /// The part of the transcript's summary that the reader has read already.
    pub summary: Option<Arc<LogSummary>>,
    pub resume: Option<ResumeCommand>,
    /// Whether the log is known to lack one of the texts that `--grep` looks for.
    pub lacks_grep_text: bool,
}

impl SessionReport {
    pub fn new(session: Session, evidence: Evidence) -> Self {
        Self {
            session,
            evidence,
            verified_process: None,
            heartbeat_timeout: None,
            transcript: None,
            summary: None,
            resume: None,
            lacks_grep_text: false,
        }
    }

    /// The report of a session that was found in the process table, with just what that says.
    pub fn from_process(agent: &'static str, pid: Pid, mut process: Process) -> Self {
        process.started = os::start_time(pid, &process);
        // The start is part of the key, since a later process may get the same pid.
        let start = match process.start_ticks {
            Some(ticks) => ticks.to_string(),
            None => process.started.to_string(),
        };
        let session = Session {
            key: Key::new(agent, Some(pid), &[Some(&start)]),
            agent: agent.into(),
            pid: Some(pid),
            started_at: Some(process.started),
            cwd: os::cwd(pid),
            uid: os::user_id(),
            ..Session::default()
        };
        Self::new(session, Evidence::InProcessTable(process))
    }

    /// Marks the process as a daemon, whose directory and terminal are not its sessions'.
    pub fn in_daemon(mut self) -> Self {
        self.cwd = None;
        self.local.hosting = Hosting::Daemon;
        self
    }

    /// Sets the id, and a key that tells the session from the others in the same process.
    pub fn set_id_and_key(&mut self, id: String) {
        self.key = self.key_for_id(&id);
        self.id = Some(id);
    }

    /// Makes this a sub-agent of the session in the same process that was given this id by
    /// [`Self::set_id_and_key`]. `None` clears the parent.
    pub fn set_parent(&mut self, id: Option<String>) {
        self.local.is_subagent = id.is_some();
        self.parent = id.map(|id| {
            Arc::new(Parent {
                key: Some(self.key_for_id(&id)),
                id: Some(id),
                name: None,
            })
        });
    }

    fn key_for_id(&self, id: &str) -> Key {
        Key::new(&self.agent, self.pid, &[Some(id)])
    }

    /// The session's process, if the reader found it in the process table.
    pub fn found_process(&self) -> Option<Process> {
        match self.evidence {
            Evidence::InProcessTable(process) => Some(process),
            _ => None,
        }
    }

    /// The path of the controlling terminal of the process that the reader found.
    pub(super) fn terminal_path(&self) -> Option<String> {
        let terminal = self.found_process()?.tty?;
        Some(terminal.to_string())
    }

    /// The session's own name, else the name that its supervisor gave it, else its directory's.
    pub fn best_name(&self) -> Option<String> {
        self.name
            .clone()
            .or_else(|| self.supervision.as_ref()?.name.clone())
            .or_else(|| text::clean_file_name(self.cwd.as_ref()?))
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
