//! One look at the machine, shared by all readers so that nothing is asked twice.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock};

use jiff::Timestamp;

use super::agent::recognition::{self, Launch, Launchers, Sighting};
use super::agent::{self, Driver};
use super::folders::Folders;
use super::log::Logs;
use crate::base::parallel::lock;
use crate::os::context::Context;
use crate::os::{Pid, Scanner, Table};
use crate::session::{Hosting, Key, Needs};

/// The readers, and what they remember from one look to the next.
pub struct Readers {
    pub drivers: Vec<Box<dyn Driver>>,
    pub logs: Logs,
    pub folders: Folders,
    /// When each session's pending command was last seen to run.
    pub commands_seen: Mutex<HashMap<Key, Timestamp>>,
    scanner: Mutex<Scanner>,
    name_scanner: Mutex<Scanner>,
    launchers: Mutex<Launchers>,
}

impl Readers {
    /// They remember logs only if there will be another look.
    pub fn new(is_following: bool) -> Self {
        Self {
            drivers: agent::drivers(),
            logs: Logs::new(is_following),
            folders: Folders::default(),
            commands_seen: Mutex::default(),
            scanner: Mutex::default(),
            name_scanner: Mutex::default(),
            launchers: Mutex::default(),
        }
    }

    fn driver(&self, agent: &str) -> Option<&dyn Driver> {
        self.drivers.iter().map(Box::as_ref).find(|driver| driver.name() == agent)
    }

    /// The driver that made a row. A supervisor's terminal has none, whichever agent it is named for.
    pub fn driver_of(&self, agent: &str, hosting: Hosting) -> Option<&dyn Driver> {
        self.driver(agent).filter(|_| hosting != Hosting::Terminal)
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
    /// The agent, if any, of each process in focus.
    agents: Mutex<HashMap<Pid, Option<&'static str>>>,
    sightings: OnceLock<Vec<Sighting>>,
    sightings_by_name: OnceLock<Vec<Sighting>>,
    sandbox: OnceLock<Option<&'static str>>,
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
            agents: Mutex::default(),
            sightings: OnceLock::new(),
            sightings_by_name: OnceLock::new(),
            sandbox: OnceLock::new(),
        }
    }

    pub fn drivers(&self) -> impl Iterator<Item = &'a dyn Driver> + use<'a> {
        self.readers.drivers.iter().map(AsRef::as_ref)
    }

    pub fn driver(&self, agent: &str) -> Option<&'a dyn Driver> {
        self.readers.driver(agent)
    }

    /// The caller's process and those above it, nearest first.
    pub fn caller_lineage(&self) -> impl Iterator<Item = Pid> {
        self.table.lineage(self.context.pid)
    }

    /// Whether this runs in an agent's sandbox, where no other process can be seen.
    pub fn is_sandboxed(&self) -> bool {
        self.sandbox().is_some()
    }

    /// The same in words, if it does.
    pub fn sandbox(&self) -> Option<&'static str> {
        *self.sandbox.get_or_init(|| {
            if self.table.program(Pid::INIT).is_some_and(|init| init.name() == "codex-linux-sandbox") {
                Some("Codex's sandbox hides other processes")
            } else if self.context.text_var("SANDBOX_RUNTIME") == Some("1") {
                Some("Claude Code's sandbox hides other processes")
            } else {
                None
            }
        })
    }

    /// This user's processes of an agent. The process table is scanned at most once, and not for an agent
    /// that is out of focus.
    pub fn launches(&self, driver: &dyn Driver) -> Vec<Launch<'_>> {
        let is_named = driver.variables().iter().any(|variable| self.context.var(variable.name).is_some());
        let is_agent = |pid: &Pid| {
            let sight = || recognition::sight(*pid).map(|sighting| sighting.agent());
            *lock(&self.agents).entry(*pid).or_insert_with(sight) == Some(driver.name())
        };
        if self.focus.as_ref().is_some_and(|focus| !is_named && !focus.iter().any(is_agent)) {
            return Vec::new();
        }
        let sightings = self.sightings.get_or_init(|| lock(&self.readers.scanner).find(recognition::sight));
        recognition::launches(driver.name(), sightings, &self.table, &mut lock(&self.readers.launchers))
    }

    /// This user's processes that run under an agent's name, whatever their executable. The scan is slow, and
    /// a name proves little, so it is for a driver that has other proof.
    pub fn launches_by_name(&self, driver: &dyn Driver) -> Vec<Launch<'_>> {
        if self.focus.is_some() {
            return Vec::new();
        }
        let scan = || lock(&self.readers.name_scanner).find(recognition::sight_by_name);
        let sightings = self.sightings_by_name.get_or_init(scan);
        recognition::launches(driver.name(), sightings, &self.table, &mut Launchers::new())
    }
}
