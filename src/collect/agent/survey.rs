//! One look at the machine, shared by all readers so that nothing is asked twice.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use jiff::Timestamp;

use super::Driver;
use crate::os::context::Context;
use crate::os::{self, Kernel, Pid, Process, Program, RunState};

/// Deeper than any real process tree. Pids that are reused during a walk could form a loop.
const MAX_ANCESTORS: usize = 1024;

pub struct Survey<'a> {
    pub context: &'a Context,
    pub now: Timestamp,
    pub kernel: Kernel,
    pub drivers: Vec<Box<dyn Driver>>,
    /// If set, only sessions in these processes, or named by the caller's variables, are wanted.
    pub focus: Option<Vec<Pid>>,
    parents: Mutex<HashMap<Pid, Option<Pid>>>,
    programs: OnceLock<Vec<Program>>,
    sandboxed: OnceLock<bool>,
}

impl<'a> Survey<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self {
            context,
            now: (context.clock)(),
            kernel: Kernel::new(),
            drivers: super::drivers(),
            focus: None,
            parents: Mutex::default(),
            programs: OnceLock::new(),
            sandboxed: OnceLock::new(),
        }
    }

    pub fn driver(&self, agent: &str) -> Option<&dyn Driver> {
        self.drivers.iter().map(AsRef::as_ref).find(|driver| driver.name() == agent)
    }

    /// `first` and the processes above it, nearest first, each looked up only when reached.
    pub fn lineage(&self, first: Option<Pid>) -> impl Iterator<Item = Pid> {
        let mut last = None;
        std::iter::from_fn(move || {
            last = last.map_or(first, |pid| self.parent_of(pid));
            last
        })
        .take(MAX_ANCESTORS)
    }

    fn parent_of(&self, pid: Pid) -> Option<Pid> {
        let parents = || self.parents.lock().unwrap_or_else(PoisonError::into_inner);
        let known = parents().get(&pid).copied();
        known.unwrap_or_else(|| {
            let parent = (pid != Pid::INIT).then(|| self.kernel.process(pid).found()?.parent).flatten();
            parents().insert(pid, parent);
            parent
        })
    }

    /// Whether this runs in Codex's sandbox, where no other process can be seen.
    pub fn is_sandboxed(&self) -> bool {
        *self.sandboxed.get_or_init(|| os::program(Pid::INIT, |name| name == "codex-linux-sandbox").is_some())
    }

    /// This user's processes that `recognise` knows, among those that [`Driver::runs_as`] accepts.
    /// The process table is scanned at most once, and not for a caller who is outside the agent.
    pub fn programs<T>(
        &self,
        driver: &dyn Driver,
        recognise: impl Fn(&Program) -> Option<T>,
    ) -> Vec<(Pid, Process, T)> {
        let is_agent = |pid: &Pid| {
            os::program(*pid, |name| driver.runs_as(name)).as_ref().and_then(&recognise).is_some()
        };
        let is_named = driver.variables().iter().any(|variable| self.context.var(variable.name).is_some());
        if self.focus.as_ref().is_some_and(|focus| !is_named && !focus.iter().any(is_agent)) {
            return Vec::new();
        }
        let table = self
            .programs
            .get_or_init(|| os::programs(|name| self.drivers.iter().any(|driver| driver.runs_as(name))));
        // Each command that an agent runs is a copy of it for an instant, and may have moved on since the scan.
        let is_spawning = |pid: Pid, process: &Process| {
            process.is_fork && process.parent.is_some_and(|parent| is_agent(&parent)) || !is_agent(&pid)
        };
        let confirm = |program: &Program| {
            let (pid, role) = (program.pid, recognise(program).filter(|_| os::is_mine(program.pid))?);
            let process =
                self.kernel.process(pid).found().filter(|process| process.state != RunState::Zombie)?;
            (!is_spawning(pid, &process)).then_some((pid, process, role))
        };
        table.iter().filter(|program| driver.runs_as(program.name())).filter_map(confirm).collect()
    }
}
