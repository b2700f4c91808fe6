//! A row of `processes`.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use crate::input::json::Object;
use crate::os::Pid;
use crate::session::Session;
use crate::session::column::{FieldType, Fit, Group, Value, columns, computed, field};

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
    /// Why the process is no orphan, though its session has ended.
    pub note: Option<String>,
}

columns! {
    pub static PROCESS_COLUMNS for ProcessRow;

    PID = field!(pid, "the process"),
    PROGRAM = field!(program, "the name of its executable"),
    NAME = computed!(name: Text, "the session that started it", |row| row.session.name.to_value()),
    AGENT = computed!(agent: Text, "that session's agent", |row| row.session.agent.to_value()),
    ID = computed!(id: Text, "that session's id", |row| row.session.id.to_value()),
    ORPHANED = field!(orphaned = is_orphaned,
        "whether that session has ended, and nothing uses the process"),
    PORTS = field!(ports, "the TCP ports that it listens on"),
    MEMORY = computed!(memory: Size, "its resident bytes",
        |row| row.memory.map_or(Value::Null, Value::Size)),
    CPU_TIME = computed!(cpu_time: Duration, "the CPU time that it has used",
        |row| row.cpu_seconds.map_or(Value::Null, Value::Duration)),
    STARTED_AT = field!(started_at, "when it started"),
    CWD = field!(cwd, "its working directory").fit(Fit::PATH),
    PARENT_PID = field!(parent_pid = parent, "the process above it").group(Group::Long),
    HOST = field!(host, "with --host, its machine").group(Group::Long),
    NOTE = field!(note, "why it is no orphan, though its session has ended").group(Group::Long),
}

/// Reads a row of another host's untrusted JSON. A row without a pid or an agent is dropped.
pub fn from_json(row: &Object<'_>) -> Option<ProcessRow> {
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
        ports: Vec::from_json(row.get("ports")),
        memory: row.get("memory").count(),
        cpu_seconds: row.get("cpu_time").count(),
        started_at: row.get("started_at").time(),
        cwd: row.get("cwd").path(),
        host: None,
        note: row.get("note").text(),
    })
}
