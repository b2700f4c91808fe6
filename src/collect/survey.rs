//! One look at the machine, shared by all readers so that nothing is asked twice.

use std::sync::{Mutex, OnceLock};

use jiff::Timestamp;

use super::agent::{self, Driver};
use super::folders::Folders;
use super::log::Logs;
use crate::base::parallel::lock;
use crate::os::context::Context;
use crate::os::{self, Pid, Process, Program, RunState, Scanner, Table};
use crate::session::Needs;

/// The readers, and what they remember from one look to the next.
pub struct Readers {
    pub drivers: Vec<Box<dyn Driver>>,
    pub logs: Logs,
    pub folders: Folders,
    scanner: Mutex<Scanner>,
}

impl Readers {
    /// They remember logs only if there will be another look.
    pub fn new(is_following: bool) -> Self {
        Self {
            drivers: agent::drivers(),
            logs: Logs::new(is_following),
            folders: Folders::default(),
            scanner: Mutex::default(),
        }
    }
}

pub struct Survey<'a> {
    pub context: &'a Context,
    pub readers: &'a Readers,
    pub needs: Needs,
    pub now: Timestamp,
    pub table: Table,
    /// If set, only sessions in these processes, or named by the caller's variables, are wanted.
    pub focus: Option<Vec<Pid>>,
    programs: OnceLock<Vec<Program>>,
    sandboxed: OnceLock<bool>,
}

impl<'a> Survey<'a> {
    pub fn new(context: &'a Context, readers: &'a Readers, needs: Needs) -> Self {
        Self {
            context,
            readers,
            needs,
            now: (context.clock)(),
            table: Table::default(),
            focus: None,
            programs: OnceLock::new(),
            sandboxed: OnceLock::new(),
        }
    }

    pub fn drivers(&self) -> impl Iterator<Item = &'a dyn Driver> + use<'a> {
        self.readers.drivers.iter().map(AsRef::as_ref)
    }

    pub fn driver(&self, agent: &str) -> Option<&'a dyn Driver> {
        self.drivers().find(|driver| driver.name() == agent)
    }

    /// The caller's process and those above it, nearest first.
    pub fn caller_lineage(&self) -> impl Iterator<Item = Pid> {
        self.table.lineage(self.context.pid)
    }

    /// Whether this runs in Codex's sandbox, where no other process can be seen.
    pub fn is_sandboxed(&self) -> bool {
        *self.sandboxed.get_or_init(|| os::program(Pid::INIT, |name| name == "codex-linux-sandbox").is_some())
    }

    /// This user's processes that `recognise` knows, among those that [`Driver::runs_as`] accepts.
    /// The process table is scanned at most once, and not for an agent that is out of focus.
    pub fn programs<T>(
        &self,
        driver: &dyn Driver,
        recognise: impl Fn(&Program) -> Option<T>,
    ) -> Vec<(Pid, Process, T)> {
        let is_agent = |pid: &Pid| {
            let program = self.table.program(*pid);
            program.is_some_and(|program| driver.runs_as(program.name()) && recognise(&program).is_some())
        };
        let is_named = driver.variables().iter().any(|variable| self.context.var(variable.name).is_some());
        if self.focus.as_ref().is_some_and(|focus| !is_named && !focus.iter().any(is_agent)) {
            return Vec::new();
        }
        let candidates = self.programs.get_or_init(|| {
            lock(&self.readers.scanner).programs(|name| self.drivers().any(|driver| driver.runs_as(name)))
        });
        // Each command that an agent runs is a copy of it for an instant, and may have moved on since the scan.
        let is_spawning = |pid: Pid, process: &Process| {
            process.is_fork && process.parent.is_some_and(|parent| is_agent(&parent))
                || os::program(pid, |name| driver.runs_as(name)).as_ref().and_then(&recognise).is_none()
        };
        let confirm = |program: &Program| {
            let role = recognise(program).filter(|_| os::is_mine(program.pid))?;
            let process = self.table.process(program.pid).found()?;
            let is_session = process.state != RunState::Zombie && !is_spawning(program.pid, &process);
            is_session.then_some((program.pid, process, role))
        };
        candidates.iter().filter(|program| driver.runs_as(program.name())).filter_map(confirm).collect()
    }
}
