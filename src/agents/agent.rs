//! What squadrant asks of each agent's reader.

use std::path::Path;

use jiff::Timestamp;

use crate::discover::{AgentSpec, Findings, ReadRequest, Scan, SessionReport};
use crate::hook::HookProtocol;
use crate::input::Fault;
use crate::os::Pid;
use crate::os::context::Context;
use crate::session::Session;
use crate::transcript::{LogFormat, Transcript};

/// The reader of one agent's files and processes.
pub trait Agent: Send + Sync {
    fn spec(&self) -> &'static AgentSpec;

    /// The protocol of the agent's hook, if the guard can be installed in it.
    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        None
    }

    /// The formats of the agent's logs, for the fuzzers.
    #[cfg_attr(not(fuzzing), expect(dead_code))]
    fn formats(&self) -> &'static [&'static LogFormat] {
        &[]
    }

    /// Runs those of the agent's parsers of requests that are no [`LogFormat`], for the fuzzers.
    #[cfg(fuzzing)]
    fn parse_requests(&self, _bytes: &[u8]) -> Vec<crate::transcript::Line> {
        Vec::new()
    }

    /// The sessions that the agent's files and processes show. Whether each still runs is checked
    /// later.
    fn running(&self, scan: &Scan, request: &ReadRequest) -> Findings;

    /// The sessions that were active at or after `since`, whether or not they still run. Sub-agents
    /// are left out.
    fn ended(&self, _scan: &Scan, _request: &ReadRequest, _since: Timestamp) -> Findings {
        Findings::default()
    }

    /// For an agent that is listed by its records: the sessions that have none, which only a search
    /// of the process table finds.
    fn strays(&self, _scan: &Scan, _request: &ReadRequest, _listed: &[SessionReport]) -> Findings {
        Findings::default()
    }

    /// Why a process of this agent is not among the `listed` ones, for a user who misses a row.
    fn explain_missing(&self, _context: &Context, _listed: &[Pid]) -> Option<String> {
        None
    }

    /// Whether a sub-agent without a row of its own is still at work in this worktree.
    fn has_subagent_in(
        &self,
        _session: &Session,
        _transcript: &dyn Transcript,
        _tree: &Path,
    ) -> Result<bool, Fault> {
        Ok(false)
    }

    /// The process whose terminal shows a session that a daemon hosts, or why there is none.
    /// `title_of` gives the title of a process's pane.
    fn client_of(
        &self,
        session: &Session,
        _everyone: &[&Session],
        _title_of: &mut dyn FnMut(Pid) -> Option<String>,
    ) -> Result<Pid, &'static str> {
        session.local.client.ok_or(IN_A_SERVER)
    }
}

pub const IN_A_SERVER: &str = "it runs in an editor's server, and not in a terminal";
