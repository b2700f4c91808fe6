//! A Claude that has no record where it was looked for, and so is no row.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::profiles;
use super::spec::{BY_ID, BY_SOCKET, NAME, PID_VARIABLE, SPEC};
use crate::base::text;
use crate::discover::recognition::{self, AgentProcess};
use crate::discover::{Scan, SessionReport, Variable};
use crate::input::file;
use crate::os::Pid;
use crate::os::container::{self, Container};
use crate::os::context::Context;
use crate::session::Hosting;

/// The caller's session, where the variables show one that is not among the `recorded`. An older Claude that is
/// started inside another does not register.
pub fn caller(scan: &Scan, recorded: &[SessionReport]) -> Option<SessionReport> {
    let pid = Pid::parse(scan.context.text_var(PID_VARIABLE)?)?;
    if recorded.iter().any(|report| report.pid == Some(pid))
        || !scan.caller_lineage().any(|ancestor| ancestor == pid)
    {
        return None;
    }
    // A value that names a recorded session was inherited from that one.
    let own = |variable: Variable| {
        let value = scan.context.text_var(variable.name);
        value.filter(|value| {
            !recorded
                .iter()
                .any(|report| (variable.names)(value, report))
        })
    };
    let mut report = SessionReport::of_process(NAME, pid, scan.table.process(pid).found()?);
    if let Some(id) = own(BY_ID).and_then(text::clean) {
        report.identify(id);
    }
    report.address = own(BY_SOCKET).map(PathBuf::from);
    report.local.hosting = Hosting::Unlisted;
    report.add_note(format!("pid {pid} has no record"));
    Some(report)
}

/// Says which ones run beside the `listed` processes. This scans the process table.
pub fn explain(context: &Context, listed: &[Pid]) -> Option<String> {
    if !is_installed(context) {
        return None;
    }
    let listed: HashSet<_> = listed.iter().collect();
    let pids = recognition::each_process(&SPEC, |found| {
        (!listed.contains(&found.pid)).then(|| format!("pid {}", found.pid))
    });
    let cause = "it is an old one, or its CLAUDE_CONFIG_DIR is missing from SQUADRANT_CLAUDE_DIRS";
    (!pids.is_empty()).then(|| format!("Claude runs with no record ({}): {cause}", pids.join(", ")))
}

fn is_installed(context: &Context) -> bool {
    [".claude", ".local/share/claude"]
        .iter()
        .any(|relative| context.in_home(relative).is_some_and(|path| path.exists()))
}

/// Claude's processes that are not among the `listed` sessions.
pub fn processes<'a>(scan: &'a Scan, listed: &[SessionReport]) -> Vec<AgentProcess<'a>> {
    let candidates = if is_installed(scan.context) {
        scan.candidates()
    } else {
        &[]
    };
    let listed: HashSet<_> = listed.iter().filter_map(|report| report.pid).collect();
    let unlisted = candidates
        .iter()
        .filter(|candidate| candidate.agent() == NAME && !listed.contains(&candidate.pid()));
    // A terminal whose session has become a job has a record, and no session.
    let has_record = |pid: Pid| {
        profiles::registries(scan.context)
            .iter()
            .any(|registry| registry.join(format!("{pid}.json")).exists())
    };
    unlisted
        .filter_map(|candidate| candidate.confirm(&scan.table))
        .filter(|found| !has_record(found.pid))
        .collect()
}

/// Where the record of a process in a container may be, and what it is called.
pub fn in_container(pid: Pid) -> Option<(Vec<PathBuf>, String)> {
    let (inner, container) = (container::inner_pid(pid)?, Container::of(pid)?);
    let users = file::names(&container.on_host(Path::new("/home"))).unwrap_or_default();
    let homes = users
        .iter()
        .map(|user| Path::new("/home").join(user))
        .chain(["/root".into()]);
    Some((
        homes
            .map(|home| container.on_host(&home.join(".claude/sessions")))
            .collect(),
        format!("{inner}.json"),
    ))
}
