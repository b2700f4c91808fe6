//! The rows of `processes`: what sessions have started, and what they have left running.

mod owner;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::collector::Collector;
use crate::agents;
use crate::base::{parallel, text};
use crate::discover::{Holds, recognition};
use crate::input::json::Object;
use crate::os::context::Context;
use crate::os::usage::{self, Ports};
use crate::os::{self, Kernel, Pid, RunState, ancestors};
use crate::session::column::{Column, Fit, Group, Type, Value};
use crate::session::{Health, Query, Scope, Session};
use owner::{Facts, Mark, Owner, Table};

pub struct ProcessRow {
    pub pid: Pid,
    pub parent: Option<Pid>,
    pub program: Option<String>,
    pub session: Arc<Session>,
    pub is_orphaned: bool,
    pub ports: Option<Vec<u16>>,
    pub memory: Option<i64>,
    pub cpu_seconds: Option<i64>,
    pub started_at: Option<Timestamp>,
    pub cwd: Option<PathBuf>,
    pub host: Option<String>,
}

#[rustfmt::skip]
pub static PROCESS_COLUMNS: &[Column<ProcessRow>] = &[
    Column::new("pid", Type::Int, "the process", |p| Value::Int(p.pid.get().into())),
    Column::new("program", Type::Text, "the name of its executable", |p| Value::text(p.program.as_ref())),
    Column::new("name", Type::Text, "the session that started it", |p| Value::text(p.session.name.as_ref())),
    Column::new("agent", Type::Text, "that session's agent", |p| Value::text(Some(&*p.session.agent))),
    Column::new("id", Type::Text, "that session's id", |p| Value::text(p.session.id.as_ref())),
    Column::new("orphaned", Type::Bool, "whether that session has ended", |p| Value::Bool(p.is_orphaned)),
    Column::new("ports", Type::List, "the TCP ports that it listens on", |p| p.ports.as_ref().map_or(Value::Null, |ports| Value::list(ports.iter().map(u16::to_string)))),
    Column::new("memory", Type::Size, "its resident bytes", |p| p.memory.map_or(Value::Null, Value::Size)),
    Column::new("cpu_time", Type::Duration, "the CPU time that it has used", |p| p.cpu_seconds.map_or(Value::Null, Value::Duration)),
    Column::new("started_at", Type::Time, "when it started", |p| Value::time(p.started_at)),
    Column::<ProcessRow>::new("cwd", Type::Text, "its working directory", |p| Value::path(p.cwd.as_ref())).fit(Fit::PATH),
    Column::<ProcessRow>::new("parent_pid", Type::Int, "the process above it", |p| Value::int(p.parent.map(Pid::get))).group(Group::Long),
    Column::<ProcessRow>::new("host", Type::Text, "with --host, its machine", |p| Value::text(p.host.as_ref())).group(Group::Long),
];

/// `sessions` are all that run, with what the `query` needs of each. With `only`, no other process's variables are read.
pub fn find(context: &Context, query: &Query, sessions: &[Session], only: Option<&[Pid]>) -> Vec<ProcessRow> {
    let (kernel, specs) = (Kernel::default(), agents::specs());
    let variables: Vec<_> = specs
        .iter()
        .flat_map(|spec| spec.variables.iter().map(|variable| (spec.name, variable)))
        .filter(|(_, variable)| variable.holds != Holds::Other)
        .collect();
    let names: Vec<_> = variables.iter().map(|(_, variable)| variable.name).collect();
    let mark = |(name, value): (&str, String)| {
        let (agent, variable) = variables.iter().find(|(_, variable)| variable.name == name)?;
        Some(Mark { agent, holds: variable.holds, value: text::clean(&value)? })
    };
    let above: HashSet<_> =
        only.into_iter().flatten().flat_map(|pid| ancestors::of(*pid)).map(|ancestor| ancestor.pid).collect();
    let look = |pid: &Pid| {
        let process = kernel.process(*pid).found().filter(|process| process.state != RunState::Zombie)?;
        let inherited =
            if only.is_none() || above.contains(pid) { os::variables(*pid, &names) } else { Vec::new() };
        Some((
            *pid,
            Facts {
                parent: process.parent,
                started: process.started,
                marks: inherited.into_iter().filter_map(mark).collect(),
            },
        ))
    };
    let processes: HashMap<_, _> = parallel::filter_map(&os::program_pids(), 16, look).into_iter().collect();

    let mut table = Table { processes: &processes, sessions, agents: HashMap::new(), hosts: HashMap::new() };
    let verified = sessions.iter().enumerate().filter(|(_, session)| session.is_verified());
    for (index, pid) in verified.filter_map(|(index, session)| Some((index, session.pid?))) {
        table.hosts.entry(pid).or_default().push(index);
    }
    let is_of_interest = |pid: &Pid| {
        table.lineage(*pid).any(|above| {
            table.hosts.contains_key(&above)
                || processes.get(&above).is_some_and(|facts| !facts.marks.is_empty())
        })
    };
    let mut pids: Vec<_> = processes.keys().copied().filter(is_of_interest).collect();
    let near: HashSet<_> = pids.iter().flat_map(|pid| table.lineage(*pid)).collect();
    table.agents = near
        .into_iter()
        .filter_map(|pid| Some((pid, recognition::recognise(&specs, pid, os::executable)?.agent())))
        .collect();
    // A launcher is a part of its agent, and the caller's own shell is never left behind.
    let launchers: HashSet<_> =
        table.agents.keys().chain(table.hosts.keys()).flat_map(|agent| table.lineage(*agent)).collect();
    let callers: HashSet<_> = context.pid.into_iter().flat_map(|pid| table.lineage(pid)).collect();
    pids.retain(|pid| only.map_or(Some(*pid) != context.pid, |only| only.contains(pid)));
    pids.sort();

    let mut kept = HashMap::new();
    let mut is_kept = |pid| *kept.entry(pid).or_insert_with(|| is_kept(&kernel, pid));
    let mut owned: Vec<_> =
        pids.into_iter().filter_map(|pid| Some((pid, table.owner(pid, &mut is_kept)?))).collect();
    owned.retain(|(pid, owner)| {
        matches!(owner, Owner::Running(_)) || !launchers.contains(pid) && !callers.contains(pid)
    });
    let since = owned
        .iter()
        .filter(|(_, owner)| !matches!(owner, Owner::Running(_) | Owner::Unsure { id: None, .. }))
        .map(|(pid, _)| processes[pid].started)
        .min();
    rows(owned, &processes, &Owners::new(context, query, sessions, since))
}

/// Whatever holds the master side of a terminal is a terminal itself. The first process above all others is no program's.
fn is_kept(kernel: &Kernel, pid: Pid) -> bool {
    let names = [program(pid), ancestors::short_name(kernel, pid)];
    pid != Pid::INIT
        && (names.iter().flatten().any(|name| owner::is_kept_program(name))
            || os::open_files(pid).iter().any(|file| file.path.ends_with("ptmx")))
}

fn program(pid: Pid) -> Option<String> {
    text::last_part(&os::executable(pid)?)
}

/// The sessions that processes may belong to.
struct Owners<'a> {
    running: &'a [Session],
    ended: Vec<Session>,
}

impl<'a> Owners<'a> {
    /// A session was active when it started a process, so none that ended before `since` matters.
    fn new(context: &Context, query: &Query, running: &'a [Session], since: Option<Timestamp>) -> Self {
        let period =
            since.map(|since| (context.clock)().duration_since(since) + SignedDuration::from_hours(1));
        let ended = period.map(|period| {
            Collector::once(context, &Query { scope: Scope::Ended(period), ..query.clone() }).sessions
        });
        Self { running, ended: ended.unwrap_or_default() }
    }

    /// With whether its processes are orphans.
    fn session(&self, owner: &Owner) -> (Session, bool) {
        let (agent, id) = match owner {
            Owner::Running(index) => return (self.running[*index].clone(), false),
            Owner::Unsure { agent, id } | Owner::Ended { agent, id } => (*agent, id),
        };
        let logged =
            self.ended.iter().find(|session| id.is_some() && session.id == *id && session.agent == agent);
        let health = if matches!(owner, Owner::Ended { .. }) { Health::Dead } else { Health::Unknown };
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
        let has_pid_variable = agents::find(agent)
            .is_some_and(|agent| agent.spec().variables.iter().any(|variable| variable.holds == Holds::Pid));
        (session, health == Health::Dead || !has_pid_variable && logged.is_some_and(is_left))
    }
}

fn rows(owned: Vec<(Pid, Owner)>, processes: &HashMap<Pid, Facts>, owners: &Owners<'_>) -> Vec<ProcessRow> {
    let (mut ports, mut sessions) = (Ports::default(), HashMap::new());
    if !owned.is_empty() {
        ports.refresh();
    }
    let row = |(pid, owner): (Pid, Owner)| {
        let (session, is_orphaned) = sessions.entry(owner).or_insert_with_key(|owner| {
            let (session, is_orphaned) = owners.session(owner);
            (Arc::new(session), is_orphaned)
        });
        let sample = usage::sample(pid)?;
        Some(ProcessRow {
            pid,
            parent: processes[&pid].parent,
            program: program(pid),
            session: Arc::clone(session),
            is_orphaned: *is_orphaned,
            ports: ports.of(pid).map(|held| Vec::from_iter(std::collections::BTreeSet::from_iter(held))),
            memory: sample.resident_bytes.try_into().ok(),
            cpu_seconds: sample.cpu.as_secs().try_into().ok(),
            started_at: Some(processes[&pid].started),
            cwd: os::cwd(pid),
            host: None,
        })
    };
    owned.into_iter().filter_map(row).collect()
}

/// A row of another host's, which may be anybody's.
pub fn from_json(row: &Object<'_>, host: &str) -> Option<ProcessRow> {
    let session = Session {
        name: row.get("name").text(),
        agent: row.get("agent").text()?.into(),
        id: row.get("id").text(),
        ..Session::default()
    };
    Some(ProcessRow {
        pid: row.get("pid").pid()?,
        parent: row.get("parent_pid").pid(),
        program: row.get("program").text(),
        session: Arc::new(session),
        is_orphaned: row.get("orphaned").is_true(),
        ports: row
            .get("ports")
            .items()
            .map(|ports| ports.iter().filter_map(|port| port.exact()?.parse().ok()).collect()),
        memory: row.get("memory").count(),
        cpu_seconds: row.get("cpu_time").count(),
        started_at: row.get("started_at").time(),
        cwd: row.get("cwd").path(),
        host: Some(host.to_owned()),
    })
}
