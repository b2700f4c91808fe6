//! The machine at one moment, shared by all readers so that nothing is asked twice.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use jiff::Timestamp;

use super::folders::LogFolders;
use super::recognition::{self, AgentCandidate, AgentProcess, KnownLaunchers};
use super::request::ReadRequest;
use super::spec::AgentSpec;
use crate::base::cache::Cache;
use crate::base::parallel::lock;
use crate::input::settings::SettingsCache;
use crate::os::context::Context;
use crate::os::{self, Pid, ProcessSearch, ProcessTable};
use crate::session::Key;
use crate::transcript::Transcript;
use crate::transcript::account::UsageTotals;
use crate::transcript::{LogFile, LogFormat, TailCache};

/// What is remembered from one listing to the next. The default suits a single listing.
#[derive(Default)]
pub struct Caches {
    /// How far each log has been parsed. `None` if there will be no next listing.
    tails: Option<Arc<TailCache>>,
    pub log_folders: LogFolders,
    pub settings: Arc<SettingsCache>,
    /// When each session's pending command was last seen to run.
    pub(super) command_last_seen: Mutex<HashMap<Key, Timestamp>>,
    accounts: Cache<Key, Option<CachedAccount>>,
    scanner_by_executable: Mutex<ProcessSearch>,
    scanner_by_name: Mutex<ProcessSearch>,
    launchers: Mutex<KnownLaunchers>,
}

impl Caches {
    /// The caches for a command that lists repeatedly, such as `watch`.
    pub fn for_repeated_listings() -> Self {
        Self {
            tails: Some(Arc::default()),
            ..Self::default()
        }
    }

    fn has_next_listing(&self) -> bool {
        self.tails.is_some()
    }
}

/// What a session had used when its transcript was last read.
struct CachedAccount {
    account: UsageTotals,
    last_write: Option<Timestamp>,
}

/// The environment, the clock and the process table for one listing.
///
/// Each part is looked up when it is first asked for, and then stays as it was.
pub struct Scan<'a> {
    pub context: &'a Context,
    pub caches: &'a Caches,
    pub now: Timestamp,
    pub table: ProcessTable,
    pub specs: Vec<&'static AgentSpec>,
    /// The agents that a search of the process table looks for.
    searched_specs: Vec<&'static AgentSpec>,
    /// The agent, if any, of each process in a request's focus.
    agent_by_pid: Mutex<HashMap<Pid, Option<&'static str>>>,
    candidates_by_executable: OnceLock<Vec<AgentCandidate>>,
    candidates_by_name: OnceLock<Vec<AgentCandidate>>,
    sandbox: OnceLock<Option<&'static str>>,
}

impl<'a> Scan<'a> {
    pub fn new(context: &'a Context, caches: &'a Caches, specs: Vec<&'static AgentSpec>) -> Self {
        let searched_specs = specs
            .iter()
            .copied()
            .filter(|spec| !spec.has_registry || !spec.process.executables.is_empty())
            .collect();
        Self {
            context,
            caches,
            now: (context.clock)(),
            table: ProcessTable::default(),
            specs,
            searched_specs,
            agent_by_pid: Mutex::default(),
            candidates_by_executable: OnceLock::new(),
            candidates_by_name: OnceLock::new(),
            sandbox: OnceLock::new(),
        }
    }

    /// The spec of the agent with this name.
    pub fn spec(&self, agent: &str) -> Option<&'static AgentSpec> {
        self.specs.iter().copied().find(|spec| spec.name == agent)
    }

    /// A handle to the log at `path`. A later listing parses only what has been appended to it.
    pub fn log_file(&self, path: &Path, format: &'static LogFormat) -> LogFile {
        LogFile::new(path, format, self.caches.tails.clone())
    }

    /// What a session has used. Adding that up reads the whole transcript, so a later listing does
    /// it again only if the transcript has been written to.
    pub fn usage_totals(&self, session: Key, transcript: &dyn Transcript) -> UsageTotals {
        if !self.caches.has_next_listing() {
            return UsageTotals::of(transcript);
        }
        let accounts = &self.caches.accounts;
        accounts.with_entry(session, || None, |cached| read_account(transcript, cached))
    }

    /// The caller's process and those above it, nearest first.
    pub fn caller_lineage(&self) -> impl Iterator<Item = Pid> {
        self.table.ancestry(self.context.pid)
    }

    /// Why no other process can be seen, if the caller is in a sandbox.
    pub fn sandbox(&self) -> Option<&'static str> {
        *self.sandbox.get_or_init(|| self.detect_sandbox())
    }

    fn detect_sandbox(&self) -> Option<&'static str> {
        let agents_sandbox = self
            .specs
            .iter()
            .find_map(|spec| (spec.sandbox)(self.context, &self.table));
        if os::hides_processes() {
            Some(agents_sandbox.unwrap_or("a sandbox hides other processes"))
        } else if os::SANDBOXES_RENUMBER {
            agents_sandbox
        } else {
            None
        }
    }

    /// This user's processes of an agent. The process table is searched at most once, and not for
    /// an agent that is out of the request's focus.
    pub fn processes(&self, spec: &AgentSpec, request: &ReadRequest) -> Vec<AgentProcess<'_>> {
        if let Some(focus) = &request.focus
            && !self.is_in_focus(spec, focus)
        {
            return Vec::new();
        }
        let candidates = self.candidates();
        let mut launchers = lock(&self.caches.launchers);
        recognition::confirm_all(spec, candidates, &self.table, &mut launchers)
    }

    /// Whether the caller has one of this agent's variables, or a process in `focus` is the agent.
    fn is_in_focus(&self, spec: &AgentSpec, focus: &[Pid]) -> bool {
        let has_variable = spec
            .variables
            .iter()
            .any(|variable| self.context.var(variable.name).is_some());
        let is_this_agent = |pid: &Pid| self.agent_of(*pid) == Some(spec.name);
        has_variable || focus.iter().any(is_this_agent)
    }

    fn agent_of(&self, pid: Pid) -> Option<&'static str> {
        *lock(&self.agent_by_pid).entry(pid).or_insert_with(|| {
            let candidate = recognition::recognise(&self.searched_specs, pid, os::executable)?;
            Some(candidate.agent())
        })
    }

    /// The processes whose executable and arguments are any agent's, before they are confirmed.
    pub fn candidates(&self) -> &[AgentCandidate] {
        let recognise = |pid| recognition::recognise(&self.searched_specs, pid, os::executable);
        self.candidates_by_executable
            .get_or_init(|| lock(&self.caches.scanner_by_executable).find(recognise))
    }

    /// Whether the process table has been searched already, so that [`Self::candidates`] is free.
    pub fn has_searched_processes(&self) -> bool {
        self.candidates_by_executable.get().is_some()
    }

    /// This user's processes that run under an agent's name, even if their executable is another,
    /// such as an emulator's.
    ///
    /// This reads every command line, and a name proves little. So it suits only a reader that has
    /// other proof.
    pub fn processes_by_name(
        &self,
        spec: &AgentSpec,
        request: &ReadRequest,
    ) -> Vec<AgentProcess<'_>> {
        if request.focus.is_some() {
            return Vec::new();
        }
        let no_executable = |_| None;
        let recognise = |pid| recognition::recognise(&self.searched_specs, pid, no_executable);
        let candidates = self
            .candidates_by_name
            .get_or_init(|| lock(&self.caches.scanner_by_name).find(recognise));
        let mut launchers = KnownLaunchers::default();
        recognition::confirm_all(spec, candidates, &self.table, &mut launchers)
    }
}

/// The `cached` account if the transcript is unchanged, or else a new one, which is then cached.
fn read_account(transcript: &dyn Transcript, cached: &mut Option<CachedAccount>) -> UsageTotals {
    // A database's newest rows are not in its main file, so that file's time says nothing.
    let has_plain_files = transcript.plain_files().is_some();
    let last_write = transcript.last_write();
    if let Some(cached) = cached
        && has_plain_files
        && last_write.is_some()
        && cached.last_write == last_write
        && cached.account.faults.is_empty()
    {
        return cached.account.clone();
    }
    let account = UsageTotals::of(transcript);
    *cached = Some(CachedAccount {
        account: account.clone(),
        last_write: if has_plain_files { last_write } else { None },
    });
    account
}
