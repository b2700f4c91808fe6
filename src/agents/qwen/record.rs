//! Turns one of Qwen's records into a session. Its `ipcToken` is a secret, and is never taken out of it.

use super::spec::NAME;
use crate::discover::{Evidence, SessionReport, evidence};
use crate::input::Fault;
use crate::input::registry::Record;
use crate::os::Table;
use crate::session::{Hosting, Key, Local, Session};

/// `<pid>.json`, or `<pid>-<hex>.json` for each session of a server.
pub fn is_record_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_digit())
        && name
            .strip_suffix(".json")
            .is_some_and(|stem| stem.chars().all(|c| c.is_ascii_hexdigit() || c == '-'))
}

pub fn parse(record: &Record<'_>, table: &Table) -> Result<SessionReport, Fault> {
    let fields = &record.fields;
    if fields.get("schemaVersion").count() > Some(1) {
        return Err(Fault::NewerVersion);
    }
    let pid = fields
        .get("pid")
        .pid()
        .ok_or(Fault::Shape("it has no valid pid"))?;
    let id = fields.get("sessionId").text();
    let proc_start = fields.get("procStart").text();
    // `procStart` is `<boot id>:<ticks>` on Linux, and null elsewhere.
    let ticks = proc_start
        .as_ref()
        .and_then(|start| start.rsplit(':').next()?.parse().ok());
    let is_foreign = |inode| !table.is_local_domain(&format!("linux::pid:[{inode}]"));
    let mut evidence = ticks
        .map(Evidence::StartTicks)
        .or(record.modified.map(Evidence::RunningAt))
        .unwrap_or_default();
    if fields.get("pidNs").count().is_some_and(is_foreign) {
        evidence = Evidence::Unverifiable("it runs in another pid namespace or on another machine");
    }
    // The record has no status, and the signs of one are in the process.
    let lookup = table.process(pid);
    if let Some(process) = lookup
        .found()
        .filter(|_| evidence::process_state(evidence, lookup).is_verified())
    {
        evidence = Evidence::Seen(process);
    }
    let session = Session {
        key: Key::new(NAME, Some(pid), &[id.as_deref(), proc_start.as_deref()]),
        agent: NAME.into(),
        id,
        name: fields.get("name").text(),
        pid: Some(pid),
        local: Local {
            hosting: if record.name.contains('-') {
                Hosting::Daemon
            } else {
                Hosting::Own
            },
            ..Local::default()
        },
        cwd: fields.get("cwd").path(),
        address: fields.get("ipcPath").path(),
        started_at: fields.get("startedAt").time(),
        kind: fields.get("kind").text(),
        version: fields.get("qwenVersion").text(),
        proc_start,
        uid: Some(record.uid),
        record: Some(record.path.to_owned()),
        ..Session::default()
    };
    Ok(SessionReport::new(session, evidence))
}
