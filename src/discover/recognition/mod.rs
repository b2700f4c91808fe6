//! Tells which agent a process is, by its executable and its arguments. The name that the kernel keeps is
//! of no use: Node 24 calls every process `MainThread`.

mod arguments;
mod rule;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use super::spec::AgentSpec;
use crate::os::{self, Pid, Process, Program, RunState, Scanner, Table};

pub use arguments::Arguments;
pub use rule::{Proof, Purpose, Rule};

/// Node has started its threads by this age.
const BOOT: Duration = Duration::from_millis(100);
/// A launcher has started the agent by this age, even under load.
const LOADING: Duration = Duration::from_secs(30);

/// A process whose executable and command line are an agent's.
pub struct Candidate {
    spec: &'static AgentSpec,
    program: Program,
    /// Where the agent's own arguments begin, behind those of its interpreter.
    first_argument: usize,
    pub purpose: Purpose,
    executable_of: ExecutableOf,
}

/// Where this gives nothing, the name that the process runs under stands for its executable.
type ExecutableOf = fn(Pid) -> Option<PathBuf>;

/// A candidate that has been checked: it is this user's, it runs, and it is no launcher.
pub struct AgentProcess<'a> {
    pub pid: Pid,
    pub process: Process,
    pub purpose: Purpose,
    pub arguments: Arguments<'a>,
}

/// This user's processes of one agent, by a scan of their own.
pub fn each_process<T>(
    spec: &'static AgentSpec,
    visit: impl FnMut(&AgentProcess<'_>) -> Option<T>,
) -> Vec<T> {
    let candidates = Scanner::default().find(|pid| recognise(&[spec], pid, os::executable));
    confirm(spec, &candidates, &Table::default(), &mut Launchers::new())
        .iter()
        .filter_map(visit)
        .collect()
}

/// Most processes are ruled out by their executable, which takes one system call.
pub fn recognise(
    specs: &[&'static AgentSpec],
    pid: Pid,
    executable_of: ExecutableOf,
) -> Option<Candidate> {
    let executable = executable_of(pid);
    let may_fit = |path: &PathBuf| rule::may_fit(specs.iter().map(|spec| &spec.process), path);
    // A process with privileges of its own hides its executable even from its user.
    if !executable
        .as_ref()
        .map_or_else(|| os::is_mine(pid), may_fit)
    {
        return None;
    }
    let program = os::program(pid, |_| true)?;
    let words: Vec<_> = program.words().collect();
    let executable = executable.or_else(|| words.first().map(PathBuf::from))?;
    let (spec, first_argument, purpose) = specs.iter().find_map(|&spec| {
        let first_argument = spec.process.first_argument(&executable, &words)?;
        Some((
            spec,
            first_argument,
            spec.process.purpose(&words[first_argument..])?,
        ))
    })?;
    let is_proven = match spec.process.proof {
        Proof::Beside(name) if !rule::is_interpreter(&executable) => {
            executable.with_file_name(name).exists()
        }
        _ => true,
    };
    is_proven.then_some(Candidate {
        spec,
        program,
        first_argument,
        purpose,
        executable_of,
    })
}

impl Candidate {
    pub fn agent(&self) -> &'static str {
        self.spec.name
    }

    pub fn arguments(&self) -> Arguments<'_> {
        Arguments::new(
            self.program.words().skip(self.first_argument).collect(),
            self.spec.process.valued,
        )
    }

    pub fn pid(&self) -> Pid {
        self.program.pid
    }

    pub fn confirm(&self, table: &Table) -> Option<AgentProcess<'_>> {
        let pid = self.program.pid;
        let process = table
            .process(pid)
            .found()
            .filter(|process| process.state != RunState::Zombie)?;
        // Each command that an agent runs is a copy of it for an instant, and may have moved on since the scan.
        let is_spawning =
            process.is_fork && self.is_agent(process.parent) || !self.is_agent(Some(pid));
        let is_proven = || match self.spec.process.proof {
            Proof::Holds(file) => os::open_files(pid)
                .iter()
                .any(|open| open.path.ends_with(file)),
            _ => true,
        };
        (os::is_mine(pid) && !is_spawning && is_proven()).then_some(AgentProcess {
            pid,
            process,
            purpose: self.purpose,
            arguments: self.arguments(),
        })
    }

    fn is_agent(&self, pid: Option<Pid>) -> bool {
        pid.and_then(|pid| recognise(&[self.spec], pid, self.executable_of))
            .is_some()
    }
}

/// The processes of one agent among the candidates.
pub fn confirm<'a>(
    spec: &AgentSpec,
    candidates: &'a [Candidate],
    table: &Table,
    launchers: &mut Launchers,
) -> Vec<AgentProcess<'a>> {
    let own: Vec<_> = candidates
        .iter()
        .filter(|candidate| candidate.agent() == spec.name)
        .collect();
    let mut running: Vec<_> = own
        .iter()
        .filter_map(|candidate| candidate.confirm(table))
        .collect();
    if spec.process.relaunches {
        remove_launchers(&mut running, launchers.entry(spec.name).or_default());
    }
    running
}

/// The processes of each agent that only start it again, with other options. One outlives its child by a
/// moment, and is known then only by having been seen before.
pub type Launchers = HashMap<&'static str, HashSet<Pid>>;

fn remove_launchers(running: &mut Vec<AgentProcess<'_>>, known: &mut HashSet<Pid>) {
    let groups: HashMap<_, _> = running
        .iter()
        .map(|found| (found.pid, found.process.group))
        .collect();
    // A tool's shell has a process group of its own.
    let launcher = |child: &AgentProcess<'_>| {
        child
            .process
            .parent
            .filter(|pid| groups.get(pid) == Some(&child.process.group))
    };
    known.retain(|pid| groups.contains_key(pid));
    known.extend(running.iter().filter_map(launcher));
    running.retain(|found| {
        !known.contains(&found.pid) && (launcher(found).is_some() || !may_yet_launch(found))
    });
}

/// A launcher loads for seconds before it starts its child. A session soon starts some program, such as git.
fn may_yet_launch(found: &AgentProcess<'_>) -> bool {
    let age = jiff::Timestamp::now()
        .duration_since(found.process.started)
        .unsigned_abs();
    std::thread::sleep(BOOT.saturating_sub(age));
    age < LOADING && os::is_loading(found.pid)
}
