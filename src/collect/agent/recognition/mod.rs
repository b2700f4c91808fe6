//! Tells which agent a process is, by its executable and its arguments. The name that the kernel keeps is
//! of no use: Node 24 calls every process `MainThread`.

mod arguments;
mod rule;
mod rules;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

pub use arguments::Arguments;
pub use rule::Role;
use rule::{Proof, Rule};
use rules::{AGENTS, CLAUDE};

use crate::os::{self, Pid, Process, Program, RunState, Scanner, Table};

/// Node has started its threads by this age.
const BOOT: Duration = Duration::from_millis(100);
/// A launcher has started the agent by this age, even under load.
const LOADING: Duration = Duration::from_secs(30);

/// A process whose executable and command line are an agent's.
pub struct Sighting {
    rule: &'static Rule,
    program: Program,
    /// Where the agent's own arguments begin, behind those of its interpreter.
    first_argument: usize,
    pub role: Role,
    executable_of: ExecutableOf,
}

/// Where this gives nothing, the name that the process runs under stands for its executable.
type ExecutableOf = fn(Pid) -> Option<PathBuf>;

/// A sighting that has been checked: it is this user's, it runs, and it is no launcher.
pub struct Launch<'a> {
    pub pid: Pid,
    pub process: Process,
    pub role: Role,
    pub arguments: Arguments<'a>,
}

/// Most processes are ruled out by their executable, which takes one system call.
pub fn sight(pid: Pid) -> Option<Sighting> {
    sight_among(AGENTS, pid, os::executable)
}

/// Finds also an agent whose executable is another's, such as an emulator's. It reads every command line.
pub fn sight_by_name(pid: Pid) -> Option<Sighting> {
    sight_among(AGENTS, pid, |_| None)
}

/// This user's processes of Claude, for which a listing needs no scan.
pub fn claudes() -> Vec<Pid> {
    let sightings = Scanner::default().find(|pid| sight_among(CLAUDE, pid, os::executable));
    let table = Table::default();
    sightings.iter().filter_map(|sighting| Some(sighting.confirm(&table)?.pid)).collect()
}

fn sight_among(rules: &'static [Rule], pid: Pid, executable_of: ExecutableOf) -> Option<Sighting> {
    let executable = executable_of(pid);
    let may_fit = |path: &PathBuf| rule::may_fit(rules, path);
    // A process with privileges of its own hides its executable even from its user.
    if !executable.as_ref().map_or_else(|| os::is_mine(pid), may_fit) {
        return None;
    }
    let program = os::program(pid, |_| true)?;
    let words: Vec<_> = program.words().collect();
    let executable = executable.or_else(|| words.first().map(PathBuf::from))?;
    let (rule, first_argument, role) = rules.iter().find_map(|rule| {
        let first_argument = rule.first_argument(&executable, &words)?;
        Some((rule, first_argument, rule.role(&words[first_argument..])?))
    })?;
    let is_proven = match rule.proof {
        Proof::Beside(name) if !rule::is_interpreter(&executable) => executable.with_file_name(name).exists(),
        _ => true,
    };
    is_proven.then_some(Sighting { rule, program, first_argument, role, executable_of })
}

impl Sighting {
    pub fn agent(&self) -> &'static str {
        self.rule.agent
    }

    fn confirm(&self, table: &Table) -> Option<Launch<'_>> {
        let pid = self.program.pid;
        let process = table.process(pid).found().filter(|process| process.state != RunState::Zombie)?;
        // Each command that an agent runs is a copy of it for an instant, and may have moved on since the scan.
        let is_spawning = process.is_fork && self.is_agent(process.parent) || !self.is_agent(Some(pid));
        let words = self.program.words().skip(self.first_argument).collect();
        let arguments = Arguments::new(words, self.rule.valued);
        let is_proven = || match self.rule.proof {
            Proof::Holds(file) => os::open_files(pid).iter().any(|open| open.path.ends_with(file)),
            _ => true,
        };
        (os::is_mine(pid) && !is_spawning && is_proven()).then_some(Launch {
            pid,
            process,
            role: self.role,
            arguments,
        })
    }

    fn is_agent(&self, pid: Option<Pid>) -> bool {
        pid.and_then(|pid| sight_among(std::slice::from_ref(self.rule), pid, self.executable_of)).is_some()
    }
}

/// The processes of `agent` among the sightings.
pub fn launches<'a>(
    agent: &'static str,
    sightings: &'a [Sighting],
    table: &Table,
    launchers: &mut Launchers,
) -> Vec<Launch<'a>> {
    let own: Vec<_> = sightings.iter().filter(|sighting| sighting.agent() == agent).collect();
    let mut launches: Vec<_> = own.iter().filter_map(|sighting| sighting.confirm(table)).collect();
    if own.first().is_some_and(|sighting| sighting.rule.relaunches) {
        remove_launchers(&mut launches, launchers.entry(agent).or_default());
    }
    launches
}

/// The processes of each agent that only start it again, with other options. One outlives its child by a
/// moment, and is known then only by having been seen before.
pub type Launchers = HashMap<&'static str, HashSet<Pid>>;

fn remove_launchers(launches: &mut Vec<Launch<'_>>, known: &mut HashSet<Pid>) {
    let groups: HashMap<_, _> = launches.iter().map(|launch| (launch.pid, launch.process.group)).collect();
    // A tool's shell has a process group of its own.
    let launcher =
        |child: &Launch<'_>| child.process.parent.filter(|pid| groups.get(pid) == Some(&child.process.group));
    known.retain(|pid| groups.contains_key(pid));
    known.extend(launches.iter().filter_map(launcher));
    launches.retain(|launch| {
        !known.contains(&launch.pid) && (launcher(launch).is_some() || !may_yet_launch(launch))
    });
}

/// A launcher loads for seconds before it starts its child. A session soon starts some program, such as git.
fn may_yet_launch(launch: &Launch<'_>) -> bool {
    let age = jiff::Timestamp::now().duration_since(launch.process.started).unsigned_abs();
    std::thread::sleep(BOOT.saturating_sub(age));
    age < LOADING && os::is_loading(launch.pid)
}
