//! Recognises one process as an agent's, and confirms that it is.

use std::path::{Path, PathBuf};

use super::arguments::AgentArguments;
use super::executable::{is_interpreter, program_name};
use super::rule::{Proof, Purpose};
use crate::discover::spec::AgentSpec;
use crate::os::{self, CommandLine, Pid, Process, ProcessTable, RunState};

/// A process whose executable and command line are an agent's.
pub struct AgentCandidate {
    spec: &'static AgentSpec,
    program: CommandLine,
    /// The index at which the agent's own arguments begin, after those of its interpreter.
    first_argument: usize,
    pub purpose: Purpose,
    find_executable: FindExecutable,
}

/// Looks up a process's executable. If this gives `None`, the first word of the process's command
/// line stands in for it.
type FindExecutable = fn(Pid) -> Option<PathBuf>;

/// A candidate that has been confirmed as a running agent of this user's.
pub struct AgentProcess<'a> {
    pub pid: Pid,
    pub process: Process,
    pub purpose: Purpose,
    pub arguments: AgentArguments<'a>,
}

/// Tells which of the agents in `specs` a process is, if any.
///
/// This runs for every process on the machine. Most are ruled out by their executable, which takes
/// one system call.
pub fn recognise(
    specs: &[&'static AgentSpec],
    pid: Pid,
    find_executable: FindExecutable,
) -> Option<AgentCandidate> {
    let executable = find_executable(pid);
    let may_be_agent = match &executable {
        Some(path) => may_run_agent(specs, path),
        // A process with privileges of its own hides its executable even from its user.
        None => os::is_mine(pid),
    };
    if !may_be_agent {
        return None;
    }

    let program = os::program(pid, |_| true)?;
    let words: Vec<_> = program.words().collect();
    let executable = match executable {
        Some(path) => path,
        None => PathBuf::from(words.first()?),
    };
    for &spec in specs {
        let rule = &spec.process;
        if let Some(first_argument) = rule.first_argument(&executable, &words)
            && let Some(purpose) = rule.purpose(&words[first_argument..])
        {
            if lacks_file_beside(&rule.proof, &executable) {
                return None;
            }
            return Some(AgentCandidate {
                spec,
                program,
                first_argument,
                purpose,
                find_executable,
            });
        }
    }
    None
}

/// Whether the command line of a process with this executable is worth reading.
fn may_run_agent(specs: &[&AgentSpec], executable: &Path) -> bool {
    let name = program_name(executable);
    is_interpreter(name) || specs.iter().any(|spec| spec.process.is_executable(name))
}

/// Whether the `proof` asks for a file beside the agent's own executable, and that is missing.
fn lacks_file_beside(proof: &Proof, executable: &Path) -> bool {
    let Proof::FileBeside(name) = proof else {
        return false;
    };
    !is_interpreter(program_name(executable)) && !executable.with_file_name(name).exists()
}

/// Whether the `proof` asks for an open file, and the process has no such file open.
fn lacks_open_file(proof: &Proof, pid: Pid) -> bool {
    let Proof::OpenFile(suffix) = proof else {
        return false;
    };
    let open_files = os::open_files(pid);
    !open_files.iter().any(|file| file.path.ends_with(suffix))
}

impl AgentCandidate {
    /// The agent's name.
    pub fn agent(&self) -> &'static str {
        self.spec.name
    }

    pub fn pid(&self) -> Pid {
        self.program.pid
    }

    /// The agent's own arguments, without its interpreter's.
    pub fn arguments(&self) -> AgentArguments<'_> {
        let words = self.program.words().skip(self.first_argument).collect();
        AgentArguments::new(words, self.spec.process.options_with_value)
    }

    /// Checks that the process still runs, is this user's, and really is the agent.
    pub fn confirm(&self, table: &ProcessTable) -> Option<AgentProcess<'_>> {
        let pid = self.pid();
        let process = table.process(pid).found()?;
        if process.state == RunState::Zombie
            || self.is_starting_command(&process)
            || !os::is_mine(pid)
            || lacks_open_file(&self.spec.process.proof, pid)
        {
            return None;
        }
        Some(AgentProcess {
            pid,
            process,
            purpose: self.purpose,
            arguments: self.arguments(),
        })
    }

    /// Whether this is a command that the agent runs. Each is a copy of the agent for an instant,
    /// and may have become its own program since it was recognised.
    fn is_starting_command(&self, process: &Process) -> bool {
        let is_copy = process.is_fork && process.parent.is_some_and(|pid| self.is_same_agent(pid));
        is_copy || !self.is_same_agent(self.pid())
    }

    fn is_same_agent(&self, pid: Pid) -> bool {
        recognise(&[self.spec], pid, self.find_executable).is_some()
    }
}
