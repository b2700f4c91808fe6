//! Recognises one process as an agent's, and confirms that it is.

use std::path::PathBuf;

use super::arguments::Arguments;
use super::rule::{self, Proof, Purpose};
use crate::discover::spec::AgentSpec;
use crate::os::{self, Pid, Process, Program, RunState, Table};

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
