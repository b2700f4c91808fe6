//! Claude's processes that have no record in any known profile.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::profiles;
use super::spec::{BY_ID, BY_SOCKET, DEFAULT_HOME, NAME, PID_VARIABLE, SPEC};
use crate::base::text;
use crate::discover::recognition::{self, AgentProcess};
use crate::discover::{Scan, SessionReport, SessionVariable};
use crate::input::file;
use crate::os::Pid;
use crate::os::container::{self, Container};
use crate::os::context::Context;
use crate::session::Hosting;

/// The caller's session, if the variables show one that is not among the `recorded`. An older
/// Claude that is started inside another writes no record.
pub fn caller(scan: &Scan, recorded: &[SessionReport]) -> Option<SessionReport> {
    let pid = Pid::parse(scan.context.text_var(PID_VARIABLE)?)?;
    let is_recorded = recorded.iter().any(|report| report.pid == Some(pid));
    if is_recorded || !scan.caller_lineage().any(|ancestor| ancestor == pid) {
        return None;
    }
    let mut report = SessionReport::from_process(NAME, pid, scan.table.process(pid).found()?);
    if let Some(id) = uninherited_value(&BY_ID, scan.context, recorded).and_then(text::clean) {
        report.set_id_and_key(id);
    }
    report.address = uninherited_value(&BY_SOCKET, scan.context, recorded).map(PathBuf::from);
    report.local.hosting = Hosting::Unlisted;
    report.add_note(format!("pid {pid} has no record"));
    Some(report)
}

/// A variable's value, unless it names a recorded session, from which it was then inherited.
fn uninherited_value<'a>(
    variable: &SessionVariable,
    context: &'a Context,
    recorded: &[SessionReport],
) -> Option<&'a str> {
    let value = context.text_var(variable.name)?;
    let is_inherited = recorded
        .iter()
        .any(|report| (variable.names_session)(value, report));
    if is_inherited { None } else { Some(value) }
}

/// Names the processes that run beside the `listed` ones, if any. This scans the process table.
pub fn explain(context: &Context, listed: &[Pid]) -> Option<String> {
    if !is_installed(context) {
        return None;
    }
    let listed: HashSet<_> = listed.iter().collect();
    let running = recognition::filter_map_processes(&SPEC, |found| Some(found.pid));
    let unlisted = running.iter().filter(|pid| !listed.contains(pid));
    let pids: Vec<_> = unlisted.map(|pid| format!("pid {pid}")).collect();
    if pids.is_empty() {
        return None;
    }
    Some(format!(
        "Claude runs with no record ({}): it is an old one, or its CLAUDE_CONFIG_DIR is missing \
         from SQUADRANT_CLAUDE_DIRS",
        pids.join(", ")
    ))
}

fn is_installed(context: &Context) -> bool {
    [DEFAULT_HOME, ".local/share/claude"]
        .iter()
        .any(|relative| context.in_home(relative).is_some_and(|path| path.exists()))
}

/// Claude's processes that are not among the `listed` sessions, and have no record.
pub fn processes<'a>(scan: &'a Scan, listed: &[SessionReport]) -> Vec<AgentProcess<'a>> {
    if !is_installed(scan.context) {
        return Vec::new();
    }
    let listed: HashSet<_> = listed.iter().filter_map(|report| report.pid).collect();
    let mut processes = Vec::new();
    for candidate in scan.candidates() {
        if candidate.agent() == NAME
            && !listed.contains(&candidate.pid())
            && let Some(found) = candidate.confirm(&scan.table)
            // A terminal whose session has become a background job has a record, but no row.
            && !has_record(scan.context, found.pid)
        {
            processes.push(found);
        }
    }
    processes
}

fn has_record(context: &Context, pid: Pid) -> bool {
    let name = format!("{pid}.json");
    let registries = profiles::registries(context);
    registries
        .iter()
        .any(|registry| registry.join(&name).exists())
}

/// The registries in which a process in a container may have its record, and that record's name.
pub fn place_in_container(pid: Pid) -> Option<(Vec<PathBuf>, String)> {
    let inner_pid = container::inner_pid(pid)?;
    let container = Container::for_process(pid)?;
    let users = file::names(&container.to_host_path(Path::new("/home"))).unwrap_or_default();
    let mut homes: Vec<_> = users
        .iter()
        .map(|user| Path::new("/home").join(user))
        .collect();
    homes.push("/root".into());
    let registries = homes
        .iter()
        .map(|home| container.to_host_path(&home.join(".claude/sessions")));
    Some((registries.collect(), format!("{inner_pid}.json")))
}
