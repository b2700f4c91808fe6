//! The machine at one moment, shared by all readers so that nothing is asked twice.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use jiff::Timestamp;

use super::folders::Folders;
use super::recognition::{self, AgentProcess, Candidate, Launchers};
use super::request::Request;
use super::spec::AgentSpec;
use crate::base::cache::Cache;
use crate::base::parallel::lock;
use crate::input::Fault;
use crate::input::settings::Settings;
use crate::os::context::Context;
use crate::os::{self, Pid, Scanner, Table};
use crate::session::Key;
use crate::transcript::Transcript;
use crate::transcript::account::Account;
use crate::transcript::{Format, LogFile, TailCache};

/// What is remembered from one listing to the next.
#[derive(Default)]
pub struct Caches {
    /// `None` if there will be no next listing.
    tails: Option<Arc<TailCache>>,
    pub folders: Folders,
    pub settings: Arc<Settings>,
    /// When each session's pending command was last seen to run.
    pub commands_seen: Mutex<HashMap<Key, Timestamp>>,
    /// Each transcript's account, as of its last write.
    accounts: Cache<Key, Option<(Option<Timestamp>, Account)>>,
    by_executable: Mutex<Scanner>,
    by_name: Mutex<Scanner>,
    launchers: Mutex<Launchers>,
}

impl Caches {
    pub fn for_following() -> Self {
        Self {
            tails: Some(Arc::default()),
            ..Self::default()
        }
    }
}

/// Each part is looked up when it is first asked for, and then stays as it was.
pub struct Scan<'a> {
    pub context: &'a Context,
    pub caches: &'a Caches,
    pub now: Timestamp,
    pub table: Table,
    pub specs: Vec<&'static AgentSpec>,
    /// The agents that are found in the process table.
    scanned: Vec<&'static AgentSpec>,
    /// The agent, if any, of each process in a request's focus.
    agents: Mutex<HashMap<Pid, Option<&'static str>>>,
    by_executable: OnceLock<Vec<Candidate>>,
    by_name: OnceLock<Vec<Candidate>>,
    sandbox: OnceLock<Option<&'static str>>,
}

impl<'a> Scan<'a> {
    pub fn new(context: &'a Context, caches: &'a Caches, specs: Vec<&'static AgentSpec>) -> Self {
        Self {
            context,
            caches,
            now: (context.clock)(),
            table: Table::default(),
            scanned: specs
                .iter()
                .copied()
                .filter(|spec| !spec.process.executables.is_empty() || !spec.has_registry)
                .collect(),
            specs,
            agents: Mutex::default(),
            by_executable: OnceLock::new(),
            by_name: OnceLock::new(),
            sandbox: OnceLock::new(),
        }
    }

    pub fn spec(&self, agent: &str) -> Option<&'static AgentSpec> {
        self.specs.iter().copied().find(|spec| spec.name == agent)
    }

    pub fn log(&self, path: &Path, format: &'static Format) -> LogFile {
        LogFile::new(path, format, self.caches.tails.clone())
    }

    /// It takes the whole transcript, so a later listing has it again only if that has been written.
    pub fn account(&self, session: Key, transcript: &dyn Transcript) -> Result<Account, Fault> {
        if self.caches.tails.is_none() {
            return Account::of(transcript);
        }
        self.caches.accounts.with(
            session,
            || None,
            |kept| {
                // A database's newest rows are not in its file, so its time says nothing.
                let written = transcript.plain_files().and(transcript.last_write());
                if written.is_none() || kept.as_ref().is_none_or(|(then, _)| *then != written) {
                    *kept = Some((written, Account::of(transcript)?));
                }
                Ok(kept.clone().unwrap_or_default().1)
            },
        )
    }

    pub fn has_searched(&self) -> bool {
        self.by_executable.get().is_some()
    }

    /// The caller's process and those above it, nearest first.
    pub fn caller_lineage(&self) -> impl Iterator<Item = Pid> {
        self.table.lineage(self.context.pid)
    }

    /// Why no other process can be seen, if the caller is in an agent's sandbox.
    pub fn sandbox(&self) -> Option<&'static str> {
        *self.sandbox.get_or_init(|| {
            let named = self
                .specs
                .iter()
                .find_map(|spec| (spec.sandbox)(self.context, &self.table));
            if os::hides_processes() {
                named.or(Some("a sandbox hides other processes"))
            } else {
                named.filter(|_| os::SANDBOXES_RENUMBER)
            }
        })
    }

    /// This user's processes of an agent. The process table is scanned at most once, and not for an agent
    /// that is out of the request's focus.
    pub fn processes(&self, spec: &AgentSpec, request: &Request) -> Vec<AgentProcess<'_>> {
        let recognise = |pid| recognition::recognise(&self.scanned, pid, os::executable);
        let is_named = spec
            .variables
            .iter()
            .any(|variable| self.context.var(variable.name).is_some());
        let is_agent = |pid: &Pid| {
            *lock(&self.agents)
                .entry(*pid)
                .or_insert_with(|| Some(recognise(*pid)?.agent()))
                == Some(spec.name)
        };
        if request
            .focus
            .as_ref()
            .is_some_and(|focus| !is_named && !focus.iter().any(is_agent))
        {
            return Vec::new();
        }
        recognition::confirm(
            spec,
            self.candidates(),
            &self.table,
            &mut lock(&self.caches.launchers),
        )
    }

    /// The processes that look like an agent's, before they are checked.
    pub fn candidates(&self) -> &[Candidate] {
        let recognise = |pid| recognition::recognise(&self.scanned, pid, os::executable);
        self.by_executable
            .get_or_init(|| lock(&self.caches.by_executable).find(recognise))
    }

    /// This user's processes that run under an agent's name, whatever their executable, such as an emulator's.
    /// This reads every command line, and a name proves little, so it is for a reader that has other proof.
    pub fn processes_by_name(&self, spec: &AgentSpec, request: &Request) -> Vec<AgentProcess<'_>> {
        if request.focus.is_some() {
            return Vec::new();
        }
        let recognise = |pid| recognition::recognise(&self.scanned, pid, |_| None);
        let candidates = self
            .by_name
            .get_or_init(|| lock(&self.caches.by_name).find(recognise));
        recognition::confirm(spec, candidates, &self.table, &mut Launchers::new())
    }
}
