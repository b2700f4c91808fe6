//! The rows of `processes`: what sessions have started, and what they have left running.

mod in_use;
mod owner;
mod row;
mod user_program;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

pub use self::row::{PROCESS_COLUMNS, ProcessRow, from_json};

use self::in_use::Leftover;
use self::owner::{Facts, Mark, Owner, Table};
use super::collector::Collector;
use crate::agents;
use crate::base::{parallel, text};
use crate::discover::Holds;
use crate::discover::recognition::{self, Purpose};
use crate::os::connections::{Connections, Role};
use crate::os::context::Context;
use crate::os::usage::{self, Ports};
use crate::os::{self, Kernel, Pid, RunState, ancestors};
use crate::session::{Health, Query, Scope, Session};

/// `sessions` are all that run, with what the `query` needs of each. With `only`, no other process's variables are read.
pub fn find(
    context: &Context,
    query: &Query,
    sessions: &[Session],
    only: Option<&[Pid]>,
) -> Vec<ProcessRow> {
    let kernel = Kernel::default();
    let processes = read_processes(&kernel, only);
    let table = table(&processes, sessions);
    let is_of_interest = |pid: &Pid| {
        table.lineage(*pid).any(|above| {
            table.hosts.contains_key(&above)
                || processes
                    .get(&above)
                    .is_some_and(|facts| !facts.marks.is_empty())
        })
    };
    let mut pids: Vec<_> = processes.keys().copied().filter(is_of_interest).collect();
    pids.retain(|pid| only.map_or(Some(*pid) != context.pid, |only| only.contains(pid)));
    pids.sort();

    let mut user_programs = HashMap::new();
    let mut is_user_program = |pid| {
        *user_programs
            .entry(pid)
            .or_insert_with(|| user_program::is_one(&kernel, pid))
    };
    let mut owned: Vec<_> = pids
        .into_iter()
        .filter_map(|pid| Some((pid, table.owner(pid, &mut is_user_program)?)))
        .collect();
    // A launcher is a part of its agent, and the caller's own shell is never left behind.
    let agents_and_caller = table
        .agents
        .keys()
        .chain(table.hosts.keys())
        .chain(&context.pid);
    let launchers: HashSet<_> = agents_and_caller
        .flat_map(|pid| table.lineage(*pid))
        .collect();
    owned.retain(|(pid, owner)| matches!(owner, Owner::Running(_)) || !launchers.contains(pid));

    let since = owned
        .iter()
        .filter(|(_, owner)| !matches!(owner, Owner::Running(_) | Owner::Unsure { id: None, .. }))
        .map(|(pid, _)| processes[pid].started)
        .min();
    let mut rows = rows(
        owned,
        &processes,
        &Owners::new(context, query, sessions, since),
    );
    user_programs.retain(|_, is_one| *is_one);
    spare_those_in_use(
        &mut rows,
        &user_programs
            .keys()
            .flat_map(|pid| table.lineage(*pid))
            .collect(),
    );
    rows
}

fn read_processes(kernel: &Kernel, only: Option<&[Pid]>) -> HashMap<Pid, Facts> {
    let variables: Vec<_> = agents::specs()
        .iter()
        .flat_map(|spec| spec.variables.iter().map(|variable| (spec.name, variable)))
        .filter(|(_, variable)| variable.holds != Holds::Other)
        .collect();
    let names: Vec<_> = variables
        .iter()
        .map(|(_, variable)| variable.name)
        .collect();
    let mark = |(name, value): (&str, String)| {
        let (agent, variable) = variables
            .iter()
            .find(|(_, variable)| variable.name == name)?;
        Some(Mark {
            agent,
            holds: variable.holds,
            value: text::clean(&value)?,
        })
    };
    let above: HashSet<_> = only
        .into_iter()
        .flatten()
        .flat_map(|pid| ancestors::of(*pid))
        .map(|ancestor| ancestor.pid)
        .collect();
    let look = |pid: &Pid| {
        let process = kernel
            .process(*pid)
            .found()
            .filter(|process| process.state != RunState::Zombie)?;
        let inherited = if only.is_none() || above.contains(pid) {
            os::variables(*pid, &names)
        } else {
            Vec::new()
        };
        let marks = inherited.into_iter().filter_map(mark).collect();
        Some((
            *pid,
            Facts {
                parent: process.parent,
                started: process.started,
                marks,
            },
        ))
    };
    parallel::filter_map(&os::program_pids(), 16, look)
        .into_iter()
        .collect()
}

/// Finds which of the processes are agents, and which sessions each has.
fn table<'a>(processes: &'a HashMap<Pid, Facts>, sessions: &'a [Session]) -> Table<'a> {
    let mut table = Table {
        processes,
        sessions,
        agents: HashMap::new(),
        unlisted_since: HashMap::new(),
        hosts: HashMap::new(),
    };
    for (index, session) in sessions.iter().enumerate() {
        if let Some(pid) = session.pid.filter(|_| session.is_verified()) {
            table.hosts.entry(pid).or_default().push(index);
        }
    }
    let specs = agents::specs();
    let pids = Vec::from_iter(processes.keys().copied());
    for agent in parallel::filter_map(&pids, 64, |pid| {
        recognition::recognise(&specs, *pid, os::executable)
    }) {
        table.agents.insert(agent.pid(), agent.agent());
        if agent.purpose == Purpose::Session && !table.hosts.contains_key(&agent.pid()) {
            let started = processes[&agent.pid()].started;
            let since = table.unlisted_since.entry(agent.agent()).or_insert(started);
            *since = started.min(*since);
        }
    }
    table
}

/// The sessions that processes may belong to.
struct Owners<'a> {
    running: &'a [Session],
    ended: Vec<Session>,
}

impl<'a> Owners<'a> {
    /// A session was active when it started a process, so none that ended before `since` matters.
    fn new(
        context: &Context,
        query: &Query,
        running: &'a [Session],
        since: Option<Timestamp>,
    ) -> Self {
        let period = since
            .map(|since| (context.clock)().duration_since(since) + SignedDuration::from_hours(1));
        let ended = period.map(|period| {
            Collector::once(
                context,
                &Query {
                    scope: Scope::Ended(period),
                    ..query.clone()
                },
            )
            .sessions
        });
        Self {
            running,
            ended: ended.unwrap_or_default(),
        }
    }

    /// With whether it is known to have ended.
    fn session(&self, owner: &Owner) -> (Session, bool) {
        let (agent, id) = match owner {
            Owner::Running(index) => return (self.running[*index].clone(), false),
            Owner::Unsure { agent, id } | Owner::Ended { agent, id } => (*agent, id),
        };
        let logged = self
            .ended
            .iter()
            .find(|session| id.is_some() && session.id == *id && session.agent == agent);
        let health = if matches!(owner, Owner::Ended { .. }) {
            Health::Dead
        } else {
            Health::Unknown
        };
        let session = logged.cloned().unwrap_or_else(|| Session {
            agent: agent.into(),
            id: id.clone(),
            health,
            ..Session::default()
        });
        // A daemon runs on for other directories, where nobody can have gone on from this session.
        let is_left = |ended: &Session| {
            self.running
                .iter()
                .all(|other| other.agent != agent || other.cwd.is_some() && other.cwd != ended.cwd)
        };
        let has_pid_variable = agents::find(agent).is_some_and(|agent| {
            agent
                .spec()
                .variables
                .iter()
                .any(|variable| variable.holds == Holds::Pid)
        });
        (
            session,
            health == Health::Dead || !has_pid_variable && logged.is_some_and(is_left),
        )
    }
}

/// The processes of ended sessions are all orphans here.
fn rows(
    owned: Vec<(Pid, Owner)>,
    processes: &HashMap<Pid, Facts>,
    owners: &Owners<'_>,
) -> Vec<ProcessRow> {
    let (mut ports, mut sessions) = (Ports::default(), HashMap::new());
    if !owned.is_empty() {
        ports.refresh();
    }
    let row = |(pid, owner): (Pid, Owner)| {
        let (session, has_ended) = sessions.entry(owner).or_insert_with_key(|owner| {
            let (session, has_ended) = owners.session(owner);
            (Arc::new(session), has_ended)
        });
        let sample = usage::sample(pid)?;
        Some(ProcessRow {
            pid,
            parent: processes[&pid].parent,
            program: os::executable(pid).as_deref().and_then(text::last_part),
            session: Arc::clone(session),
            is_orphaned: *has_ended,
            ports: ports
                .of(pid)
                .map(|held| Vec::from_iter(BTreeSet::from_iter(held))),
            memory: sample.resident_bytes.try_into().ok(),
            cpu_seconds: sample.cpu.as_secs().try_into().ok(),
            started_at: Some(processes[&pid].started),
            cwd: os::cwd(pid),
            host: None,
            note: None,
        })
    };
    owned.into_iter().filter_map(row).collect()
}

fn spare_those_in_use(rows: &mut [ProcessRow], above_user_programs: &HashSet<Pid>) {
    let tables = Connections::default();
    let leftover = |row: &ProcessRow| {
        let mut connections = tables.of(row.pid);
        // A headless browser may connect to the display for its graphics card.
        if let Some(connections) = &mut connections {
            connections.retain(|connection| {
                connection.role != Role::Window || !user_program::is_headless(row.pid)
            });
        }
        let is_above_user_program = above_user_programs.contains(&row.pid);
        Leftover {
            pid: row.pid,
            parent: row.parent,
            connections,
            is_above_user_program,
        }
    };
    let leftovers: Vec<_> = rows
        .iter()
        .filter(|row| row.is_orphaned)
        .map(leftover)
        .collect();
    let uses = in_use::find_reasons(&leftovers);
    for row in rows {
        if let Some(how) = uses.get(&row.pid) {
            row.is_orphaned = false;
            row.note = Some(how.note().to_owned());
        }
    }
}
