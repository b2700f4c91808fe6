//! Finds the processes that a signal would reach, and the other sessions that those belong to.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};

use regex_lite::Regex;

use super::finding::{Finding, FindingKind};
use super::workspace::{Company, Workspace};
use crate::collect::processes;
use crate::os::usage::{Ports, ProcessTrees};
use crate::os::{self, Kernel, Pid, System, ancestors};
use crate::session::Session;
use crate::shell::effect::{Effect, Victims};
use crate::shell::program::Program;

/// Linux keeps this much of a program's name.
const SHORT_NAME: usize = 15;

pub struct NamedProcess {
    pub pid: Pid,
    /// The kernel's short name, which may be shown.
    pub name: String,
    group: Option<Pid>,
}

impl NamedProcess {
    /// The name that `pkill` and `killall` go by. On macOS that is from the command line, so it is
    /// for matching, never for showing.
    fn name_to_match(&self) -> String {
        if System::CURRENT == System::MacOs
            && let Some(program) = os::program(self.pid, |_| true)
        {
            return program.name().to_owned();
        }
        self.name.clone()
    }

    fn is_named(&self, wanted: &str) -> bool {
        let name = self.name_to_match();
        let may_be_cut = System::CURRENT == System::Linux && name.len() >= SHORT_NAME;
        wanted == name || may_be_cut && wanted.starts_with(&name)
    }
}

/// This user's processes, which are listed only if a command asks about some.
#[derive(Default)]
pub struct Processes(OnceCell<Vec<NamedProcess>>);

impl Processes {
    fn all(&self) -> &[NamedProcess] {
        self.0.get_or_init(|| {
            let kernel = Kernel::default();
            let describe = |pid| {
                Some(NamedProcess {
                    pid,
                    name: ancestors::short_name(&kernel, pid)?,
                    group: kernel.process(pid).found()?.group,
                })
            };
            let own = os::program_pids()
                .into_iter()
                .filter(|pid| os::is_mine(*pid));
            own.filter_map(describe).collect()
        })
    }

    pub fn matching(&self, victims: &Victims) -> Vec<&NamedProcess> {
        let mut found: Vec<_> = self.all().iter().collect();
        match victims {
            Victims::Number(number) => match number.strip_prefix('-') {
                Some("1") => {}
                Some(group) => {
                    found.retain(|other| other.group.is_some() && other.group == Pid::parse(group))
                }
                None => found.retain(|other| Some(other.pid) == Pid::parse(number)),
            },
            Victims::Matching {
                pattern,
                in_command_line,
            } => {
                let Ok(pattern) = Regex::new(pattern) else {
                    return Vec::new();
                };
                if *in_command_line {
                    found.retain(|other| pattern.is_match(&command_line(other.pid)));
                } else {
                    found.retain(|other| pattern.is_match(&other.name_to_match()));
                }
            }
            Victims::Named(name) => found.retain(|other| other.is_named(name)),
            Victims::ListeningOn(range) => {
                let mut ports = Ports::default();
                ports.refresh();
                found.retain(|other| {
                    let held = ports.for_process(other.pid).unwrap_or_default();
                    held.iter().any(|port| range.contains(port))
                });
            }
        }
        found
    }

    /// The lines of `ps`, as far as a pipeline takes pids from them.
    pub fn table(&self, ps: &Program<'_>) -> Vec<String> {
        let flags = ps.arguments.first().map(|flags| flags.text());
        let user = if flags.is_some_and(|flags| flags.contains(['u', 'f'])) {
            "user "
        } else {
            ""
        };
        let line =
            |process: &NamedProcess| format!("{user}{} {}", process.pid, command_line(process.pid));
        self.all().iter().map(line).collect()
    }
}

/// For matching, never for showing.
fn command_line(pid: Pid) -> String {
    os::whole_command_line(pid)
        .unwrap_or_default()
        .replace('\n', " ")
}

/// A finding for each other session with a process that the effects would signal.
pub fn findings(
    effects: &[Effect],
    processes: &Processes,
    workspace: &mut Workspace<'_>,
) -> Vec<Finding> {
    let mut signalled = BTreeMap::new();
    for effect in effects {
        if let Effect::Signal(victims) = effect {
            signalled.extend(
                processes
                    .matching(victims)
                    .into_iter()
                    .map(|process| (process.pid, process)),
            );
        }
    }
    if signalled.is_empty() {
        return Vec::new();
    }
    let (context, query) = (workspace.context, workspace.query.clone());
    let company = workspace.company();
    let mut owners = attached_owners(company.sessions());
    // Only a process's variables tell whose it is, once it has detached itself.
    let detached: Vec<_> = signalled
        .keys()
        .copied()
        .filter(|pid| !owners.contains_key(pid))
        .collect();
    if !detached.is_empty() && company.others().next().is_some() {
        for row in processes::find(context, &query, company.sessions(), Some(&detached)) {
            let owner = company
                .sessions()
                .iter()
                .position(|session| session.key == row.session.key && row.session.is_running());
            owners.entry(row.pid).or_default().extend(owner);
        }
    }

    let mut findings = BTreeMap::new();
    for (pid, process) in signalled {
        for &index in owners.get(&pid).into_iter().flatten() {
            let session = &company.sessions()[index];
            if !is_callers(session, company) {
                let predicate =
                    format!("runs {} (pid {pid}), which this would signal", process.name);
                findings.entry(index).or_insert_with(|| {
                    Finding::about_peer(session, FindingKind::WorkAtRisk, &predicate)
                });
            }
        }
    }
    findings.into_values().collect()
}

/// The sessions of each process that is a session's own, or below one.
fn attached_owners(sessions: &[Session]) -> BTreeMap<Pid, Vec<usize>> {
    let roots: HashSet<_> = sessions.iter().filter_map(Session::verified_pid).collect();
    let mut trees = ProcessTrees::default();
    trees.refresh();
    let mut owners: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, session) in sessions.iter().enumerate() {
        let Some(root) = session.verified_pid() else {
            continue;
        };
        for (pid, _) in trees.tree(root, None, |pid| roots.contains(&pid)) {
            owners.entry(pid).or_default().push(index);
        }
    }
    owners
}

/// What the caller has started is the caller's to end.
fn is_callers(session: &Session, company: &Company<'_>) -> bool {
    let caller = company.caller();
    caller
        .is_some_and(|caller| session.pid == caller.pid || session.parent_key() == Some(caller.key))
}
