//! Reads the record that Qwen keeps of each session.
//!
//! A record's `ipcToken` is a secret, and is never read.

use std::path::Path;

use super::spec::NAME;
use crate::discover::{Evidence, Findings, Scan, SessionReport, evidence};
use crate::input::Fault;
use crate::input::registry::{self, RegistryRecord};
use crate::os::{Pid, ProcessTable};
use crate::session::{Hosting, Key, LocalFacts, Session};

/// The newest `schemaVersion` that this reader knows.
const SCHEMA_VERSION: i64 = 1;

pub fn read_all(scan: &Scan, directory: &Path, findings: &mut Findings) -> Vec<SessionReport> {
    findings.watched_directories.push(directory.to_owned());
    let Some(names) = findings.or_warn(directory, registry::names(directory, is_record_name))
    else {
        return Vec::new();
    };
    let warnings = &mut findings.warnings;
    let reports = registry::read(directory, &names, scan.now, warnings, |record| {
        parse(&record, &scan.table).map(Some)
    });
    findings.or_warn(directory, reports).unwrap_or_default()
}

/// A record is `<pid>.json`, or `<pid>-<hex>.json` for each session of a server.
fn is_record_name(name: &str) -> bool {
    let Some(stem) = name.strip_suffix(".json") else {
        return false;
    };
    stem.starts_with(|c: char| c.is_ascii_digit())
        && stem.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
}

fn parse(record: &RegistryRecord<'_>, table: &ProcessTable) -> Result<SessionReport, Fault> {
    let fields = &record.fields;
    let version = fields.get("schemaVersion").count();
    if version.is_some_and(|version| version > SCHEMA_VERSION) {
        return Err(Fault::NewerVersion);
    }
    let Some(pid) = fields.get("pid").pid() else {
        return Err(Fault::Shape("it has no valid pid"));
    };
    let id = fields.get("sessionId").text();
    let proc_start = fields.get("procStart").text();
    let evidence = recorded_evidence(record, proc_start.as_deref(), table);
    let hosting = if record.name.contains('-') {
        Hosting::Daemon
    } else {
        Hosting::OwnProcess
    };
    let session = Session {
        key: Key::new(NAME, Some(pid), &[id.as_deref(), proc_start.as_deref()]),
        agent: NAME.into(),
        id,
        name: fields.get("name").text(),
        pid: Some(pid),
        local: LocalFacts {
            hosting,
            ..LocalFacts::default()
        },
        cwd: fields.get("cwd").path(),
        address: fields.get("ipcPath").path(),
        started_at: fields.get("startedAt").time(),
        kind: fields.get("kind").text(),
        version: fields.get("qwenVersion").text(),
        proc_start,
        uid: record.uid,
        record: Some(record.path.to_owned()),
        ..Session::default()
    };
    Ok(SessionReport::new(session, verify(evidence, pid, table)))
}

fn recorded_evidence(
    record: &RegistryRecord<'_>,
    proc_start: Option<&str>,
    table: &ProcessTable,
) -> Evidence {
    if let Some(inode) = record.fields.get("pidNs").count()
        && !table.is_local_domain(&format!("linux::pid:[{inode}]"))
    {
        return Evidence::Unverifiable(evidence::RUNS_ELSEWHERE);
    }
    if let Some(ticks) = proc_start.and_then(parse_start_ticks) {
        return Evidence::StartTicks(ticks);
    }
    record.modified.map(Evidence::RunningAt).unwrap_or_default()
}

/// `procStart` is `<boot id>:<ticks>` on Linux, and null elsewhere.
fn parse_start_ticks(proc_start: &str) -> Option<u64> {
    proc_start.rsplit(':').next()?.parse().ok()
}

/// Puts the process itself in place of evidence that fits it. This can't wait for a later stage,
/// since the record has no status, and the signs of one are in the process.
fn verify(recorded: Evidence, pid: Pid, table: &ProcessTable) -> Evidence {
    let lookup = table.process(pid);
    match lookup.found() {
        Some(process) if evidence::process_state(recorded, lookup).is_verified() => {
            Evidence::InProcessTable(process)
        }
        _ => recorded,
    }
}
