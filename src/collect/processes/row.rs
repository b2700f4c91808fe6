//! A row of `processes`.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use crate::input::json::Object;
use crate::os::Pid;
use crate::session::Session;
use crate::session::column::{Column, Fit, Group, Type, Value};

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
    /// Why it is no orphan, though its session has ended.
    pub note: Option<String>,
}

#[rustfmt::skip]
pub static PROCESS_COLUMNS: &[Column<ProcessRow>] = &[
    Column::new("pid", Type::Int, "the process", |p| Value::Int(p.pid.get().into())),
    Column::new("program", Type::Text, "the name of its executable", |p| Value::text(p.program.as_ref())),
    Column::new("name", Type::Text, "the session that started it", |p| Value::text(p.session.name.as_ref())),
    Column::new("agent", Type::Text, "that session's agent", |p| Value::text(Some(&*p.session.agent))),
    Column::new("id", Type::Text, "that session's id", |p| Value::text(p.session.id.as_ref())),
    Column::new("orphaned", Type::Bool, "whether that session has ended, and nothing uses the process", |p| Value::Bool(p.is_orphaned)),
    Column::new("ports", Type::List, "the TCP ports that it listens on", |p| p.ports.as_ref().map_or(Value::Null, |ports| Value::list(ports.iter().map(u16::to_string)))),
    Column::new("memory", Type::Size, "its resident bytes", |p| p.memory.map_or(Value::Null, Value::Size)),
    Column::new("cpu_time", Type::Duration, "the CPU time that it has used", |p| p.cpu_seconds.map_or(Value::Null, Value::Duration)),
    Column::new("started_at", Type::Time, "when it started", |p| Value::time(p.started_at)),
    Column::<ProcessRow>::new("cwd", Type::Text, "its working directory", |p| Value::path(p.cwd.as_ref())).fit(Fit::PATH),
    Column::<ProcessRow>::new("parent_pid", Type::Int, "the process above it", |p| Value::int(p.parent.map(Pid::get))).group(Group::Long),
    Column::<ProcessRow>::new("host", Type::Text, "with --host, its machine", |p| Value::text(p.host.as_ref())).group(Group::Long),
    Column::<ProcessRow>::new("note", Type::Text, "why it is no orphan, though its session has ended", |p| Value::text(p.note.as_ref())).group(Group::Long),
];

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
        ports: row.get("ports").items().map(|ports| {
            ports
                .iter()
                .filter_map(|port| port.exact()?.parse().ok())
                .collect()
        }),
        memory: row.get("memory").count(),
        cpu_seconds: row.get("cpu_time").count(),
        started_at: row.get("started_at").time(),
        cwd: row.get("cwd").path(),
        host: Some(host.to_owned()),
        note: row.get("note").text(),
    })
}
